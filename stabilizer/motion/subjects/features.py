"""What a subject's shape is recognised by: edges and contrasts, in a grid of cells."""

from typing import NamedTuple

import numpy as np

from ...core.geometry import Array
from ...core.opencv import cv2

CELL = 4  # pixels of a patch, along each side of a cell
DIRECTIONS = 12
EDGE_FLOOR = 2.0  # levels: weaker gradients are not raised to full strength
CONTRASTS = np.array([60, 15, 15], np.float32)  # levels of luma and chroma that stand out
LEVELS = 4  # of a pyramid


class CellGrid(NamedTuple):
    """A grid of cells on a picture, in its pixels."""

    centre: complex
    cell: complex  # from one cell to the next along a row, so it holds both scale and roll
    shape: tuple[int, int]  # rows and columns

    @property
    def positions(self) -> Array:
        """The centre of each cell: (rows, columns) complex."""
        return self.position(*np.indices(self.shape, sparse=True))

    def position(self, row: Array | float, column: Array | float) -> Array:
        rows, columns = self.shape
        return np.asarray(
            self.centre + self.cell * (column - (columns - 1) / 2 + 1j * (row - (rows - 1) / 2))
        )

    def patch(self, pyramid: list[Array]) -> Array:
        """Its pixels (CELL * rows, CELL * columns, 3), from the level of a pyramid that does not alias."""
        level = int(np.clip(np.log2(abs(self.cell) / CELL) + 0.3, 0, len(pyramid) - 1))
        edge = 0.5 / CELL - 0.5
        origin, step = self.position(edge, edge) / 2**level, self.cell / CELL / 2**level
        matrix = np.array([[step.real, -step.imag, origin.real], [step.imag, step.real, origin.imag]])
        size, flags = (CELL * self.shape[1], CELL * self.shape[0]), cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(pyramid[level], matrix, size, flags=flags, borderMode=cv2.BORDER_REPLICATE)

    def inside(self, picture: Array) -> Array:
        """Which cells (rows, columns) lie in a picture."""
        places, (height, width) = self.positions, picture.shape[:2]
        return np.asarray(
            (abs(places.real - width / 2) < width / 2) & (abs(places.imag - height / 2) < height / 2)
        )


def pyramid_of(picture: Array) -> list[Array]:
    levels = [picture]
    while len(levels) < LEVELS:
        levels.append(cv2.pyrDown(levels[-1]))
    return levels


def cell_means(values: Array) -> Array:
    return cv2.resize(values, None, fx=1 / CELL, fy=1 / CELL, interpolation=cv2.INTER_AREA)


def features(patch: Array) -> Array:
    """A YCrCb patch as (channels, rows, columns): histograms of oriented gradients, then local colour."""
    luma = patch[..., 0].astype(np.float32)
    across, down = (cv2.Sobel(luma, -1, *order, ksize=1) for order in ((1, 0), (0, 1)))
    # The rounding of cv2.magnitude depends on an array's address, so no two tracks would be the same.
    strength, angle = np.sqrt(across**2 + down**2), cv2.phase(across, down) * (DIRECTIONS / (2 * np.pi))
    rows, columns = len(luma) // CELL, luma.shape[1] // CELL
    cells = np.arange(len(luma))[:, None] // CELL * columns + np.arange(luma.shape[1]) // CELL
    lower = angle.astype(np.int32)
    upper_share, bins = strength * (angle - lower), (lower % DIRECTIONS * (rows * columns) + cells).ravel()
    below, above = (
        np.bincount(bins, share.ravel(), DIRECTIONS * rows * columns).reshape(-1, rows, columns)
        for share in (strength - upper_share, upper_share)
    )
    counts = (below + np.roll(above, 1, 0)).astype(np.float32) / CELL**2
    signed = cv2.GaussianBlur(counts.reshape(-1, columns), (3, 3), 0.5).reshape(counts.shape)
    unsigned = signed[: DIRECTIONS // 2] + signed[DIRECTIONS // 2 :]
    norm = np.sqrt(cv2.blur(np.square(unsigned).sum(0), (3, 3)) + EDGE_FLOOR**2)
    edges = np.minimum(np.concatenate([signed, unsigned]) / norm, 0.5)

    colours = cell_means(patch).astype(np.float32)
    contrasts = np.tanh((colours - cv2.blur(colours, (15, 15))) / CONTRASTS) / 2
    return np.concatenate([edges - edges.mean((1, 2), keepdims=True), np.moveaxis(contrasts, 2, 0)])
