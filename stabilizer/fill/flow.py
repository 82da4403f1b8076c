"""Optical flow between two pictures on a coarse grid, interpolated from their tracks.

The fill needs the flow beyond the frame's edge, where nothing can be tracked. Moving least squares gives it:
each node gets the affine motion of the tracks near it, so a ground plane's speed goes on rising outwards.
kernels/flow.cl takes the same steps.
"""

import numpy as np

from ..core.geometry import Array
from ..core.opencv import cv2
from ..motion.similarity import SimilarityDelta

CELL = 20.0  # units: about the spacing of the corners. Other lengths are in units too
MARGIN = 3  # cells that the grid reaches beyond each edge
RIGID_SCALES = 1000.0, 6.0, 2.0, 0.7  # of the errors, in each round of IRLS for the whole picture
STILL, MOVING = 0.15, 0.75  # a fixed track moves less than one, where the whole picture moves more
# A track's weight at a node is a sum of Gaussians of their distance. Each is so much wider and lower than
# the last that near tracks decide wherever there are any.
SIGMAS, FALL = (0.5, 1.2, 3.0, 7.0), 1 / 150  # in cells; a ratio
CUTOFF = 5.0  # sigmas
RIGID_WEIGHT = 1e-4  # of the whole picture's similarity, which so decides only far from any track
RIDGE = 1.0  # cells squared: tracks that spread less than this say little about a slope
OUTLIER, MAX_ERROR = 1.25, 8.0  # the error that halves a track's weight; the most that counts as scatter
INVERSIONS = 2  # fixed-point iterations for the backward flow


class FlowGrid:
    """Square cells over a frame of `extent` (2,) units and a margin around it.

    Positions on it are complex64, in cells from its top left node.
    """

    def __init__(self, extent: Array) -> None:
        columns, rows = np.ceil(extent / CELL - 1e-6).astype(int) + 1 + 2 * MARGIN
        self.shape = int(rows), int(columns)
        self.centre = complex(columns - 1, rows - 1) / 2
        self._nodes = (np.arange(columns) + 1j * np.arange(rows)[:, None]).astype(np.complex64)
        # Each of SIGMAS at each distance, across and down: (2, sigmas, the longer side).
        distances = np.arange(max(self.shape)) / np.reshape(SIGMAS, (-1, 1))
        gaussians = np.where(distances < CUTOFF, np.exp(-(distances**2) / 2), 0)
        self.gaussians = np.array([gaussians, gaussians * FALL ** np.c_[: len(SIGMAS)]], np.float32)
        self._across, self._down = (
            weights.take(np.abs(np.subtract.outer(range(count), range(count))), 1)
            for weights, count in zip(self.gaussians, (columns, rows), strict=True)
        )

    def to_cells(self, units: Array) -> Array:
        return np.asarray(units / CELL + self.centre, np.complex64)

    def to_units(self, cells: Array) -> Array:
        units: Array = (cells - self.centre) * CELL
        return units

    def flow(self, points: Array, moves: Array) -> Array:
        """The flow (2, rows, columns, 4) between two pictures, given the `moves` (n,) of some `points` (n,).

        Backward comes first, and then forward. A node has the x and y of its move and the scatter of the
        tracks around it, all in cells. Forward, it then has 1 if a track there is fixed, as on a caption, or
        else -1 if one moves.
        """
        rigid = _robust_similarity(points, moves)
        expected = rigid.moves_at(points)
        is_fixed = (np.abs(moves) < STILL) & (np.abs(expected) > MOVING)
        cells, forward = self.to_cells(points), np.zeros((*self.shape, 4), np.float32)
        forward[..., :3] = self._interpolated(cells[~is_fixed], (moves - expected)[~is_fixed] / CELL)
        forward[..., :2] += as_map(rigid.moves_at(self.to_units(self._nodes)) / CELL)
        for chosen, vote in (np.abs(moves) > MOVING, -1), (is_fixed, 1):
            forward.reshape(-1, 4)[self._nearest_nodes(cells[chosen]), 3] = vote
        arriving = forward
        for _ in range(INVERSIONS):
            arriving = sample(forward, self._nodes - as_moves(arriving))
        return np.array([arriving * [-1, -1, 1, 0], forward], np.float32)

    def _interpolated(self, points: Array, values: Array) -> Array:
        """Complex `values` at `points`, as x, y and their scatter at each node: (rows, columns, 3)."""
        nodes, centred = self._nearest_nodes(points), points - self.centre
        (x, y), (u, v) = as_map(centred).T, as_map(values).T
        terms = np.array([x * 0 + 1, x, y, x * x, x * y, y * y, u, u * x, u * y, v, v * x, v * y])
        sums = self._weighted_sums(nodes, terms)
        errors = CELL * np.abs(values - as_moves(sample(self._affine_fits(sums), points[None]))[0])
        fitted = self._affine_fits(self._weighted_sums(nodes, terms / (1 + (errors / OUTLIER) ** 2)))
        scatter = self._weighted_sums(nodes, np.minimum(errors, MAX_ERROR)[None] / CELL)[0]
        return np.dstack([fitted, scatter / (sums[0] + RIGID_WEIGHT)])

    def _nearest_nodes(self, points: Array) -> Array:
        columns, rows = (as_map(points) + 0.5).astype(int).T
        return np.asarray(np.ravel_multi_index((rows, columns), self.shape, mode="clip"))

    def _weighted_sums(self, nodes: Array, terms: Array) -> Array:
        """The sums (k, rows, columns) at every node of `terms` (k, points), which lie at `nodes`."""
        binned = np.array([np.bincount(nodes, term, self._nodes.size) for term in terms], np.float32)
        # Many small products, which BLAS does without its threads.
        sums: Array = (self._down @ binned.reshape(-1, 1, *self.shape) @ self._across).sum(1)
        return sums

    def _affine_fits(self, sums: Array) -> Array:
        """Each node's value (rows, columns, 2) under the affine fit that its weighted `sums` give."""
        means = sums / (sums[0] + RIGID_WEIGHT * 1e-6)
        x, y, values = means[1], means[2], means[6::3]
        xx, xy, yy = means[3] - x * x + RIDGE, means[4] - x * y, means[5] - y * y + RIDGE
        away = self._nodes - self.centre
        dx, dy, determinant = away.real - x, away.imag - y, xx * yy - xy * xy
        lever_x, lever_y = (yy * dx - xy * dy) / determinant, (xx * dy - xy * dx) / determinant
        fitted = values + lever_x * (means[7::3] - values * x) + lever_y * (means[8::3] - values * y)
        return np.dstack(fitted * (sums[0] / (sums[0] + RIGID_WEIGHT)))


def as_map(points: Array) -> Array:
    """Complex points (...) as float32 pairs (..., 2), as OpenCV takes them."""
    return np.ascontiguousarray(points, np.complex64)[..., None].view(np.float32)


def as_moves(values: Array) -> Array:
    """The first two channels of float32 `values` (..., channels), as complex numbers (...)."""
    return values[..., :2].view(np.complex64)[..., 0]


def sample(image: Array, points: Array) -> Array:
    """Bilinear interpolation of an image at complex `points` (m, n), in its pixels. Its edge repeats."""
    return cv2.remap(image, as_map(points), None, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)


def _robust_similarity(points: Array, moves: Array) -> SimilarityDelta:
    """The similarity that most of the `moves` follow."""
    fit = SimilarityDelta(0j, 0j)
    for scale in RIGID_SCALES:
        weights = (1 + (fit.errors(points, moves) / scale) ** 2) ** -2
        weights /= weights.sum()
        centre, move = (weights * points).sum(), (weights * moves).sum()
        lever = weights * (points - centre).conj()
        slope = (lever * moves).sum() / ((lever * points).sum().real + RIDGE * CELL**2)
        fit = SimilarityDelta(complex(slope), complex(move - slope * centre))
    return fit
