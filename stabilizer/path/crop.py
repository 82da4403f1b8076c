"""What the output shows of the source, and the zoom that leaves room to correct it.

A margin is 1 - 1 / zoom. Lengths come in pairs: across, then down.
"""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import gaussian_filter1d, maximum_filter1d, rank_filter

from ..core.errors import SettingsError
from ..core.geometry import Area, Array
from ..settings.schema import Settings, border_mode

OVERHANG = 0.3  # of the half picture: how far the output may leave the source when a border may show
OUTLIERS = 3  # pictures that cannot set the zoom by themselves
HEADROOM = 1.5  # how far they may exceed the others and still be served
ADAPT_SECONDS = 3.0
NEGLIGIBLE = 1e-4  # a margin


@dataclass(frozen=True)
class CropLimits:
    centre: complex  # of the picture inside any bars
    half: Array  # half its size
    view: Array  # half the size of the part that the output shows, before any zoom
    limit: Array  # how far from the centre the output may reach
    level: float  # the fixed roll from output to source
    most_margin: float
    adaptive: bool
    reframes: bool  # whether the output is a view of the picture alone, without the source's frame and bars

    @classmethod
    def of(cls, extent: Array, picture: Area, settings: Settings) -> "CropLimits":
        low, high = (np.reshape(picture, (2, 2)) - 0.5) * extent
        half = view = (high - low) / 2
        if aspect := settings.size[0] / settings.size[1] if settings.size else settings.aspect:
            view = np.minimum(half, half[::-1] * [aspect, 1 / aspect])
        level, most = -np.radians(settings.roll), 0 if settings.zoom == "none" else 1 - 1 / settings.max_zoom
        needed = float(np.max(_turned(view, level) / half))
        if level and not border_mode(settings) and (1 - most) * needed > 1 - NEGLIGIBLE:
            raise SettingsError(
                f"a roll of {settings.roll:g} degrees needs a max zoom over {needed + 0.005:.2f}, or a border"
            )
        limit = np.maximum(half, _turned(view, level)) + OVERHANG * half if border_mode(settings) else half
        centre = complex(*(low + high) / 2)
        return cls(centre, half, view, limit, level, most, settings.zoom == "adaptive", bool(aspect))

    @property
    def corner(self) -> Array:
        """How far the levelled view reaches, before any zoom."""
        return _turned(self.view, self.level)

    @property
    def most_room(self) -> Array:
        room: Array = self.limit - (1 - self.most_margin) * self.corner
        return room

    def margins(self, wanted: Array, rate: float) -> Array:
        """The margin for each picture, given what each wants. It serves all but a few that want far more."""
        least = max(1 - np.min(self.half / self.corner), 0)  # what the levelling takes
        extra, few = np.maximum(wanted - least, 0), min(OUTLIERS, len(wanted) // 4)
        if self.adaptive:
            width = 2 * round(ADAPT_SECONDS * rate) + 1
            others = rank_filter(extra, -1 - few, min(width, len(extra)))
            enough = np.minimum(
                maximum_filter1d(np.minimum(extra, HEADROOM * others), width), self.most_margin
            )
            enough = gaussian_filter1d(enough, width / 5, mode="nearest")
        else:
            enough = np.full(len(extra), min(extra.max(), HEADROOM * np.sort(extra)[-1 - few]))
        margins: Array = np.minimum(least + np.maximum(enough, NEGLIGIBLE * extra.any()), self.most_margin)
        return margins


def _turned(view: Array, angle: float) -> Array:
    reach: Array = view * np.cos(angle) + view[::-1] * abs(np.sin(angle))
    return reach
