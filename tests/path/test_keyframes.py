"""Settings that change over time, on motion made from a known camera."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from stabilizer import Settings, SettingsError, plan
from stabilizer.core.geometry import identity_mesh
from stabilizer.path.curves import curve
from stabilizer.settings.schema import KEYFRAMES
from tests.motions import centre_seen, jitter, motion_of, tremor

TIME = np.arange(300)
SHAKE = tremor(300, 2)


def dip(name="strength", ramp=0.5, low=0, high=100):
    """Keyframes that hold `low` from 4 to 5 s."""
    return [(4 - ramp, name, high), (4, name, low), (5, name, low), (5 + ramp, name, high)]


def corners(planned):
    return np.array(
        [planned.to_source([[0, 0], [1, 0], [0, 1], [1, 1]], index) for index in range(len(planned))]
    )


def test_values_ease_between_keyframes_and_hold_outside_them():
    settings = Settings(roll=9, keyframe=["3:roll=2", "1:roll=-2"])
    values = curve(settings, "roll", np.array([0, 1, 1.01, 1.5, 2, 3, 8]))
    assert values == pytest.approx([-2, -2, -2, -1.375, 0, 2, 2], abs=1e-3)


@pytest.mark.parametrize("name", KEYFRAMES.kinds)
def test_one_keyframe_is_the_plain_setting(name):
    kind, motion = KEYFRAMES.kinds[name], motion_of(SHAKE[:90], tremor(90, 0.003, 1).real)
    value = kind.low + 0.3 * (kind.high - kind.low)
    keyed = plan(motion, Settings(aspect=1, keyframe=[(1, name, value)]))
    np.testing.assert_array_equal(corners(keyed), corners(plan(motion, Settings(aspect=1, **{name: value}))))


@pytest.mark.parametrize("ramp", [0.001, 0.1, 1])
@pytest.mark.parametrize("pan", [0, 6])
@pytest.mark.parametrize("more", [{}, {"smoothness": 0.7}, {"border": "edge"}, {"zoom": "adaptive"}], ids=str)
def test_strength_0_leaves_a_stretch_as_shot_with_no_jump(ramp, pan, more):
    shift = SHAKE + pan * TIME + 12j * np.sin(TIME / 9)
    planned = plan(motion_of(shift), Settings(keyframe=dip(ramp=ramp), **more))
    for index in range(120, 151):  # after close keyframes, the zoom is still easing out
        mesh, zoom = planned.mesh(index), planned.zooms[index] if ramp < 1 else 1
        np.testing.assert_allclose((mesh - 0.5) * zoom + 0.5, identity_mesh(*mesh.shape[:2]), atol=1e-9)
    assert planned.zooms[135] == pytest.approx(max(planned.zooms[110] - 0.09, 1), abs=0.03)
    path, ramps = centre_seen(planned, shift), round(30 * ramp)
    assert jitter(path[: 120 - ramps]) < 0.1 > jitter(path[151 + ramps :])
    assert np.abs(np.diff(path) + pan).max() <= np.abs(np.diff(shift) - pan).max()
    assert np.abs(np.diff(planned.zooms)).max() < 0.007
    assert planned.zooms[[0, -1]].min() > 1.02


def test_a_lock_holds_on_both_sides_of_a_move_that_is_left_in():
    shift = SHAKE + 8 * np.clip(TIME - 120, 0, 30)
    path = centre_seen(plan(motion_of(shift), Settings(mode="lock", keyframe=dip())), shift)
    assert np.abs(path[:90] - path[0]).max() < 1.5 > np.abs(path[180:] - path[-1]).max()
    assert abs(path[-1] - path[0]) == pytest.approx(240, abs=10)


def test_a_lower_strength_keeps_its_share_of_the_shake_and_the_zoom():
    planned = plan(motion_of(SHAKE + 4 * TIME), Settings(keyframe=dip(low=50)))
    path = centre_seen(planned, SHAKE + 4 * TIME)
    assert jitter(path[120:151]) == pytest.approx(jitter(SHAKE[120:151]) / 2, rel=0.05)
    assert np.ptp(planned.zooms) < 1e-9


def test_one_axis_can_be_left_in():
    path = centre_seen(plan(motion_of(SHAKE), Settings(keyframe=dip("pan_strength"))), SHAKE)[120:151]
    assert jitter(path.real) == pytest.approx(jitter(SHAKE[120:151].real))
    assert jitter(path.imag) < 0.01


def test_the_smoothness_changes_from_one_part_to_the_next():
    shift = 10 * np.sin(TIME / 6) + SHAKE
    keys = ["4:smoothness=0.1", "5:smoothness=2"]
    path = centre_seen(plan(motion_of(shift), Settings(keyframe=keys)), shift)
    assert np.ptp(path[20:100].real) > 17
    assert np.ptp(path[190:].real) < 3


def test_the_zoom_keeps_a_limit_that_changes():
    keys = ["3:max_zoom=1.02", "3.1:max_zoom=1.3"]
    zooms = plan(motion_of(SHAKE + 30j * np.sin(TIME / 9)), Settings(keyframe=keys, smoothness=1)).zooms
    assert zooms[:91] == pytest.approx(1.02)
    assert zooms[-1] > 1.2
    assert np.abs(np.diff(zooms)).max() < 0.009


def test_a_keyed_roll_is_followed_and_not_smoothed_away():
    planned = plan(motion_of(SHAKE), Settings(keyframe=["2:roll=0", "3:roll=10"]))
    matrices = np.array([planned.matrix(index) for index in (59, 75, 91)]) * [[640], [360]]
    assert -np.degrees(np.arctan2(matrices[:, 1, 0], matrices[:, 0, 0])) == pytest.approx(
        [0, 5, 10], abs=0.05
    )
    assert np.ptp(planned.zooms) == 0


def test_a_keyed_move_goes_on_through_a_frozen_picture():
    shift = SHAKE[np.where((TIME > 100) & (TIME < 130), 100, TIME)]
    planned = plan(motion_of(shift), Settings(aspect=1, keyframe=["2:position_x=0.3", "6:position_x=0.7"]))
    assert np.diff(centre_seen(planned, shift).real)[100:130] == pytest.approx(3.1, abs=0.3)


KEYS = st.sampled_from([*KEYFRAMES.kinds.items()]).flatmap(
    lambda item: st.tuples(
        st.integers(0, 20).map(lambda tenths: tenths / 10),
        st.just(item[0]),
        st.sampled_from([item[1].low, item[1].high]) | st.floats(item[1].low, item[1].high),
    )
)


@given(
    keys=st.lists(KEYS, max_size=12, unique_by=lambda key: key[:2]),
    aspect=st.sampled_from([None, 0.5, 3]),
    zoom=st.sampled_from(["constant", "adaptive"]),
    mode=st.sampled_from(["smooth", "lock"]),
    rescale=st.booleans(),
)
def test_no_keyframes_make_a_border_show(keys, aspect, zoom, mode, rescale):
    turns = tremor(60, 0.01, seed=1)
    motion = motion_of(3 * SHAKE[:60] + 5 * TIME[:60], turns.real, turns.imag / 3)
    planned = plan(motion, Settings(keyframe=keys, aspect=aspect, zoom=zoom, mode=mode, rescale=rescale))
    assert np.abs(corners(planned) - 0.5).max() <= 0.5 + 1e-8


def test_times_count_from_the_clips_first_frame_also_in_a_range():
    planned = plan(motion_of(SHAKE), Settings(start=3, keyframe=[*dip(), "0:strength=100"]))
    assert np.flatnonzero(planned.zooms < 1 + 1e-9)[[0, -1]] == pytest.approx([30, 60], abs=1)


@pytest.mark.parametrize(
    ("settings", "named"),
    [
        ({"keyframe": "10.1:roll=1"}, "the keyframe 10.1:roll=1"),
        ({"add_cut": 11}, "the cut at 11 s"),
        ({"ignore": "0,0,1,0.5@12-13"}, "ignore 0,0,1,0.5@12-13"),
    ],
)
def test_a_time_beyond_the_clip_is_refused(settings, named):
    with pytest.raises(SettingsError, match=f"^{named} lies outside the clip, which is 10.00 s long"):
        plan(motion_of(SHAKE), Settings(**settings))


def test_cuts_can_be_added_and_removed():
    motion = motion_of(SHAKE + 150 * (TIME >= 100))
    assert plan(motion).cuts == (100,)
    assert plan(motion, Settings(remove_cut=3.1)).cuts == ()
    assert plan(motion, Settings(remove_cut=5)).cuts == (100,)
    assert plan(motion, Settings(remove_cut=3.33, add_cut=[0, 3.43, "0:06.67", 10])).cuts == (103, 200)
    assert motion.cuts == pytest.approx([100 / 30])


def test_a_cut_that_is_added_is_not_smoothed_across():
    shift = SHAKE + 25 * (TIME >= 100)
    floating, cut = (
        centre_seen(plan(motion_of(shift), Settings(add_cut=each)), shift) for each in ((), 3.33)
    )
    assert np.ptp(cut[:100].real) < 1.5 < 8 < np.ptp(floating[:100].real)
