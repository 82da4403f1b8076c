"""Motion segmentation: splitting each picture's tracks into layers that each move as one similarity."""

from itertools import combinations
from typing import NamedTuple

import numpy as np

from ...core.geometry import LONG_SIDE, Array
from ..similarity import PointMoves, SimilarityDelta, even_sample
from ..tracks import Tracks
from .robust import NOISE_QUANTILE, irls, ransac

MAX_LAYERS = 3
NO_LAYER = MAX_LAYERS  # in place of a layer's index, for a track that fits none
MIN_LAYER_POINTS = 12
SAMPLE = 128  # of the tracks that are left, in which the next layer is sought
STRIP_WIDTH = 64.0  # units
TOLERANCE_PER_NOISE = 4.0
MIN_TOLERANCE, MAX_TOLERANCE = 0.25, 5.0  # units
MIXTURES = 1j, -1j, -1 + 0j
LAYER_ITERATIONS = 3  # of IRLS
CELLS = 8  # along each side of the frame
MIN_GAP = 3.0  # between the motions of two objects, in sums of their scatter
MIDWAY = 0.7  # of that gap: a track this near to both motions lies between them
MAX_MIDWAY_SHARE = 0.2  # of the smaller layer's tracks; patches on an outline mix two motions too


class Layers(NamedTuple):
    """The motion layers of some pictures. Arrays are (pictures, layers) unless stated, and lengths in units.

    A layer with no share does not exist.
    """

    slopes: Array  # (pictures, layers, 2) complex: of its moves to the picture before and to the one after
    shifts: Array  # (pictures, layers, 2) complex: of the same moves
    scatter: Array  # the mean error of its tracks
    share: Array  # of the picture's tracks
    centroid: Array  # complex
    coverage: Array  # the share of the frame that a rectangle would cover if it were as widely spread
    outwardness: Array  # its tracks' mean squared distance from the centre, where the whole frame's is 1
    occupancy: Array  # (pictures, layers, cells): its number of tracks in each cell
    separate: Array  # (pictures, layers, layers) bool: whether two layers are two objects

    @property
    def moves(self) -> Array:
        """The moves of each layer's centroid, backward and forward: (pictures, layers, 2) complex."""
        moves: Array = self.slopes * self.centroid[..., None] + self.shifts
        return moves

    def where(self, pictures: slice) -> "Layers":
        return Layers(*(each[pictures] for each in self))


def split_into_layers(
    tracks: Tracks, frame: Array, seeds: Array, favoured: Array | bool = True
) -> tuple[Array, Layers]:
    """Each track's layer (pictures, points) and the layers themselves, by sequential RANSAC on a batch.

    `frame` is the frame's width and height in units, and `seeds` is (pictures,) integers. A track must follow
    its layer into both neighbours, so two layers that keep pace for one step stay apart. The first layer
    is sought among the `favoured` tracks, so that it need not be the largest.
    """
    moves = moves_both_ways(tracks)
    found = ~np.isnan(moves)
    complete, unassigned = found.all(0), found.any(0)
    totals, points = unassigned.sum(1), np.where(unassigned, tracks.now, 0)
    complete_moves = np.where(complete, moves, 0).reshape(2, -1)

    layer_of = np.full(points.shape, NO_LAYER, np.uint8)
    slopes, shifts = np.zeros((2, len(points), MAX_LAYERS, 2), np.complex64)
    scatter = np.zeros((len(points), MAX_LAYERS), np.float32)
    errors = np.full((MAX_LAYERS, *points.shape), np.inf, np.float32)
    for layer in range(MAX_LAYERS):
        candidates = np.asarray(unassigned & complete)
        if candidates.sum(1).max() < MIN_LAYER_POINTS:
            break
        sample = even_sample(candidates if layer else candidates & favoured, SAMPLE)
        fit, tolerance = dominant_motion(points.take(sample), complete_moves.take(sample, 1), seeds, layer)
        errors[layer] = np.fmax(*fit.errors(points, moves))
        members = unassigned & (errors[layer] < tolerance)
        members &= (members & complete).sum(1, keepdims=True) >= MIN_LAYER_POINTS
        layer_of[members] = layer
        unassigned &= ~members
        slopes[:, layer], shifts[:, layer] = np.hstack(fit.slope), np.hstack(fit.shift)
        scatter[:, layer] = np.where(members, errors[layer], 0).sum(1) / np.maximum(members.sum(1), 1)

    occupancy = _occupancy(points, layer_of, frame)
    share = occupancy.sum(2) / np.maximum(totals, 1)[:, None]
    separate = np.zeros((len(points), MAX_LAYERS, MAX_LAYERS), bool)
    layers = Layers(slopes, shifts, scatter, share, *_moments(points, layer_of, frame), occupancy, separate)
    for one, other in combinations(range(MAX_LAYERS), 2):
        separate[:, one, other] = separate[:, other, one] = _are_separate(layers, errors, one, other)
    return layer_of, layers


def cell_centres(frame: Array) -> Array:
    """The centres (cells,) of the cells in which occupancy is counted: complex, in units."""
    x, y = ((np.arange(CELLS) + 0.5) / CELLS - 0.5) * frame[:, None]
    centres: Array = np.ravel(x + 1j * y[:, None]).astype(np.complex64)
    return centres


def moves_both_ways(tracks: Tracks) -> Array:
    """The moves backward and forward, (2, pictures, points). At a shot's end, one is the other reversed."""
    moves = np.stack([tracks.before, tracks.after]) - tracks.now
    found = ~np.isnan(moves)
    one_sided = 4 * found.all(0).sum(1) < found.sum(2).max(0)
    mirrored: Array = np.where(one_sided[:, None] & ~found, -moves[::-1], moves) if one_sided.any() else moves
    return mirrored


def dominant_motion(points: Array, moves: Array, seeds: Array, attempt: int) -> tuple[SimilarityDelta, Array]:
    """The similarities (2, pictures, 1) that most `points` share in both their `moves`, and the tolerance."""
    tolerance = _tolerance(points, moves)
    # A sum of similarities is one too, so a single search finds the points that agree in both moves.
    # Two layers may chance to have the same sum, so each attempt forms another.
    mixed = PointMoves(points, moves[1] + MIXTURES[attempt] * moves[0], np.ones(points.shape, bool))
    found = ransac(mixed, np.ones(points.shape, np.float32), seeds, tolerance)
    agree = found.errors(points, mixed.moves) < tolerance
    both = PointMoves(np.vstack([points, points]), np.vstack([*moves]), np.vstack([agree, agree]))
    fit = irls(both, np.ones(1, np.float32), None, iterations=LAYER_ITERATIONS)
    return SimilarityDelta(fit.slope.reshape(2, -1, 1), fit.shift.reshape(2, -1, 1)), tolerance


def _tolerance(points: Array, moves: Array) -> Array:
    """The error (pictures, 1) that a layer allows, from how the `moves` of neighbouring `points` differ.

    Neighbours are mostly in one layer. So this allows for its noise and parallax, and not for another object.
    """
    # Down one strip after another, so that neighbours differ in both row and column.
    order = np.argsort(np.floor(points.real / STRIP_WIDTH) * LONG_SIDE + points.imag, kind="stable")
    order += points.shape[1] * np.arange(len(points))[:, None]
    differences = np.abs(np.diff(moves.reshape(2, -1).take(order, 1))).max(0)
    pairs = PointMoves(points, moves, np.diff(points.take(order)) != 0)  # a sample may repeat a point
    noise = pairs.quantile(differences, NOISE_QUANTILE)
    return np.clip(TOLERANCE_PER_NOISE * noise, MIN_TOLERANCE, MAX_TOLERANCE)


def _occupancy(points: Array, layer_of: Array, frame: Array) -> Array:
    column, row = (
        np.clip(each * (CELLS / side) + CELLS / 2, 0, CELLS - 1).astype(np.int32)
        for each, side in zip((points.real, points.imag), frame.tolist(), strict=True)
    )
    shape = len(points), MAX_LAYERS + 1, CELLS**2
    cells = (np.arange(len(points))[:, None] * shape[1] + layer_of) * shape[2] + row * CELLS + column
    counts = np.bincount(cells.ravel(), minlength=np.prod(shape)).reshape(shape)
    return counts[:, :MAX_LAYERS].astype(np.float32)


def _moments(points: Array, layer_of: Array, frame: Array) -> tuple[Array, Array, Array]:
    """Each layer's centroid, coverage and outwardness."""
    width, height = frame.tolist()
    x, y = points.real / width, points.imag / height
    members = (layer_of[:, None] == np.arange(MAX_LAYERS, dtype=np.uint8)[:, None]).astype(np.float32)
    sums = np.stack([x, y, x * x, y * y, x * y], 1) @ members.swapaxes(1, 2)
    mean_x, mean_y, xx, yy, xy = sums.swapaxes(0, 1) / np.maximum(members.sum(2), 1)
    determinant = (xx - mean_x**2) * (yy - mean_y**2) - (xy - mean_x * mean_y) ** 2
    # A side of length 1 has the variance 1 / 12.
    return mean_x * width + 1j * height * mean_y, 12 * np.sqrt(np.maximum(determinant, 0)), 6 * (xx + yy)


def _are_separate(layers: Layers, errors: Array, one: int, other: int) -> Array:
    """Whether two layers are two objects: (pictures,). `errors` (layers, pictures, points) are the tracks'.

    Parallax and a rolling shutter split into layers too, but those merge by degrees. Between two objects,
    hardly any track has a motion midway.
    """
    pair = [one, other]
    moves = layers.slopes[:, pair] * layers.centroid[:, pair].mean(1)[:, None, None] + layers.shifts[:, pair]
    gap = np.abs(moves[:, 0] - moves[:, 1]).max(1)
    midway = (np.maximum(errors[one], errors[other]) < MIDWAY * gap[:, None]).sum(1)
    wide: Array = gap > MIN_GAP * layers.scatter[:, pair].sum(1)
    separate: Array = wide & (midway < MAX_MIDWAY_SHARE * layers.occupancy[:, pair].sum(2).min(1))
    return separate
