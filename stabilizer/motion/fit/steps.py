"""The scene's step between two pictures, for a batch of them."""

import numpy as np

from ...core.geometry import Array
from ..similarity import PointMoves, SimilarityDelta, ransac, refit
from .background import BackgroundWeights

FEWEST_POINTS = 15
AGREEMENT = 3.0  # units
LARGEST_SLOPE = 0.5  # about 30 degrees, or a zoom of a half, between two pictures
CLOSEST = 0.3  # the share of the points that shows how closely points can agree here
APART, REACHES = 15.0, (0.3, 20.0)  # times that agreement; and its limits, in units
MOST_NOISE, NOISE_PER_UNIT = 0.75, 0.12  # units between neighbours' moves; and more for each unit moved


def fit_steps(sample: PointMoves, ground: BackgroundWeights, seeds: Array) -> tuple[SimilarityDelta, Array]:
    """Each step, and the number of points that bear it out. Both are zero where it is unknown."""
    points, moves, valid = sample
    say, trust = ground.say(points), ground.trust(points)
    # Distrusted points keep half a vote, so that a wrong choice of background can be undone.
    fit = ransac(sample, say * (1 + trust), seeds)
    # Where many agree closely, the others are a thing apart, and no compromise with them is wanted.
    scatter = sample.quantile(fit.misses(points, moves), CLOSEST)
    fit = refit(sample, say * trust, fit, np.clip(APART * scatter, *REACHES))
    agreeing = (valid & (fit.misses(points, moves) < AGREEMENT)).sum(1)
    return known(fit, agreeing * ((agreeing >= FEWEST_POINTS) & (np.abs(fit.slope[:, 0]) <= LARGEST_SLOPE)))


def known(steps: SimilarityDelta, support: Array) -> tuple[SimilarityDelta, Array]:
    return SimilarityDelta(*(np.where(support[:, None] > 0, each, 0) for each in steps)), support


def focus(sample: PointMoves, steps: SimilarityDelta) -> Array:
    """From 1 to 0, as even neighbours disagree. Parallax is smooth, and motion blur comes with speed."""
    points, moves, valid = sample
    misses, limit = (
        moves - steps.at(points),
        MOST_NOISE + NOISE_PER_UNIT * sample.quantile(np.abs(moves), 0.5),
    )
    # The next point in the list is seldom the nearest, but it is quick to find, and clears most pictures.
    noise = sample.quantile(np.abs(misses - np.roll(misses, 1, 1)), CLOSEST)
    for row in np.flatnonzero((2 * noise > limit)[:, 0] & (valid.sum(1) >= FEWEST_POINTS)):
        places, errors = points[row, valid[row]], misses[row, valid[row]]
        apart = np.abs(places[::8, None] - places)
        differences = np.abs(errors[::8] - errors[np.where(apart > 0, apart, np.inf).argmin(1)])
        noise[row] = np.sort(differences)[int(CLOSEST * len(differences))]
    shares: Array = np.clip(2 - 2 * noise / limit, 0, 1)[:, 0]
    return shares
