"""The camera's motion model, a similarity in complex numbers, and the point moves that it is fitted to."""

from typing import Any, NamedTuple

import numpy as np

from ..core.geometry import LONG_SIDE, Array


class SimilarityDelta(NamedTuple):
    """A similarity transform less the identity: the point z moves by slope * z + shift.

    Both members are complex numbers or, for a batch, columns (pictures, 1). A column broadcasts over
    `points` of shape (pictures, points). Points are complex, in units.
    """

    slope: Any  # 1 + slope = scale * exp(i * roll)
    shift: Any  # the move of the frame's centre, in units

    def moves_at(self, points: Array) -> Array:
        """The move of each point."""
        moves: Array = self.slope * points + self.shift
        return moves

    def apply(self, points: Array) -> Array:
        """The position of each point after its move."""
        moved: Array = (1 + self.slope) * points + self.shift
        return moved

    def then(self, later: "SimilarityDelta") -> "SimilarityDelta":
        """The composition: this transform first, and `later` second."""
        return SimilarityDelta(
            (1 + self.slope) * (1 + later.slope) - 1, self.shift * (1 + later.slope) + later.shift
        )

    @property
    def inverse(self) -> "SimilarityDelta":
        return SimilarityDelta(1 / (1 + self.slope) - 1, -self.shift / (1 + self.slope))

    def errors(self, points: Array, moves: Array) -> Array:
        """The transfer error of each point: how far its measured move is from this model's, in units."""
        errors: Array = np.abs(self.moves_at(points) - moves)
        return errors

    def row(self, row: int) -> "SimilarityDelta":
        """One picture's transform out of a batch, as plain complex numbers."""
        return SimilarityDelta(complex(self.slope[row, 0]), complex(self.shift[row, 0]))


IDENTITY = SimilarityDelta(0j, 0j)


class PointMoves(NamedTuple):
    """Point correspondences for a batch of pictures. Each array is (pictures, points).

    `points` and `moves` are complex, in units. Both are zero where `valid` is false, so sums need no mask.
    """

    points: Array
    moves: Array
    valid: Array

    @classmethod
    def of(cls, points: Array, moves: Array, allowed: Array | bool = True) -> "PointMoves":
        """Correspondences that are valid where they are `allowed` and the move is not NaN."""
        valid = ~np.isnan(moves) & allowed
        return cls(np.where(valid, points, 0), np.where(valid, moves, 0), valid)

    def where(self, chosen: slice | tuple[slice, slice]) -> "PointMoves":
        """The same slice of all three arrays."""
        return PointMoves(self.points[chosen], self.moves[chosen], self.valid[chosen])

    def quantile(self, values: Array, fraction: float) -> Array:
        """A quantile of `values` (pictures, points) over each picture's valid points, as (pictures, 1)."""
        ordered = np.sort(np.where(self.valid, values, np.float32(1e9)))
        ranks = (fraction * self.valid.sum(1)).astype(int)
        return ordered[np.arange(len(ordered)), ranks, None]


def step_sizes(steps: Array) -> Array:
    """About how far each of `steps` (..., 2), a slope and a shift, moves a typical point: (...) in units."""
    sizes: Array = np.abs(steps) @ [LONG_SIDE / 3, 1]
    return sizes


def even_sample(valid: Array, size: int) -> Array:
    """The flat indices (pictures, size) of points that are spread evenly through the valid ones."""
    return valid_indices(valid, np.arange(size) / size)


def valid_indices(valid: Array, fractions: Array) -> Array:
    """The flat indices (pictures, n) of the points that lie `fractions` of the way through the valid ones.

    `fractions` is (n,) or (pictures, n), from 0 up to 1. A picture with no valid point gets arbitrary ones.
    """
    counts = valid.sum(1, keepdims=True)
    starts = np.cumsum(counts, 0) - counts
    indices: Array = np.append(np.flatnonzero(valid), 0)[starts + (fractions * counts).astype(int)]
    return indices
