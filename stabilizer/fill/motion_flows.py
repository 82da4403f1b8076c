"""The flows of an analysed clip, made from its stored tracks when they are asked for."""

from functools import lru_cache

from ..core.geometry import Array
from ..motion.chunks import CHUNK
from ..motion.data import FILL_REACH, MotionData
from ..motion.tracks import Tracks
from .carrier import BATCH, Carried, Carrier

CAPACITY = BATCH * (2 * FILL_REACH // BATCH + 3)  # steps: the batches around a picture, and one to spare


class MotionFlows:
    """Carries points between some `pictures` of a motion, in any order. The carrier has CAPACITY."""

    def __init__(self, motion: MotionData, pictures: range, carrier: Carrier) -> None:
        self._motion, self._steps, self._carrier = motion, pictures[:-1], carrier
        self._linked = motion.fit.linked
        self._chunk = lru_cache(2)(self._read_chunk)
        self._batches: dict[
            int, int
        ] = {}  # the first step of each that the carrier holds, by its place there

    def carry(self, points: Array, picture: int) -> Carried:
        """`Carrier.carry` from the picture that has this index in the motion."""
        low, high = max(picture - FILL_REACH, self._steps.start), min(picture + FILL_REACH, self._steps.stop)
        for first in range(low - low % BATCH, high if low < high else 0, BATCH):
            if self._batches.get(first % CAPACITY) != first:
                pictures = range(len(self._motion))[first : first + BATCH + 1]
                tracks = [self._chunk(each // CHUNK)[each % CHUNK] for each in pictures]
                self._carrier.store(first, tracks, self._linked[first : first + BATCH])
                self._batches[first % CAPACITY] = first
        return self._carrier.carry(points, self._carrier.reach(picture, self._steps))

    def _read_chunk(self, chunk: int) -> list[Tracks]:
        return [*self._motion.tracks(range(len(self._motion))[chunk * CHUNK :][:CHUNK])]
