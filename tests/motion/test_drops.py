"""Frames that a recording has lost."""

from dataclasses import replace

import numpy as np
import pytest

from stabilizer import Motion, Settings
from stabilizer.api.motion import motion_data
from stabilizer.preview import SpanKind
from stabilizer.preview.plan_summary import summarise_plan
from tests.motions import motion_of, tremor

ALL = np.arange(120)
KEPT = np.delete(ALL, [30, 70, 71, 72])
PAN = 4 * ALL + tremor(120, 0.1)
HAND = np.cumsum(tremor(120, 2))


def dropped(path, shown, times=None, **changes):
    """The losses, by frame number, in a clip that shows these pictures of a camera's path."""
    data = motion_data(motion_of(path[shown], times=None if times is None else times / 30, **changes))
    motion = Motion(replace(data, changes=0.03 * (np.diff(shown) > 0) + 1e-4))
    return [(round(30 * time), count) for time, count in motion.dropped]


@pytest.mark.parametrize("path", [PAN, HAND, 0 * PAN])
def test_a_gap_in_the_timestamps_is_named(path):
    assert dropped(path, KEPT, KEPT + tremor(len(KEPT), 0.02).real) == [(31, 1), (73, 3)]


@pytest.mark.parametrize("path", [PAN, HAND, 0 * PAN])
def test_repeats_that_fill_a_gap_are_named(path):
    assert dropped(path, KEPT[np.searchsorted(KEPT, ALL, "right") - 1]) == [(31, 1), (73, 3)]


@pytest.mark.parametrize("path", [PAN, PAN + 1j * HAND.imag])
def test_a_gap_that_was_closed_up_shows_in_a_pan(path):
    assert dropped(path, KEPT) == [(30, 1), (69, 3)]


@pytest.mark.parametrize(
    "intervals",
    [
        pytest.param(np.repeat([1, 2, 1], [40, 12, 68]), id="half the rate in the dark"),
        pytest.param(np.repeat([1, 2], 60), id="a lasting change"),
        pytest.param(np.random.default_rng(0).uniform(0.7, 2.1, 120), id="free-running"),
        pytest.param(np.tile([1, 1, 1, 1, 2], 24), id="25 in 30"),
        pytest.param(np.where(ALL == 50, 90, 1), id="a pause"),
        pytest.param(np.where((ALL == 1) | (ALL == 119), 3, 1), id="cut without encoding"),
    ],
)
def test_a_variable_rate_is_no_loss(intervals):
    assert dropped(HAND, ALL, np.cumsum(intervals)) == []


def test_a_gap_is_no_loss_if_the_pictures_follow_on():
    assert dropped(PAN, np.arange(len(KEPT)), KEPT) == []


@pytest.mark.parametrize(("path", "rate"), [(HAND, 15), (HAND, 24), (HAND, 25), (PAN, 29)])
def test_repeats_that_pad_a_slower_rate_are_no_loss(path, rate):
    assert dropped(path, ALL * rate // 30) == []


@pytest.mark.parametrize("seed", range(5))
def test_shake_on_a_pan_is_no_loss(seed):
    assert dropped(PAN + tremor(120, 0.3 * 2**seed, seed), ALL) == []


def test_the_timeline_marks_a_loss():
    spans = summarise_plan(motion_of(HAND[KEPT], times=KEPT / 30), Settings()).spans
    assert [30 * each.start for each in spans if each.kind == SpanKind.DROPPED] == pytest.approx([31, 73])
