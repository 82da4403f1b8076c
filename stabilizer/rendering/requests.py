"""From a plan to a request for each output frame. A request is complete, so they may be done in any order."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, repeat
from typing import NamedTuple

import numpy as np

from ..core.frame import Frame
from ..core.geometry import Array
from ..path.data import PlanData
from ..warp.placement import Placement, field_offsets
from .overlay import DebugOverlay, Stroke

FILL_DISTANCES = (15, 8, 4, 2, 1)  # in frames, on both sides; the nearest go on top
FILL_CACHE_FRAMES = 2 * max(FILL_DISTANCES) + 2  # decoded frames to keep, so that stepping on needs no seek
MESH_BLOCK, MESH_BLOCK_AFTER_SEEK = 128, 8  # meshes that are evaluated at once

IndexedFrame = tuple[int, Frame]  # the plan's index of a frame's first picture, and the frame


class WarpRequest(NamedTuple):
    """The warp of one picture."""

    offsets: Array  # (rows, columns, 2) from output to source, in stored pixels
    fill: Sequence[tuple[Frame, Array]] = ()  # other frames, with their offsets, to fill the border from


class RenderRequest(NamedTuple):
    """All that the FrameRenderer needs for one output frame."""

    frame: Frame
    time: float  # in seconds from the output's first frame
    warps: Sequence[WarpRequest]  # one for each field, or one for the whole frame
    strokes: Sequence[Stroke] = ()  # for the debug view


class RequestBuilder:
    """Makes the RenderRequest for any frame of a plan."""

    def __init__(self, plan: PlanData, placement: Placement, pictures_per_frame: int = 1) -> None:
        self._plan, self._placement, self._pictures_per_frame = plan, placement, pictures_per_frame
        self._overlay = DebugOverlay(plan, placement.source.geometry) if plan.settings.debug_view else None
        self._times = np.maximum(plan.times - plan.span[0], 0)
        fills = plan.settings.border == "fill"
        self._fill_from = [side * distance for distance in FILL_DISTANCES for side in (1, -1) if fills]
        self._block = range(-1)  # no index follows it, so the first counts as a seek
        self._block_offsets = np.empty(0)

    def request(
        self, index: int, frame: Frame, neighbour: Callable[[int], IndexedFrame | None]
    ) -> RenderRequest:
        """The request for one frame. `neighbour` gives the frame so many places away, if there is one."""
        found = {distance: neighbour(distance) for distance in sorted(self._fill_from)}  # in decoding order
        neighbours = [each for distance in self._fill_from if (each := found[distance])]
        last, warps = len(self._plan) - 1, []
        for number, parity in enumerate(self._placement.source.field_order or (None,)):
            later = min(number, self._pictures_per_frame - 1, last - index)
            fill = [
                (other, for_field(self._placement, self._placement.offsets(mesh), parity))
                for at, other in neighbours
                if (mesh := self._plan.mesh_into(index + later, min(at + later, last))) is not None
            ]
            warps.append(WarpRequest(for_field(self._placement, self._offsets(index + later), parity), fill))
        strokes = self._overlay.strokes(index) if self._overlay else ()
        return RenderRequest(frame, self._times[index], warps, strokes)

    def requests(self, frames: Iterable[IndexedFrame]) -> Iterator[RenderRequest]:
        """The requests for consecutive frames. To fill a border, it reads ahead."""
        reach = max(self._fill_from, default=0)
        window: deque[IndexedFrame | None] = deque([None] * 2 * reach, 2 * reach + 1)
        for latest in chain(frames, repeat(None, reach)):
            window.append(latest)
            if middle := window[reach]:
                yield self.request(*middle, lambda distance: window[reach + distance])

    def _offsets(self, index: int) -> Array:
        if index not in self._block:
            first = index - index % MESH_BLOCK_AFTER_SEEK  # so that stepping back finds most of them too
            count = MESH_BLOCK if index == self._block.stop else MESH_BLOCK_AFTER_SEEK
            self._block = range(first, min(first + count, len(self._plan)))
            self._block_offsets = self._placement.offsets(self._plan.meshes(np.array(self._block)))
        return np.asarray(self._block_offsets[index - self._block.start])


def for_field(placement: Placement, offsets: Array, parity: int | None) -> Array:
    """A frame's `offsets` (rows, columns, 2) for its field of this parity. None is the whole frame."""
    return offsets if parity is None else field_offsets(offsets, parity, placement.result.size[1])
