"""From a plan to a request for each output frame. A request is complete, so they may be done in any order."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..core.frame import Frame
from ..core.geometry import Array
from ..path.data import PlanData
from ..warp.placement import Placement, field_offsets
from ..warp.rim import NO_MESHES, FillMeshes, shows_border
from .config import RenderConfig
from .overlay import DebugOverlay, Stroke

MESH_BLOCK, MESH_BLOCK_AFTER_SEEK = 128, 8  # meshes that are evaluated at once


class Neighbour(NamedTuple):
    """A picture that a border is filled from."""

    number: int  # of its frame
    field: int = 0  # 1 for the later field of an interlaced frame


class WarpRequest(NamedTuple):
    """The warp of one picture."""

    offsets: Array  # (rows, columns, 2) from output to source, in stored pixels
    neighbours: Sequence[Neighbour] = ()  # one for each of the fill's meshes
    fill: FillMeshes = NO_MESHES


class RenderRequest(NamedTuple):
    """All that the FrameRenderer needs for one output frame."""

    frame: Frame | None  # None if it is in the renderer's cache
    time: float  # in seconds from the output's first frame
    warps: Sequence[WarpRequest]  # one for each field, or one for the whole frame
    strokes: Sequence[Stroke] = ()  # for the debug view
    number: int = 0  # of the frame, counted from the plan's first

    @property
    def span(self) -> range:
        """The numbers of the frames from the first that it reads to the last."""
        numbers = [self.number, *(each.number for warp in self.warps for each in warp.neighbours)]
        return range(min(numbers), max(numbers) + 1)


class RequestBuilder:
    """Makes the RenderRequest for any frame of a plan."""

    def __init__(self, plan: PlanData, config: RenderConfig, pictures_per_frame: int = 1) -> None:
        self._plan, self._placement, self._pictures_per_frame = plan, config.placement, pictures_per_frame
        canvas = config.result if config.draws_on_warp else config.source
        self._overlay = None
        if plan.settings.debug_view:
            self._overlay = DebugOverlay(plan, canvas.geometry, on_output=config.draws_on_warp)
        self._times = np.maximum(plan.times - plan.span[0], 0)
        self._fill_from = [
            side * each for side in (-1, 1) for each in range(1, config.reach * config.fills + 1)
        ]
        self._block = range(-1)  # no index follows it, so the first counts as a seek
        self._block_offsets = np.empty(0)

    def time(self, index: int) -> float:
        """A picture's time, in seconds from the output's first frame."""
        return float(self._times[index])

    def request(self, index: int, frame: Frame | None = None) -> RenderRequest:
        """The request for the frame whose first picture has this index."""
        last, stride, warps = len(self._plan) - 1, self._pictures_per_frame, []
        for field, parity in enumerate(self._placement.source.field_order or (None,)):
            own = min(index + min(field, stride - 1), last)
            offsets, found = self._offsets(own), {}
            left, top, right, bottom = self._placement.source_rect
            if self._fill_from and shows_border(
                offsets, (right - left, bottom - top), self._placement.result.size
            ):
                found = {
                    distance: for_field(self._placement, self._placement.offsets(mesh), parity)
                    for distance in self._fill_from
                    if 0 <= (other := own + distance * stride) <= last
                    and (mesh := self._plan.mesh_into(own, other)) is not None
                }
            fill = NO_MESHES
            if found:
                nodes = np.zeros((len(found), *offsets.shape[:2], 4), np.float32)
                nodes[..., :2], nodes[..., 2] = [*found.values()], 1
                fill = FillMeshes(np.array([*found]), nodes)
            neighbours = [Neighbour(index // stride + distance, field) for distance in found]
            warps.append(WarpRequest(for_field(self._placement, offsets, parity), neighbours, fill))
        strokes = self._overlay.strokes(index) if self._overlay else ()
        return RenderRequest(frame, self.time(index), warps, strokes, index // stride)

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
