"""The window's models, without Qt."""

import threading
from queue import SimpleQueue

import numpy as np
import pytest

from stabilizer import StabilizerError, gui
from stabilizer.gui.models.playhead import Playhead
from stabilizer.gui.models.tasks import LatestTaskRunner
from stabilizer.gui.models.wording.formatting import format_value
from stabilizer.settings.values import Ratio


@pytest.mark.parametrize("text", ["9:16", "21:9", "3:2", "1:1", "2.39", "1.85", "0.123"])
def test_an_aspect_is_given_to_the_command_as_it_is_usually_written(text):
    assert format_value(Ratio().accept(text), Ratio()) == text


def test_playback_keeps_the_clips_time_and_loops_in_its_range():
    now = [0.0]
    playhead = Playhead(lambda: None, lambda: now[0])
    playhead.set_frame_times(np.arange(100) / 25, 0.04)
    playhead.in_point, playhead.out_point = 1.0, 2.0
    seen = []
    playhead.play(1)
    for now[0], playhead.looping in ((0.5, True), (0.99, True), (1.01, True), (2.1, False)):
        playhead.tick()
        seen.append((playhead.index, playhead.speed))
    assert seen == [(37, 1), (49, 1), (25, 1), (49, 0)]


def test_in_and_out_points_take_in_the_frame_at_the_playhead_and_never_cross():
    playhead = Playhead(lambda: None)
    playhead.set_frame_times(np.arange(100) / 30, 1 / 30)
    playhead.in_point, playhead.out_point = 1.0667, 2.0333  # frames 32 to 60, rounded as the settings are
    ranges = {}
    for index in (31, 32, 60, 61, 99):
        playhead.seek(index / 30)
        ranges[index] = playhead.range_starting_here(), playhead.range_ending_here()
    assert ranges == {
        31: ((1.0333, 2.0333), (0, 1.0667)),
        32: ((1.0667, 2.0333), (1.0667, 1.1)),
        60: ((2.0, 2.0333), (1.0667, 2.0333)),
        61: ((2.0333, None), (1.0667, 2.0667)),
        99: ((3.3, None), (1.0667, None)),
    }


def test_going_from_span_to_span_passes_one_that_begins_at_a_second_field():
    playhead = Playhead(lambda: None)
    playhead.set_frame_times(np.arange(100) / 25, 0.04)
    visited = []
    for direction in (1, 1, 1, -1, -1):
        playhead.seek_nearest([0.42, 2.0], direction)
        visited.append(playhead.index)
    assert visited == [10, 50, 50, 10, 10]


def test_stale_work_is_dropped():
    posted, ran, delivered, gate = SimpleQueue(), [], [], threading.Event()
    runner = LatestTaskRunner("test", posted.put, delivered.append)
    runner.submit(lambda _: gate.wait(), delivered.append)
    for number in range(5):
        runner.submit(lambda _, number=number: ran.append(number) or number, delivered.append)
    gate.set()
    while not delivered:
        posted.get()()
    runner.close()
    assert ran == delivered == [4]


@pytest.mark.parametrize(
    ("error", "advice"),
    [
        (ModuleNotFoundError(name="PyQt6"), r"\[gui\] extra"),
        (ImportError("libEGL.so.1: cannot open shared object file"), "libegl1 on Debian"),
        (OSError("libxcb-cursor.so.0: cannot open shared object file"), "libxcb-cursor0 on"),
        (OSError("libxkbcommon-x11.so.0: cannot open shared object file"), "libxkbcommon-x11-0 on"),
    ],
)
def test_what_is_missing_is_named(monkeypatch, error, advice):
    def refuse(_):
        raise error

    monkeypatch.setattr(gui, "import_module", refuse)
    with pytest.raises(StabilizerError, match=advice):
        gui.launch([])
