"""A sparse sample of a picture's pixels, and what is measured on it. The cost is the same at any size."""

import numpy as np

from ..core.frame import Frame
from ..core.geometry import LONG_SIDE, Array, Geometry
from ..core.opencv import cv2

COLUMNS, ROWS = 64, 48  # of sample points
FINE, COARSE = 1.5, 8.0  # units: how far from a point its neighbours are sampled
MINIATURE = ROWS // 2, COLUMNS // 2  # its shape
SAMPLES_IN_CELL = 20  # of the miniature: four points, each with its four neighbours
GOLDEN = (5**0.5 - 1) / 2


class Sampler:
    """Samples pictures of one geometry at fixed points, and at four neighbours of each."""

    def __init__(self, geometry: Geometry) -> None:
        size = np.array(geometry.size)
        unit = (
            max(size[0] * geometry.pixel_aspect, size[1]) / LONG_SIDE / np.array([geometry.pixel_aspect, 1])
        )
        fine, coarse = (np.diag(np.maximum(np.round(lag * unit), 1)) for lag in (FINE, COARSE))
        row, column = np.indices((ROWS, COLUMNS))
        # Unevenly spaced, so that they do not beat with a regular pattern. Whole rows spare the cache.
        cells = np.dstack([column + (row * COLUMNS + column) * GOLDEN % 1, row + row * GOLDEN % 1])
        points = cells / [COLUMNS, ROWS] * np.maximum(size - coarse.diagonal(), 0)
        places = points + np.vstack([[0, 0], fine, coarse])[:, None, None]
        self._places = np.minimum(places, size - 1).astype(np.int16).reshape(-1, COLUMNS, 2)

    def __call__(self, picture: Frame) -> Array:
        """Luma, or else green, from 0 to 1: (5, ROWS, COLUMNS) float32.

        First come the points, then their near neighbours across and down, then their far ones.
        """
        layout = picture.format
        term = max(layout.luma_terms, key=lambda each: each.weight)
        bits = picture.planes[term.plane].view(f"i{layout.dtype.itemsize}")  # OpenCV lacks half floats
        taken = np.atleast_3d(cv2.remap(bits, self._places, None, cv2.INTER_NEAREST))
        values = taken[..., term.channel].view(layout.dtype).astype(np.float32)
        if layout.dtype.kind == "f":
            values = np.nan_to_num(values).clip(0, 1)
        values *= 1 / layout.peak
        return values.reshape(5, ROWS, COLUMNS)


def sharpness(samples: Array) -> float:
    """How much near neighbours differ, over how much far ones do: 0.2 for a blur, 1 for noise, 0 if blank."""
    across, down, far_across, far_down = (cv2.norm(samples[0], each, cv2.NORM_L1) for each in samples[1:])
    return min((across * down / (far_across * far_down + 1e-6)) ** 0.5, 1.0)


def change(before: Array, after: Array) -> float:
    """The mean difference between two pictures' samples, from 0 to 1."""
    return cv2.norm(before[0], after[0], cv2.NORM_L1) / (ROWS * COLUMNS)


def miniature(samples: Array) -> Array:
    """The picture's brightness in a few cells, as it is stored: uint8, in the shape MINIATURE."""
    cells = cv2.resize(samples.sum(0), MINIATURE[::-1], interpolation=cv2.INTER_AREA)
    levels: Array = cv2.convertScaleAbs(cells, alpha=255 / len(samples))
    return levels


def miniature_noise(samples: Array) -> float:
    """The variance that grain adds to a cell of the miniature, in levels squared."""
    return cv2.norm(samples[0], samples[1], cv2.NORM_L2SQR) / (2 * ROWS * COLUMNS) * 255**2 / SAMPLES_IN_CELL
