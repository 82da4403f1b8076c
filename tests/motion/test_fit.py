import numpy as np
import pytest

import stabilizer
from stabilizer.clips.generate import SyntheticShot, write_clip
from stabilizer.motion.fit.fitter import CameraFitter
from stabilizer.motion.similarity import PointMoves, ransac, refit
from stabilizer.motion.tracks import Tracks

RANDOM = np.random.default_rng(0)
POINTS = RANDOM.uniform([-320, -180], [320, 180], (500, 2)) @ [1, 1j]
EQUAL, EXTENT = np.ones((1, 500)), np.array([640.0, 360.0])
NOISE = RANDOM.normal(0, 0.1, (500, 2)) @ [1, 1j]


@pytest.mark.parametrize(
    "shot",
    [
        SyntheticShot(25),
        SyntheticShot(25, shake=0.3, seed=1),
        SyntheticShot(25, shake=15, pan=6, seed=2),
        SyntheticShot(12, (1920, 1080), seed=3),
        SyntheticShot(12, (854, 480), seed=4),
        SyntheticShot(12, (480, 854), seed=5),
    ],
    ids=["shake", "tremor", "violent", "1080p", "480p", "upright"],
)
def test_motion_is_recovered_within_a_twentieth_of_a_pixel_at_640(shot, tmp_path):
    assert error(shot, write_clip(tmp_path / "clip.mp4", shot.pictures())) < 0.05


def test_so_is_that_of_a_clip_with_x264s_default_compression(tmp_path):
    shot = SyntheticShot(25)
    assert error(shot, write_clip(tmp_path / "clip.mp4", shot.pictures(), crf=23, preset="medium")) < 0.05


def error(shot, clip):
    motion = stabilizer.analyze(clip)
    grid = np.array(
        [(x, y, 1) for x in np.linspace(0, shot.size[0], 9) for y in np.linspace(0, shot.size[1], 9)]
    ).T
    misses = [(motion.step(index) - truth[:2]) @ grid for index, truth in enumerate(shot.steps())]
    return np.sqrt(np.square(misses).sum(1).mean()) * 640 / shot.size[0]


@pytest.mark.parametrize("seed", range(5))
def test_a_subject_and_wild_matches_do_not_pull_the_fit(seed):
    truth = 0.01j * POINTS + (5 - 2j)
    moves = truth + NOISE
    moves[np.abs(POINTS - 100) < 130] += 9 + 4j
    moves[:100] += 400 * NOISE[100:200]
    sample = PointMoves.of(POINTS[None], moves[None])
    fit = refit(sample, EQUAL, ransac(sample, EQUAL, np.array([seed])), 10.0)
    assert fit.misses(POINTS, truth).max() < 0.15


def test_the_same_seed_gives_the_same_fit():
    first, again, other = ransac(
        PointMoves.of(*np.tile([[POINTS], [NOISE]], (3, 1))), np.ones((3, 500)), np.array([7, 7, 8])
    ).shift
    assert first == again != other


def test_too_few_points_give_no_step():
    few = Tracks(POINTS[:5] - 1, POINTS[:5], POINTS[:5] + 1)
    assert [fit.confidence for _, fit in CameraFitter(EXTENT).fit([few] * 3)] == [0, 0, 0]


def test_a_hop_between_layers_shows_as_excess():
    # Both layers move steadily, but the near one has most points in one step and few in the next.
    speed = np.where(np.arange(500) < 300, 4.0, 0.0)
    lost = np.where(speed > 0, np.nan, 0)
    nowhere = np.full(500, np.nan + 0j)
    tracks = [
        Tracks(nowhere, POINTS, POINTS + speed),
        Tracks(POINTS - speed, POINTS, POINTS + lost),
        Tracks(POINTS + lost, POINTS, nowhere),
    ]
    first, second, _ = (fit for _, fit in CameraFitter(EXTENT).fit(tracks))
    assert first.step.shift - second.step.shift == pytest.approx(4, abs=0.2)
    assert second.step.shift - first.step.shift + second.excess.shift == pytest.approx(0, abs=0.02)
