"""From a plan to a request for each output frame. A request is complete, so they may be done in any order."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from ..backends.base import Backend
from ..core.frame import Frame
from ..core.geometry import Array
from ..fill.motion_flows import CAPACITY, MotionFlows
from ..motion.data import FILL_REACH
from ..path.data import PlanData
from ..warp.fill_mesh import FillMesh
from ..warp.placement import field_offsets
from .config import RenderConfig
from .fill_meshes import Carry, FillMeshBuilder
from .overlay import DebugOverlay, Stroke

MESH_BLOCK = 32  # meshes that are evaluated at once
MESH_BLOCKS = 8  # that are kept, as threads may render at several places


class Neighbour(NamedTuple):
    """A picture that a border is filled from."""

    number: int  # of its frame
    field: int = 0  # 1 for the later field of an interlaced frame


class WarpRequest(NamedTuple):
    """The warp of one picture."""

    offsets: Array  # (rows, columns, 2) from output to source, in stored pixels
    neighbours: Sequence[Neighbour] = ()  # those of the fill's mesh
    fill: FillMesh | None = None  # None if no border is to be filled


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


class WarpRequestBuilder:
    """Makes the WarpRequest for a picture from its mesh, where each frame holds so many planned pictures."""

    def __init__(self, config: RenderConfig, pictures_per_frame: int) -> None:
        self._placement, self._stride, self._reach = config.placement, pictures_per_frame, config.reach
        self._meshes = FillMeshBuilder(config.placement) if config.fills else None

    def request(self, offsets: Array, number: int, field: int, carry: Carry | None) -> WarpRequest:
        """The request for a field of frame `number`, or for all of it, from the frame's `offsets`."""
        order = self._placement.source.field_order
        if order:
            offsets = field_offsets(offsets, order[field], self._placement.result.size[1])
        if not (self._meshes and carry):
            return WarpRequest(offsets)

        def neighbour(distance: int) -> Neighbour | None:
            frames, place = divmod(field % self._stride + distance, self._stride)
            is_there = abs(frames) <= self._reach and (order or not place)  # a proxy may lack later fields
            return Neighbour(number + frames, place if self._stride > 1 else field) if is_there else None

        found = {each: there for each in range(-FILL_REACH, FILL_REACH + 1) if (there := neighbour(each))}
        mesh = self._meshes.mesh(offsets, field, carry, {each: there.field for each, there in found.items()})
        return WarpRequest(offsets, [found[each] for each in mesh.distances] if mesh else (), mesh)


class RequestBuilder:
    """Makes the RenderRequest for any frame of a plan."""

    def __init__(
        self, plan: PlanData, config: RenderConfig, backend: Backend, pictures_per_frame: int
    ) -> None:
        self._plan, self._placement, self._pictures_per_frame = plan, config.placement, pictures_per_frame
        self._warps = WarpRequestBuilder(config, pictures_per_frame)
        self._flows = None
        if config.fills:
            flows = backend.flow_cache(plan.motion.geometry.extent, plan.motion.active_area, CAPACITY)
            self._flows = MotionFlows(plan, flows)
        canvas = config.composed if config.draws_on_warp else config.source
        self._overlay = None
        if plan.settings.debug_view:
            self._overlay = DebugOverlay(plan, canvas.geometry, on_output=config.draws_on_warp)
        self._times = plan.output_times
        self._blocks: dict[int, Array] = {}  # of offsets, by their number; the oldest first

    def time(self, index: int) -> float:
        """A picture's time, in seconds from the output's first frame."""
        return float(self._times[index])

    def request(self, index: int, frame: Frame | None = None) -> RenderRequest:
        """The request for the frame whose first picture has this index."""
        stride, warps = self._pictures_per_frame, []
        for field in range(len(self._placement.source.field_order) or 1):
            own = min(index + min(field, stride - 1), len(self._plan) - 1)
            carry = partial(self._flows.carry, picture=self._plan.pictures[own]) if self._flows else None
            warps.append(self._warps.request(self._offsets(own), index // stride, field, carry))
        strokes = self._overlay.strokes(index) if self._overlay else ()
        return RenderRequest(frame, self.time(index), warps, strokes, index // stride)

    def _offsets(self, index: int) -> Array:
        number, place = divmod(index, MESH_BLOCK)
        if number not in self._blocks:
            if len(self._blocks) == MESH_BLOCKS:
                del self._blocks[next(iter(self._blocks))]
            indices = np.arange(index - place, min(index - place + MESH_BLOCK, len(self._plan)))
            self._blocks[number] = self._placement.offsets(self._plan.meshes(indices))
        return np.asarray(self._blocks[number][place])
