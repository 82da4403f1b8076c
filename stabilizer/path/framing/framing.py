"""The framing of a shot: the roll and the position that its output has before any shake is corrected."""

from dataclasses import replace

import numpy as np
from scipy.ndimage import gaussian_filter1d, maximum_filter1d

from ...core.geometry import Array
from ...settings.schema import Settings, border_is_free
from ..curves import curve
from .crop import ADAPT_SECONDS, CropLimits, Framing, bounding_box
from .following import Subject, following
from .levelling import Horizon

EDGE_GAP = 4.0  # units that a position leaves at the source's edge, for the mesh correction


def framed(
    crop: CropLimits,
    settings: Settings,
    times: Array,
    rate: float,
    horizon: Horizon | None = None,
    subject: Subject | None = None,
) -> CropLimits:
    """The crop of a shot whose pictures are at `times`, at `rate` a second.

    `horizon` is one to level, and `subject` is one to follow.
    """
    roll, levelling, seeming = -np.radians(curve(settings, "roll", times)), None, np.zeros(1)
    if horizon:
        levelling, seeming = horizon.slow_rolls(settings, times, rate)
        roll = roll + levelling + horizon.trim
    may_show_corners = settings.zoom == "none" and border_is_free(settings)
    zoom = np.ones(1) if may_show_corners else _zoom_for(roll, crop, rate)
    limits = np.zeros(1) if settings.zoom == "none" else 1 - 1 / curve(settings, "max_zoom", times)
    crop = replace(
        crop, framing=Framing(roll, zoom, levelling=levelling, seeming_roll=seeming), max_margins=limits
    )

    gap = EDGE_GAP * curve(settings, "strength", times).any()
    travel = np.maximum(crop.active - crop.reach.max(0) - gap, 0)
    x, y = (
        (2 * curve(settings, name, times, low=0.5 - far / 2, high=0.5 + far / 2) - 1) * half
        for name, far, half in zip(
            ("position_x", "position_y"), travel / crop.active, crop.active, strict=True
        )
    )
    crop = replace(crop, framing=replace(crop.framing, offset=x + 1j * y))
    return crop if subject is None else following(crop, subject, travel, rate)


def _zoom_for(roll: Array, crop: CropLimits, rate: float) -> Array:
    """The curve of the zoom that keeps the view's corners inside the source under the curve `roll`."""
    needed = np.maximum((bounding_box(crop.view, roll) / crop.active).max(1), 1)
    if not crop.adaptive or len(needed) == 1:
        return np.array([needed.max()])
    radius = max(round(ADAPT_SECONDS * rate), 1)
    zoom: Array = gaussian_filter1d(maximum_filter1d(needed, 2 * radius + 1), radius / 2.5, radius=radius)
    return zoom
