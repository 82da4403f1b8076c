"""The `hold` setting: steps that follow a marked subject in place of the background."""

import numpy as np

from ...core.geometry import Array
from ..similarity import IDENTITY, PointMoves, SimilarityDelta
from .masks import Mask
from .robust import irls, ransac
from .steps import MAX_SLOPE

MIN_SUBJECT_POINTS = 4
CAUCHY_SCALE = 1.0  # units; tight, because the marked region also holds some background


class SubjectTracker:
    """Moves the marked region along with its subject. Takes batches in order, once."""

    def __init__(self, region: Mask) -> None:
        self._region = region
        self._since_marked = IDENTITY  # the subject's motion from the picture in which it was marked

    def hold(
        self, held: Array, matches: PointMoves, indices: Array, steps: SimilarityDelta, support: Array
    ) -> None:
        """Give the `held` steps the subject's shift, changing `steps` and `support` in place.

        `held` is a mask (pictures,), and `indices` are the pictures' numbers in the clip. Roll and scale stay
        the background's, since a subject is too small to give them.
        """
        for row in np.flatnonzero(held).tolist():
            on_subject = self._inside_region(matches.where(np.s_[row : row + 1]))
            background_step = steps.row(row)
            subject_step = _fit_subject(on_subject, indices[row])
            if subject_step:
                centroid = on_subject.points[on_subject.valid].mean()
                steps.shift[row] = (
                    subject_step.shift + (subject_step.slope - background_step.slope) * centroid
                )
                support[row] = max(support[row], on_subject.valid.sum())
            self._since_marked = self._since_marked.then(subject_step or background_step)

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
