import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from stabilizer import Settings, plan
from stabilizer.core.geometry import Geometry, as_complex, identity_mesh
from tests.motions import centre_seen, jitter, motion_of, tremor

TIME = np.arange(300)


def meshes(planned):
    return np.array([planned.mesh(index) for index in range(len(planned))])


def seen(planned, shift, roll=0.0):
    """The points of the scene that the output's nodes show, in each picture."""
    source = as_complex((meshes(planned) - 0.5) * [640, 360]).reshape(len(planned), -1)
    return (source - shift[:, None]) * np.exp(-1j * np.reshape(roll, (-1, 1)))


@given(
    count=st.integers(1, 150),
    rate=st.sampled_from([0.1, 8, 30, 240, 2000]),
    shake=st.sampled_from([0, 0.01, 3, 60]),
    pan=st.floats(-40, 40),
    size=st.sampled_from([(640, 360), (90, 160), (2000, 100)]),
    smoothness=st.floats(0, 10) | st.just("auto"),
    max_zoom=st.floats(1, 3),
)
def test_no_border_shows_and_the_zoom_keeps_its_limit(count, rate, shake, pan, size, smoothness, max_zoom):
    turns = tremor(count, shake / 1000, seed=1)
    shift = tremor(count, shake) + pan * np.abs(np.arange(count) - 50)
    motion = motion_of(shift, turns.real, turns.imag / 3, rate, geometry=Geometry(*size))
    planned = plan(motion, Settings(smoothness=smoothness, max_zoom=max_zoom))
    assert np.abs(meshes(planned) - 0.5).max() <= 0.5 + 1e-9
    assert 1 <= planned.zooms.min() <= planned.zooms.max() <= max_zoom + 1e-12


def test_shake_goes_and_the_pan_stays():
    shift, roll = tremor(300) + 2 * TIME, tremor(300, 0.004, seed=1).real
    shift = shift * np.exp(1j * roll)
    path = seen(plan(motion_of(shift, roll)), shift, roll)
    assert jitter(path) < 0.02
    assert np.diff(path.mean(1)).real == pytest.approx(-2, abs=0.15)


def test_transforms_are_composed_so_a_long_roll_adds_no_jitter():
    roll = 0.01 * TIME  # half a turn, through which the axes of a summed path would drift apart
    shift = (tremor(300) + 3 * TIME) * np.exp(1j * roll)
    assert jitter(seen(plan(motion_of(shift, roll)), shift, roll).mean(1)) < 0.03


def test_only_the_zoom_that_the_shot_needs_is_used():
    slight, strong = (plan(motion_of(tremor(300, size))) for size in (0.5, 3))
    assert 1 < slight.zooms[0] < 1.015 < strong.zooms[0] < 1.08
    assert np.abs(meshes(strong) - 0.5).max() > 0.499


@pytest.mark.parametrize("shift", [0j * TIME, 7.0 * TIME + 0j], ids=["still", "even pan"])
def test_a_steady_shot_is_left_exactly_as_it_is(shift):
    steady = meshes(plan(motion_of(shift)))
    assert (steady == identity_mesh(*steady.shape[1:3])).all()


@pytest.mark.parametrize("settings", [Settings(smoothness=0), Settings(max_zoom=1)])
def test_no_smoothness_or_no_zoom_changes_nothing(settings):
    unchanged = meshes(plan(motion_of(tremor(50)), settings))
    assert (unchanged == identity_mesh(*unchanged.shape[1:3])).all()


@pytest.mark.parametrize("jolt", [20j, 150 + 90j])
def test_one_bad_frame_does_not_set_the_zoom_or_shake_the_rest(jolt):
    shift = tremor(300, 1)
    calm = plan(motion_of(shift)).zooms[0]
    shift[150] += jolt
    planned = plan(motion_of(shift))
    assert planned.zooms[0] - 1 < 2.5 * (calm - 1)
    path = seen(planned, shift)
    assert jitter(path[:140]) < 0.05
    assert jitter(path[160:]) < 0.05


def test_an_untracked_stretch_is_bridged_and_reported():
    shift = 5.0 * TIME + 0j
    motion = motion_of(shift, lost=range(90, 120))
    assert motion.untracked == ((3.0, 4.0),)
    assert plan(motion).zooms[0] == 1


def test_smoothness_is_in_seconds():
    def sway_left(rate, smoothness):
        shift = 8 * np.sin(2 * np.pi * 0.4 * np.arange(20 * rate) / rate) + 0j
        path = seen(plan(motion_of(shift, rate=rate), Settings(smoothness=smoothness)), shift)
        return path[5 * rate : 15 * rate].mean(1).std()

    assert sway_left(24, 0.5) == pytest.approx(sway_left(120, 0.5), rel=0.02)
    assert sway_left(24, 1.0) < 0.2 * sway_left(24, 0.5)


@pytest.mark.parametrize("gap", [range(24, 36), range(24, 27), range(44, 59)])
def test_the_shake_at_a_gaps_ends_is_not_taken_for_a_drift(gap):
    shift = 10 * (np.sin(1.5 * TIME[:60]) + 1j * np.sin(2.1 * TIME[:60]))
    planned = plan(motion_of(shift, lost=gap))
    assert planned.zooms[0] < plan(motion_of(shift)).zooms[0] + 0.012
    assert np.delete(centre_seen(planned, shift), np.add(gap, 1)).std() < 2


@pytest.mark.parametrize(
    ("width", "pixels", "steady"), [(640, 0.1, True), (3840, 0.1, True), (3840, 0.6, False)]
)
def test_steady_is_judged_in_the_clips_own_pixels(width, pixels, steady):
    shift = tremor(60, pixels * 640 / width)
    planned = plan(motion_of(shift, geometry=Geometry(width, width * 9 // 16)))
    assert (planned.zooms[0] == 1) == steady
    assert planned.zooms[0] < 1.003


@pytest.mark.parametrize(("rate", "smoothness"), [(0.1, 10), (0.3, 10), (30, 0.7), (30, "auto")])
def test_an_adaptive_zoom_follows_the_need_at_any_rate(rate, smoothness):
    shift = tremor(600, 1) * np.where(np.arange(600) < 100, 10, 0.5)
    zooms = plan(motion_of(shift, rate=rate), Settings(zoom="adaptive", smoothness=smoothness)).zooms
    assert zooms[-1] < 1.015 < 1.03 < zooms[:100].mean()
