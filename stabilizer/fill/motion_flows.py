"""The flows of an analysed clip, made from its stored tracks when they are asked for."""

from functools import lru_cache

from ..core.geometry import Array
from ..motion.chunks import CHUNK
from ..motion.data import MotionData
from ..motion.tracks import Tracks
from .flow import Flow
from .neighbours import REACH, Carried, Carrier


class MotionFlows:
    """Carries points between some `pictures` of a motion, in any order. It keeps the latest flows."""

    def __init__(self, motion: MotionData, pictures: range) -> None:
        self.carrier = Carrier(motion.geometry.extent, motion.active_area)
        self._motion, self._pictures, self._linked = motion, pictures, motion.fit.linked
        self._chunk = lru_cache(2)(self._read_chunk)
        self.flow = lru_cache(4 * REACH)(self._flow)

    def carry(self, points: Array, picture: int) -> Carried:
        """`Carrier.carry` from the picture that has this index in the motion."""
        earlier = [self.flow(picture - 1 - step) for step in range(REACH)]
        later = [self.flow(picture + step) for step in range(REACH)]
        return self.carrier.carry(points, earlier, later)

    def _flow(self, step: int) -> Flow | None:
        """The flow from picture `step` to the next, if a fill may cross it."""
        if step not in self._pictures[:-1] or not self._linked[step]:
            return None
        return self.carrier.grid.flow(*(self._chunk(at // CHUNK)[at % CHUNK] for at in (step, step + 1)))

    def _read_chunk(self, chunk: int) -> list[Tracks]:
        return [*self._motion.tracks(range(len(self._motion))[chunk * CHUNK :][:CHUNK])]
