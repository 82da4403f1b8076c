"""How far what lies in a box is unlike what lies beside it: (boxes,) from 0 to 1.

Each cue counts only what none of the four sides has, so a band such as a shore does not pass for a subject.
"""

import numpy as np
from scipy.cluster.vq import kmeans, vq

from ...core.geometry import Array, as_pairs
from ...core.opencv import cv2
from .boxes import cut_to, holding, mean_sides, squares
from .click import Click, Points

SURROUND = 0.4  # the width of the strips beside a box, as a share of its size
PIXELS = 320  # along the long side of the picture whose colours are compared
COLOURS, COLOUR_SAMPLE = 24, 3000
PALETTE_TOLERANCE = 0.05  # levels by which a round of k-means must gain
CHROMA_WEIGHT = 2.0  # since shading changes a subject's brightness more than its colour
GOLDEN_ANGLE = 2.39996  # radians
CLICK_SIDE = 0.03  # of the square whose colours were clicked
NEAREST_POINTS = 5  # whose motion is taken for the subject's
OWN_MOTION = 1.5  # units a picture against the scene, from which motion counts fully
PRIOR_POINTS = 3  # in each box, that do not move as the subject


class ColourContrast:
    """The share of a box's colours that is its own, as far as the clicked colours are among those."""

    def __init__(self, bgra: Array, click: Click) -> None:
        size = np.maximum(np.round(PIXELS * as_pairs(np.array(click.extent))), 1).astype(int)
        small = cv2.resize(bgra, size.tolist(), interpolation=cv2.INTER_AREA)
        colours = _quantised(small, PIXELS * click.place)
        self._sums = cv2.integral(np.asarray(colours[..., None] == np.arange(COLOURS), np.uint8))
        self._extent = click.extent
        self._clicked = self._shares(squares(click.place, CLICK_SIDE))

    def __call__(self, boxes: Array) -> Array:
        own = self._shares(boxes)
        excess = np.maximum(own - np.max([*map(self._shares, _strips(boxes))], 0), 0)
        return np.asarray(excess.sum(1) * np.sqrt((excess / (own + 1e-9)) @ self._clicked))

    def _shares(self, boxes: Array) -> Array:
        """Their histograms (..., COLOURS)."""
        (left, right), (top, bottom) = np.round(PIXELS * as_pairs(cut_to(boxes, self._extent))).astype(int).T
        sums = self._sums
        counts = sums[bottom, right] - sums[top, right] - sums[bottom, left] + sums[top, left]
        return np.asarray(counts / np.maximum(counts.sum(-1, keepdims=True), 1))


def motion_contrast(points: Points, click: complex, boxes: Array) -> Array:
    """How much more of a box's points move as those at the click do, and not as the scene."""
    moves = as_pairs(points.own_moves)
    own = np.median(moves[:, np.argsort(np.abs(points.places - click))[:NEAREST_POINTS]], 1, keepdims=True)
    to_own, to_scene = (np.linalg.norm(each, axis=(0, 2)) for each in (moves - own, moves))
    parts = (holding(each, points.places) for each in (boxes, *_strips(boxes)))
    within, *beside = (each[:, to_own < to_scene].sum(1) / (each.sum(1) + PRIOR_POINTS) for each in parts)
    return np.asarray(min(np.linalg.norm(own) / OWN_MOTION, 1) * np.maximum(within - np.max(beside, 0), 0))


def _quantised(bgra: Array, click: complex) -> Array:
    """Each pixel's index in a palette. That is by k-means on a spiral of pixels, densest at the click."""
    height, width = bgra.shape[:2]
    weights = np.array([1, CHROMA_WEIGHT, CHROMA_WEIGHT], np.float32)
    lab = cv2.cvtColor(bgra[..., :3], cv2.COLOR_BGR2Lab) * weights
    turns = np.exp(1j * GOLDEN_ANGLE * np.arange(COLOUR_SAMPLE))
    spiral = click + np.geomspace(2, PIXELS / 2, COLOUR_SAMPLE) * turns
    sample = lab[spiral.imag.astype(int).clip(0, height - 1), spiral.real.astype(int).clip(0, width - 1)]
    palette, _ = kmeans(sample, sample[:: COLOUR_SAMPLE // COLOURS], thresh=PALETTE_TOLERANCE)
    return np.asarray(vq(lab.reshape(-1, 3), palette)[0].reshape(height, width))


def _strips(boxes: Array) -> list[Array]:
    """The boxes to the left and to the right of each, and above and below it."""
    (left, right), (top, bottom) = as_pairs(boxes).T
    width = SURROUND * mean_sides(boxes)
    edges = [
        ((left - width, left), (top, bottom)),
        ((right, right + width), (top, bottom)),
        ((left, right), (top - width, top)),
        ((left, right), (bottom, bottom + width)),
    ]
    return [np.transpose(xs) + 1j * np.transpose(ys) for xs, ys in edges]
