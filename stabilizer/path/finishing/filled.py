"""Measuring how much of the output is a filled border."""

import numpy as np

from ...core.geometry import Array, as_complex, as_pairs
from ...settings.schema import border_mode
from ..data import PlanData

MAX_PICTURES = 4096  # a longer plan is sampled, so that it costs no more
POINTS_PER_SIDE = 32
GOLDEN_RATIO = (1 + 5**0.5) / 2  # its multiples spread evenly, and keep in step with no periodic shake
_CORNERS = np.array([-1 - 1j, 1 - 1j, 1 + 1j, -1 + 1j])
_OUTLINE = as_pairs(np.linspace(_CORNERS, np.roll(_CORNERS, -1), POINTS_PER_SIDE, endpoint=False).T.ravel())


def measure_share_filled(plan: PlanData) -> float:
    """The share of the output that lies outside its own source's active area, as a mean over pictures.

    It is 0 unless the border is filled. A letterbox that the output keeps is no part of it.
    """
    if border_mode(plan.settings) != "fill":
        return 0.0
    pictures, crop = plan.distinct_index, plan.corrections.crop
    if len(plan) > MAX_PICTURES:
        pictures = pictures[(np.arange(MAX_PICTURES) * GOLDEN_RATIO % 1 * len(plan)).astype(int)]
    outlines = plan.corrections.to_source(pictures, as_complex(_OUTLINE * crop.view) + crop.centre)
    whole = as_pairs(outlines - crop.centre)
    inside = whole.clip(-crop.active, crop.active)  # what sticks out is folded flat onto the edge
    return max(float(np.mean(1 - _area(inside) / _area(whole))), 0.0)


def _area(polygons: Array) -> Array:
    """The areas (k,) of polygons (k, vertices, 2), by the shoelace formula."""
    x, y = np.moveaxis(polygons, -1, 0)
    areas: Array = (x * np.roll(y, -1, 1) - y * np.roll(x, -1, 1)).sum(1) / 2
    return areas
