"""One writer for each output, on this system and by Windows' documented rules."""

import ctypes
import errno
import fcntl
import os
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

from stabilizer import OutputError, stabilize
from stabilizer.core import locks, part_folders
from stabilizer.core.files import atomic_write, write_text
from tests.media import make_clip, probe

WRITE_AND_DIE = """
import os, pathlib, sys
from stabilizer.core.files import atomic_write
with atomic_write(pathlib.Path(sys.argv[1]), overwrite=True):
    os._exit(0)
"""
RIVAL = """
import pathlib, sys
from stabilizer import OutputError
from stabilizer.core.files import atomic_write
path, inside = pathlib.Path(sys.argv[1]), pathlib.Path(sys.argv[1] + ".inside")
for _ in range(300):
    try:
        with atomic_write(path, overwrite=True) as temporary:
            inside.mkdir()
            temporary.write_text("whole")
            inside.rmdir()
    except OutputError as error:
        assert "another run is writing it" in str(error), error
"""


def names(folder):
    return sorted(path.name for path in folder.iterdir())


@pytest.mark.parametrize("overwrite", [False, True])
@pytest.mark.parametrize("spellings", [("out.mp4", "out.mp4"), ("o%02d.png", "o##.png"), ("new/%d.png",) * 2])
def test_of_two_runs_one_wins_whole_and_the_other_says_so(spellings, overwrite, tmp_path):
    source, rivals = make_clip(tmp_path / "in.mp4"), []

    def rival(progress):
        if (progress.stage, progress.done) == ("render", 6):
            with pytest.raises(OutputError, match="another run is writing it") as refusal:
                stabilize(source, tmp_path / spellings[1], overwrite=overwrite, progress=pytest.fail)
            rivals.append(refusal)

    output = stabilize(source, tmp_path / spellings[0], overwrite=overwrite, progress=rival).output
    assert len(probe(output).frames if output.exists() else [*tmp_path.rglob("*.png")]) == 12
    assert (len(rivals), [*tmp_path.rglob(".*")]) == (1, [])


def test_a_run_that_is_overtaken_during_analysis_says_so(tmp_path):
    source, output = make_clip(tmp_path / "in.mp4"), tmp_path / "out.mp4"
    with pytest.raises(OutputError, match="already exists"):
        stabilize(source, output, progress=lambda _: output.write_text("theirs"))
    assert output.read_text() == "theirs"


def test_racing_processes_never_write_at_once(tmp_path):
    rivals = [subprocess.Popen([sys.executable, "-c", RIVAL, tmp_path / "out"]) for _ in range(3)]
    assert [each.wait() for each in rivals] == [0, 0, 0]
    assert (names(tmp_path), (tmp_path / "out").read_text()) == (["out"], "whole")


def test_what_dead_runs_left_goes_and_a_slow_runs_part_stays(tmp_path, monkeypatch):
    for name in "ab":
        subprocess.run([sys.executable, "-c", WRITE_AND_DIE, tmp_path / name], check=True)
    (tmp_path / ".stabilizer-0123456789ab-1-01234567.part").write_text("from the first release")
    write_text(tmp_path / "a", "", overwrite=False)
    assert len([*tmp_path.glob("*.part")]) == 2
    with atomic_write(tmp_path / "slow", overwrite=False):
        later = time.time() + part_folders.ABANDONED_AFTER + 1
        monkeypatch.setattr(time, "time", lambda: later)
        write_text(tmp_path / "c", "", overwrite=False)
    assert names(tmp_path) == ["a", "c", "slow"]


def test_a_drive_with_no_locks_can_be_written(tmp_path, monkeypatch):
    def refuse(*_):
        raise OSError(errno.ENOLCK, "No locks available")

    monkeypatch.setattr(fcntl, "flock", refuse)
    write_text(tmp_path / "a", "", overwrite=False)
    assert names(tmp_path) == ["a"]


@pytest.fixture
def windows(monkeypatch):
    """An open file cannot be removed, renamed, replaced, or opened with no sharing."""

    def is_open(path):
        return any(Path(each.path).is_relative_to(path) for each in psutil.Process().open_files())

    def unless_open(call):
        def guarded(*paths, **more):
            if any(is_open(Path(each).absolute()) for each in paths):
                raise PermissionError(errno.EACCES, "Access is denied")
            return call(*paths, **more)

        return guarded

    def locking(descriptor, mode, length):
        assert (mode, length) == ("LK_NBLCK", 1)
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise PermissionError(errno.EACCES, "Permission denied") from None

    def create_file(name, access, sharing, security, disposition, flags, template):
        assert (access, sharing, disposition) == (0x40000000 | 0x10000, 0, 3)  # OPEN_EXISTING harms nothing
        handles.extend([] if is_open(name) else [7])
        return -1 if is_open(name) else 7

    handles = []
    kernel = SimpleNamespace(CreateFileW=create_file, CloseHandle=lambda handle: handles.remove(handle.value))
    monkeypatch.setattr(locks, "sys", SimpleNamespace(platform="win32"))
    monkeypatch.setitem(sys.modules, "msvcrt", SimpleNamespace(locking=locking, LK_NBLCK="LK_NBLCK"))
    monkeypatch.setattr(ctypes, "WinDLL", lambda *_, **__: kernel, raising=False)
    monkeypatch.setattr(ctypes, "get_last_error", lambda: 32, raising=False)  # ERROR_SHARING_VIOLATION
    for name in ("unlink", "replace"):
        monkeypatch.setattr(os, name, unless_open(getattr(os, name)))
    yield
    assert not handles


@pytest.mark.usefixtures("windows")
@pytest.mark.parametrize(("name", "shown"), [("out.mp4", "out.mp4"), ("%d.png", "7.png")])
def test_on_windows_an_output_that_a_player_has_open_is_refused_before_any_work(name, shown, tmp_path):
    source = make_clip(tmp_path / "in.mp4")
    stabilize(source, tmp_path / name)
    with (tmp_path / shown).open("rb"), pytest.raises(OutputError, match="another program has it open"):
        stabilize(source, tmp_path / name, overwrite=True, progress=pytest.fail)
    assert stabilize(source, tmp_path / name, overwrite=True).frames == 12
    assert [*tmp_path.glob(".*")] == []


@pytest.mark.usefixtures("windows")
@pytest.mark.parametrize("name", ["out.mp4", "%d.png"])
def test_on_windows_a_rival_is_refused_and_cancelling_leaves_nothing(name, tmp_path):
    def interfere(progress):
        if (progress.stage, progress.done) == ("render", 9):
            with pytest.raises(OutputError, match="another run is writing it"):
                stabilize(source, tmp_path / name)
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        stabilize(source := make_clip(tmp_path / "in.mp4"), tmp_path / name, progress=interfere)
    assert names(tmp_path) == ["in.mp4"]
