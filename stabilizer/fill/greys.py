"""Small grey copies of the latest pictures, on which the fill's trust is measured."""

import numpy as np

from ..core.frame import Frame
from ..core.geometry import Array, Geometry
from ..core.opencv import cv2

PIXEL = 2.0  # units; finer errors are hardly seen
SAMPLES = 3  # of the picture, at least, along each side of such a pixel


def small_grey(picture: Frame, geometry: Geometry) -> Array:
    """A picture's luma, upright and at PIXEL units a pixel, as (rows, columns) floats from 0 to 255."""
    size = np.maximum(np.round(geometry.extent / PIXEL), 1).astype(int)[:: -1 if geometry.sideways else 1]
    luma = picture.brightness(*np.maximum(picture.size // (SAMPLES * size), 1).tolist())
    small = cv2.resize(luma, size.tolist(), interpolation=cv2.INTER_AREA)
    return geometry.upright(255 * np.fmin(np.fmax(small, 0), 1))  # these also drop NaN


class RecentGreys:
    """The latest `count` results of `small_grey` for a frame of `extent` (2,) units."""

    def __init__(self, extent: Array, count: int) -> None:
        self._width, self._height = extent.tolist()
        self._count = count
        self._stack: Array = np.empty(0, np.float32)  # (count, rows, columns), used in turn

    def store(self, index: int, grey: Array) -> None:
        if not self._stack.size:
            self._stack = np.zeros((self._count, *grey.shape), np.float32)
        self._stack[index % self._count] = grey

    def sample(self, indices: Array | int, x: Array, y: Array) -> Array:
        """The levels of the pictures `indices` at `x` and `y` (k, ...): float32 units inside the frame."""
        _, rows, columns = self._stack.shape
        across = x * (columns / self._width) + (columns - 1) / 2
        down = y * (rows / self._height) + np.float32(indices % self._count * rows + (rows - 1) / 2)
        maps = across.reshape(len(x), -1), down.reshape(len(y), -1)
        return cv2.remap(self._stack.reshape(-1, columns), *maps, cv2.INTER_LINEAR).reshape(x.shape)
