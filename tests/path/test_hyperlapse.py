"""Choosing and planning a hyperlapse's frames, on made-up motion."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest

import stabilizer
from stabilizer import Motion, RangeError, Settings, SettingsError
from stabilizer.api.motion import motion_data
from stabilizer.core.geometry import as_complex, as_pairs
from stabilizer.motion.tracks import Tracks
from stabilizer.path.hyperlapse.choosing import cheapest_sequence
from tests.motions import centre_seen, jitter, motion_of, tremor

SIZE = np.array([640, 360])


def planned(motion, speed=8, **settings):
    return stabilizer.plan(motion, Settings(speed=speed, **settings))


def walk(count, seed=0):
    """Where points (count, 400) show to a camera that shakes and sways, and the far ones' shift."""
    random = np.random.default_rng(seed)
    points = as_complex(random.uniform(-0.5, 0.5, (400, 2)) * SIZE)
    nearness = np.maximum(points.imag / 180, 0) ** 2
    shift = tremor(count, 4, seed)
    return points + shift[:, None] + 5 * np.sin(np.arange(count) / 2.9)[:, None] * nearness, shift


def tracked_motion(places, shift):
    padded = np.pad(places, [(1, 1), (0, 0)], constant_values=np.nan)
    return motion_of(shift, tracks=[Tracks.of(*padded[at : at + 3]) for at in range(len(places))])


def point_jitter(plan, places):
    shown = [plan.to_output(as_pairs(each) / SIZE + 0.5, index) for index, each in enumerate(places)]
    return jitter(as_complex(np.array(shown) * SIZE))


@pytest.mark.parametrize("count", [1, 2, 3, 6])
def test_the_sequence_is_the_cheapest_of_all(count):
    random = np.random.default_rng(count)
    singles, pairs = random.random((count, 3)), random.random((count - 1, 3, 3))
    triples = [*random.random((max(count - 2, 0), 3, 3, 3))]

    def cost(way):
        tables = enumerate((singles, pairs, triples), 1)
        return sum(each[way[at : at + size]] for size, table in tables for at, each in enumerate(table))

    assert tuple(cheapest_sequence(singles, pairs, triples)) == min(product(range(3), repeat=count), key=cost)


@pytest.mark.parametrize("speed", [1.2, 2, 2.5, 8, 30, 119, 1000])
def test_the_speed_is_kept_throughout(speed):
    pictures = planned(motion_of(tremor(240, 9)), speed).pictures
    assert len(pictures) == max(round(240 / speed), 1)
    assert np.abs(pictures - speed * np.arange(len(pictures))).max() <= 0.75 * speed + 1
    assert (np.diff(pictures) > 0).all()
    assert (np.abs(np.diff(pictures) - speed) <= max(0.4 * speed, 1)).all()


def test_an_even_pan_gives_every_eighth_frame():
    assert planned(motion_of(1.5 * np.arange(160) + 0j)).pictures.tolist() == [*range(0, 160, 8)]


def test_blurred_and_jolted_frames_are_passed_over():
    shift, sharpness = tremor(160, 0.5), np.full(160, 0.5)
    shift[[40, 96]] += 45j
    sharpness[[16, 17, 72]] = 0.3
    plan = planned(motion_of(shift, sharpness=sharpness))
    assert not {16, 17, 40, 72, 96} & {*plan.pictures}
    assert jitter(centre_seen(plan, shift[plan.pictures])) < 0.02


@pytest.mark.parametrize(("speed", "count"), [(8, 240), (2, 420)])  # the second has a seam between blocks
def test_parallax_is_taken_out_without_leaving_the_frame(speed, count):
    places, shift = walk(count)
    motion = tracked_motion(places, shift)
    plan, rigid = planned(motion, speed), planned(motion, speed, model="similarity")
    assert point_jitter(plan, places[plan.pictures]) < 0.5 * point_jitter(rigid, places[rigid.pictures])
    meshes = np.array([*map(plan.mesh, range(len(plan)))])
    assert -1e-4 < meshes.min() < meshes.max() < 1 + 1e-4


def test_an_ignored_region_does_not_bend_the_picture():
    places, shift = walk(120)
    plan = planned(tracked_motion(places, shift), ignore=[(0, 0.45, 1, 0.55)])
    far = places[plan.pictures][:, places[0].imag < -40]
    assert point_jitter(plan, far) < 0.08  # what the tracks' rounding adds up to
    rigid = planned(plan.motion, ignore=[(0, 0.45, 1, 0.55)], model="similarity")
    np.testing.assert_allclose(plan.to_source([0.5, 0.9], 7), rigid.to_source([0.5, 0.9], 7), atol=3e-4)


def test_smoothness_counts_in_the_output_and_keyframes_in_the_source():
    shift = 12 * np.sin(np.arange(480) / 10) + 0j  # two seconds a swing in the source
    motion = motion_of(shift)
    calm = planned(motion, smoothness=0.3)
    assert np.ptp(centre_seen(calm, shift[calm.pictures]).real[10:-10]) < 2
    keyed = planned(motion, keyframe=["6:strength=100", "12:strength=0"])
    moved = np.array([np.abs(keyed.matrix(index) - np.eye(2, 3)).max() for index in range(len(keyed))])
    assert moved[keyed.times >= 12].max() < 1e-3 < moved[keyed.times < 6].min()


def test_a_range_and_cuts_keep_their_times():
    plan = planned(motion_of(tremor(300)), start=2, end=8.1, add_cut=[5, 5.03])
    assert len(plan) == 23
    assert 2 <= plan.times[0] < plan.times[-1] < 8.1
    (cut,) = plan.cuts
    assert plan.times[cut - 1] < 5 <= plan.times[cut]
    assert [plan.index_at(time) for time in (2, plan.times[3], plan.times[3] + 0.04, 8.09)] == [0, 3, 3, 22]
    with pytest.raises(RangeError):
        plan.index_at(1.9)


def test_a_variable_rate_is_evened_out_and_a_pause_passed_over():
    times = np.cumsum([0, *[1 / 30] * 160, *[2 / 30] * 40, 10, *[1 / 30] * 79])
    plan = planned(motion_of(np.zeros(len(times), complex), times=times))
    gaps = np.sort(np.diff(plan.times))
    assert len(plan) == 41
    np.testing.assert_allclose(gaps[:-1], 8 / 30, atol=0.04)


def test_a_short_gap_is_bridged_and_a_long_one_is_unknown():
    plan = planned(motion_of(2.0 * np.arange(160) + 0j, lost=[20, 21, *range(80, 104)]))
    assert np.flatnonzero(plan.confidence == 0).tolist() == [10, 11, 12]


def test_the_horizon_is_levelled_by_the_frames_that_are_left_out_too():
    data = motion_data(motion_of(np.zeros(160, complex)))
    evidence = np.zeros((160, 2))
    evidence[3::8] = np.radians(4), np.radians(1) ** -2
    plan = planned(Motion(replace(data, tilt_evidence=evidence)), horizon="auto")
    assert not evidence[plan.pictures].any()
    matrix = plan.matrix(5) * SIZE[:, None] / [*SIZE, 1]
    assert np.degrees(np.arctan2(matrix[1, 0], matrix[0, 0])) == pytest.approx(4, abs=0.1)


def test_a_subject_is_followed_and_held():
    count = 160
    scene, _ = walk(count)
    scene = np.tile(scene[0][np.abs(scene[0].imag) > 70], (count, 1))
    centres = -40 + 0.5 * np.arange(count) + 6 * np.sin(np.arange(count) / 3)
    subject = centres[:, None] + as_complex(np.random.default_rng(1).uniform(-30, 30, (40, 2)))
    motion, mark = tracked_motion(np.hstack([scene, subject]), 0j * centres), [(0.37, 0.38, 0.13, 0.24)]
    held = planned(motion, hold=mark)
    assert point_jitter(held, centres[held.pictures, None] + 0j) < 0.3
    followed = planned(motion, follow=mark, aspect="9:16")
    looks = centre_seen(followed, 0).real
    assert np.abs(looks - centres[followed.pictures]).max() < 30
    assert looks[-1] - looks[0] > 15


def test_what_cannot_have_a_speed_refuses_it(tmp_path):
    with pytest.raises(SettingsError, match="full frame or a speed"):
        Settings(speed=4, full_frame=True)
    with pytest.raises(SettingsError, match="speed does not work on live"):
        stabilizer.Live(Settings(speed=4))
    plan = planned(motion_of(tremor(40)))
    with pytest.raises(SettingsError, match="fusion cannot hold a speed"):
        stabilizer.export(plan, "fusion", tmp_path)
    with pytest.raises(SettingsError, match="timeline"):
        stabilizer.export(plan, "csv", tmp_path, timeline_fps=25)
