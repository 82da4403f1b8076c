"""The timeline and playback."""

import math

import numpy as np
import pytest
from PyQt6.QtCore import QPoint, QPointF, Qt
from PyQt6.QtGui import QContextMenuEvent, QNativeGestureEvent, QPointingDevice
from PyQt6.QtWidgets import QApplication

from stabilizer import Settings
from stabilizer.api.motion import motion_data
from stabilizer.gui.widgets import audio_player
from stabilizer.gui.widgets.timeline.lanes.plot import PlotLane
from stabilizer.preview import SpanKind
from tests.gui.actions import Key, click_row, go_to, keyframes, press, rows, turn_wheel
from tests.media import make_clip

pytestmark = pytest.mark.slow

LEFT, Modifier = Qt.MouseButton.LeftButton, Qt.KeyboardModifier


def at(user, frame, y=8):
    """The point of any lane at which a frame begins."""
    return QPoint(round(user.find("Timeline").axis.x_of(frame / 30)), y)


def choose_in_menu(user, text):
    menu = QApplication.activePopupWidget()
    menu.setActiveAction(next(action for action in menu.actions() if action.text() == text))
    press(user, Key.Key_Return)
    user.window.activateWindow()
    user.wait(user.window.isActiveWindow)


def test_keys_play_and_a_drag_scrubs_or_trims(user, shaky):
    user.open(shaky)
    playhead, strip = user.session.playhead, user.find("Filmstrip")
    for key, speed in ((Key.Key_Space, 1), (Key.Key_L, 2), (Key.Key_J, -1), (Key.Key_K, 0)):
        user.press(key)
        assert playhead.speed == speed
    user.drag(user.find("Plot of Pan"), at(user, 3), at(user, 15.5))
    assert (playhead.index, playhead.scrubbing) == (15, False)

    user.bot.mousePress(strip, LEFT, pos=at(user, 40))
    user.bot.mouseMove(strip, at(user, 31))
    assert (playhead.index, playhead.scrubbing, user.session.clip.settings.end) == (30, True, None)
    user.bot.mouseRelease(strip, LEFT, pos=at(user, 31))
    assert (user.session.clip.settings.end, playhead.scrubbing) == (1.0333, False)
    assert "00:00:01:01" in strip.accessibleDescription()
    user.drag(strip, at(user, 0), at(user, 38))  # it stops short of the out point
    assert (user.session.clip.settings.start, user.session.clip.settings.end) == (1, 1.0333)
    user.choose("Undo")
    for index in 39, 30:
        user.press(Key.Key_End)
        assert playhead.index == index


def test_a_trimmed_clip_reopens_inside_its_range(user, shaky, tmp_path, with_cached_motion):
    session, other = user.session, with_cached_motion(make_clip(tmp_path / "other.mp4"))
    user.open(shaky)
    session.range.set(0.5, 1)
    user.open(other)
    for back_at in 15, 20:
        session.bin.show(session.project.clips[0])
        user.frame()
        assert session.playhead.index == back_at
        go_to(user, 20)
        session.bin.show(session.project.clips[1])
        user.frame()
    session.save(project := tmp_path / "day.stabilizer")
    session.load(project)
    user.frame()
    assert session.playhead.index == 15


def test_a_typed_timecode_is_the_clips_own_and_gives_the_keys_back(user, tmp_path, with_cached_motion):
    user.open(with_cached_motion(make_clip(tmp_path / "a.mov", metadata={"timecode": "10:00:59:25"})))
    field, playhead = user.find("Timecode"), user.session.playhead
    assert field.text() == "10:00:59:25"
    for typed, index, is_refused in ("1:00:02", 7, False), ("soon", 7, True), ("-3", 4, False):
        user.choose("Go to a timecode")
        user.bot.keyClicks(field, typed)
        press(user, Key.Key_Return)
        assert (playhead.index, user.session.notices.has_error, field.hasFocus()) == (
            index,
            is_refused,
            False,
        )
    assert field.text() == "10:00:59:29"
    press(user, Key.Key_Space)
    assert playhead.speed == 1


def test_the_timeline_zooms_and_scrolls(user, shaky):
    user.open(shaky)
    view, lane, place = user.session.view, user.find("Plot of Pan"), at(user, 20)
    point, on_screen = QPointF(place), QPointF(lane.mapToGlobal(place))

    turn_wheel(lane, point, 2, Modifier.ControlModifier)
    pinch, device = Qt.NativeGestureType.ZoomNativeGesture, QPointingDevice.primaryPointingDevice()
    QApplication.sendEvent(
        lane, QNativeGestureEvent(pinch, device, 2, point, point, on_screen, 0.5, QPointF())
    )
    assert view.length == pytest.approx(40 / 30 / 1.4**2 / 1.5)
    assert abs(at(user, 20).x() - place.x()) <= 2
    turn_wheel(lane, point, -1, Modifier.NoModifier)
    assert at(user, 20).x() < place.x() - 30

    user.bot.mousePress(lane, LEFT, pos=place)
    user.bot.mouseMove(lane, QPoint(lane.width() + 50, 8))
    user.wait(lambda: user.session.playhead.index == 39)
    user.bot.mouseRelease(lane, LEFT)
    user.find("Scroll the timeline").setValue(0)
    assert view.start == 0
    user.press(Key.Key_Backslash)
    assert (view.zoom, user.find("Zoom of the timeline").value()) == (0, 0)


def test_the_playhead_does_not_repaint_the_curves(user, shaky, monkeypatch):
    user.open(shaky)
    lane, painted = user.find("Plot of Pan"), []
    before = lane.grab().toImage()
    monkeypatch.setattr(PlotLane, "paint_picture", lambda *_: painted.append(1))
    go_to(user, 20)
    assert (lane.grab().toImage() != before, painted) == (True, [])
    user.choose("Zoom the timeline in")
    lane.grab()
    assert painted


def test_keyframes_are_added_dragged_and_deleted_with_the_mouse(user, shaky):
    user.open(shaky)
    go_to(user, 6)
    user.bot.mouseDClick(user.find("Plot of Tilt"), LEFT, pos=at(user, 6.5))
    choose_in_menu(user, "Strength")
    lane, project = user.find("Lane of Strength"), user.session.project
    user.bot.mouseDClick(lane, LEFT, pos=at(user, 30.5))
    assert keyframes(user) == ["0.2:strength=100", "1:strength=100"]

    steps = len(project.undo_stack)
    user.bot.mousePress(lane, LEFT, pos=at(user, 30))
    for frame, y in (20.2, 10), (9, 500), (6, 500):  # the last frame is taken
        user.bot.mouseMove(lane, at(user, frame, y))
    user.bot.mouseRelease(lane, LEFT)
    assert keyframes(user) == ["0.2:strength=100", "0.3:strength=0"]
    assert (user.session.playhead.index, len(project.undo_stack)) == (9, steps + 1)

    user.bot.mousePress(lane, LEFT, pos=at(user, 9))
    user.bot.mouseMove(lane, at(user, 35))
    user.press(Key.Key_Escape, lane)
    user.bot.mouseRelease(lane, LEFT)
    assert (keyframes(user)[1], len(project.undo_stack)) == ("0.3:strength=0", steps + 1)
    QApplication.sendEvent(lane, QContextMenuEvent(QContextMenuEvent.Reason.Mouse, at(user, 6), QPoint()))
    choose_in_menu(user, "Remove the keyframe")
    assert keyframes(user) == ["0.3:strength=0"]


def test_keyframes_by_keyboard(user, shaky):
    user.open(shaky)
    user.press(Key.Key_D)
    choose_in_menu(user, "Zoom limit")
    go_to(user, 15)
    press(user, Key.Key_D)
    press(user, Key.Key_Up, Modifier.ShiftModifier)
    press(user, Key.Key_Down)
    press(user, Key.Key_Right, Modifier.AltModifier)
    assert keyframes(user) == ["0:max_zoom=1.15", "0.5333:max_zoom=1.24"]
    press(user, Key.Key_Home)
    press(user, Key.Key_Delete)
    go_to(user, 15)
    user.window.viewer.setFocus()
    press(user, Key.Key_Right, Modifier.ControlModifier)
    press(user, Key.Key_Delete)
    assert user.session.clip.settings == Settings(max_zoom=1.24)
    assert user.find("Timeline").isAncestorOf(user.window.focusWidget())


def test_the_ends_of_a_masks_range_are_dragged(user, shaky):
    user.open(shaky)
    marks = user.session.marks
    marks.add("ignore", (0, 0, 0.2, 0.2))
    lane = user.find("Lane of Ignore")
    user.drag(lane, at(user, 0), at(user, 9))
    user.drag(lane, at(user, 40), at(user, 30))
    assert (marks.selected.start, marks.selected.end) == (0.3, 1)
    user.drag(lane, at(user, 30), at(user, 0))
    assert (marks.selected.start, marks.selected.end) == (0.3, 0.3333)
    user.choose("Undo")
    marks.select(None)
    user.press(Key.Key_Down, lane)
    assert (marks.selected.end, user.session.playhead.index) == (1, 9)
    QApplication.sendEvent(lane, QContextMenuEvent(QContextMenuEvent.Reason.Keyboard, QPoint(), QPoint()))
    choose_in_menu(user, "End at this frame")
    assert marks.selected.end == 0.3333
    user.press(Key.Key_Delete, lane)
    assert marks.all == []

    marks.add("hold", (0.4, 0.4, 0.2, 0.2))
    for frame, end in (2, math.inf), (24, 0.8):  # its mark stays in its frame
        user.drag(user.find("Lane of Hold"), at(user, 9), at(user, frame))
        assert (marks.selected.start, marks.selected.end) == (0.3, end)


def test_a_flag_leads_to_its_remedy_and_leaves_the_playback_keys_alone(user, shaky):
    user.open(shaky)
    session, lane = user.session, user.find("Cuts and trouble")
    go_to(user, 20)
    session.cuts.add()
    go_to(user, 0)
    user.frame()
    lane.grab()
    user.drag(lane, at(user, 20), at(user, 20))
    assert (session.playhead.index, user.find("Remedies").flag.kind) == (20, SpanKind.CUT)
    user.press(Key.Key_Space, lane)
    assert session.playhead.speed == 1
    go_to(user, 3)
    user.click("Remove the cut")
    assert session.clip.settings == Settings()

    session.change_setting("max_zoom", 1.01)
    user.frame()
    user.press(Key.Key_Return, lane)
    press(user, Key.Key_Space)
    assert session.playhead.speed == 1
    press(user, Key.Key_K)
    press(user, Key.Key_Return)
    press(user, Key.Key_Tab)
    assert user.window.focusWidget().text() == "Use full frame"
    press(user, Key.Key_Backtab)
    assert user.window.focusWidget().text() == "Allow 1.16\N{MULTIPLICATION SIGN} here"
    press(user, Key.Key_Return)
    user.frame()
    assert (session.flags.all, lane.hasFocus()) == ([], True)


def test_audio_follows_the_playhead(user, with_cached_motion, tmp_path, monkeypatch):
    class Sink(bytearray):
        """Stands in for a QAudioSink, and for its stream."""

        write, reset, stop = bytearray.extend, bytearray.clear, bytearray.clear

        def start(self):
            return self

        def __bool__(self):
            return True

        def bufferSize(self):  # noqa: N802
            return 48_000

        def bytesFree(self):  # noqa: N802
            return 48_000 - len(self)

    sink = Sink()
    monkeypatch.setattr(audio_player, "open_sink", lambda: sink)
    path = make_clip(tmp_path / "a.mp4", audio=[("aac", "eng")])
    with_cached_motion(path)
    user.open(path)
    user.session.playhead.clock = lambda: 0.0
    user.click("Play or pause")
    user.wait(lambda: len(sink) == 48_000)
    assert np.abs(np.frombuffer(bytes(sink), np.int16)).max() > 1000
    user.click("Play or pause")
    assert len(sink) == 0


def test_each_cut_command_takes_back_the_other(user, shaky, monkeypatch):
    def cuts():
        user.frame()
        return [round(span.start * 30) for span in user.session.preview.spans if span.kind == SpanKind.CUT]

    user.open(shaky)
    fit = motion_data(user.session.preview.motion).fit
    monkeypatch.setitem(vars(fit), "cuts", np.array([30]))  # as if analysis had found one
    user.tab("Time")
    go_to(user, 10)
    user.click("Add a cut")
    assert cuts() == [10, 30]
    go_to(user, 27)
    user.click("Remove the cut")
    assert cuts() == [10]
    assert rows(user, "Cuts") == ["00:00:00:10   Added by hand", "00:00:01:00   Removed by hand"]
    assert not user.find("Remove the cut").isEnabled()
    click_row(user, "Cuts", 1)
    user.press(Key.Key_B)
    go_to(user, 12)
    user.choose("Remove the cut")
    assert (cuts(), user.session.clip.settings) == ([30], Settings())
