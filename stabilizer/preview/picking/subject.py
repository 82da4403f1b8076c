"""The box of the subject under a click: of all boxes there, one that stands out on every side."""

from itertools import product

import numpy as np

from ...core.geometry import Array, as_complex, as_pairs
from ...settings.regions import Rectangle
from ..data import PreviewFrame
from .boxes import as_rectangle, cut_to, mean_sides, sizes, squares
from .click import Click
from .contrast import ColourContrast, motion_contrast

SIDES, MIN_SIDE, MAX_ASPECT = np.geomspace(0.025, 0.55, 15), 0.02, 4.0
PLACES = np.linspace(0.2, 0.8, 5)  # of the click, along a box's side
REFINEMENTS, NUDGES = 2, np.linspace(-0.16, 0.16, 5)  # of an edge, in the box's width or height
MOTION_WEIGHT = 0.7  # where the colours' is 1
MIN_CONTRAST = 0.05
LIKELIEST_SIDE, SIDE_SPREAD = 0.2, 0.9  # the mode of a log-normal prior, and its sigma
CLICK_SPREAD = 0.35  # the sigma of a click about the subject's middle, in its width or height
EDGE_ODDS = 0.7  # for each side at the picture's edge, where nothing shows that the subject ends
VOTING_SHARE, VOTE_POWER = 0.025, 4  # of the boxes; of their scores


def subject_box(frame: PreviewFrame, x: float, y: float) -> Rectangle:
    """The box of what is at `x` and `y`, in fractions of the upright original, by its colours and motion."""
    click = Click.on(frame, x, y)
    colours = frame.original and ColourContrast(frame.original.bgra, click)

    def contrast(boxes: Array) -> Array:
        total = colours(boxes) if colours else np.zeros(len(boxes))
        if click.points and len(click.points.places):
            total += MOTION_WEIGHT * motion_contrast(click.points, click.place, boxes)
        return total

    box, boxes = squares(click.place), _boxes_around(click)
    for _ in range(1 + REFINEMENTS):
        boxes = _allowed(boxes, click)
        if (contrasts := contrast(boxes)).max(initial=0) < MIN_CONTRAST:
            break
        box = _consensus(boxes, contrasts * _priors(boxes, click))
        boxes = _boxes_near(box)
    return as_rectangle(box, click.extent)


def _boxes_around(click: Click) -> Array:
    """Boxes of every size and shape about the click."""
    width, height, across, down = (each.ravel() for each in np.meshgrid(SIDES, SIDES, PLACES, PLACES))
    corners = click.place - across * width - 1j * down * height
    return np.stack([corners, corners + width + 1j * height], -1)


def _boxes_near(box: Array) -> Array:
    """The box with each of its edges moved a little."""
    moves = np.reshape([*product(NUDGES, repeat=4)], (-1, 2, 2)) * sizes(box)
    return np.asarray(box + as_complex(moves))


def _allowed(boxes: Array, click: Click) -> Array:
    """The boxes cut to the picture, but for those that are then too thin or miss the click."""
    boxes = cut_to(boxes, click.extent)
    short, long = np.sort(sizes(boxes)).T
    holds_click = (as_pairs(boxes - click.place) * [[-1], [1]] >= 0).all((1, 2))
    return np.asarray(boxes[holds_click & (short >= MIN_SIDE) & (long < MAX_ASPECT * short)])


def _priors(boxes: Array, click: Click) -> Array:
    """How likely each box is, whatever the picture shows."""
    scales = np.log(mean_sides(boxes) / LIKELIEST_SIDE) / SIDE_SPREAD
    offsets = as_pairs(click.place - boxes.mean(1)) / sizes(boxes) / CLICK_SPREAD
    at_edges = (as_pairs(boxes) == as_pairs(np.array([0, click.extent]))).sum((1, 2))
    return np.asarray(np.exp(-(scales**2 + (offsets**2).sum(1)) / 2) * EDGE_ODDS**at_edges)


def _consensus(boxes: Array, scores: Array) -> Array:
    """That of the best boxes which overlaps the others most. The very best is often a fluke."""
    best = np.argsort(scores)[-1 - int(VOTING_SHARE * len(boxes)) :]
    (low, high), areas = as_pairs(boxes[best]).swapaxes(0, 1), sizes(boxes[best]).prod(1)
    shared = (np.minimum(high[:, None], high) - np.maximum(low[:, None], low)).prod(2)
    overlaps = shared / (areas[:, None] + areas - shared)
    return np.asarray(boxes[best[np.argmax(overlaps @ scores[best] ** VOTE_POWER)]])
