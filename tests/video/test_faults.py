"""Faults while rendering and writing. Each is caused for real where that is possible."""

import errno
import os
import resource
import signal
import subprocess
import sys
from pathlib import Path

import pyopencl as cl
import pytest

from stabilizer import DeviceError, MotionError, OutputError, analyze, plan, render, stabilize
from stabilizer.core.errors import DiskFullError
from stabilizer.motion import signature
from tests.media import make_clip

pytestmark = pytest.mark.slow

AAC = [("aac", "eng")]


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


@pytest.fixture
def earlier(tmp_path):
    """A source and an earlier output, which must be all that the folder holds afterwards, unchanged."""
    source, output = make_clip(tmp_path / "in.mp4", audio=AAC), tmp_path / "out.mp4"
    output.write_bytes(b"earlier")
    before = contents(tmp_path)
    yield source, output
    assert contents(tmp_path) == before


def test_the_analysed_file_may_decode_otherwise_but_a_changed_one_is_refused(tmp_path, monkeypatch):
    """Broken frames do decode otherwise, but that hangs on the timing of the decoder's threads."""
    planned = plan(analyze(source := make_clip(tmp_path / "in.mp4")))
    monkeypatch.setattr(signature, "difference", lambda *_: 1.0)
    assert render(source, planned).frames == 12
    os.utime(source, (1, 1))
    with pytest.raises(MotionError, match="frame 0 shows another picture"):
        render(source, planned, overwrite=True)


@pytest.mark.parametrize("link", [None, os.link, os.symlink])
def test_the_input_is_never_the_output(link, tmp_path):
    output = source = make_clip(tmp_path / "in.mp4")
    if link:
        link(source, output := tmp_path / "alias.mp4")
    for first, second in ((source, output), (output, source)):
        with pytest.raises(OutputError, match="is the input, which is never overwritten"):
            stabilize(first, second, overwrite=True, progress=pytest.fail)


def test_an_unwritable_folder_is_found_before_analysis(clip, tmp_path, monkeypatch):
    def refuse(*_, **__):  # permissions would not stop root
        raise PermissionError(errno.EACCES, "Permission denied")

    with pytest.raises(OutputError, match="there is no folder"):
        stabilize(clip, tmp_path / "missing" / "out.mp4", progress=pytest.fail)
    monkeypatch.setattr(Path, "touch", refuse)
    with pytest.raises(OutputError, match=r"out\.mp4: cannot be written: Permission denied"):
        stabilize(clip, tmp_path / "out.mp4", progress=pytest.fail)


@pytest.mark.parametrize("name", ["out.mp4", "out.mkv", "out.ts", "out_%d.png", "new/%d.png"])
def test_a_write_that_the_system_stops_leaves_nothing(name, earlier, tmp_path):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    stabilize(earlier[0], tmp_path / "warm.mp4").output.unlink()  # building kernels writes files too

    def limit(progress):
        if progress.stage == "render":
            resource.setrlimit(resource.RLIMIT_FSIZE, (4000, limits[1]))

    try:
        with pytest.raises(OutputError, match=f"{name}: cannot be written: File too large"):
            stabilize(earlier[0], tmp_path / name, overwrite=True, progress=limit)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert len([*tmp_path.iterdir()]) == 2


def test_a_full_disk_has_an_error_of_its_own(earlier, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(DiskFullError, match=r"out\.mp4: cannot be written: No space left on device"):
        stabilize(*earlier, overwrite=True)


def test_what_a_killed_run_leaves_is_hidden_and_the_next_removes_it(earlier, tmp_path):
    script = (
        "import os, sys, stabilizer; stabilizer.stabilize(*sys.argv[1:], overwrite=True, "
        "progress=lambda at: (at.stage, at.done) == ('render', 9) and os.kill(os.getpid(), 9))"
    )
    assert subprocess.run([sys.executable, "-c", script, *earlier], check=False).returncode == -signal.SIGKILL
    [part] = set(tmp_path.iterdir()) - set(earlier)
    assert (part.name[0], part.suffix, earlier[1].read_bytes()) == (".", ".part", b"earlier")
    assert stabilize(*earlier, overwrite=True).frames == 12
    earlier[1].write_bytes(b"earlier")


@pytest.mark.parametrize("stage", ["analyze", "render"])
def test_a_device_that_runs_out_of_memory_leaves_nothing(stage, device, clip, earlier, monkeypatch):
    """The clip is longer than the frames in flight, so the failure comes while the file is written."""

    def exhausted(*_, **__):
        raise cl.MemoryError("clEnqueueNDRangeKernel failed: MEM_OBJECT_ALLOCATION_FAILURE")

    def fail(progress=None):
        if not progress or progress.stage == stage:
            monkeypatch.setattr(cl, "enqueue_nd_range_kernel", exhausted)

    if stage == "analyze":  # so short a clip is tracked before any progress is reported
        fail()
    with pytest.raises(DeviceError, match="MEM_OBJECT_ALLOCATION_FAILURE"):
        stabilize(clip, earlier[1], overwrite=True, device=device, progress=fail)
