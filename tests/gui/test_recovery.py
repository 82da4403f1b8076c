"""Work that outlives its window."""

import os
import subprocess
import sys
import threading
from dataclasses import replace

import pytest
from PyQt6.QtCore import QTimer

from stabilizer.batch.projects.clip import ProjectClip
from stabilizer.batch.projects.file import read_project, write_project
from stabilizer.gui.models import session as session_module
from tests.gui.actions import Answer, answer

pytestmark = pytest.mark.slow

# It edits the first clip of the project that it was started on, and dies once that has been written.
SCRIPT = """
import os, signal, stabilizer.cli
from stabilizer.gui.widgets.window import Window

def drive(window, paths, start=Window.start):
    start(window, paths)
    window.session.change_setting("roll", 3.0)
    window.session._autosave._runner.wait()
    os.kill(os.getpid(), signal.SIGKILL)

Window.start = drive
stabilizer.cli.gui_main()
"""


def gone(folder, count=1):
    """Clips on a card that is no longer there."""
    return tuple(ProjectClip(folder / f"card/{number}.mp4") for number in range(count))


def crashed(new_user, clips):
    user = new_user()
    user.session.editor.edit(clips)
    user.window.shut_down(keep_unsaved=True)
    return user.window.recovery.file


def test_a_killed_project_of_200_clips_comes_back_under_its_name(new_user, tmp_path):
    write_project(clips := gone(tmp_path, 200), path := tmp_path / 'it\'s "day" one.stabilizer')
    (tmp_path / "state").mkdir()
    (tmp_path / "stabilizer").symlink_to("state")
    environment = os.environ | {"XDG_STATE_HOME": str(tmp_path)}
    done = subprocess.run([sys.executable, "-c", SCRIPT, path], env=environment, timeout=120)
    assert done.returncode == -9

    user = new_user()
    user.window.start([path])  # as the same command would, run again
    edited = (clips[0].with_settings(roll=3), *clips[1:])
    assert (user.session.project.clips, read_project(path)) == (edited, clips)
    assert user.window.windowTitle() == f"{path.name}* - Stabilizer"
    user.choose("Save project")
    assert read_project(path) == edited
    assert user.window.close()
    assert [*(tmp_path / "state").glob("unsaved-*")] == []


def test_a_bin_that_was_only_filled_comes_back_but_not_while_its_window_lives(new_user, tmp_path):
    first, second = new_user(), new_user()
    first.session.editor.edit(clips := gone(tmp_path, 3))
    first.wait(first.window.recovery.file.exists)
    second.window.start()
    assert second.session.clip is None
    first.window.recovery.lock.unlock()  # as the death of its process would
    second.window.start()
    assert second.session.project.clips == clips
    assert second.window.recovery.file.exists()


def test_the_work_of_two_windows_comes_back_in_turn(new_user, tmp_path, monkeypatch):
    older, newer = ((clip.with_settings(roll=1),) for clip in gone(tmp_path, 2))
    os.utime(crashed(new_user, older), (1, 1))
    crashed(new_user, newer)
    user = new_user()
    user.window.start()
    assert user.session.project.clips == newer
    asked = answer(monkeypatch, Answer.Discard)
    user.click("Recover unsaved work")
    assert (user.session.project.clips, len(asked)) == (older, 1)
    assert not user.window.menus.actions["Recover unsaved work"].isEnabled()


def test_named_clips_bring_back_only_the_work_on_them(new_user, shaky, tmp_path):
    work = (*gone(tmp_path), ProjectClip(shaky).with_settings(roll=2))
    kept = crashed(new_user, work)
    other = new_user()
    other.window.start([tmp_path / "other.mp4"])
    other.wait(lambda: other.session.clip)
    assert (len(other.session.project.clips), kept.exists()) == (1, True)
    assert other.find("Recover unsaved work")

    same = new_user()
    same.window.start([shaky])
    assert (same.session.project.clips, same.session.clip) == (work, work[1])


@pytest.mark.parametrize("damage", [b"", b"[[clips]]\nsource = '\xff"])
def test_a_damaged_file_is_kept_and_named_and_hides_no_other(new_user, tmp_path, damage):
    os.utime(crashed(new_user, clips := gone(tmp_path, 2)), (1, 1))
    (tmp_path / "state/unsaved-0.stabilizer").write_bytes(damage)
    user = new_user()
    user.window.start()
    kept = tmp_path / "state/damaged-0.stabilizer"
    assert (user.session.project.clips, kept.read_bytes()) == (clips, damage)
    assert str(kept) in user.session.notices.history[0][1].text
    assert user.session.notices.missed_errors


def test_the_window_goes_on_while_a_project_is_written_and_a_later_edit_is_unsaved(
    user, tmp_path, monkeypatch
):
    def slowly(*arguments):
        assert edited.wait(60)
        write_project(*arguments)

    def edit():
        user.session.editor.edit([replace(clips[0], format="fusion")])
        edited.set()

    edited = threading.Event()
    user.session.editor.edit(clips := gone(tmp_path))
    monkeypatch.setattr(session_module, "write_project", slowly)
    QTimer.singleShot(0, edit)
    user.session.save(path := tmp_path / "a.stabilizer")
    assert (read_project(path), user.session.project.unsaved) == (clips, True)
