"""A picture's tilt from its upright lines, by a Hough transform for their vanishing point.

A line that passes the centre at a distance d, on its way to a vanishing point at a distance 1 / c, leans by
tilt + asin(c d). The convergence c is 0 unless the camera looks up or down.
"""

import numpy as np

from ...core.geometry import Array
from ...core.opencv import cv2
from .lines import MAX_TILT, leans_of, lengths_of

STEP = np.radians(0.25)
TILTS = np.arange(-round(MAX_TILT / STEP), round(MAX_TILT / STEP) + 1) * STEP
# In 1 / units. The largest is that of a wide lens that looks up by 45 degrees; a receding road has more.
CONVERGENCES = np.sinh(np.linspace(-2, 2, 61)) / 1500
USUAL_CONVERGENCE = 1 / 2000
LEAN_ERROR = np.radians(0.75)  # of a segment that is really upright
FULL_LENGTH = 40.0  # units: that of a segment with one vote
STRIP = 24.0  # units: lines that are closer are likely one object's, which may lean
MAX_SEGMENT_VOTES, MAX_STRIP_VOTES = 2.5, 5.0
MIN_SCORE = 4.0  # more than the two edges of one trunk or post can give
RIVAL_DISTANCE = np.radians(3)  # from the best tilt to the nearest that would be a wrong answer
MIN_LEAD = 1.25  # in score, of the best tilt over its rivals
LEAD_FOR_TILT = 1 / np.radians(15)  # and so much more, as slanting lines are commoner than tilted cameras
USUAL_SLOPE = np.radians(8)  # the most that perspective usually gives to level lines near the centre
CONFLICT = 0.75  # the lead that is lost for each point by which level lines prefer a steeper slope
LEAD_WEIGHT = 0.25 / np.radians(1) ** 2  # of each point of lead beyond that


def upright_tilt(segments: Array) -> tuple[float, float]:
    """The tilt that segments (k, 2) show, and its weight: 0 if another tilt fits nearly as well."""
    scores = _scores(segments)
    best = TILTS[scores.argmax()]
    near = np.abs(TILTS - best) <= RIVAL_DISTANCE
    lead = scores.max() - scores[~near].max() - MIN_LEAD
    if lead <= 0 or scores.max() < MIN_SCORE or abs(best) > MAX_TILT - RIVAL_DISTANCE:
        return 0.0, 0.0
    # Level lines need not look level, so they give no tilt. But they tell italics from uprights.
    level = _scores(segments * 1j * np.exp(-1j * best))
    lead -= CONFLICT * (level.max() - level[np.abs(TILTS) <= USUAL_SLOPE].max())
    if lead <= LEAD_FOR_TILT * abs(best):
        return 0.0, 0.0
    return float(np.average(TILTS[near], weights=np.exp(scores[near] - scores.max()))), LEAD_WEIGHT * lead


def _scores(segments: Array) -> Array:
    """For each of `TILTS`, how well the segments meet in a point in that direction."""
    leans = leans_of(segments)
    distances = (segments.mean(1) * np.exp(-1j * leans)).real
    strips, strip = np.unique(distances // STRIP, return_inverse=True)
    tilts = leans - np.arcsin(np.clip(CONVERGENCES[:, None] * distances, -1, 1))
    convergence, segment = np.nonzero(np.abs(tilts) <= MAX_TILT)
    tilt = np.round((tilts[convergence, segment] - TILTS[0]) / STEP).astype(int)

    votes = np.zeros((max(len(strips), 1), len(CONVERGENCES), len(TILTS)), np.float32)
    # A longer segment is both more precise and less likely to be chance.
    own_votes = np.minimum((lengths_of(segments) / FULL_LENGTH) ** 1.5, MAX_SEGMENT_VOTES)
    np.add.at(votes, (strip[segment], convergence, tilt), own_votes[segment])
    spread = np.exp(-0.5 * (np.arange(-9, 10) * STEP / LEAN_ERROR) ** 2)
    support = cv2.filter2D(votes.reshape(-1, len(TILTS)), -1, spread[None]).reshape(votes.shape)
    prior = -0.6 * np.log1p((CONVERGENCES / USUAL_CONVERGENCE) ** 2)
    scores: Array = (np.log1p(np.minimum(support, MAX_STRIP_VOTES)).sum(0) + prior[:, None]).max(0)
    return scores
