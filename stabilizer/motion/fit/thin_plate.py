"""A discrete thin-plate smoothing spline on a `Grid`, fitted to scattered values by weighted least squares.

The unknowns are the values at the nodes. Their normal equations are banded, so the systems of a whole batch
are stacked along one diagonal and solved by one banded Cholesky factorisation.
"""

import numpy as np
from scipy import sparse
from scipy.linalg import lapack

from ...core.geometry import Array
from ..grid import Grid

CHANNELS = 4  # real values at each point, which share their weights and so their matrix
CORNERS = 4  # of a cell


class SplineSystem:
    """The part of the normal equations that is the same for every picture: their layout and regulariser.

    `stiffness` weighs the bending energy. `ridge` draws the spline to zero where points are few.

    unknown_of_node  (nodes,): each node's row in the system
    diagonals        how many the band holds: the main one, and those to one side of it
    regulariser      (nodes * diagonals,): for each unknown, its row of the band from the main diagonal on
    assembly         a sparse matrix that adds the cells' sums up into the band and the right-hand sides
    """

    def __init__(self, grid: Grid, stiffness: float, ridge: float) -> None:
        self.grid = grid
        order = _narrowest_band_order(grid)
        self.unknown_of_node = np.argsort(order)
        self.diagonals = 2 * min(grid.rows, grid.columns) + 1  # a second difference spans two rows of nodes
        regulariser = stiffness * bending_energy(grid) + ridge * np.eye(len(grid))
        self.regulariser = _band_storage(regulariser[np.ix_(order, order)], self.diagonals).ravel()
        self.assembly = _assembly_matrix(grid, self.unknown_of_node, self.diagonals)


class SplineFitter:
    """Fits a spline to the same points again and again, under changing weights, as IRLS needs.

    `points` is (pictures, points) complex, in units, and `values` is (pictures, points, CHANNELS) float32.
    """

    def __init__(self, spline: SplineSystem, points: Array, values: Array) -> None:
        self._spline = spline
        self._pictures = len(points)
        grid = spline.grid
        cells, across, down = grid.locate(points)
        cells += len(grid) * np.arange(len(points), dtype=np.int32)[:, None]  # numbered through the batch
        basis = bilinear_basis(across, down).reshape(-1, CORNERS)
        self._basis = basis.ravel()
        self._terms = np.concatenate([values.reshape(-1, CHANNELS), basis], 1)

        # Both matrices have an entry for each corner of each point's cell.
        starts = np.arange(0, basis.size + 1, CORNERS, dtype=np.int32)
        batch_nodes = len(grid) * len(points)
        nodes = np.stack([cells + offset for offset in grid.corner_offsets.tolist()], -1).ravel()
        self._interpolation = sparse.csr_array((self._basis, nodes, starts), shape=(cells.size, batch_nodes))
        corners = np.stack([CORNERS * cells + corner for corner in range(CORNERS)], -1).ravel()
        self._sum_by_corner = sparse.csc_array(
            (self._basis, corners, starts), shape=(CORNERS * batch_nodes, cells.size)
        )

    def fit(self, weights: Array) -> Array:
        """The values at the nodes, (pictures, nodes, CHANNELS), for `weights` of (pictures, points)."""
        spline = self._spline
        self._sum_by_corner.data = self._basis * np.repeat(weights, CORNERS)
        cell_sums = (self._sum_by_corner @ self._terms).reshape(self._pictures, -1)
        sums = (spline.assembly @ cell_sums.T).T
        band_size = spline.regulariser.size
        band = (sums[:, :band_size] + spline.regulariser).reshape(-1, spline.diagonals)
        right_sides = sums[:, band_size:].reshape(-1, CHANNELS)
        _, solution, _ = lapack.dpbsv(band.T, right_sides, lower=True)
        unknowns: Array = solution.astype(np.float32).reshape(-1, len(spline.grid), CHANNELS)
        return unknowns.take(spline.unknown_of_node, 1)

    def at_points(self, node_values: Array) -> Array:
        """A result of `fit`, interpolated at the points: (pictures, points, CHANNELS)."""
        values: Array = self._interpolation @ node_values.reshape(-1, CHANNELS)
        return values.reshape(self._pictures, -1, CHANNELS)


def _narrowest_band_order(grid: Grid) -> Array:
    """The nodes in the order of the unknowns: along the short side first."""
    nodes = np.arange(len(grid)).reshape(grid.rows, grid.columns)
    return (nodes.T if grid.columns > grid.rows else nodes).ravel()


def bending_energy(grid: Grid) -> Array:
    """The quadratic form (nodes, nodes) of the sum of fxx² + fyy² + 2 fxy², in finite differences."""
    across, down = np.eye(grid.columns), np.eye(grid.rows)
    xx = np.kron(down, np.diff(across, 2, axis=0))
    yy = np.kron(np.diff(down, 2, axis=0), across)
    xy = np.sqrt(2) * np.kron(np.diff(down, axis=0), np.diff(across, axis=0))
    energy: Array = xx.T @ xx + yy.T @ yy + xy.T @ xy
    return energy


def _band_storage(matrix: Array, diagonals: int) -> Array:
    """A symmetric matrix (n, n) as (n, diagonals): each row from the main diagonal on, padded with zeros."""
    padded = np.pad(matrix, (0, diagonals))
    return np.stack([np.diagonal(padded, offset)[: len(matrix)] for offset in range(diagonals)], 1)


def _assembly_matrix(grid: Grid, unknown_of_node: Array, diagonals: int) -> sparse.csr_array:
    """The matrix of ones that adds each of a picture's cell sums to its place in the normal equations.

    It takes (cells, CORNERS, CHANNELS + CORNERS), flat, where a cell has the number of its top left node.
    These are sums over a cell's points of one corner's weighted basis function, times each channel and then
    times each corner's basis function. It gives the band (nodes, diagonals) and then the right-hand sides
    (nodes, CHANNELS), flat.
    """
    nodes = len(grid)
    cell, corner, term = np.indices((nodes, CORNERS, CHANNELS + CORNERS)).reshape(3, -1)
    other_corner = (term - CHANNELS) % CORNERS
    # Nodes on the right and bottom edges start no cell. Their sums are zero, so any place will do.
    row = unknown_of_node.take(cell + grid.corner_offsets[corner], mode="clip")
    column = unknown_of_node.take(cell + grid.corner_offsets[other_corner], mode="clip")

    is_right_side = term < CHANNELS
    is_in_band = (column >= row) & (column < row + diagonals)
    used = is_right_side | is_in_band
    right_side_places = nodes * diagonals + row * CHANNELS + term
    positions = np.where(is_right_side, right_side_places, row * diagonals + column - row)
    ones = np.ones(np.count_nonzero(used), np.float32)
    shape = nodes * (diagonals + CHANNELS), used.size
    return sparse.csr_array((ones, (positions[used], np.flatnonzero(used))), shape=shape)


def bilinear_basis(across: Array, down: Array) -> Array:
    """The weights (..., CORNERS) of a cell's corners, in reading order, at these fractions of the cell."""
    both = across * down
    return np.stack([1 - across - down + both, across - both, down - both, both], -1)
