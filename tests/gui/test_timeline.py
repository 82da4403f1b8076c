"""The timeline and playback."""

import numpy as np
import pytest
from PyQt6.QtCore import QPoint

from stabilizer import Settings
from stabilizer.api.motion import motion_data
from stabilizer.gui.widgets import audio_player
from stabilizer.preview import SpanKind
from tests.gui.actions import Key, click_row, go_to, rows
from tests.media import make_clip

pytestmark = pytest.mark.slow


def test_keys_and_the_timeline(user, shaky):
    user.open(shaky)
    playhead, timeline = user.session.playhead, user.find("Timeline")
    for key, speed in ((Key.Key_Space, 1), (Key.Key_L, 2), (Key.Key_J, -1), (Key.Key_K, 0)):
        user.press(key)
        assert playhead.speed == speed
    user.drag(timeline, QPoint(200, 80), QPoint(round(timeline.x_of(0.51)), 80))
    assert playhead.index == 15
    user.press(Key.Key_Right, user.find("Smoothness"))
    assert playhead.index == 15
    assert user.session.clip.settings.smoothness > 0.7
    user.drag(
        timeline, QPoint(round(timeline.x_of(playhead.duration)), 9), QPoint(round(timeline.x_of(1.01)), 9)
    )
    assert user.session.clip.settings.end == pytest.approx(31 / 30, abs=1e-4)
    user.press(Key.Key_End)
    assert user.frame().result is None

    user.session.change_setting("max_zoom", 1.02)
    user.frame()
    span = user.session.preview.spans[-1]
    at = QPoint(round(timeline.x_of((span.start + span.end) / 2)), 45)
    user.drag(timeline, at, at)
    assert (span.kind, playhead.time) == (SpanKind.CROP_LIMITED, span.start)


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
    assert rows(user, "Cuts") == ["0:00.33   Added by hand", "0:01.00   Removed by hand"]
    assert not user.find("Remove the cut").isEnabled()
    click_row(user, "Cuts", 1)
    user.press(Key.Key_B)
    go_to(user, 12)
    user.choose("Remove the cut")
    assert (cuts(), user.session.clip.settings) == ([30], Settings())
