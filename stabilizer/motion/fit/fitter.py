"""From tracks to the camera's motion."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from ...core.geometry import Array
from ...settings.values import Region
from ..similarity import IDENTITY, PointMoves, SimilarityDelta, ransac, refit
from ..tracks import NO_TRACKS, Tracks
from .background import BackgroundWeights
from .masks import Mask
from .residuals import IrlsMeshFit, ResidualFitter
from .steps import FEWEST_POINTS, LARGEST_SLOPE, fit_steps, focus, known

FEWEST_ON_SUBJECT = 4
SURE_POINTS = 200
PATCH_REACH = 8  # units: a corner this near an ignored region still sees it
BATCH = 16  # pictures fitted at once. The ground learns only between batches, so more would lag a subject.


class PictureFit(NamedTuple):
    step: SimilarityDelta  # how the scene moved from this picture to the next
    support: int  # the points that bear that step out; 0 means that it is unknown
    excess: SimilarityDelta  # the acceleration at this picture that the steps around it fail to explain
    wobble: Array  # a field of what still remains

    @property
    def confidence(self) -> float:
        return min(self.support / SURE_POINTS, 1.0)


class CameraFitter:
    """Takes a clip's pictures in order, once."""

    def __init__(
        self,
        extent: Array,
        ignore: Mask | None = None,
        hold: Mask | None = None,
        hold_from: int = 0,
        grower: IrlsMeshFit | None = None,
    ) -> None:
        self._ground = BackgroundWeights(extent)
        self._wobble = ResidualFitter(grower or IrlsMeshFit(extent), self._ground)
        self._ignore, self._hold, self._hold_from = ignore, hold, hold_from
        self._done, self._step, self._support = 0, IDENTITY, 0  # the latest picture's
        self._since_keyframe = IDENTITY
        self._displacements: list[Array] = []  # of the latest pictures, from their keyframe
        self._since_marked = IDENTITY  # the held subject's move

    @classmethod
    def masked(
        cls, extent: Array, ignore: tuple[Region, ...], hold: tuple[Region, ...], hold_from: int = 0
    ) -> "CameraFitter":
        ignored = Mask(ignore, extent, grow=PATCH_REACH) if ignore else None
        return cls(extent, ignored, Mask(hold, extent) if hold else None, hold_from)

    def fit(self, tracks: Iterable[Tracks]) -> Iterator[tuple[Tracks, PictureFit]]:
        waiting: list[Tracks] = []
        for latest in chain(tracks, [None]):
            waiting.append(latest or NO_TRACKS)
            # The first batches are small, while the ground knows nothing.
            if len(waiting) > (min(BATCH, 1 + self._done // 2) if latest else 1):
                yield from zip(waiting, self.push(waiting), strict=False)
                del waiting[:-1]

    def push(self, pictures: Sequence[Tracks]) -> list[PictureFit]:
        """Fit all but the last, which must come first in the next call."""
        batch, numbers = Tracks.batch(pictures), self._done + np.arange(len(pictures) - 1)
        ours, theirs = batch.where(np.s_[:-1]), batch.where(np.s_[1:])
        pairs = self._usable(np.hstack([ours.now, theirs.before]), np.hstack([ours.after, theirs.now]))
        steps, support = fit_steps(pairs, self._ground, numbers)
        onward = PointMoves(*(each[:, : ours.now.shape[1]] for each in pairs))
        sharp = focus(onward, steps)
        steps, support = known(steps, np.rint(support * sharp).astype(int))
        locked = (
            self._anchor(pictures[1:], numbers, steps, support)
            if any(each.anchor for each in pictures)
            else {}
        )
        held = (numbers >= self._hold_from) & bool(self._hold)
        for row in np.flatnonzero(held).tolist():
            self._follow_subject(
                PointMoves(*(each[row, None] for each in pairs)), row, steps, support, numbers
            )

        steps_in = SimilarityDelta(
            *(np.vstack([np.complex64(a), b[:-1]]) for a, b in zip(self._step, steps, strict=True))
        )
        allowed = ~np.isnan(ours.before + ours.after) & (
            ~self._ignore.covers(ours.now) if self._ignore else True
        )
        sound = (support * np.append(self._support, support[:-1]) > 0) & (allowed.sum(1) >= FEWEST_POINTS)
        sound &= sharp == 1  # a field would follow the blur's errors, and spread them to the pictures around
        sound[list(locked)] = False
        rest = self._wobble.fit(ours, allowed & (sound & ~held)[:, None], steps_in, steps)
        for row, acceleration in locked.items():
            rest[row] = 0 if held[row] else acceleration
        fits = [
            PictureFit(SimilarityDelta(*step), count, SimilarityDelta(*each[:2].tolist()), each[2:])
            for step, count, each in zip(np.hstack(steps).tolist(), support.tolist(), rest, strict=True)
        ]
        self._done, self._step, self._support = self._done + len(fits), fits[-1].step, fits[-1].support
        return fits

    def _usable(self, start: Array, end: Array) -> PointMoves:
        clear = ~(self._ignore.covers(start) | self._ignore.covers(end)) if self._ignore else True
        return PointMoves.of(start, end - start, clear)

    def _anchor(
        self, later: Sequence[Tracks], numbers: Array, steps: SimilarityDelta, support: Array
    ) -> dict[int, Array]:
        """Make the steps agree with the next pictures' matches to a keyframe, so that errors do not add up.

        Returns the wobble that those matches show. Their errors cancel, where those of tracks would not.
        """
        anchors = Tracks.batch([each.anchor or NO_TRACKS for each in later])
        matches = self._usable(anchors.now, anchors.before)
        (backs, sure), since = fit_steps(matches, self._ground, numbers), np.zeros((2, len(later), 1), "F")
        for row, theirs in enumerate(later):
            if theirs.anchor:
                start = IDENTITY if theirs.keyframe == numbers[row] else self._since_keyframe
                direct = start.inverse.then(_row(backs, row).inverse)
                # With few matches, the keyframe may have found some lookalike.
                if sure[row] > support[row] / 5 and abs(direct.slope) < LARGEST_SLOPE:
                    (steps.slope[row], steps.shift[row]), support[row] = direct, max(sure[row], support[row])
                since[:, row, 0] = self._since_keyframe = start.then(_row(steps, row))

        enough, found = matches.valid.sum(1) >= 4 * FEWEST_POINTS, {}
        tracks = Tracks(anchors.before, anchors.now, anchors.now)
        displacements = -self._wobble.fit(
            tracks, matches.valid & enough[:, None], SimilarityDelta(*since), IDENTITY
        )
        for row, theirs in enumerate(later):
            earlier = (
                [0 * displacements[row]] if theirs.keyframe == numbers[row] else self._displacements[-2:]
            )
            self._displacements = [*earlier, displacements[row]] if enough[row] else []
            if len(self._displacements) == 3:
                found[row] = np.diff(self._displacements, 2, axis=0)[0]
        return found

    def _follow_subject(
        self, pairs: PointMoves, row: int, steps: SimilarityDelta, support: Array, numbers: Array
    ) -> None:
        """Give a step the subject's shift. A subject is too small to give roll and scale."""
        assert self._hold
        inside = pairs.valid & self._hold.covers(self._since_marked.inverse.carry(pairs.points))
        subject, equal, own = (
            pairs._replace(valid=inside),
            np.ones(inside.shape, np.float32),
            _row(steps, row),
        )
        if inside.sum() >= FEWEST_ON_SUBJECT:
            found = _row(refit(subject, equal, ransac(subject, equal, numbers[row, None]), reach=1.0), 0)
            if abs(found.slope) <= LARGEST_SLOPE:
                steps.shift[row] = found.shift + (found.slope - own.slope) * pairs.points[inside].mean()
                own, support[row] = found, max(support[row], inside.sum())
        self._since_marked = self._since_marked.then(own)


def _row(batch: SimilarityDelta, row: int) -> SimilarityDelta:
    return SimilarityDelta(complex(batch.slope[row, 0]), complex(batch.shift[row, 0]))
