"""Following a marked subject by its points alone: in live video, or where its pixels were not measured."""

import numpy as np

from ...core.geometry import Array
from ..similarity import IDENTITY, PointMoves, SimilarityDelta
from .masks import Mask
from .robust import irls, ransac
from .steps import MAX_SLOPE

MIN_SUBJECT_POINTS = 4
CAUCHY_SCALE = 1.0  # units; tight, because the marked region also holds some background
OWN_MOTION = 1.0  # units a picture, against the scene
OWN_SHARE = 0.25  # of the points, that have it if the subject moves by itself
OWN_VOTES = 4.0  # more for those points
FORGETTING = 0.15


class PointTracker:
    """Moves the marked region along with the points in it. Takes the steps in order, once."""

    def __init__(self, region: Mask) -> None:
        self._region, (self._centre, self._size) = region, region.box
        self._independence = 0.0  # how often of late the subject has moved by itself, from 0 to 1
        self._since_marked = IDENTITY  # the subject's motion from the picture in which it was marked

    def advance(self, matches: PointMoves, scene: SimilarityDelta, seed: int) -> tuple[SimilarityDelta, int]:
        """The subject's step and its number of points, from a batch of one. With none it is the `scene`'s."""
        as_marked = self._since_marked.inverse.apply(matches.points)
        inside = matches.valid & self._region.covers(as_marked)
        own = inside & (scene.errors(matches.points, matches.moves) > OWN_MOTION)
        moves_by_itself = own.sum() >= max(MIN_SUBJECT_POINTS, OWN_SHARE * inside.sum())
        self._independence += FORGETTING * (moves_by_itself - self._independence)
        # The rim of a region is often background, and so is what moves with the scene.
        offsets = as_marked - self._centre
        radii = np.hypot(offsets.real / self._size.real, offsets.imag / self._size.imag)
        weights = np.exp(-2 * np.minimum(radii, 2) ** 2) * (1 + OWN_VOTES * self._independence * own)
        step = _fit_subject(matches._replace(valid=inside), weights.astype(np.float32), seed)
        self._since_marked = self._since_marked.then(step or scene)
        return (step, int(inside.sum())) if step else (scene, 0)

    def hold(self, matches: PointMoves, indices: Array, steps: SimilarityDelta, support: Array) -> None:
        """Give a batch's steps the subject's shift, changing `steps` and `support` in place.

        `indices` are the pictures' numbers in the clip. Roll and scale stay the scene's.
        """
        for row, index in enumerate(indices.tolist()):
            centre, scene = self._since_marked.apply(np.array(self._centre)), steps.row(row)
            step, points = self.advance(matches.where(np.s_[row : row + 1]), scene, index)
            steps.shift[row] = step.shift + (step.slope - scene.slope) * centre
            support[row] = max(support[row], points)


def _fit_subject(matches: PointMoves, weights: Array, seed: int) -> SimilarityDelta | None:
    """The subject's step, from a batch of one picture. None if it has too few points or is implausible."""
    if matches.valid.sum() < MIN_SUBJECT_POINTS:
        return None
    step = irls(matches, weights, ransac(matches, weights, np.array([seed])), CAUCHY_SCALE).row(0)
    return step if abs(step.slope) <= MAX_SLOPE else None
