"""The fill's trust: how far beyond each part of each edge a border can be filled before it looks wrong."""

from collections.abc import Sequence

import numpy as np

from ..core.geometry import Area, Array
from ..motion.data import FILL_REACH, RIM_SHAPE
from ..motion.tracks import Tracks
from .flow_cache import BATCH
from .greys import PIXEL
from .probes import RING_WIDTH, Prober, Probes

BUDGET = 210.0  # square units that may look wrong in one part: under a thousandth of the picture
CAPACITY = 2 * FILL_REACH + BATCH  # steps that its prober's flow cache must hold


class TrustMeter:
    """Takes a clip's pictures in order, and gives each one's trust once `delay` later ones have come.

    Trusts are rows of `MotionData.fill_trust`. `delay` is at most FILL_REACH.
    """

    def __init__(self, prober: Prober, delay: int = FILL_REACH) -> None:
        self._prober, self._cache, self._delay = prober, prober.cache, delay
        self._latest: list[Tracks] = []
        self._taken = self._given = 0  # pictures

    def push(self, greys: Sequence[Array], tracks: Sequence[Tracks]) -> Array:
        """Take the `small_grey` and the tracks of up to a BATCH of pictures. Returns the trusts now due."""
        self._prober.store(self._taken, greys)
        if len(pictures := [*self._latest, *tracks]) > 1:
            self._cache.store(self._taken - len(self._latest), pictures)
        self._latest, self._taken = pictures[-1:], self._taken + len(tracks)
        return self._trusts_until(self._taken - self._delay)

    def flush(self) -> Array:
        """The trusts of the pictures that still wait."""
        return self._trusts_until(self._taken)

    def _trusts_until(self, stop: int) -> Array:
        reaches = [
            self._cache.reach(picture, range(min(picture + self._delay, self._taken - 1)))
            for picture in range(self._given, stop)
        ]
        if not reaches:
            return np.empty((0, *RIM_SHAPE), np.float32)
        self._given, probes = stop, Probes.around(self._cache.corners)
        odds = self._prober.odds(probes, reaches)
        areas = np.add.reduceat(probes.areas * odds / (1 + odds), probes.part_starts, axis=2)
        left = BUDGET - (np.cumsum(areas, axis=1) - areas)
        return np.asarray(RING_WIDTH * np.clip(left / areas, 0, 1).sum(1).reshape(-1, *RIM_SHAPE), np.float32)


class TrustRecorder:
    """Collects a whole clip's `MotionData.fill_trust`, while its letterbox may still be in doubt."""

    def __init__(self, prober: Prober) -> None:
        self._cache, self._meter = prober.cache, TrustMeter(prober)
        self._measured: list[tuple[Array, Area]] = []  # trusts, and what they were measured around

    def add(self, greys: Sequence[Array], tracks: Sequence[Tracks], active_area: Area) -> None:
        """`TrustMeter.push`, around the active area as it is known by now."""
        self._cache.active_area = active_area
        self._measured.append((self._meter.push(greys, tracks), active_area))

    def finish(self, active_area: Area) -> Array:
        """All the trusts. A side's is zero where it was measured along another edge than this area's."""
        self._cache.active_area, tolerance = active_area, PIXEL / np.tile(self._cache.extent, 2)
        sides = [2, 0, 3, 1]  # an area's right, left, bottom and top
        kept = [
            trusts * np.isclose(area, active_area, 0, tolerance)[sides, None]
            for trusts, area in self._measured
        ]
        return np.concatenate([*kept, self._meter.flush()])
