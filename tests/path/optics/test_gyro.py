"""What a calibrated gyro adds to the picture: the scene's choice, gaps, and single rows."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

import stabilizer
from stabilizer import Settings
from stabilizer.api.motion import motion_data
from stabilizer.api.planning import plan_data
from stabilizer.core.geometry import dense_map
from stabilizer.motion.fit.fitter import CameraFitter
from stabilizer.motion.tracks import Tracks
from stabilizer.path.finishing.shake import measure_shake
from tests.guided import by_gyro, furthest_outside
from tests.rig import Rig, with_blackout, with_pasted_subject, with_subject

pytestmark = pytest.mark.slow

RIG = Rig(readout=0.025)
BUZZ = replace(RIG, frames=60, buzz=(83, 2))
SOME = range(2, 58, 3)


@cache
def buzzing():
    return by_gyro(BUZZ, BUZZ.motion())


def both_plans(rig, tracks=None, **gyro):
    motion = rig.motion(tracks)
    return stabilizer.plan(motion), stabilizer.plan(by_gyro(rig, motion, **gyro))


def walking(tracks):
    """The tracks with a bob and a steady drift, which no gyro sees."""
    places = 2j * np.sin(np.arange(-1, RIG.frames + 1) * 0.8) + 0.7 * np.arange(RIG.frames + 2)
    for frame, own in enumerate(tracks):
        back, onward = places[[frame, frame + 2]] - places[frame + 1]
        yield Tracks.of(own.before + back, own.now, own.after + onward)


@pytest.mark.parametrize(("share", "most"), [(2 / 3, 0.1), (0.8, 0.2)])
def test_the_gyro_says_which_layer_is_the_scene(share, most):
    alone, fused = both_plans(RIG, with_subject(RIG, RIG.tracks(), share))
    assert RIG.jitter(fused, frames=SOME) < most
    assert RIG.jitter(alone, frames=SOME) > 1


def test_a_subject_that_is_not_rigid_takes_up_no_layer_that_the_scene_needs():
    def in_four_parts(tracks):
        for frame, own in enumerate(tracks):
            part = np.where(np.abs(own.now.real) < 230, 1 + (own.now.imag + 180) // 90, 0)
            back, onward = (
                9 * np.sin(part * (frame + side) / 6) - 9 * np.sin(part * frame / 6) for side in (-1, 1)
            )
            yield Tracks.of(own.before + back * 1j**part, own.now, own.after + onward * 1j**part)

    _, fused = both_plans(RIG, in_four_parts(with_subject(RIG, RIG.tracks(), 0.6)))
    assert RIG.jitter(fused, lambda x, y: abs(x) > 0.85, SOME) < 0.1


def test_the_gyro_carries_the_path_through_blackness():
    alone, fused = both_plans(RIG, with_blackout(RIG.tracks(), range(30, 60)))
    dark = range(27, 63, 2)
    assert RIG.jitter(fused, frames=dark) < 0.05
    assert RIG.jitter(alone, frames=dark) > 1
    assert fused.confidence.all()
    assert (len(fused.motion.untracked), len(alone.motion.untracked)) == (0, 1)


def test_a_caption_in_the_dark_is_not_the_scene():
    places = np.linspace(-200, 200, 80) + 150j + 9j * (np.arange(80) % 3)
    caption = Tracks.of(places, places, places)
    dark = with_blackout(RIG.tracks(), range(30, 50))
    _, fused = both_plans(RIG, (caption if 30 <= frame < 50 else each for frame, each in enumerate(dark)))
    assert RIG.jitter(fused, frames=range(27, 53, 2)) < 0.1


def test_a_glimpse_of_noise_in_the_dark_is_not_the_scene():
    noise = [*replace(RIG, seed=5, shake=20).tracks(100)]
    dark = with_blackout(RIG.tracks(), range(30, 60))
    _, fused = both_plans(
        RIG, (noise[frame] if 43 <= frame < 47 else each for frame, each in enumerate(dark))
    )
    assert RIG.jitter(fused, frames=range(40, 50)) < 0.1


def test_a_thin_border_is_the_scene_from_the_first_picture():
    def in_bands(tracks):
        for own in tracks:
            speed = (np.abs(own.now.real) < 290) * (np.abs(own.now.imag) < 163) * (3 + own.now.imag // 110)
            yield Tracks.of(own.before - speed * (1 + 0.5j), own.now, own.after + speed * (1 + 0.5j))

    rig = replace(RIG, frames=20)
    _, fused = both_plans(rig, in_bands(with_pasted_subject(rig.tracks(500))))
    assert rig.jitter(fused, frames=[1]) < 0.1


def test_what_neither_sees_stays_unknown():
    _, fused = both_plans(RIG, with_blackout(RIG.tracks(), range(30, 60)), gap=(1.4, 1.6))
    assert np.flatnonzero(fused.confidence == 0).tolist() == list(range(41, 49))
    assert furthest_outside(RIG, fused) < 0.15


def test_the_picture_gives_the_travel_that_the_gyro_misses():
    _, fused = both_plans(RIG, walking(RIG.tracks()))
    before, after = measure_shake(plan_data(fused))
    assert after < 0.06 * before


def test_shake_is_reported_on_the_same_tracks_with_and_without_the_gyro():
    def rough_on_the_left(tracks):
        rng = np.random.default_rng(0)
        for own in tracks:
            noise = rng.normal(0, 0.15, (len(own.now), 2)) @ [1, 1j] * (own.now.real < 0)
            yield Tracks.of(own.before, own.now, own.after + noise)

    alone, fused = (
        measure_shake(plan_data(each)) for each in both_plans(RIG, rough_on_the_left(RIG.tracks()))
    )
    assert fused[0] == alone[0]


def test_shake_is_reported_on_the_gyros_scene_where_the_picture_is_misled():
    _, fused = both_plans(RIG, with_subject(RIG, RIG.tracks(), 2 / 3))
    before, after = measure_shake(plan_data(fused))
    assert after < 0.06 * before


def test_one_lost_step_is_no_cut_if_the_picture_follows_the_gyro_on_both_sides():
    def broken(tracks):
        for frame, own in enumerate(tracks):
            before, after = (
                own.before * (np.nan if frame == 45 else 1),
                own.after * (np.nan if frame == 44 else 1),
            )
            yield Tracks.of(before, own.now, after)

    alone, fused = both_plans(RIG, broken(RIG.tracks()))
    assert (alone.cuts, fused.cuts) == ((45,), ())
    other = [*replace(RIG, seed=5).tracks()]
    assert both_plans(RIG, broken([*RIG.tracks()][:45] + other[45:]))[1].cuts == (45,)


@pytest.mark.parametrize("rig", [BUZZ, replace(BUZZ, buzz=(141, 1), shake=0), replace(BUZZ, buzz=(47, 3))])
def test_a_buzz_above_the_frame_rate_is_taken_out_row_by_row(rig):
    alone, fused = both_plans(rig)
    assert rig.jitter(fused, frames=SOME) < min(0.12, rig.jitter(alone, frames=SOME) / 3)
    assert fused.readout == pytest.approx(25)


def test_the_mesh_holds_the_rows():
    plan = stabilizer.plan(buzzing())
    pixels = np.stack(np.meshgrid((np.arange(32) + 0.5) / 32, (np.arange(180) + 0.5) / 180), 2)
    assert np.abs((dense_map(plan.mesh(20), 32, 180) - plan.to_source(pixels, 20)) * BUZZ.extent).max() < 0.2
    assert plan.to_output(plan.to_source(pixels, 20), 20) == pytest.approx(pixels, abs=1e-4)


@pytest.mark.parametrize(
    "settings", [{}, {"max_zoom": 1.02}, {"aspect": 1}, {"mesh_strength": 0}, {"add_cut": 1}, {"speed": 2}]
)
def test_no_border_shows_under_a_buzz(settings):
    assert furthest_outside(BUZZ, stabilizer.plan(buzzing(), Settings(**settings))) < 0.2


def test_the_rigid_models_take_no_rows():
    assert stabilizer.plan(buzzing(), Settings(model="similarity")).mesh(9).shape == (2, 2, 2)


def test_off_gives_the_plan_of_the_picture_alone():
    off, alone = stabilizer.plan(buzzing(), Settings(gyro="off")), stabilizer.plan(BUZZ.motion())
    np.testing.assert_array_equal(off.mesh(20), alone.mesh(20))


def test_an_offset_moves_the_record_and_a_readout_replaces_its_own():
    nudged = stabilizer.plan(buzzing(), Settings(gyro_offset=4, readout=20))
    assert plan_data(nudged).fit.guide.gyro.start == pytest.approx(motion_data(buzzing()).gyro.start + 0.004)
    assert nudged.readout == pytest.approx(20)
    assert BUZZ.jitter(nudged, frames=SOME) > 3 * BUZZ.jitter(stabilizer.plan(buzzing()), frames=SOME)


def test_a_saved_motion_is_not_fitted_again(tmp_path, monkeypatch):
    buzzing().save(tmp_path / "clip.motion")
    monkeypatch.delattr(CameraFitter, "fit")
    loaded = stabilizer.plan(stabilizer.Motion.load(tmp_path / "clip.motion"))
    np.testing.assert_array_equal(loaded.mesh(20), stabilizer.plan(buzzing()).mesh(20))
