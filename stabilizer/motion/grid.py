"""A coarse grid over the upright picture, for motion that a similarity cannot describe."""

import numpy as np

from ..core.geometry import Array, as_complex, identity_mesh

CELLS_ALONG = 12  # the long side


class Grid:
    """A field is an array with a value for each node, in reading order. Between nodes it is bilinear."""

    def __init__(self, extent: Array) -> None:
        self.extent = extent
        self.columns, self.rows = map(int, np.maximum(np.round(CELLS_ALONG * extent / extent.max()), 1) + 1)
        self.nodes = as_complex((identity_mesh(self.rows, self.columns) - 0.5) * extent).ravel()
        self.corners = np.array([0, 1, self.columns, self.columns + 1])  # of a cell, from its first

    def __len__(self) -> int:
        return len(self.nodes)

    def locate(self, points: Array) -> tuple[Array, Array, Array]:
        """The first node of each point's cell, and how far right and down in that cell it lies."""
        (width, height), inside = self.extent.tolist(), 1 - 1e-6
        x = np.clip(points.real / width + 0.5, 0, inside) * (self.columns - 1)
        y = np.clip(points.imag / height + 0.5, 0, inside) * (self.rows - 1)
        column, row = np.floor(x), np.floor(y)
        return (row * self.columns + column).astype(np.int32), x - column, y - row

    def sample(self, fields: Array, points: Array) -> Array:
        """Each row of `fields` at its row of `points`. Beyond the edge a field is constant."""
        first, right, lower = self.locate(points)
        first += len(self) * np.arange(len(fields), dtype=np.int32)[:, None]
        a, b, c, d = (fields.ravel()[corner:].take(first) for corner in self.corners)
        top = a + right * (b - a)
        values: Array = top + lower * (c + right * (d - c) - top)
        return values
