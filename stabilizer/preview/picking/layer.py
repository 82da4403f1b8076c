"""The box that marks the motion layer under a click."""

import numpy as np

from ...motion.labels import UNLABELLED
from ...motion.marked_scene.following import MIN_MARKED
from ...settings.regions import Rectangle
from ..data import PreviewFrame
from .boxes import as_rectangle, holding, squares
from .click import Click

LAYER_REACH = 0.08  # of the long side, within which a tracked point is under the pointer
SIDES = np.geomspace(0.06, 0.24, 5)
ENOUGH_POINTS = 8
MOST_CENTRES = 64  # of the nearest points of a layer that is sparse at the click
FAR = 3.5  # times that reach, beyond which one box is as far as another
STRANGER_COST = 2  # of a point that is not the layer's, where one that is gains 1


def layer_box(frame: PreviewFrame, x: float, y: float) -> Rectangle | None:
    """A box near a click whose tracked points are those of the layer there. None if there are too few.

    `x` and `y` are fractions of the upright original. Before analysis, it is a box around the click.
    """
    click, extent, points = Click.on(frame, x, y)
    if points is None:
        return as_rectangle(squares(click), extent)
    distances = np.where(points.labels == UNLABELLED, np.inf, np.abs(points.places - click))
    if distances.min(initial=np.inf) > LAYER_REACH:
        return None
    own = points.labels == points.labels[distances.argmin()]
    reach = max(2 * LAYER_REACH, np.sort(distances[own])[:MOST_CENTRES][-1])
    centres = np.append(click, points.places[own & (distances <= reach)])
    boxes = squares(centres[:, None], SIDES).reshape(-1, 2)
    inside = holding(boxes, points.places)
    counts, strangers = inside[:, own].sum(1), inside[:, ~own].sum(1)
    if counts.max() < MIN_MARKED:
        return None
    reaches = np.minimum(np.abs(boxes - click).max(1) / LAYER_REACH, FAR)
    scores = np.minimum(counts, ENOUGH_POINTS) - STRANGER_COST * strangers - reaches
    return as_rectangle(boxes[np.where(counts >= MIN_MARKED, scores, -np.inf).argmax()], extent)
