import numpy as np
import pytest

from stabilizer.motion.fit.robust import irls, ransac
from stabilizer.motion.similarity import PointMoves

RANDOM = np.random.default_rng(0)
POINTS = RANDOM.uniform([-320, -180], [320, 180], (500, 2)) @ [1, 1j]
NOISE = RANDOM.normal(0, 0.1, (500, 2)) @ [1, 1j]
EQUAL_WEIGHTS = np.ones((1, 500))


@pytest.mark.parametrize("seed", range(5))
def test_a_subject_and_wild_matches_do_not_pull_the_fit(seed):
    truth = 0.01j * POINTS + (5 - 2j)
    moves = truth + NOISE
    moves[np.abs(POINTS - 100) < 130] += 9 + 4j
    moves[:100] += 400 * NOISE[100:200]
    matches = PointMoves.of(POINTS[None], moves[None])
    fit = irls(matches, EQUAL_WEIGHTS, ransac(matches, EQUAL_WEIGHTS, np.array([seed])), 10.0)
    assert fit.errors(POINTS, truth).max() < 0.15


def test_the_same_seed_gives_the_same_fit():
    matches = PointMoves.of(np.tile(POINTS, (3, 1)), np.tile(NOISE, (3, 1)))
    first, again, other = ransac(matches, np.ones((3, 500)), np.array([7, 7, 8])).shift
    assert first == again != other
