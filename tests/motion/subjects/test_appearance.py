import cv2
import numpy as np
import pytest

from stabilizer.motion.fit.masks import Mask
from stabilizer.motion.subjects.appearance import AppearanceTracker
from tests import scenes
from tests.figures import MIDDLE, staged, walk
from tests.motions import GEOMETRY

pytestmark = pytest.mark.slow
FRAMES = np.arange(50)


def follow(shot, region=None):
    """For each picture but the first: the error of the centre (NaN if lost), that of the move, the size."""
    first, *rest = (cv2.cvtColor(each, cv2.COLOR_RGB2YCrCb) for each in shot.pictures)
    tracker = AppearanceTracker(first, Mask((region or shot.region(),), GEOMETRY.extent))
    centres, sizes, moves = np.transpose([tracker.follow(each, 1 / 30) for each in rest])
    errors = np.where(sizes != 0, np.abs(centres + MIDDLE - shot.centres[1:]), np.nan)
    return errors, np.abs(moves - np.diff(shot.centres)), sizes


@pytest.mark.parametrize("change", [0.012 + 0.03j, -0.012])
def test_a_subject_is_followed_as_it_turns_and_changes_size(change):
    errors, move_errors, sizes = follow(staged(walk(50), np.exp(change * FRAMES)))
    assert errors.max() < 3
    assert move_errors.mean() < 0.1
    assert sizes[-1].imag == pytest.approx(45 * np.exp(49 * change.real), rel=0.1)


def test_the_same_pictures_give_the_same_track():
    shot = staged(walk(12))
    first, *others = (follow(shot) for _ in range(4))
    assert all(np.array_equal(first, each) for each in others)


def test_a_plain_subject_moves_by_its_outline_and_not_with_the_background():
    errors, move_errors, _ = follow(staged(walk(30), plain=True))
    assert errors.max() < 4
    assert move_errors.mean() < 0.25


def test_a_hidden_subject_is_lost_and_found_again():
    shot = staged(walk(50, speed=7), pillar=np.s_[260:370])
    errors, beyond = follow(shot)[0], np.abs(shot.centres[1:].real - 315)
    assert np.isnan(errors[beyond < 20]).all()
    assert errors[beyond > 90].max() < 4
    assert np.nanmax(errors) < 20


def test_a_subject_that_leaves_is_not_swapped_for_the_background():
    shot = staged(walk(50, speed=9, start=450))
    errors, across = follow(shot)[0], shot.centres[1:].real
    assert errors[across < 605].max() < 3
    assert np.isnan(errors[across > 645]).all()


def test_the_background_in_a_loose_mark_does_not_hold_the_subject_back():
    shot = staged(250 + 190j + 1.5 * np.arange(72), shot=scenes.TRIPOD)
    assert follow(shot, shot.region(scale=1.3))[0].max() < 15


@pytest.mark.parametrize(
    "region", [(0, 0, 1, 1), (0, 0, 1e-4, 1e-4), (0, 0.99, 1, 0.01), (0.9, 0.9, 0.1, 0.1)]
)
@pytest.mark.parametrize("gain", [1, 0])
def test_any_mark_on_any_picture_gives_finite_sightings(region, gain):
    first, *rest = (each * gain for each in scenes.plain()[:6])
    tracker = AppearanceTracker(first, Mask((region,), GEOMETRY.extent))
    assert np.isfinite([tracker.follow(each, 0.05) for each in rest]).all()
