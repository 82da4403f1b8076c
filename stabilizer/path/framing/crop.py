"""The crop: what the output shows of the source, and the choice of the zoom that leaves room to correct it.

A margin is 1 - 1 / zoom, of the zoom for shake alone. Sizes are (2,) arrays of half the width and half the
height, in units.
"""

from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

import numpy as np
from scipy.ndimage import gaussian_filter1d, maximum_filter1d, rank_filter

from ...core.geometry import Area, Array, as_complex
from ...settings.purposes import output_aspect
from ...settings.schema import Settings, border_is_free
from ..curves import part_of, smooth_envelope
from ..goal import SmoothingGoal

OVERHANG = 0.3  # of the half size: how far the output may leave the source when a border may show
OUTLIERS = 3  # pictures that cannot set the zoom by themselves
HEADROOM = 1.5  # how many times the others' margin they may need and still get it
GLITCH = 4.0  # the same where zoom has a price, which decides about the rest
ADAPT_SECONDS = 3.0  # how far an adaptive zoom looks ahead and back
NEGLIGIBLE_MARGIN = 1e-4
MAX_ZOOM_SPEED = 0.15  # of margin a second, where keyframes change it; any quicker would look like a jump
POINTS_PER_SIDE = 32
SIDE_AXES = np.array([0, 0, 1, 1])  # of the right, left, bottom and top
OUTWARD = np.array([1, -1, 1j, -1j])  # and their directions


class Following(NamedTuple):
    """How a view follows a subject."""

    moves: Array  # (pictures - 1,) complex: the changes of its offset that keep it on the subject
    leeway: Array  # (pictures, 2): how far from that offset the smoother may take it


@dataclass(frozen=True)
class Framing:
    """How the view lies in the source before any shake is corrected. The arrays are curves."""

    roll: Array = field(default_factory=lambda: np.zeros(1))  # from output to source, in radians
    zoom: Array = field(default_factory=lambda: np.ones(1))  # that the roll needs
    offset: Array = field(default_factory=lambda: np.zeros(1, complex))  # from the active area's centre
    # These parts answer the camera's own motion, so the smoother counts them in. It leaves the rest alone.
    levelling: Array | None = None  # (pictures,) of the roll
    following: Following | None = None
    # With levelling: how the scene seems to roll as a camera that looks up or down pans. It is no shake.
    seeming_roll: Array = field(default_factory=lambda: np.zeros(1))

    @property
    def moves(self) -> bool:
        return len(self.roll) > 1 or len(self.offset) > 1

    def where(self, pictures: slice) -> "Framing":
        """The framing of a part of the shot."""
        roll, zoom, offset, seeming = (
            part_of(each, pictures) for each in (self.roll, self.zoom, self.offset, self.seeming_roll)
        )
        levelling = None if self.levelling is None else part_of(self.levelling, pictures)
        if following := self.following:
            following = Following(
                following.moves[pictures.start : pictures.stop - 1], following.leeway[pictures]
            )
        return Framing(roll, zoom, offset, levelling, following, seeming)


@dataclass(frozen=True)
class CropLimits:
    """The output's rectangle before any zoom, and how far it may move and zoom in the source."""

    centre: complex  # of the source's active area
    active: Array  # the size of that area
    view: Array  # the size of the part that the output shows
    limit: Array  # how far from the centre the output may reach
    adaptive: bool  # whether the zoom may change within a shot
    reframes: bool  # whether the output has a shape of its own, and so none of the source's letterbox
    # For one shot or window: how far beyond `limit` a fill can be trusted, in units, at evenly spaced
    # points along the right, left, bottom and top: (pictures, 4, points). None if nothing is filled.
    trust: Array | None = None
    # (4, points, 2): how far a shift of one unit in x, and in y, pushes each of those points outwards.
    # None without a lens, where all move alike.
    pushes: Array | None = None
    # For one shot or window too: see framing.py.
    framing: Framing = field(default_factory=Framing)
    max_margins: Array = field(default_factory=lambda: np.zeros(1))  # a curve

    @classmethod
    def of(cls, extent: Array, active_area: Area, settings: Settings) -> Self:
        """The limits for a source of `extent` (2,) units. It is not framed yet, and has no zoom."""
        low, high = (np.reshape(active_area, (2, 2)) - 0.5) * extent
        active = view = (high - low) / 2
        aspect = output_aspect(settings, extent[0] / extent[1])
        if aspect:
            view = np.minimum(active, active[::-1] * [aspect, 1 / aspect])
        limit = active * (1 + OVERHANG) if border_is_free(settings) else active
        adaptive = settings.zoom == "adaptive" and settings.rescale
        return cls(complex(*(low + high) / 2), active, view, limit, adaptive, bool(aspect))

    @property
    def reach(self) -> Array:
        """The curve (pictures, 2) of the size of the framed view's bounding box, before any margin."""
        reach: Array = bounding_box(self.view, self.framing.roll) / self.framing.zoom[:, None]
        return reach

    @property
    def polygon(self) -> Array:
        """Points (k,) all round the view, in order, as it lies with no framing."""
        corners = self.centre + as_complex(self.view * [(-1, -1), (1, -1), (1, 1), (-1, 1)])
        return np.linspace(corners, np.roll(corners, -1), POINTS_PER_SIDE, endpoint=False).T.ravel()

    @property
    def max_margin(self) -> float:
        return float(self.max_margins.max())

    @property
    def has_room(self) -> bool:
        """Whether the view can move at all, at the most zoom."""
        room = self.side_limits - (1 - self.max_margin) * self.reach[:, SIDE_AXES, None]
        return bool(room.max() >= NEGLIGIBLE_MARGIN)

    @property
    def side_limits(self) -> Array:
        """`limit` with the trust: (pictures, 4, points), or else (1, 4, points). Two are a side's ends."""
        limit = self.limit + np.maximum(self.reach.max(0) - self.active, 0)  # corners that may show
        points = 2 if self.pushes is None else self.pushes.shape[1]
        trust = np.zeros((1, 4, points)) if self.trust is None else self.trust
        limits: Array = limit[SIDE_AXES, None] + trust
        return limits

    @property
    def centred(self) -> Self:
        """The same with the view in the middle."""
        return replace(self, framing=replace(self.framing, offset=np.zeros(1, complex), following=None))

    def where(self, pictures: slice) -> Self:
        """The limits of a part of the shot."""
        trust = None if self.trust is None else self.trust[pictures]
        margins = part_of(self.max_margins, pictures)
        return replace(self, trust=trust, framing=self.framing.where(pictures), max_margins=margins)

    def choose_margins(self, needed: Array, rate: float, *, priced: bool = False) -> Array:
        """A margin for each picture, from the margins `needed` (pictures,) with no limit.

        It covers all but a few pictures that need far more than the rest. `rate` is in pictures a second.
        """
        extra = np.maximum(needed, 0)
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
        margins: Array = np.minimum(chosen, self.max_margin)
        return margins

    def eased(self, margins: Array, goal: SmoothingGoal, rate: float) -> Array:
        """`margins` (pictures,) times the goal's fade, and under each picture's own limit, with no jump.

        Where the strength falls too quickly, the zoom outlasts it, as the pictures before need their margin.
        """
        if len(goal.strength) == len(self.max_margins) == 1:
            return margins
        speed, faded = MAX_ZOOM_SPEED / rate, margins * goal.fade
        is_even = np.diff(goal.strength, append=goal.strength[-1]) == 0
        faded = np.maximum(faded, -_slowed(-faded * is_even, speed))
        return np.maximum(-smooth_envelope(-_slowed(np.minimum(faded, self.max_margins), speed)), 0)


def _slowed(series: Array, speed: float) -> Array:
    """The highest series that is nowhere above this one, and changes by at most `speed` a picture."""
    ramp = speed * np.arange(len(series))
    for _ in range(2):  # forward, and then backward
        series = (np.minimum.accumulate(series - ramp) + ramp)[::-1]
    return series


def bounding_box(size: Array, angles: Array) -> Array:
    """The sizes (n, 2) of the bounding boxes of a rectangle that is turned by `angles` (n,)."""
    box: Array = np.outer(np.abs(np.cos(angles)), size) + np.outer(np.abs(np.sin(angles)), size[::-1])
    return box
