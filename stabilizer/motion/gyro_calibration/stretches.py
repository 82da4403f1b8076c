"""Choosing the few stretches of a clip that a sensor is compared with, so that its length costs little."""

from functools import lru_cache, partial
from itertools import pairwise

import numpy as np

from ...core.timing import runs_where
from ..data import MotionData
from .sampling import Stretch

PICTURES, SECONDS = 128, 2.0  # a stretch has about the greater: too little for a drift to matter
MIN_PICTURES = 12
LONGEST_INTERVAL = 0.5  # seconds; a longer one is a pause
KEPT = 16  # stretches, of half a megabyte each. A short log may be sought in all of a long clip


class Stretches:
    """A motion's pictures that have two neighbours, in parts. The latest parts' tracks are kept."""

    def __init__(self, motion: MotionData) -> None:
        self._times = motion.times
        self.read = lru_cache(KEPT)(partial(Stretch.read, motion))
        length = max(PICTURES, SECONDS / max(motion.interval, 1e-3))
        shakes = np.sqrt(np.abs(np.diff(motion.fit.steps[:, 1]))) * motion.fit.tracked[1:]
        self._liveliness: dict[range, float] = {}
        for run in runs_where(np.diff(motion.times) < LONGEST_INTERVAL):
            count = run.stop - run.start - 1
            edges = np.linspace(run.start + 1, run.stop, max(round(count / length), 1) + 1).astype(int)
            for first, last in pairwise(edges.tolist() if count >= MIN_PICTURES else ()):
                self._liveliness[range(first, last)] = shakes[first - 1 : last - 1].sum()

    def spread(self, count: int, start: float = -np.inf, end: float = np.inf) -> list[range]:
        """The liveliest stretch in each of `count` parts of a span of time, the liveliest first."""
        times, liveliness = self._times, self._liveliness.__getitem__
        inside = [each for each in self._liveliness if times[each[0]] < end and times[each[-1]] > start]
        edges = np.linspace(0, len(inside), min(count, len(inside)) + 1).round().astype(int)
        chosen = [max(inside[first:last], key=liveliness) for first, last in pairwise(edges)]
        return sorted(chosen, key=liveliness, reverse=True)
