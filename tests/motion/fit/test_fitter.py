import numpy as np
import pytest

import stabilizer
from stabilizer.clips.generate import SyntheticShot, write_clip
from stabilizer.motion.fit.background import BackgroundWeights
from stabilizer.motion.fit.fitter import CameraFitter
from stabilizer.motion.fit.residuals import IrlsMeshFit, ResidualFitter
from stabilizer.motion.similarity import SimilarityDelta
from stabilizer.motion.tracks import Tracks

POINTS = np.random.default_rng(0).uniform([-320, -180], [320, 180], (500, 2)) @ [1, 1j]
EXTENT = np.array([640.0, 360.0])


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
    assert rms_error(shot, write_clip(tmp_path / "clip.mp4", shot.pictures())) < 0.05


def test_motion_is_recovered_as_well_under_x264s_default_compression(tmp_path):
    shot = SyntheticShot(25)
    assert rms_error(shot, write_clip(tmp_path / "clip.mp4", shot.pictures(), crf=23, preset="medium")) < 0.05


def rms_error(shot, clip):
    """Of the fitted steps against the true ones, over the frame, in pixels at 640 wide."""
    motion = stabilizer.analyze(clip)
    grid = np.array(
        [(x, y, 1) for x in np.linspace(0, shot.size[0], 9) for y in np.linspace(0, shot.size[1], 9)]
    ).T
    errors = [(motion.step(index) - truth[:2]) @ grid for index, truth in enumerate(shot.steps())]
    return np.sqrt(np.square(errors).sum(1).mean()) * 640 / shot.size[0]


def test_too_few_points_give_no_step():
    few = Tracks(POINTS[:5] - 1, POINTS[:5], POINTS[:5] + 1)
    assert [fit.confidence for _, fit in CameraFitter(EXTENT).fit([few] * 3)] == [0, 0, 0]


def test_a_hop_between_layers_shows_as_a_rigid_residual():
    # Both steps are right for some of the points, which all move steadily.
    speed = np.where(np.arange(500) < 300, 4.0, 0.0)
    tracks = Tracks.batch([Tracks(POINTS - speed, POINTS, POINTS + speed)])
    near, far = (SimilarityDelta(*np.complex64([[[0]], [[shift]]])) for shift in (4, 0))
    fitter = ResidualFitter(IrlsMeshFit(EXTENT), BackgroundWeights(EXTENT))
    [(slope, shift, *_)] = fitter.fit(tracks, np.ones((1, 500), bool), near, far)
    assert (slope, shift) == pytest.approx((0, 4), abs=0.02)
