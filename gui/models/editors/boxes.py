"""Drawing, moving and resizing rectangles, in fractions, so that they stay inside the picture."""

import numpy as np

from stabilizer.core.geometry import Array
from stabilizer.settings.regions import Rectangle

MIN_SIDE = 0.01
DECIMALS = 3
# Where a rectangle is held, across and down: -1 at its left or top, 1 at its right or bottom, 0 at neither.
Grip = tuple[int, int]
INSIDE: Grip = (0, 0)


def corners_of(box: Rectangle) -> Array:
    """Its top left and bottom right: (2, 2)."""
    return np.cumsum(np.reshape(box, (2, 2)), axis=0, dtype=float)


def box_between(corners: Array) -> Rectangle:
    """The rectangle with two opposite `corners` (2, 2). One that would be too thin is widened."""
    low, high = np.sort(np.clip(corners, 0, 1), axis=0).round(DECIMALS)
    low = np.minimum(low, 1 - MIN_SIDE)
    left, top, width, height = np.round([*low, *np.maximum(high - low, MIN_SIDE)], DECIMALS).tolist()
    return left, top, width, height


def dragged(box: Rectangle, grip: Grip, move: Array) -> Rectangle:
    """A rectangle whose `grip` has made a `move` (2,). Held inside, it keeps its size."""
    corners = corners_of(box)
    if grip == INSIDE:
        return box_between(corners + np.clip(np.round(move, DECIMALS), -corners[0], 1 - corners[1]))
    return box_between(corners + move * np.equal(grip, [[-1], [1]]))
