"""The flows of a live stream, kept for as long as a fill can reach them."""

from collections import deque

import numpy as np

from ..core.geometry import Array
from ..motion.cuts import find_cuts
from ..motion.fit.picture_fit import PictureFit
from ..motion.tracks import Tracks
from .flow_cache import Carried, FlowCache


class LiveFlows:
    """Carries points from a picture into those before it and those that have come since."""

    def __init__(self, cache: FlowCache) -> None:
        self._cache = cache
        self._fits: deque[tuple[complex, int]] = deque(maxlen=cache.capacity)  # each step's shift and support
        self._count = 0  # of steps

    def add(self, earlier: Tracks, later: Tracks, fit: PictureFit) -> None:
        """Take the step into the latest picture: the tracks at both its ends, and its fit."""
        self._cache.store(self._count, [earlier, later], fit.support > 0)
        self._fits.append((fit.step.shift, fit.support))
        self._count += 1

    def carry(self, points: Array, picture: int) -> Carried:
        """`FlowCache.carry` from the picture that has this index in the stream."""
        start, stop = self._count - len(self._fits), self._count
        if len(self._fits) > 1:
            # A cut stands out from the steps on both sides. For the latest, the one before has to do twice.
            shifts, support = zip(*self._fits, self._fits[-2], strict=True)
            cuts = (start + find_cuts(np.array(shifts), np.array(support))).tolist()
            start = max((cut for cut in cuts if cut <= picture), default=start)
            stop = min((cut - 1 for cut in cuts if cut > picture), default=stop)
        return self._cache.carry(points, self._cache.reach(picture, range(start, stop)))
