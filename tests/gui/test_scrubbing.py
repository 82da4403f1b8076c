"""Drafts and exact frames, with a decoder that the tests hold up."""

import math
import queue
import threading

import numpy as np
import pytest

import stabilizer
from stabilizer import Settings
from stabilizer.batch.projects.clip import ProjectClip
from stabilizer.gui.models.devices import DeviceSelection
from stabilizer.gui.models.events import EventBus
from stabilizer.gui.models.notices import NoticeBoard
from stabilizer.gui.models.playhead import Playhead
from stabilizer.gui.models.preview import proxies
from stabilizer.gui.models.preview.frames import FrameStage
from stabilizer.preview import Previewer
from tests.media import make_clip, small_pictures

pytestmark = pytest.mark.slow


class Stage:
    """A FrameStage with no window. Its exact decoder works only while `may_decode` is set."""

    def __init__(self, monkeypatch):
        self.posted, self.events, self.now = queue.SimpleQueue(), EventBus(), 0.0
        self.notices = NoticeBoard(self.events)
        self.playhead = Playhead(lambda: self.frames.render(), lambda: self.now)
        devices = DeviceSelection(self.posted.put, self.events, self.notices)
        self.frames = FrameStage(self.posted.put, self.events, self.notices, devices, self.playhead)
        self.may_decode, self.is_held, self.decoded = threading.Event(), threading.Event(), []
        self.may_decode.set()
        real = Previewer.frames

        def frames(*arguments):
            for timed in real(*arguments):
                if not self.may_decode.is_set():
                    self.is_held.set()
                self.may_decode.wait()
                self.decoded.append(round(timed.time * 30))
                yield timed

        monkeypatch.setattr(Previewer, "frames", frames)
        monkeypatch.setattr(proxies, "AFTER_ANALYSIS", 0)
        monkeypatch.setattr(proxies, "AFTER_VIEWER", 0)

    def open(self, path, count, *, waits=True):
        """Show a clip, and wait for all of its proxies."""
        self.playhead.set_frame_times(np.arange(count) / 30, 1 / 30)
        self.frames.open(ProjectClip(path))
        self.exact()
        wanted = count / 2 - 2 if waits else 1
        self.until(lambda: (each := self.frames._keeper.proxies) and each.store.filled.sum() >= wanted)

    def until(self, condition):
        while not condition():
            threading.Event().wait(0.002)
            while not self.posted.empty():
                self.posted.get()()
        return self.frames.frame

    def follows(self):
        return self.until(lambda: self.frames.frame and self.frames.frame.request.time == self.playhead.time)

    def exact(self):
        return self.until(lambda: self.follows().is_exact)


@pytest.fixture
def stage(monkeypatch):
    yield (stage := Stage(monkeypatch))
    stage.may_decode.set()
    stage.frames.close()


@pytest.fixture
def long_gops(tmp_path):
    options = {"g": "90", "sc_threshold": "0", "bf": "0"}
    return make_clip(tmp_path / "a.mp4", small_pictures((96, 64), 30) * 9, options=options)


def test_drafts_follow_a_drag_past_a_stuck_decoder_which_then_gives_up(stage, long_gops):
    stage.open(long_gops, 270)
    stage.may_decode.clear()
    stage.playhead.seek(5.9)
    stage.is_held.wait()
    stage.decoded.clear()
    assert not stage.follows().is_exact
    stage.playhead.set_scrubbing(True)
    for time in 8.5, 2.0, 7.1, 0.5:
        stage.playhead.seek(time)
        assert stage.follows().time == pytest.approx(time, abs=0.04)
    stage.may_decode.set()
    assert stage.exact().time == 0.5  # though the drag has not ended
    assert [each for each in stage.decoded if each > 20] == [90]


def test_backward_playback_goes_on_without_the_decoder(stage, long_gops):
    stage.open(long_gops, 270)
    stage.playhead.seek(8)
    stage.exact()
    stage.may_decode.clear()
    stage.playhead.play(-1)
    for stage.now in 1, 2, 3:
        stage.playhead.tick()
        assert stage.follows().time == pytest.approx(8 - stage.now, abs=0.04)
    stage.may_decode.set()
    stage.playhead.pause()
    assert stage.exact().time == 5


def test_stepping_back_where_there_are_no_proxies_lets_the_decoder_make_them(stage, long_gops, monkeypatch):
    monkeypatch.setattr(proxies, "AFTER_ANALYSIS", math.inf)
    stage.open(long_gops, 270, waits=False)
    stage.may_decode.clear()
    stage.playhead.seek(5.8)
    stage.is_held.wait()
    stage.decoded.clear()
    for _ in range(20):
        stage.playhead.step(-1)
    stage.may_decode.set()
    assert stage.exact().time == pytest.approx(154 / 30)
    assert stage.decoded[:65] == [*range(90, 155)]
    assert stage.frames._keeper.proxies.store.has(4.5)


def test_a_new_plan_takes_no_decoding_and_a_filled_border_has_a_draft(stage, clip, motion):
    stage.open(clip, 40)
    stage.frames.set_plan(stabilizer.plan(motion))
    stage.playhead.seek(0.7)
    stage.exact()
    stage.may_decode.clear()
    for settings in Settings(), Settings(border="fill", zoom="none"), Settings(smoothness=2):
        stage.frames.set_plan(plan := stabilizer.plan(motion, settings))
        frame = stage.until(lambda plan=plan: stage.frames.frame.request.plan is plan)
        assert (frame.time, frame.is_exact) == (pytest.approx(0.7), settings == Settings())
        assert frame.result
    stage.may_decode.set()
    assert stage.exact().request.plan is plan


def test_thumbnails_come_for_any_time_that_is_asked(stage, long_gops):
    news = []
    stage.events.subscribe(lambda: news.append(1), "thumbnails")
    stage.open(long_gops, 270)
    times = 4 + np.arange(8) / 10
    stage.until(lambda: len({id(stage.frames.thumbnail_at(time)) for time in times} - {id(None)}) == 8)
    stage.until(lambda: news)
    stage.frames.clear()
    assert stage.frames.thumbnail_at(4) is None


def test_a_pulled_card_is_one_plain_error_and_the_clip_comes_back(stage, long_gops):
    stage.open(long_gops, 270)
    errors, data = [], long_gops.read_bytes()
    stage.events.subscribe(lambda: errors.append(stage.notices.current.text), "notice")
    long_gops.write_bytes(b"")
    long_gops.unlink()
    for time in 5, 8, 3:
        stage.playhead.seek(time)
        assert not stage.follows().is_exact
        stage.until(lambda: errors)
    long_gops.with_suffix(".part").write_bytes(data)
    long_gops.with_suffix(".part").rename(long_gops)
    stage.playhead.seek(7)
    assert stage.exact().time == 7
    assert errors == [f"{long_gops}: cannot be read: No such file or directory"]
