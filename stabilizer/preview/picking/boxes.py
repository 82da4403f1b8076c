"""Boxes as complex arrays (..., 2): the top left corner, and the bottom right one."""

import numpy as np

from ...core.geometry import Array, as_pairs
from ...settings.regions import Rectangle

USUAL_SIDE = 0.12  # where nothing tells


def squares(centres: Array | complex, sides: Array | float = USUAL_SIDE) -> Array:
    halves = np.multiply(sides, 0.5 + 0.5j)
    return np.stack([centres - halves, centres + halves], -1)


def sizes(boxes: Array) -> Array:
    """Their widths and heights: (..., 2) real."""
    return as_pairs(boxes[..., 1] - boxes[..., 0])


def mean_sides(boxes: Array) -> Array:
    """The sides of squares with their areas."""
    return np.asarray(np.sqrt(sizes(boxes).prod(-1)))


def cut_to(boxes: Array, extent: complex) -> Array:
    return np.asarray(boxes.real.clip(0, extent.real) + 1j * boxes.imag.clip(0, extent.imag))


def holding(boxes: Array, points: Array) -> Array:
    """Whether each box holds each point: (boxes, points)."""
    low, high, (x, y) = boxes[:, :1], boxes[:, 1:], as_pairs(points).T
    return np.asarray((low.real <= x) & (x < high.real) & (low.imag <= y) & (y < high.imag))


def as_rectangle(box: Array, extent: complex) -> Rectangle:
    """A box as a setting takes it."""
    corner, opposite = np.round(as_pairs(cut_to(box, extent)) / (extent.real, extent.imag), 3)
    left, top, width, height = np.round([*corner, *(opposite - corner)], 3).tolist()
    return left, top, width, height
