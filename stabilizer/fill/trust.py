"""The fill's trust: how far beyond each part of each edge a border can be filled before it looks wrong."""

from array import array
from collections import deque

import numpy as np

from ..core.geometry import Area, Array
from ..motion.data import FILL_REACH, RIM_SHAPE
from ..motion.tracks import Tracks
from .flow import Flow
from .greys import PIXEL, RecentGreys
from .neighbours import Carrier
from .probes import RING_WIDTH, Probes

BUDGET = 180.0  # square units that may look wrong in one part: under a thousandth of the picture


class TrustMeter:
    """Takes a clip's pictures in order, and gives each one's trust once `delay` later ones have come.

    A trust has RIM_SHAPE, and is in units. The frame has `extent` (2,) units.
    """

    def __init__(self, extent: Array, active_area: Area, delay: int = FILL_REACH) -> None:
        self._extent, self._delay = extent, delay
        self._greys = RecentGreys(extent, FILL_REACH + 1 + delay)
        self._flows: deque[Flow | None] = deque(maxlen=FILL_REACH + delay)
        self._tracks: Tracks | None = None
        self._count = 0  # of pictures
        self.use_area(active_area)

    def use_area(self, active_area: Area) -> None:
        """Measure around this active area from now on."""
        self._carrier = Carrier(self._extent, active_area)
        self._probes = Probes(self._carrier, self._greys)

    def push(self, grey: Array, tracks: Tracks) -> list[Array]:
        """Take the next picture's `small_grey` and tracks, and return the trust that is due, if one is."""
        if self._tracks:
            self._flows.append(self._carrier.grid.flow(self._tracks, tracks))
        self._greys.store(self._count, grey)
        self._tracks, self._count = tracks, self._count + 1
        return [self._trust(self._delay)] if self._count > self._delay else []

    def flush(self) -> list[Array]:
        """The trusts of the pictures that still wait."""
        return [self._trust(age) for age in reversed(range(min(self._delay, self._count)))]

    def _trust(self, age: int) -> Array:
        """That of the picture which came so many before the latest."""
        flows = [*self._flows]
        split = len(flows) - age
        areas = self._probes.wrong_areas(self._count - 1 - age, flows[:split][::-1], flows[split:])
        left = BUDGET - (np.cumsum(areas, axis=0) - areas)
        trust: Array = RING_WIDTH * np.clip(left / areas, 0, 1).sum(0)
        return trust


class TrustRecorder:
    """Collects a whole clip's `MotionData.fill_trust`, while its letterbox may still be in doubt."""

    def __init__(self, extent: Array, active_area: Area) -> None:
        self._extent, self._area, self._meter = extent, active_area, TrustMeter(extent, active_area)
        self._trusts, self._areas = array("f"), array("f")  # for each picture; what it was measured around

    def add(self, grey: Array, tracks: Tracks, active_area: Area) -> None:
        """Take the next picture's `small_grey` and tracks, and the active area as it is known by now."""
        if active_area != self._area:
            self._area = active_area
            self._meter.use_area(active_area)
        self._keep(self._meter.push(grey, tracks))

    def finish(self, active_area: Area) -> Array:
        """The trusts (pictures, *RIM_SHAPE). One that was measured around another area is zero."""
        self._keep(self._meter.flush())
        errors = (np.reshape(self._areas, (-1, 4)) - active_area) * np.tile(self._extent, 2)
        is_right = (np.abs(errors) < PIXEL).all(1)
        trusts: Array = np.reshape(self._trusts, (-1, *RIM_SHAPE)) * is_right[:, None, None]
        return trusts

    def _keep(self, trusts: list[Array]) -> None:
        for trust in trusts:
            self._trusts.extend(trust.ravel().tolist())
            self._areas.extend(self._area)
