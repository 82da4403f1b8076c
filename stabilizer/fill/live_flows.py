"""The flows of a live stream, kept for as long as a fill can reach them."""

from collections import deque

import numpy as np

from ..core.geometry import FULL_FRAME, Array
from ..motion.cuts import find_cuts
from ..motion.fit.picture_fit import PictureFit
from ..motion.tracks import Tracks
from .flow import Flow
from .neighbours import REACH, Carried, Carrier


class LiveFlows:
    """Carries points from the picture to show, into those before it and those that have come since."""

    def __init__(self, extent: Array) -> None:
        self.carrier = Carrier(extent, FULL_FRAME)
        self._steps: deque[tuple[Flow | None, complex, int]] = deque()  # each with its shift and support
        self._current = 0  # the picture to show, which that step leaves

    def add(self, earlier: Tracks, later: Tracks, fit: PictureFit) -> None:
        """Take the step into the latest picture: the tracks at both its ends, and its fit."""
        flow = self.carrier.grid.flow(earlier, later) if fit.support else None
        self._steps.append((flow, fit.step.shift, fit.support))

    def advance(self) -> None:
        """Go on to the next picture."""
        self._current += 1
        while self._current > REACH + 1 and self._steps:  # one more, to tell a cut by
            self._steps.popleft()
            self._current -= 1

    def carry(self, points: Array) -> Carried:
        """`Carrier.carry` from the picture to show."""
        flows = [flow for flow, _, _ in self._steps]
        if len(flows) > 1:
            # A cut stands out from the steps on both sides. For the latest, the one before has to do twice.
            _, shifts, support = zip(*self._steps, self._steps[-2], strict=True)
            for cut in find_cuts(np.array(shifts), np.array(support)):
                flows[cut - 1] = None
        return self.carrier.carry(points, flows[: self._current][::-1], flows[self._current :])
