"""Keyframes, marks, cuts and framing, worked in the window as a user would."""

import shlex
from contextlib import closing

import numpy as np
import pytest

from stabilizer.batch.projects.file import read_project
from stabilizer.cli import run
from stabilizer.preview import Previewer
from tests.gui.actions import Key, click_row, editor, go_to
from tests.media import colours

pytestmark = pytest.mark.slow


def test_a_subject_is_marked_at_the_playhead_and_tracked_both_ways(user, shaky, motion):
    user.open(shaky)
    go_to(user, 15)
    user.draw("Hold this", (0.1, 0.1), (0.3, 0.3))
    user.draw("Hold this", (0.35, 0.3), (0.65, 0.7))
    (mark,) = user.session.clip.settings.hold  # the second took the first's place
    assert (mark.start, mark.end) == (0.5, None)
    user.wait(lambda: not user.session.preview.missing)

    go_to(user, 5)
    centre = np.array([160.0, 90.0])
    for step in range(14, 4, -1):
        matrix = motion.step(step)
        centre = np.linalg.solve(matrix[:, :2], centre - matrix[:, 2])
    left, top, width, height = user.frame().subjects["hold"]
    assert (left + width / 2, top + height / 2) == pytest.approx(centre / (320, 180), abs=0.02)
    assert user.pixels_of("#39d0ff") > 100
    click_row(user, "Marks", 0)
    assert user.session.playhead.index == 15

    go_to(user, 20)
    user.press(Key.Key_I)  # the command would refuse a mark before the start
    assert "is not used" in user.find("Advice").text()
    assert "--hold" not in user.session.exports.command_line()
    assert user.session.clip.export_job().settings.hold == ()


def test_a_directed_shot_is_the_same_in_the_preview_the_export_the_command_and_the_project(
    user, shaky, tmp_path
):
    user.open(shaky)
    user.tab("Frame")
    assert not editor(user, "position_x").isEnabled()
    user.find("Aspect").setCurrentIndex(1)
    user.press(Key.Key_Space, user.find("Enlarge the crop"))
    user.frame()
    user.click("Keyframe for Left to right")
    go_to(user, 30)
    user.click("Place the crop")
    user.drag_over_original((0.5, 0.5), (0.7, 0.8))
    settings = user.session.clip.settings
    assert [key.value for key in settings.keyframe] == pytest.approx([0.5, 0.7], abs=0.005)
    assert (settings.position_y, user.find("Aspect").currentText()) == (0.5, "9:16 (vertical)")
    assert user.frame().mesh[..., 0].mean() == pytest.approx(0.7, abs=0.05)

    user.session.marks.add("ignore", "0,0,0.2,0.2@0.1-0.9")
    user.session.cuts.add()
    user.session.change_setting("codec", "ffv1")
    user.press(Key.Key_Z)
    previewed = user.frame()
    user.click("Export")
    exported = colours(user.exported().output)
    with closing(Previewer()) as player:
        request = previewed.request._replace(source=user.exported().output, plan=None, time=1.0)
        played = player.render(request).original
    assert np.abs(played.bgra.astype(int) - previewed.result.bgra).max() <= 2
    command = shlex.split(user.session.exports.command_line())
    assert {"--aspect=9:16", "--no-rescale", "--add-cut=1"} < {*command}
    assert run([*command[1:], f"--output={tmp_path / 'cli.mkv'}"]) == 0
    assert np.array_equal(colours(tmp_path / "cli.mkv"), exported)
    user.session.save(tmp_path / "a.stabilizer")
    assert read_project(tmp_path / "a.stabilizer") == user.session.project.clips


def test_undoing_a_bad_mark_takes_its_error_away(user, shaky, tmp_path):
    user.open(shaky)
    user.session.marks.add("hold", tmp_path / "nothing.png")
    user.wait(lambda: user.session.notices.has_error)
    assert "nothing.png: the mask cannot be read" in user.session.notices.current.text
    user.choose("Undo")
    assert user.session.notices.current is None
