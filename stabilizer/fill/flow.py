"""Optical flow between two pictures on a coarse grid, interpolated from their tracks.

The fill needs the flow beyond the frame's edge, where nothing can be tracked. Moving least squares gives it:
each node gets the affine motion of the tracks near it, so a ground plane's speed goes on rising outwards.
"""

from typing import NamedTuple

import numpy as np

from ..core.geometry import FULL_FRAME, LONG_SIDE, Area, Array
from ..core.opencv import cv2
from ..motion.similarity import SimilarityDelta
from ..motion.tracks import Tracks

CELL = 20.0  # units: about the spacing of the corners
MARGIN = 3  # cells that the grid reaches beyond each edge
MIN_MATCHES = 12  # with fewer, the flow is unknown
BAR_CLEARANCE = 20.0  # units: a track that is nearer to a letterbox sticks to its edge
# A track's weight at a node is a sum of Gaussians of their distance. Each is so much wider and lower than
# the last that near tracks decide wherever there are any.
SIGMAS, FALL = (0.5, 1.2, 3.0, 7.0), 1 / 150  # in cells; a ratio
RIGID_WEIGHT = 1e-4  # of the whole picture's similarity, which so decides only far from any track
RIDGE = 1.0  # cells squared: tracks that spread less than this say little about a slope
OUTLIER, MAX_ERROR = 1.25, 8.0  # units: the error that halves a track's weight; the most that counts
STILL, MOVING = 0.15, 0.75  # units a picture: a fixed track moves less than one, and its scene more


class Flow(NamedTuple):
    """The motion between two consecutive pictures, at the nodes of a FlowGrid. Lengths are in cells."""

    forward: Array  # (rows, columns, 3): x and y of the move into the later picture, and the tracks' scatter
    backward: Array  # the same from the later picture into the earlier
    fixed: Array  # (rows, columns) bool: a track here stands still while the scene moves, as on a caption


class FlowGrid:
    """Square cells over a frame of `extent` (2,) units and a margin around it.

    Positions on it are complex64, in cells from its top left node.
    """

    def __init__(self, extent: Array, active_area: Area = FULL_FRAME) -> None:
        clear = (np.reshape(active_area, (2, 2)) - 0.5) * extent + [[BAR_CLEARANCE], [-BAR_CLEARANCE]]
        self._clear = np.where(np.equal(active_area, FULL_FRAME).reshape(2, 2), [[-np.inf], [np.inf]], clear)
        columns, rows = np.ceil(extent / CELL - 1e-6).astype(int) + 1 + 2 * MARGIN
        self.shape = int(rows), int(columns)
        self._centre = complex(columns - 1, rows - 1) / 2
        self._nodes = (np.arange(columns) + 1j * np.arange(rows)[:, None]).astype(np.complex64)
        self._down, self._across = _gaussians(rows), _gaussians(columns)
        self._down *= (FALL ** np.arange(len(SIGMAS)))[:, None, None]

    def to_cells(self, units: Array) -> Array:
        return np.asarray(units / CELL + self._centre, np.complex64)

    def to_units(self, cells: Array) -> Array:
        units: Array = (cells - self._centre) * CELL
        return units

    def flow(self, earlier: Tracks, later: Tracks) -> Flow | None:
        """The flow between the pictures that have these tracks. None if too few were found in both."""
        starts = np.concatenate([earlier.now, later.before])
        moves = np.concatenate([earlier.after, later.now]) - starts
        found = ~np.isnan(moves)
        if np.isfinite(self._clear).any():
            ends = as_map(np.array([starts, starts + moves]))
            found &= ((ends > self._clear[0]) & (ends < self._clear[1])).all((0, 2))
        if found.sum() < MIN_MATCHES:
            return None
        starts, moves = starts[found], moves[found]
        rigid = _robust_similarity(starts, moves)
        expected = rigid.moves_at(starts)
        is_fixed = (np.abs(moves) < STILL) & (np.abs(expected) > MOVING)
        points = self.to_cells(starts)
        fixed = np.zeros(self.shape, bool)
        fixed.flat[self._nearest_nodes(points[is_fixed])] = True

        forward = self._interpolated(points[~is_fixed], (moves - expected)[~is_fixed] / CELL)
        forward[..., :2] += as_map(rigid.moves_at(self.to_units(self._nodes)) / CELL)
        backward = -forward
        for _ in range(2):  # a fixed point: the move that arrives at each node
            backward = sample(forward, self._nodes + as_moves(backward))
            backward[..., :2] *= -1
        return Flow(forward, backward, fixed)

    def _interpolated(self, points: Array, values: Array) -> Array:
        """Complex `values` at `points`, as x, y and their scatter at each node: (rows, columns, 3)."""
        nodes, centred = self._nearest_nodes(points), points - self._centre
        (x, y), (u, v) = as_map(centred).T, as_map(values).T
        terms = np.array([x * 0 + 1, x, y, x * x, x * y, y * y, u, u * x, u * y, v, v * x, v * y])
        sums = self._weighted_sums(nodes, terms)
        errors = CELL * np.abs(values - as_moves(sample(self._affine_fits(sums), points[None]))[0])
        fitted = self._affine_fits(self._weighted_sums(nodes, terms / (1 + (errors / OUTLIER) ** 2)))
        scatter = self._weighted_sums(nodes, np.minimum(errors, MAX_ERROR)[None] / CELL)[0]
        return np.dstack([fitted, scatter / (sums[0] + RIGID_WEIGHT)])

    def _nearest_nodes(self, points: Array) -> Array:
        columns, rows = np.rint(as_map(points)).astype(int).T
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
        away = self._nodes - self._centre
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


def _gaussians(nodes: int) -> Array:
    """For each of SIGMAS, the weight between every two of a line of nodes: (sigmas, nodes, nodes)."""
    distances = np.subtract.outer(np.arange(nodes), np.arange(nodes)) / np.reshape(SIGMAS, (-1, 1, 1))
    # Cut off, since denormal numbers are slow.
    return np.where(np.abs(distances) < 5, np.exp(-(distances**2) / 2), 0).astype(np.float32)


def _robust_similarity(points: Array, moves: Array) -> SimilarityDelta:
    """The similarity that most of the `moves` follow, by a few rounds of IRLS from their median."""
    fit = SimilarityDelta(0j, complex(*np.sort(as_map(moves), axis=0)[len(moves) // 2]))
    for _ in range(3):
        errors = fit.errors(points, moves)
        weights = 1 / (1 + (errors / (np.sort(errors)[len(errors) // 2] + STILL)) ** 2)
        weights /= weights.sum()
        centre, move = (weights * points).sum(), (weights * moves).sum()
        lever = weights * (points - centre).conj()
        slope = (lever * moves).sum() / ((lever * points).sum().real + LONG_SIDE / 10)
        fit = SimilarityDelta(complex(slope), complex(move - slope * centre))
    return fit
