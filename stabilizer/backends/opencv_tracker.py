"""Corner detection and tracking by OpenCV: Shi-Tomasi corners, and pyramidal Lucas-Kanade."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..core.frame import Frame
from ..core.geometry import Array, as_complex, as_pairs
from ..core.opencv import cv2
from ..core.video_info import VideoInfo
from ..track.backend import MIN_CONTRAST, OVERVIEW_LEVEL, working_size
from ..track.corners import CELLS_ON_LONG_SIDE, MIN_CELL_SIDE
from ..track.lucas_kanade import EDGE_PIXELS

MAX_ROUND_TRIP_ERROR = 0.7  # pixels, in the forward-backward check


class _TrackedImage(NamedTuple):
    """A picture at the tracker's size, with its corners."""

    luma: Array  # (rows, columns) from 0 to 1
    grey: Array  # the same in uint8, with its contrast normalised
    corners: Array  # (cells,) complex pixels; NaN where a cell has none


class OpenCVTracker:
    """The TrackerBackend that needs no OpenCL. It takes one picture at a time."""

    batch = 1

    def __init__(self, info: VideoInfo) -> None:
        self.size = working_size(info.geometry)
        self._layers: dict[int, _TrackedImage] = {}

    def detect(self, frames: Sequence[Frame], first: int) -> None:
        luma = cv2.resize(np.nan_to_num(frames[0].brightness()), self.size, interpolation=cv2.INTER_AREA)
        # By mean and deviation, not extremes, because OpenCV's tracker does not allow for a change of light.
        normalised = 128 + (luma - luma.mean()) * 50 / max(luma.std(), MIN_CONTRAST / 4)
        grey = np.clip(normalised, 0, 255).astype(np.uint8)
        self._layers[first] = _TrackedImage(luma, grey, self._best_corner_per_cell(grey))

    def corners(self, first: int, count: int) -> Array:
        return self._layers[first].corners[None]

    def overviews(self, first: int, count: int) -> Array:
        overview = self._layers[first].luma
        for _ in range(OVERVIEW_LEVEL):
            overview = cv2.pyrDown(overview)
        return overview[None]

    def grey(self, layer: int) -> Array:
        return self._layers[layer].luma

    def optical_flow(self, sources: Sequence[int], targets: Sequence[int]) -> tuple[Array, Array]:
        first, second = self._layers[sources[0]], self._layers[targets[0]]
        return _moves(first, second), _moves(second, first)

    def _best_corner_per_cell(self, grey: Array) -> Array:
        cell = max(max(self.size) // CELLS_ON_LONG_SIDE, MIN_CELL_SIDE)
        columns, rows = np.subtract(self.size, 2 * EDGE_PIXELS) // cell
        response = cv2.cornerMinEigenVal(grey, 5)[EDGE_PIXELS:, EDGE_PIXELS:][: rows * cell, : columns * cell]
        cells = response.reshape(rows, cell, columns, cell).swapaxes(1, 2).reshape(rows * columns, -1)
        y, x = np.divmod(cells.argmax(1), cell)
        row, column = np.divmod(np.arange(len(cells)), columns)
        corners = EDGE_PIXELS + column * cell + x + 1j * (EDGE_PIXELS + row * cell + y)
        return np.where(cells.max(1) > 1e-6, corners, np.nan)


def _moves(source: _TrackedImage, target: _TrackedImage) -> Array:
    """How the source's corners move into the target: (1, cells) complex pixels, NaN where lost."""
    start = as_pairs(np.nan_to_num(source.corners)).astype(np.float32)
    end, found = _lucas_kanade(source.grey, target.grey, start)
    back, found_back = _lucas_kanade(target.grey, source.grey, end)
    valid = found & found_back & (np.abs(as_complex(back - start)) < MAX_ROUND_TRIP_ERROR)
    return np.where(valid, as_complex(end) - source.corners, np.nan)[None]


def _lucas_kanade(source: Array, target: Array, points: Array) -> tuple[Array, Array]:
    """Where `points` (n, 2) lie in the target, and whether each was found."""
    moved, status, _ = cv2.calcOpticalFlowPyrLK(
        source, target, points, points.copy(), winSize=(17, 17), maxLevel=4
    )
    return moved, status.ravel() > 0
