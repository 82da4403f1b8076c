"""Small grey copies of pictures, on which the fill's trust is measured."""

import numpy as np

from ..core.frame import Frame
from ..core.geometry import Array, Geometry
from ..core.opencv import cv2

PIXEL = 2.0  # units; finer errors are hardly seen
SAMPLES = 3  # of the picture, at least, along each side of such a pixel


def grey_size(extent: Array) -> tuple[int, int]:
    """The width and height of a small copy of a frame of `extent` (2,) units."""
    width, height = np.maximum(np.round(extent / PIXEL), 2).astype(int).tolist()
    return width, height


def small_grey(picture: Frame, geometry: Geometry, size: tuple[int, int]) -> Array:
    """A picture's luma, upright and at this `grey_size`, as (rows, columns) uint8."""
    size = size[::-1] if geometry.sideways else size
    luma = picture.brightness(*np.maximum(picture.size // (SAMPLES * np.array(size)), 1).tolist())
    small = cv2.resize(luma, size, interpolation=cv2.INTER_AREA)
    return geometry.upright(cv2.convertScaleAbs(np.fmax(small, 0), alpha=255))  # fmax also drops NaN
