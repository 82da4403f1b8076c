"""The timeline's logic, with no window."""

from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

from stabilizer import Settings, SettingsError
from stabilizer.batch.projects.clip import ProjectClip
from stabilizer.gui.models.events import EventBus
from stabilizer.gui.models.playhead import Playhead
from stabilizer.gui.models.timeline.plots import PathCurves
from stabilizer.gui.models.timeline.timecode import Timecode
from stabilizer.gui.models.timeline.view import TimelineView
from stabilizer.preview import ClipSummary, summarise_plan
from tests.motions import motion_of

NTSC = Fraction(30000, 1001)


def timeline(frames=1000):
    events = EventBus()
    playhead = Playhead(lambda: events.emit("playhead"), lambda: 0.0)
    playhead.set_frame_times(np.arange(frames) / 25, 0.04)
    return playhead, TimelineView(events, playhead)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        *((each, "10:21:05:12") for each in ("10:21:05:12", "10210512", "21:05;12", "10.21.5.12", "21 5 12")),
        *((each, "10:21:05:12") for each in ("5:12", "512")),
        *((each, "10:21:35:00") for each in ("65s", "65.0", "1:05,0", "1m 5s", "1625f", "00:01:05:00")),
        ("0", "10:20:30:00"),
        ("22..", "10:22:00:00"),
        ("+10", "10:20:40:10"),
        ("+ 1:00", "10:20:41:00"),
        ("-2s", "10:20:38:00"),
        ("-1h", "10:20:30:00"),
    ],
)
def test_timecode_is_read_as_people_type_it(typed, meant):
    timecode = Timecode(Fraction(25), "10:20:30:00")
    assert timecode.format(timecode.parse(typed, now=10, duration=120)) == meant


@pytest.mark.parametrize("typed", ["", "soon", "::", "+", "1:2:3:4:5", "9" * 400, "²", "11:00:00:00", "3m"])
def test_a_time_that_is_not_in_the_clip_is_refused(typed):
    with pytest.raises(SettingsError, match=r"Type a timecode such as|runs from 10:20:30:00 to 10:22:29:24"):
        Timecode(Fraction(25), "10:20:30:00").parse(typed, now=10, duration=120)


@pytest.mark.parametrize(
    ("rate", "start"), [(NTSC, "00:08:59;10"), (2 * NTSC, "23:59:30;00"), (Fraction(120), "01:00:00:00")]
)
def test_every_timecode_leads_back_to_its_frame(rate, start):
    timecode = Timecode.of(ClipSummary(70, float(1 / rate), False, "", start))
    assert timecode.format(0) == start
    for time in (float(frame / rate) for frame in range(0, round(69 * rate), 19)):
        assert timecode.parse(timecode.format(time), 0, 70) == pytest.approx(time)


def test_drop_frame_skips_numbers_in_the_field_and_on_the_ruler():
    timecode = Timecode(NTSC, "00:08:50;00")
    assert timecode.format(timecode.parse("9:00:00", 0, 200)) == "00:09:00;02"
    ticks = [timecode.format(time) for time in timecode.ticks(0, 140, 60 * 30)]
    assert ticks == ["00:09:00;02", "00:10:00;00", "00:11:00;02"]
    assert timecode.format_length(600) == "00:10:00;00"
    assert Timecode.of(ClipSummary(1, 0.04, False, "", "n/a")).format(1) == "00:00:01:00"


def test_a_trimmed_clip_opens_inside_its_range_and_stays_there_when_its_real_frames_are_found():
    playhead, _ = timeline()
    playhead.in_point, playhead.out_point = 2.0, 3.0
    playhead.reset()
    playhead.set_frame_times(np.arange(100) / 25, 0.04)
    assert playhead.time == 2
    playhead.set_frame_times(np.arange(100) / 25 - 0.01, 0.04)
    assert playhead.index == 51
    visited = []
    for direction in 1, 1, -1, -1, -1:
        playhead.seek_end(direction)
        visited.append(playhead.index)
    assert visited == [75, 99, 51, 0, 51]


def test_a_clip_comes_back_with_its_playhead_and_zoom():
    playhead, view = timeline()
    first, second = ProjectClip(Path("a")), ProjectClip(Path("b"))

    def show(clip, in_point=0.0):
        with view.changing_to(clip):
            playhead.in_point = in_point
            playhead.reset()
        playhead.set_frame_times(np.arange(1000) / 25, 0.04)
        return playhead.time, view.start, view.length

    show(first)
    playhead.seek(10)
    view.zoom_by(10)
    assert show(second) == (0, 0, 40)
    assert show(first) == (10, 9, 4)
    show(second)
    assert show(first, in_point=20) == (20, 18, 4)


@pytest.mark.parametrize("frames", [25, 3 * 3600 * 25])
def test_zoom_keeps_its_centre_and_stops_at_single_frames(frames):
    playhead, view = timeline(frames)
    about = 0.3 * playhead.duration
    view.zoom_by(1e9, about)
    assert (view.length, view.zoom, (about - view.start) / view.length) == pytest.approx((0.32, 1, 0.3))
    view.scroll(1e9)
    assert view.end == pytest.approx(playhead.duration)
    playhead.seek(0.4)
    assert view.start < 0.4 < view.end
    view.set_zoom(0)
    assert (view.start, view.end) == (0, playhead.duration)


def test_a_plot_keeps_a_jolt_of_one_frame_on_top_of_a_pan_and_breaks_at_a_cut():
    shift = 6.4 * np.arange(300) + 0j  # 1% in each frame
    shift[101] += 12.8
    summary = summarise_plan(motion_of(shift), Settings(add_cut=[7]))
    shake = PathCurves(summary, "Pan", only_shake=True)
    (_, before), (times, after) = shake.bands(0, 10, columns=20)
    assert (times[0], before.shape, after.shape) == (7, (2, 2, 7 + 2), (2, 2, 3 + 2))
    assert np.abs(before[0]).max() == pytest.approx(2, abs=0.1)
    assert np.abs(after[0]).max() < 0.01
    assert shake.scale(0, 10) == (-2, 2)
    assert shake.at(10.5) is None
    assert np.ptp(PathCurves(summary, "Pan", only_shake=False).scale(1, 1.2)) < 10
