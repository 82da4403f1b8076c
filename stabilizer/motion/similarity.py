"""Robust fits of moves = slope * points + shift, in complex numbers: a similarity less the identity.

They take a batch of pictures at once, with a row for each, and give columns of slopes and shifts.
"""

from typing import Any, NamedTuple

import numpy as np

from ..core.geometry import Array

HYPOTHESES = 48
WITNESSES = 160  # the points that judge them
TOLERANCE = 1.0  # units
SHORTEST_BASELINE = 20.0  # units; two points closer than this say little about roll and scale
# RandomState, because its stream is frozen: a new NumPy must not change anyone's result.
_DRAWS = np.random.RandomState(0).random_sample((61, 2 * HYPOTHESES))


class SimilarityDelta(NamedTuple):
    slope: Any  # a complex number, or an array of them
    shift: Any

    def at(self, points: Array) -> Array:
        moves: Array = self.slope * points + self.shift
        return moves

    def carry(self, points: Array) -> Array:
        moved: Array = (1 + self.slope) * points + self.shift
        return moved

    def then(self, later: "SimilarityDelta") -> "SimilarityDelta":
        return SimilarityDelta(
            (1 + self.slope) * (1 + later.slope) - 1, self.shift * (1 + later.slope) + later.shift
        )

    @property
    def inverse(self) -> "SimilarityDelta":
        return SimilarityDelta(1 / (1 + self.slope) - 1, -self.shift / (1 + self.slope))

    def misses(self, points: Array, moves: Array) -> Array:
        distances: Array = np.abs(self.at(points) - moves)
        return distances


IDENTITY = SimilarityDelta(0j, 0j)


class PointMoves(NamedTuple):
    """Points and their moves. Where they are not `valid`, both are zero."""

    points: Array
    moves: Array
    valid: Array

    @classmethod
    def of(cls, points: Array, moves: Array, allowed: Array | bool = True) -> "PointMoves":
        valid = ~np.isnan(moves) & allowed
        return cls(np.where(valid, points, 0), np.where(valid, moves, 0), valid)

    def pick(self, shares: Array) -> Array:
        """The flat indices of the points that lie these shares of the way through each row's valid ones."""
        counts, places = self.valid.sum(1, keepdims=True), np.append(np.flatnonzero(self.valid), 0)
        picked: Array = places[np.cumsum(counts, 0) - counts + (shares * counts).astype(int)]
        return picked

    def quantile(self, values: Array, share: float) -> Array:
        """A column of each row's quantile, over its valid points."""
        ordered = np.sort(np.where(self.valid, values, np.float32(1e9)))
        return ordered[np.arange(len(ordered)), (share * self.valid.sum(1)).astype(int), None]


def ransac(sample: PointMoves, weights: Array, seeds: Array) -> SimilarityDelta:
    """The fit through two of the points that the others bear out best. All are tried at once."""
    drawn, judges = sample.pick(_DRAWS[seeds % len(_DRAWS)]), sample.pick(np.arange(WITNESSES) / WITNESSES)
    points, moves = (each.take(drawn).reshape(-1, 2, HYPOTHESES).swapaxes(0, 1) for each in sample[:2])
    baseline = points[0] - points[1]
    slopes = (moves[0] - moves[1]) / np.where(np.abs(baseline) < SHORTEST_BASELINE, 1e18, baseline)
    shifts = moves[0] - slopes * points[0]
    hypotheses = np.stack([slopes, shifts, np.full_like(slopes, -1)], 2)
    evidence = np.stack(
        [sample.points.take(judges), np.ones(judges.shape, slopes.dtype), sample.moves.take(judges)], 1
    )
    misses = np.abs(hypotheses @ evidence)
    best = (np.minimum(misses, TOLERANCE, out=misses) @ weights.take(judges)[..., None]).argmin(1)
    return SimilarityDelta(*(np.take_along_axis(each, best, 1) for each in (slopes, shifts)))


def refit(
    sample: PointMoves, trust: Array, fit: SimilarityDelta, reach: Array | float = 20.0, rounds: int = 6
) -> SimilarityDelta:
    """Least absolute misses, in which points that miss by more than `reach` count for ever less.

    Unlike a hard set of inliers, this cannot hop between near and far from one picture to the next.
    """
    points, moves, valid = sample
    mirrored, trust = points.conj(), trust * valid
    terms = np.stack([points, moves, mirrored * moves, mirrored * points + 1j], 2).view(points.real.dtype)
    for _ in range(rounds):
        misses = fit.misses(points, moves)
        weights = trust / ((misses + 0.05) * (misses * misses + reach * reach))
        sums = (weights[:, None] @ terms).view(points.dtype)
        centre, mean_move, shared, spread = (sums / (sums[..., 3:].imag + 1e-30)).transpose(2, 0, 1)
        # The 1 holds the slope at zero when the points are all in one place.
        slope = (shared - centre.conj() * mean_move) / (spread.real - np.abs(centre) ** 2 + 1)
        fit = SimilarityDelta(slope, mean_move - slope * centre)
    return fit
