"""Choosing a hyperlapse's frames among their candidates, by dynamic programming.

A frame costs for its blur, and for how far it lies from the smooth path, which the crop must make up for.
Two in a row cost for an uneven gap. Three cost for the acceleration between them that shift and roll leave:
that is parallax, from the sway of a walk or from uneven progress. The smooth path depends on the choice, so
the two are found by turns.
"""

import numpy as np
from scipy import sparse

from ...core.geometry import LONG_SIDE, Array
from ...motion.fit.steps import MIN_POINTS
from ..mesh_correction import homography_basis
from ..objective import difference, least_squares
from ..solver import minimise_within
from .chains import Chains

SPAN = 60.0  # output frames: the smoothness of the path
MARGIN = 0.13  # that of the default zoom limit. The choice does not follow the setting, so it stays as it is
# Of that margin, for the path in each round. With more at first, it does not swerve for a frame that need not
# be chosen. With less at last, it presses on its limits, and so draws the choice after it.
PATH_SHARES = 2.0, 1.5, 1.2, 1.0, 1.0, 0.9
OFFSET_COST = 4.0  # of a frame that needs the whole margin. It goes with the fourth power
BLUR_COST = 400.0  # for the squared share of the sharpness that a frame lacks, so that noise costs little
SHARP_QUANTILE = 0.75  # of the candidates, which lacks none
PARALLAX_COST = 1.0
HOMOGRAPHY_SHARE = 0.3  # of its cost, for the part of an acceleration that can be taken out with no bending
POINTS = 192  # on which that is measured
RADIUS = LONG_SIDE / 3  # units: makes a roll into a length


def choose_frames(pictures: Array, gap_costs: Array, chains: Chains, sharpness: Array | None) -> Array:
    """The best (k,) of a shot's `Candidates`, whose frames are given by their first `pictures` (k, c)."""
    rows = np.arange(len(pictures))
    blur = np.zeros(pictures.shape) if sharpness is None else _blur_costs(sharpness[pictures])
    parallax = [_parallax(chains, pictures[row - 1 : row + 2]) for row in rows[1:-1]]
    slopes, shifts = chains.steps[pictures.min() : pictures.max()].T
    moves = np.column_stack([shifts.real, shifts.imag, RADIUS * np.angle(1 + slopes)])
    poses = np.vstack([np.zeros(3), np.cumsum(moves, axis=0)])[pictures - pictures.min()]
    normals = _crop_normals(chains.extent)
    chosen = np.full(len(pictures), pictures.shape[1] // 2)
    for share in PATH_SHARES:
        offsets = _smooth_path(poses[rows, chosen], normals / share)[:, None] - poses
        costs = blur + OFFSET_COST * (offsets @ normals.T).max(2) ** 4
        chosen = cheapest_sequence(costs, gap_costs, parallax)
    return np.asarray(pictures[rows, chosen])


def cheapest_sequence(singles: Array, pairs: Array, triples: list[Array]) -> Array:
    """Which of c options to take at each of k places, by Viterbi's algorithm on pairs of neighbours.

    The costs are `singles` (k, c), `pairs` (k - 1, c, c) and k - 2 `triples` (c, c, c).
    """
    if len(singles) == 1:
        return np.asarray(singles.argmin(1))
    totals, came_from = singles[0][:, None] + pairs[0] + singles[1], []
    for triple, pair, single in zip(triples, pairs[1:], singles[2:], strict=True):
        ways = totals[..., None] + triple
        came_from.append(ways.argmin(0).astype(np.uint8))
        totals = ways.min(0) + pair + single
    backwards = [*map(int, np.unravel_index(totals.argmin(), totals.shape))][::-1]
    for table in reversed(came_from):
        backwards.append(int(table[backwards[-1], backwards[-2]]))
    return np.array(backwards[::-1])


def _blur_costs(sharpness: Array) -> Array:
    """The cost of each candidate's `sharpness` (k, c), beside that of its rivals."""
    sharp = np.quantile(sharpness, SHARP_QUANTILE, axis=1, keepdims=True)
    return np.asarray(BLUR_COST * np.maximum(1 - sharpness / (sharp + 1e-6), 0) ** 2)


def _crop_normals(extent: Array) -> Array:
    """From a correction's x, y and roll to the share of the margin that each side's ends need: (8, 3)."""
    width, height = extent / 2
    ends = np.array([[1, 1], [1, -1], [-1, 1], [-1, -1]])
    across = ends @ [[1, 0, 0], [0, 0, (1 - MARGIN) * height / RADIUS]] / width
    down = ends @ [[0, 1, 0], [0, 0, (1 - MARGIN) * width / RADIUS]] / height
    return np.asarray(np.vstack([across, down]) / MARGIN)


def _smooth_path(poses: Array, normals: Array) -> Array:
    """The smoothest path (k, 3) whose offsets from the camera's `poses` keep `normals @ offset <= 1`."""
    count = len(poses)
    if count < 3:
        return poses
    bend = sparse.csr_array(difference(count - 1, 3) @ difference(count, 3))
    cost = least_squares(bend, bend @ poses.ravel(), SPAN**4)
    return np.asarray(poses + minimise_within(*cost, normals, np.ones((count, len(normals)))))


def _parallax(chains: Chains, pictures: Array) -> Array:
    """The cost (c, c, c) of each way through three rows of candidate `pictures` (3, c)."""
    first, middle, last = pictures.min(), pictures[1, pictures.shape[1] // 2], pictures.max()
    points = chains.corners(middle)[0]
    points = points[:: len(points) // POINTS + 1]
    if len(points) < MIN_POINTS:
        return np.zeros(pictures.shape[1:] * 3, np.float16)
    places = np.vstack([chains.carry(points, middle, first)[:0:-1], chains.carry(points, middle, last)])
    shown = chains.shows(places).sum(0)
    kept = shown >= np.median(shown)  # the others leave the frame early
    points, places = points[kept], places[pictures - first][..., kept]

    points, places = points - points.mean(), places - places.mean(2, keepdims=True)
    factors = places @ points.conj() / np.vdot(points, points)
    scales = np.abs(factors)[..., None]
    left = np.ascontiguousarray(scales * (places / factors[..., None] - points), complex).view(float)
    basis = homography_basis(points.astype(complex))
    left = (left - (1 - HOMOGRAPHY_SHARE) * left @ basis @ basis.T).view(complex)
    before, now, after = (left + scales * points).astype(np.complex64)
    accelerations = np.abs(before[:, None, None] - 2 * now[:, None] + after).mean(3)
    return np.asarray(np.minimum(PARALLAX_COST * accelerations, LONG_SIDE), np.float16)
