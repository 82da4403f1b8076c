"""A subject's step between two YCrCb pictures, by Lucas-Kanade on points spread over it. All is in pixels."""

from typing import NamedTuple

import numpy as np

from ...core.geometry import Array, as_complex, as_pairs
from ...core.opencv import cv2
from ..fit.robust import irls, ransac
from ..similarity import PointMoves, SimilarityDelta
from .colours import ColourModel

MIN_POINTS = 6
PATCH = 15  # the side of a point's patch; it is less on a small subject
MAX_ROUND_TRIP = 1.5  # how far from its start a point may land when it is tracked back
GOOD_ROUND_TRIP = 0.3
WEAK_TEXTURE = 0.005  # the least eigenvalue, by OpenCV's scale, at which a point has half its weight
RIGID_ERROR = 0.7
BACKGROUND, SUBJECT = 0.1, 0.4  # the likelihoods at which a pixel is painted over, and left whole


class Flow(NamedTuple):
    step: SimilarityDelta
    rigidity: float  # the share of the subject that moves by that step


def rough_move(old: Array, new: Array, points: Array) -> complex | None:
    """The median move of the points, however far the camera jerked. None if too few are found."""
    starts, greys = as_pairs(points).astype(np.float32), (each[..., 0].copy() for each in (old, new))
    ends, found, _ = _lucas_kanade(*greys, starts, side=PATCH, levels=4)
    return complex(*np.median((ends - starts)[found], 0)) if found.sum() >= MIN_POINTS else None


def fine_flow(
    old: Array, new: Array, points: Array, weights: Array, move: complex, cell: float, colours: ColourModel
) -> Flow | None:
    """The step of those points that keep within about a `cell` of the expected `move`, if there are enough.

    The background is painted over first, so that even a plain subject's outline moves with it.
    """
    inside = (np.abs(as_pairs(points) * 2 - old.shape[1::-1]) < np.subtract(old.shape[1::-1], 8)).all(1)
    if inside.sum() < MIN_POINTS:
        return None
    pairs, weights = as_pairs(points[inside]), weights[inside]
    corner, shift = np.floor(pairs.min(0)) - PATCH, np.round([move.real, move.imag])
    size, starts = np.ceil(pairs.max(0) + PATCH - corner).astype(int), (pairs - corner).astype(np.float32)
    crops = [_crop(old, corner, size), _crop(new, corner + shift, size)]
    likelihoods = [cv2.blur(colours.likelihood(crop), (3, 3)) for crop in crops]
    shares = np.clip((np.array(likelihoods) - BACKGROUND) / (SUBJECT - BACKGROUND), 0, 1)
    lumas = np.array([crop[..., 0] for crop in crops], np.float32)
    paint = 255 * float((lumas[0] * shares[0]).sum() < 128 * shares[0].sum())
    first, second = (paint + shares * (lumas - paint)).astype(np.uint8)

    side = int(np.clip(2.5 * cell, 7, PATCH)) | 1
    ends, found, texture = _lucas_kanade(first, second, starts, side=side, levels=1)
    returns, found_back, _ = _lucas_kanade(second, first, ends, side=side, levels=1)
    round_trips, moves = np.abs(as_complex(returns - starts)), as_complex(ends - starts + shift)
    nearness = np.exp(-(np.abs((moves - move) / cell) ** 2) / 2)
    valid = found & found_back & (round_trips < MAX_ROUND_TRIP) & (nearness > 0.05)
    if valid.sum() < MIN_POINTS:
        return None
    column, row = np.rint(starts[valid]).astype(int).T
    weights = weights[valid] * (shares[0, row, column] + 0.05) * nearness[valid]
    weights *= (
        texture[valid] / (texture[valid] + WEAK_TEXTURE) / (1 + (round_trips[valid] / GOOD_ROUND_TRIP) ** 2)
    )
    matches = PointMoves.of(points[inside][valid][None], moves[valid][None])
    step = irls(matches, weights[None], ransac(matches, weights[None], np.zeros(1, int)), 1.0).row(0)
    rigid = step.errors(matches.points[0], matches.moves[0]) < RIGID_ERROR
    return Flow(step, float(np.average(rigid, weights=weights) * min(2 * valid.sum() / len(points), 1)))


def _crop(picture: Array, corner: Array, size: Array) -> Array:
    return cv2.getRectSubPix(picture, size.tolist(), (corner + (size - 1) / 2).tolist())


def _lucas_kanade(*inputs: Array, side: int, levels: int) -> tuple[Array, Array, Array]:
    """For two grey pictures and points in the first: their ends, which were found, and their texture."""
    old, new, starts = inputs
    ends, found, texture = cv2.calcOpticalFlowPyrLK(
        old,
        new,
        starts,
        starts.copy(),
        None,
        None,
        (side, side),
        levels,
        flags=cv2.OPTFLOW_LK_GET_MIN_EIGENVALS,
    )
    return ends, found.ravel() > 0, texture.ravel()
