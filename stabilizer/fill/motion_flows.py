"""The flows of an analysed clip, made from its stored tracks when they are asked for."""

from functools import lru_cache, partial

from ..core.geometry import Array
from ..motion.chunks import CHUNK, pictures_in
from ..motion.data import FILL_REACH, MotionData
from ..motion.tracks import Tracks
from ..path.data import PlanData
from .flow_cache import BATCH, Carried, FlowCache

CAPACITY = BATCH * (2 * FILL_REACH // BATCH + 3)  # steps: the batches around a picture, and one to spare


class MotionFlows:
    """Carries points between the pictures of a plan, in any order. The flow cache has CAPACITY."""

    def __init__(self, plan: PlanData, cache: FlowCache) -> None:
        self._motion, self._steps, self._cache = plan.motion, plan.pictures[:-1], cache
        self._linked = plan.motion.linked_steps(plan.fit.cuts)
        self._chunk = lru_cache(2)(partial(_read_chunk, plan.motion))  # a method would make a cycle
        self._batches: dict[int, int] = {}  # the first step of each that is held, by its place in the cache

    def carry(self, points: Array, picture: int) -> Carried:
        """`FlowCache.carry` from the picture that has this index in the motion."""
        low, high = max(picture - FILL_REACH, self._steps.start), min(picture + FILL_REACH, self._steps.stop)
        for first in range(low - low % BATCH, high if low < high else 0, BATCH):
            if self._batches.get(first % CAPACITY) != first:
                pictures = range(len(self._motion))[first : first + BATCH + 1]
                tracks = [self._chunk(each // CHUNK)[each % CHUNK] for each in pictures]
                self._cache.store(first, tracks, self._linked[first : first + BATCH])
                self._batches[first % CAPACITY] = first
        return self._cache.carry(points, self._cache.reach(picture, self._steps))


def _read_chunk(motion: MotionData, chunk: int) -> list[Tracks]:
    return [*motion.tracks(pictures_in(chunk, len(motion)))]
