"""Fitting smooth fields to scattered values, as a thin plate would bend. A batch is one banded system."""

import numpy as np
from scipy import sparse
from scipy.linalg import lapack

from ...core.geometry import Array
from ..grid import Grid


class ThinPlateSpline:
    """What is the same for every picture. `stiffness` resists bending; `slack` draws the field to zero."""

    def __init__(self, grid: Grid, stiffness: float, slack: float) -> None:
        self.grid, size = grid, len(grid)
        across, down = np.eye(grid.columns), np.eye(grid.rows)
        bends = (
            np.kron(down, np.diff(across, 2, axis=0)),
            np.kron(np.diff(down, 2, axis=0), across),
            np.sqrt(2) * np.kron(np.diff(down, axis=0), np.diff(across, axis=0)),
        )
        prior = stiffness * sum(each.T @ each for each in bends) + slack * np.eye(size)
        # Unknowns run along the short side first, which makes the band narrowest.
        numbers = np.arange(size).reshape(grid.rows, grid.columns)
        self.order = (numbers.T if grid.columns > grid.rows else numbers).ravel()
        self.place, self.bands = np.argsort(self.order), 2 * min(grid.rows, grid.columns) + 1
        padded = np.pad(prior[np.ix_(self.order, self.order)], (0, self.bands))
        self.prior = np.stack([np.diagonal(padded, below)[:size] for below in range(self.bands)], 1).ravel()

        # Where each cell's sums go. They come by corner: four values, then the shares of the four corners.
        cell, corner, column = np.indices((size, 4, 8)).reshape(3, -1)
        ours, theirs = (
            self.place.take(cell + grid.corners[each], mode="clip") for each in (corner, column % 4)
        )
        into = np.where(column < 4, size * self.bands + ours * 4 + column, ours * self.bands + theirs - ours)
        used = (column < 4) | ((theirs >= ours) & (theirs < ours + self.bands))
        entries = np.ones(np.count_nonzero(used), np.float32), (into[used], np.flatnonzero(used))
        self.gather = sparse.csr_array(entries, shape=(size * (self.bands + 4), 32 * size))


class SplineFitter:
    """Fits four fields to the same values, as often as their weights change."""

    def __init__(self, plate: ThinPlateSpline, points: Array, values: Array) -> None:
        """`points` has a row for each picture, and `values` four reals for each point."""
        self._plate, self._pictures, size = plate, len(points), len(plate.grid)
        first, right, lower = plate.grid.locate(points)
        first += size * np.arange(len(points), dtype=np.int32)[:, None]
        both = right * lower
        self._shares = np.stack([1 - right - lower + both, right - both, lower - both, both], -1).reshape(
            -1, 4
        )
        self._terms = np.concatenate([values.reshape(-1, 4), self._shares], 1)
        starts, total = np.arange(0, self._shares.size + 1, 4, dtype=np.int32), size * len(points)
        nodes, corners = (
            np.stack([scale * first + each for each in offsets], -1).ravel()
            for scale, offsets in ((1, plate.grid.corners.tolist()), (4, range(4)))
        )
        self._basis = sparse.csr_array((self._shares.ravel(), nodes, starts), shape=(first.size, total))
        self._weighted = sparse.csc_array(
            (self._shares.ravel(), corners, starts), shape=(4 * total, first.size)
        )

    def fit(self, weights: Array) -> Array:
        """For each picture, the four values at each node."""
        plate, size = self._plate, len(self._plate.grid)
        self._weighted.data = self._shares.ravel() * np.repeat(weights, 4)
        sums = (plate.gather @ (self._weighted @ self._terms).reshape(self._pictures, -1).T).T
        system = (sums[:, : size * plate.bands] + plate.prior).reshape(-1, plate.bands)
        solved = lapack.dpbsv(system.T, sums[:, size * plate.bands :].reshape(-1, 4), lower=True)[1]
        fields: Array = solved.astype(np.float32).reshape(-1, size, 4).take(plate.place, 1)
        return fields

    def at_points(self, fields: Array) -> Array:
        values: Array = (self._basis @ fields.reshape(-1, 4)).reshape(self._pictures, -1, 4)
        return values
