"""The panels and their controls."""

from unittest.mock import patch

import pytest
from PyQt6.QtCore import QPoint, QPointF, Qt
from PyQt6.QtWidgets import QApplication, QInputDialog, QLineEdit, QScrollArea, QWidget

from stabilizer import Settings, SettingsError
from stabilizer.gui.models.panels.mark_text import typed_rectangle
from stabilizer.gui.widgets.controls.form import Control
from stabilizer.gui.widgets.controls.group import Group
from stabilizer.gui.widgets.panels.pane import PanelsPane
from stabilizer.settings.schema import declarations
from tests.gui.actions import Key, add_filter, click_row, editor, go_to, keyframes, rows, turn_wheel

pytestmark = pytest.mark.slow
LEFT = Qt.MouseButton.LeftButton


@pytest.fixture
def session(user, shaky):
    user.open(shaky)
    return user.session


@pytest.fixture
def two_clips(user, session, copy_of_shaky, tmp_path):
    user.window.commands.open([copy_of_shaky(tmp_path / "other.mp4")])
    user.wait(lambda: len(session.project.clips) == 2)
    return session.project.clips


def test_the_slider_keeps_the_style_and_a_slow_drag_is_one_step(user, session, monkeypatch):
    monkeypatch.setattr("stabilizer.gui.models.project.project.MERGE_INTERVAL", 0)
    user.click("Walking")
    slider = user.find("Steadiness")
    user.bot.mousePress(slider, LEFT, pos=slider.handle_at(-15).center())
    assert slider.value() == -15
    for step in -5, 3, 12:
        user.bot.mouseMove(slider, slider.handle_at(step).center())
        assert (slider.value(), user.find("Walking").isChecked()) == (step, True)
    user.bot.mouseRelease(slider, LEFT, pos=slider.handle_at(12).center())
    assert session.clip.settings.max_zoom > 1.25
    user.choose("Undo")
    assert (session.clip.settings, slider.value()) == (Settings.from_style("walking"), 0)

    session.change_setting("smoothness", 0.9)
    assert user.find("Walking").isChecked()
    assert slider.accessibleDescription().startswith("Set by hand")
    slider.setValue(2)
    assert not session.style.is_by_hand
    session.keyframes.toggle("max_zoom")
    assert not slider.isEnabled()
    assert slider.accessibleDescription().startswith("Keyframes set this")


def test_the_wheel_changes_nothing_and_a_bad_value_is_refused(user, session):
    for name, title in ("max_zoom", "Zoom limit"), ("border", "Edges"):
        session.reveal(name)
        (widget := user.find(title)).setFocus()
        turn_wheel(widget, QPointF(5, 5), -1)
    user.type("Rotate", "lots")
    assert session.notices.current.text == "Rotate must be a number from -45 to 45°."
    assert (editor(user, "roll").text(), session.clip.settings) == ("0°", Settings())
    user.type("Rotate", "1,5")
    user.press(Key.Key_Up, editor(user, "roll"))
    assert (editor(user, "roll").text(), session.clip.settings.roll) == ("1.6°", 1.6)


def test_typing_outlasts_a_refresh_and_never_lands_on_another_clip(user, session, two_clips):
    session.reveal("roll")
    (field := user.find("Rotate", [QLineEdit])).setFocus()
    field.selectAll()
    user.bot.keyClicks(field, "12")
    session.change_setting("strength", 50.0)
    assert field.text() == "12"
    session.bin.show(next(clip for clip in two_clips if clip.key != session.clip.key))
    user.press(Key.Key_Return, field)
    assert ([clip.settings.roll for clip in session.project.clips], field.text()) == ([0, 0], "0°")


def test_one_click_gives_the_selected_clips_these_settings(user, session, two_clips):
    session.bin.select_all()
    user.click("Action")
    assert user.find("Clip being edited").text().startswith("Editing only")
    assert sorted(clip.settings.zoom for clip in session.project.clips) == ["adaptive", "constant"]
    user.click("Apply to the selected clips")
    assert {clip.settings for clip in session.project.clips} == {Settings.from_style("action")}


def test_an_aspect_reads_as_one_after_the_project_is_reopened(user, session, tmp_path):
    user.tab("Frame")
    assert user.find("Left to right", [QLineEdit]).accessibleDescription().startswith("Choose another aspect")
    with patch.object(QInputDialog, "getText", return_value=("3:2", True)):
        user.find("Aspect").setCurrentText("Other…")
    assert (session.clip.settings.aspect, user.find("Aspect").currentText()) == (1.5, "3:2")
    user.find("Aspect").setCurrentText("9:16 (vertical)")
    session.save(tmp_path / "a.stabilizer")
    session.load(None)
    user.open(tmp_path / "a.stabilizer")
    user.tab("Frame")
    assert (user.find("Aspect").currentText(), editor(user, "position_x").text()) == (
        "9:16 (vertical)",
        "50%",
    )


def test_settings_that_conflict_cannot_be_chosen_together(user, session):
    session.change_setting("speed", 4.0)
    assert not user.find("Full frame").isEnabled()
    session.style.choose("full-frame")
    assert session.notices.current.text.startswith("A hyperlapse cannot have filled edges")


def test_a_group_shows_a_change_and_resets_in_one_step_to_the_style(user, session):
    user.click("Walking")
    walking, tabs = session.clip.settings, user.find("Panels").tabBar()
    assert not tabs.tabData(0)
    session.change_setting("max_zoom", 2.0)
    session.keyframes.toggle("strength")
    changed = session.clip.settings
    assert tabs.tabData(0)
    user.click("Reset the group Fine tuning")
    assert (session.clip.settings, tabs.tabData(0)) == (walking, False)
    user.choose("Undo")
    assert session.clip.settings == changed


def test_every_setting_is_revealed_and_nothing_is_too_wide(user, session):
    user.window.resize(1024, 600)
    add_filter(user, "unsharp")
    pane = user.window.findChild(PanelsPane)
    mark, controls = pane.findChild(QWidget, "revealed"), pane.findChildren(Control)
    for name in (each.name for each in declarations()):
        for group in pane.findChildren(Group):
            group.collapse()
        session.reveal(name)
        if control := next((each for each in controls if name in each.names and not each.isHidden()), None):
            assert not control.visibleRegion().isEmpty(), name
            assert mark.geometry().contains(control.mapTo(mark.parentWidget(), control.rect().center())), name
            page = user.find("Panels").currentWidget()
            assert page.widget().minimumSizeHint().width() <= page.viewport().width(), name
    session.reveal("roll")
    user.find("Rotate").setFocus()
    user.choose("Time panel")
    assert QApplication.focusWidget() is user.find("Panels").tabBar()
    assert user.find("Panels").currentWidget() is pane.findChild(QScrollArea, "Time")


def test_the_figures_keep_their_place_and_their_text_until_the_next_arrive(user, session):
    figure, seen = user.find("Shake removed"), []
    user.wait(lambda: figure.isEnabled() and session.preview.is_as_exported)
    session.events.subscribe(
        lambda: seen.append((figure.text(), figure.isEnabled(), figure.mapTo(user.window, QPoint()).y())),
        "plan",
        "shake",
    )
    first = figure.text()
    user.find("Steadiness").setValue(-20)
    user.wait(lambda: figure.text() != first)
    assert (first, False) in [each[:2] for each in seen]
    assert all(text.endswith("%") and y == seen[0][2] for text, _, y in seen)
    assert "More steadiness" in user.find("Advice").text()


def test_a_keyed_setting_follows_the_playhead_and_a_change_sets_a_keyframe(user, session):
    session.reveal("strength")
    go_to(user, 6)
    user.click("Keyframe for Strength")
    go_to(user, 30)
    for value in 60, 20:
        user.find("Strength").setValue(value)
    assert keyframes(user) == ["0.2:strength=100", "1:strength=20"]
    go_to(user, 18)
    assert editor(user, "strength").text() == "60%"
    user.find("Strength").setValue(0)
    user.choose("Undo")  # only the one in this frame
    assert keyframes(user) == ["0.2:strength=100", "1:strength=20"]

    user.frame()
    at = QPoint(round(user.find("Timeline").axis.x_of(0.2)) + 3, 8)
    user.drag(user.find("Lane of Strength"), at, at)
    assert (session.playhead.index, user.window.findChild(Control, "keyframe").selected.time) == (6, 0.2)
    user.click("Keyframe for Strength")
    user.tab("Time")
    assert rows(user, "Keyframes") == ["00:00:01:00   Strength 20%"]
    click_row(user, "Keyframes", 0)
    assert session.playhead.index == 30
    user.click("Remove keyframe")
    assert session.clip.settings == Settings(strength=20)


def test_smoothness_is_keyed_from_auto_and_back(user, session):
    session.reveal("smoothness")
    user.click("Keyframe for Smoothness")
    user.click("Walking")
    assert keyframes(user) == ["0:smoothness=0.7"]
    user.type("Smoothness", "auto")
    assert (keyframes(user), session.clip.settings.smoothness) == ([], "auto")


def test_the_range_is_typed_as_timecode_and_the_out_point_is_its_last_frame(user, session):
    user.tab("Time")
    user.type("In point", "6")
    user.type("Out point", "00:00:00:29")
    assert (session.clip.settings.start, session.clip.settings.end) == (0.2, 1)
    assert [editor(user, name).text() for name in ("start", "end")] == ["00:00:00:06", "00:00:00:29"]


def test_marks_read_in_words_and_share_the_selection(user, session):
    user.tab("Subject")
    user.click("By numbers, or from an image")
    user.type("Rectangle", "0, 80, 100, 20")
    session.marks.add("ignore", "0,0,0.2,0.2@0.5-1")
    assert rows(user, "Marks") == [
        "Ignore: bottom\nThe whole clip",
        "Ignore: top left\n00:00:00:15 to 00:00:01:00",
    ]
    click_row(user, "Marks", 0)
    assert session.marks.selected.shape == (0, 0.8, 1, 0.2)
    session.marks.select(session.marks.all[1])
    user.click("Remove mark")
    assert rows(user, "Marks") == ["Ignore: bottom\nThe whole clip"]
    assert typed_rectangle("12,5% 0 50 50") == typed_rectangle("12.5,0,50,50") == (0.125, 0, 0.5, 0.5)
    with pytest.raises(SettingsError, match="percent"):
        typed_rectangle("60, 0, 50, 50")
