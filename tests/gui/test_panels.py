"""The panels and their controls."""

import pytest
from PyQt6.QtCore import QPoint

from stabilizer import Settings
from tests.gui.actions import click_row, editor, go_to, keyframes, rows

pytestmark = pytest.mark.slow


def test_undo_takes_back_a_whole_drag_and_a_bad_value_is_refused(user, shaky):
    user.open(shaky)
    for place in (30, 40, 50):
        user.find("Zoom limit").setValue(place)
    user.choose("Undo")
    assert user.session.clip.settings == Settings()
    user.choose("Redo")
    assert user.session.clip.settings.max_zoom == 1.5
    user.click("Reset Zoom limit")
    user.tab("Export")
    user.click("Video")
    user.type("Size", "huge")
    assert "Size must be a width and a height" in user.window.banner.label.text()
    assert (user.find("Size").text(), user.session.clip.settings) == ("", Settings())


def test_a_keyed_setting_follows_the_playhead_and_a_change_sets_a_keyframe(user, shaky):
    user.open(shaky)
    playhead, timeline = user.session.playhead, user.find("Timeline")
    go_to(user, 6)
    user.click("Keyframe for Strength")
    go_to(user, 30)
    for value in 60, 20:
        user.find("Strength").setValue(value)
    assert keyframes(user) == ["0.2:strength=100", "1:strength=20"]
    go_to(user, 18)
    assert editor(user, "strength").text() == "60 %"
    user.find("Strength").setValue(0)
    user.choose("Undo")  # only the one in this frame
    assert keyframes(user) == ["0.2:strength=100", "1:strength=20"]

    user.frame()
    at = QPoint(round(timeline.axis.x_of(0.2)) + 3, 8)
    user.drag(user.find("Lane of Strength"), at, at)
    assert playhead.index == 6
    user.click("Keyframe for Strength")
    user.tab("Time")
    assert rows(user, "Keyframes") == ["0:01.00   Strength 20 %"]
    click_row(user, "Keyframes", 0)
    assert playhead.index == 30
    user.click("Remove keyframe")
    assert user.session.clip.settings == Settings(strength=20)


def test_smoothness_is_keyed_from_auto_and_back(user, shaky):
    user.open(shaky)
    user.click("Keyframe for Smoothness")
    user.find("Style").setCurrentText("walking")
    assert keyframes(user) == ["0:smoothness=0.7"]
    user.session.change_setting("smoothness", "much")
    assert user.session.notices.current.text.startswith("smoothness must be")
    user.click("Reset Smoothness")
    assert (keyframes(user), user.session.clip.settings.smoothness) == ([], 1.2)
