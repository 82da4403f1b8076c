"""What a smooth path is: the costs that the solver minimises."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from ..core.geometry import Array

Cost = tuple[sparse.csr_array, Array]  # the Hessian H and gradient g of x'Hx / 2 + g'x

LONGEST_SPAN = 1800  # pictures; beyond it, rounding would swamp the cost of the correction's size
LOCKED = 1e11  # the cost of speed in lock mode
MEND_SECONDS = 0.1  # any longer, and the sum of many small errors becomes sway and rubber


def difference(count: int, size: int = 1) -> sparse.csr_array:
    """The matrix that takes `count` groups of `size` values to the change from each group to the next."""
    rows = max(count - 1, 0) * size
    later, earlier = (sparse.eye_array(count * size, format="csr")[at : at + rows] for at in (size, 0))
    return later - earlier


def least_squares(effect: sparse.csr_array, offset: Array, weights: Array | float) -> Cost:
    """|x|^2 plus the weighted squares of `offset + effect @ x`."""
    weighted = effect.T @ sparse.diags_array(np.broadcast_to(weights, effect.shape[:1]).astype(float))
    return (sparse.eye_array(effect.shape[1]) + weighted @ effect).tocsr(), np.asarray(weighted @ offset)


def displacement_cost(acceleration: Array, rate: float) -> Cost:
    """For the small, quick displacement that has this acceleration at each picture."""
    second = difference(len(acceleration) - 1) @ difference(len(acceleration))
    return least_squares(second, -acceleration[1:-1], min(MEND_SECONDS * rate, LONGEST_SPAN) ** 4)


@dataclass(frozen=True)
class OutputMotion:
    """The motion that the viewer sees: `moves + effect @ x` for a correction x, with a row for each step."""

    effect: sparse.csr_array
    moves: Array
    intervals: Array

    def cost(self, span: float, *, locked: bool = False, firmness: Array | float = 1.0) -> Cost:
        """|x|^2 + span^4 |acceleration|^2, where `span` is the smoothness in pictures.

        Unless it is `locked`, speed costs nothing, so an even pan is left as it is.
        """
        size, change = self.moves.shape[1], self._change
        weights = np.repeat(firmness * self._between, size)
        if not locked:
            weights *= min(span, LONGEST_SPAN) ** 4
            return least_squares(change @ self.effect, change @ self.moves.ravel(), weights)
        both = sparse.vstack([change, sparse.eye_array(self.moves.size)], format="csr")
        weights = LOCKED * np.concatenate([weights * 100, np.ones(self.moves.size)])
        return least_squares(both @ self.effect, both @ self.moves.ravel(), weights)

    def acceleration(self, x: Array) -> Array:
        """Its size at each picture but the first and the last."""
        values = self._change @ (self.moves.ravel() + self.effect @ x.ravel())
        sizes: Array = np.linalg.norm(values.reshape(-1, self.moves.shape[1]), axis=1)
        return sizes

    @property
    def _between(self) -> Array:
        between: Array = (self.intervals[1:] + self.intervals[:-1]) / 2
        return between

    @property
    def _change(self) -> sparse.csr_array:
        """From moves to accelerations, in real time."""
        count, size = self.moves.shape
        outer, inner = (
            sparse.diags_array(np.repeat(1 / each, size)) for each in (self._between, self.intervals)
        )
        return sparse.csr_array(outer @ difference(count, size) @ inner)
