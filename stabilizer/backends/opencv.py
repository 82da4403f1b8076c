"""OpenCV in place of the device, behind the same two seams: the tracker's pictures, and the warp."""

from collections.abc import Sequence

import cv2
import numpy as np

from ..core.frame import Frame
from ..core.geometry import Array, as_complex, as_pairs, identity_mesh
from ..core.video_info import VideoInfo
from ..track.backend import LEAST_CONTRAST, working_size
from ..track.corners import CELLS_ALONG, SMALLEST_CELL
from ..track.lucas_kanade import MARGIN

NAME = "OpenCV"
BORDERS = {
    None: cv2.BORDER_REPLICATE,
    "edge": cv2.BORDER_REPLICATE,
    "mirror": cv2.BORDER_REFLECT,
    "black": cv2.BORDER_CONSTANT,
}
INTERPOLATIONS = {"bilinear": cv2.INTER_LINEAR, "bicubic": cv2.INTER_CUBIC, "lanczos": cv2.INTER_LANCZOS4}
ROUND_TRIP = 0.7  # pixels by which a corner, followed there and back, may miss its start


class OpenCVTracker:
    batch = 1

    def __init__(self, info: VideoInfo) -> None:
        self.size = working_size(info.geometry)
        self._layers: dict[int, tuple[Array, Array]] = {}

    def detect(self, frames: Sequence[Frame], first: int) -> None:
        grey = cv2.resize(np.nan_to_num(frames[0].brightness()), self.size, interpolation=cv2.INTER_AREA)
        # By mean and spread, not extremes, because OpenCV's tracker does not allow for a change of light.
        levels = np.clip(
            128 + (grey - grey.mean()) * 50 / max(grey.std(), LEAST_CONTRAST / 4), 0, 255
        ).astype(np.uint8)
        cell = max(max(self.size) // CELLS_ALONG, SMALLEST_CELL)
        columns, rows = (np.subtract(self.size, 2 * MARGIN)) // cell
        inner = cv2.cornerMinEigenVal(levels, 5)[MARGIN:, MARGIN:][: rows * cell, : columns * cell]
        cells = inner.reshape(rows, cell, columns, cell).swapaxes(1, 2).reshape(rows * columns, -1)
        (y, x), (row, column) = np.divmod(cells.argmax(1), cell), np.divmod(np.arange(len(cells)), columns)
        corners = MARGIN + column * cell + x + 1j * (MARGIN + row * cell + y)
        self._layers[first] = levels, np.where(cells.max(1) > 1e-6, corners, np.nan)

    def corners(self, first: int, count: int) -> Array:
        return self._layers[first][1][None]

    def follow(self, ours: Sequence[int], theirs: Sequence[int]) -> tuple[Array, Array]:
        return self._moves(ours[0], theirs[0]), self._moves(theirs[0], ours[0])

    def _moves(self, ours: int, theirs: int) -> Array:
        (here, corners), (there, _) = self._layers[ours], self._layers[theirs]
        start = as_pairs(np.nan_to_num(corners)).astype(np.float32)
        end, found, _ = cv2.calcOpticalFlowPyrLK(
            here, there, start, start.copy(), winSize=(17, 17), maxLevel=4
        )
        back, returned, _ = cv2.calcOpticalFlowPyrLK(
            there, here, end, end.copy(), winSize=(17, 17), maxLevel=4
        )
        sound = (found.ravel() > 0) & (returned.ravel() > 0) & (np.abs(as_complex(back - start)) < ROUND_TRIP)
        return np.where(sound, as_complex(end) - corners, np.nan)[None]


def warp(
    source: Sequence[Array],
    result: Sequence[Array],
    info: VideoInfo,
    offsets: Array,
    interpolation: str,
    border: str | None,
) -> None:
    """`offsets` are as the warp kernel takes them."""
    for old, new, layout, black in zip(
        source, result, info.format.planes, info.samples_for(0, 0, 0), strict=True
    ):
        (height, width), steps = new.shape[:2], np.array(layout[1:], np.float32)
        where = _places(offsets / steps, width, height)
        pixels = old.astype(np.float32 if old.dtype == np.float16 else old.dtype, copy=False)
        if (reduction := np.ptp(where[0, :, 0]) / width) > 1.05:
            pixels = cv2.GaussianBlur(pixels, (0, 0), float(reduction) / 2)
        warped = cv2.remap(pixels, where, None, INTERPOLATIONS[interpolation], None, BORDERS[border], black)
        new[...] = np.atleast_3d(warped if old.dtype.kind == "f" else np.minimum(warped, info.format.peak))


def _places(offsets: Array, width: int, height: int) -> Array:
    """Each pixel's source. Not `dense`, as BLAS's threads would fight with those of the other frames."""
    places = (offsets + identity_mesh(*offsets.shape[:2]) * (width, height) - 0.5).astype(np.float32)
    for side in (width, height):
        places = np.ascontiguousarray(places.swapaxes(0, 1))
        share, node = np.modf((np.arange(side, dtype=np.float32) + 0.5) * (len(places) - 1) / side)
        places = places[node.astype(int)] + np.diff(places, axis=0)[node.astype(int)] * share[:, None, None]
    return np.asarray(places)
