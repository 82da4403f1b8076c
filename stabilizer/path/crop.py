"""The crop: what the output shows of the source, and the choice of the zoom that leaves room to correct it.

A margin is 1 - 1 / zoom. Sizes are (2,) arrays of half the width and half the height, in units.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.ndimage import gaussian_filter1d, maximum_filter1d, rank_filter

from ..core.errors import SettingsError
from ..core.geometry import Area, Array
from ..settings.schema import Settings, border_is_free

OVERHANG = 0.3  # of the half size: how far the output may leave the source when a border may show
OUTLIERS = 3  # pictures that cannot set the zoom by themselves
HEADROOM = 1.5  # how many times the others' margin they may need and still get it
GLITCH = 4.0  # the same where zoom has a price, which decides about the rest
ADAPT_SECONDS = 3.0  # how far an adaptive zoom looks ahead and back
NEGLIGIBLE_MARGIN = 1e-4
SIDE_AXES = np.array([0, 0, 1, 1])  # of the right, left, bottom and top


@dataclass(frozen=True)
class CropLimits:
    """The output's rectangle before any zoom, and how far it may move and zoom in the source."""

    centre: complex  # of the source's active area
    active: Array  # the size of that area
    view: Array  # the size of the part that the output shows
    limit: Array  # how far from the centre the output may reach
    roll: float  # the fixed roll from output to source, in radians
    max_margin: float
    adaptive: bool  # whether the zoom may change within a shot
    reframes: bool  # whether the output has a shape of its own, and so none of the source's letterbox
    # For one shot or window: how far beyond `limit` a fill can be trusted, in units, at evenly spaced
    # points along the right, left, bottom and top: (pictures, 4, points). None if nothing is filled.
    trust: Array | None = None

    @classmethod
    def of(cls, extent: Array, active_area: Area, settings: Settings) -> Self:
        """The limits for a source of `extent` (2,) units. Raises SettingsError for too much roll."""
        low, high = (np.reshape(active_area, (2, 2)) - 0.5) * extent
        active = view = (high - low) / 2
        aspect = settings.size[0] / settings.size[1] if settings.size else settings.aspect
        if aspect:
            view = np.minimum(active, active[::-1] * [aspect, 1 / aspect])
        roll = -np.radians(settings.roll)
        max_margin = 0 if settings.zoom == "none" else 1 - 1 / settings.max_zoom
        reach, limit = _bounding_box(view, roll), active
        if border_is_free(settings):
            limit = np.maximum(active, reach) + OVERHANG * active
        elif roll and (1 - max_margin) * (zoom := float(np.max(reach / active))) > 1 - NEGLIGIBLE_MARGIN:
            needs = f"a max zoom over {zoom + 0.005:.2f}{'' if settings.full_frame else ', or a border'}"
            raise SettingsError(f"a roll of {settings.roll:g} degrees needs {needs}")
        centre, adaptive = complex(*(low + high) / 2), settings.zoom == "adaptive"
        return cls(centre, active, view, limit, roll, max_margin, adaptive, bool(aspect))

    @property
    def reach(self) -> Array:
        """The size of the view's bounding box under the fixed roll, before any zoom."""
        return _bounding_box(self.view, self.roll)

    @property
    def has_room(self) -> bool:
        """Whether the view can move at all, at the most zoom."""
        room = self.side_limits - (1 - self.max_margin) * self.reach[SIDE_AXES, None]
        return bool(room.max() >= NEGLIGIBLE_MARGIN)

    @property
    def side_limits(self) -> Array:
        """`limit` with the trust: (pictures, 4, points), or else (1, 4, 2) for the ends of each side."""
        limits: Array = self.limit[SIDE_AXES, None] + (
            np.zeros((1, 4, 2)) if self.trust is None else self.trust
        )
        return limits

    @property
    def min_margin(self) -> float:
        """The margin that the fixed roll needs."""
        return min(max(1 - float(np.min(self.active / self.reach)), 0), self.max_margin)

    def choose_margins(self, needed: Array, rate: float, *, priced: bool = False) -> Array:
        """A margin for each picture, from the margins `needed` (pictures,) with no limit.

        It covers all but a few pictures that need far more than the rest. `rate` is in pictures a second.
        """
        extra = np.maximum(needed - self.min_margin, 0)
        outliers = min(OUTLIERS, len(needed) // 4)
        if priced:
            others = np.sort(extra)[-1 - outliers]
            extra, outliers = np.where(extra > GLITCH * others, others, extra), 0
        if self.adaptive:
            width = 2 * round(ADAPT_SECONDS * rate) + 1
            others = rank_filter(extra, -1 - min(outliers, width // 4), min(width, len(extra)))
            envelope = maximum_filter1d(np.minimum(extra, HEADROOM * others), width)
            chosen = gaussian_filter1d(np.minimum(envelope, self.max_margin), width / 5, mode="nearest")
        else:
            chosen = np.full(len(extra), min(extra.max(), HEADROOM * np.sort(extra)[-1 - outliers]))
        chosen = np.maximum(chosen, NEGLIGIBLE_MARGIN * extra.any())
        margins: Array = np.minimum(self.min_margin + chosen, self.max_margin)
        return margins


def _bounding_box(size: Array, angle: float) -> Array:
    box: Array = size * np.cos(angle) + size[::-1] * abs(np.sin(angle))
    return box
