"""Following a marked subject by its points alone: in live video, or where its pixels were not measured."""

import numpy as np

from ...core.geometry import Array
from ..similarity import IDENTITY, PointMoves, SimilarityDelta
from .masks import Mask
from .robust import irls, ransac
from .steps import MAX_SLOPE

MIN_SUBJECT_POINTS = 4
CAUCHY_SCALE = 1.0  # units; tight, because the marked region also holds some background


class PointTracker:
    """Moves the marked region along with the points in it. Takes the steps in order, once."""

    def __init__(self, region: Mask) -> None:
        self._region = region
        self._since_marked = IDENTITY  # the subject's motion from the picture in which it was marked

    def advance(self, matches: PointMoves, scene: SimilarityDelta, seed: int) -> tuple[SimilarityDelta, int]:
        """The subject's step and its number of points, from a batch of one. With none it is the `scene`'s."""
        on_subject = self._inside_region(matches)
        step = _fit_subject(on_subject, seed)
        self._since_marked = self._since_marked.then(step or scene)
        return (step, int(on_subject.valid.sum())) if step else (scene, 0)

    def hold(self, matches: PointMoves, indices: Array, steps: SimilarityDelta, support: Array) -> None:
        """Give a batch's steps the subject's shift, changing `steps` and `support` in place.

        `indices` are the pictures' numbers in the clip. Roll and scale stay the scene's.
        """
        for row, index in enumerate(indices.tolist()):
            centre, scene = self._since_marked.apply(np.array(self._region.box[0])), steps.row(row)
            step, points = self.advance(matches.where(np.s_[row : row + 1]), scene, index)
            steps.shift[row] = step.shift + (step.slope - scene.slope) * centre
            support[row] = max(support[row], points)

    def _inside_region(self, matches: PointMoves) -> PointMoves:
        as_marked = self._since_marked.inverse.apply(matches.points)
        return matches._replace(valid=matches.valid & self._region.covers(as_marked))


def _fit_subject(matches: PointMoves, seed: int) -> SimilarityDelta | None:
    """The subject's step, from a batch of one picture. None if it has too few points or is implausible."""
    if matches.valid.sum() < MIN_SUBJECT_POINTS:
        return None
    weights = np.ones(matches.valid.shape, np.float32)
    step = irls(matches, weights, ransac(matches, weights, np.array([seed])), CAUCHY_SCALE).row(0)
    return step if abs(step.slope) <= MAX_SLOPE else None
