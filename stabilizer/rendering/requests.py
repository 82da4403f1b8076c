"""From a plan to what each output frame needs. A task holds it all, so tasks may be done in any order."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, repeat
from typing import NamedTuple

import numpy as np

from ..core.frame import Frame
from ..core.geometry import Array
from ..path.planning import Plan
from ..warp.placement import Placement, in_field
from .overlay import DebugOverlay, Stroke

FILL_FROM = (15, 8, 4, 2, 1)  # frames away, on both sides; the nearest go on top
KEPT_FOR_FILL = 2 * max(FILL_FROM) + 2  # decoded frames, so that stepping on needs no seek
BLOCK, AFTER_SEEK = 128, 8  # meshes that are worked out at once

IndexedFrame = tuple[int, Frame]  # a frame, and its first picture in the plan


class WarpRequest(NamedTuple):
    offsets: Array
    others: Sequence[tuple[Frame, Array]] = ()  # to fill the border from


class RenderRequest(NamedTuple):
    frame: Frame
    time: float  # in seconds from the output's first frame
    warps: Sequence[WarpRequest]  # one for each field, or one for the whole frame
    strokes: Sequence[Stroke] = ()  # for the debug view


class RequestBuilder:
    def __init__(self, plan: Plan, placement: Placement, pictures_per_frame: int = 1) -> None:
        self._plan, self._placement, self._stride = plan, placement, pictures_per_frame
        self._marker = DebugOverlay(plan, placement.source.geometry) if plan.settings.debug_view else None
        self._block = range(-1)  # no index follows it, so the first counts as a seek
        self._offsets, self._times = np.empty(0), np.maximum(plan._elapsed - plan._span[0], 0)
        self.reach = max(FILL_FROM) if plan.settings.border == "fill" else 0

    def one(self, index: int, frame: Frame, near: Callable[[int], IndexedFrame | None]) -> RenderRequest:
        """`near` gives the frame so many places away, if there is one."""
        aways = [side * distance for distance in FILL_FROM for side in (1, -1)] if self.reach else []
        found = {away: near(away) for away in sorted(aways)}
        others, warps = [other for away in aways if (other := found[away])], []
        for number, parity in enumerate(self._placement.source.fields or (None,)):
            late = min(number, self._stride - 1, len(self._plan) - 1 - index)
            meshes = [
                (other, self._plan._mesh_into(index + late, min(at + late, len(self._plan) - 1)))
                for at, other in others
            ]
            fills = [
                (other, self._of(self._placement.offsets(m), parity)) for other, m in meshes if m is not None
            ]
            warps.append(WarpRequest(self._of(self._own(index + late), parity), fills))
        return RenderRequest(
            frame, self._times[index], warps, self._marker.strokes(index) if self._marker else ()
        )

    def all(self, frames: Iterable[IndexedFrame]) -> Iterator[RenderRequest]:
        window: deque[IndexedFrame | None] = deque([None] * 2 * self.reach, 2 * self.reach + 1)
        for latest in chain(frames, repeat(None, self.reach)):
            window.append(latest)
            if middle := window[self.reach]:
                yield self.one(*middle, lambda away: window[self.reach + away])

    def _own(self, index: int) -> Array:
        if index not in self._block:
            first = index - index % AFTER_SEEK  # so that stepping back finds most of them too
            count = BLOCK if index == self._block.stop else AFTER_SEEK
            self._block = range(first, min(first + count, len(self._plan)))
            self._offsets = self._placement.offsets(self._plan._meshes(np.array(self._block)))
        return np.asarray(self._offsets[index - self._block.start])

    def _of(self, offsets: Array, parity: int | None) -> Array:
        return offsets if parity is None else in_field(offsets, parity, self._placement.result.size[1])
