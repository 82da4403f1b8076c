"""Warping a picture and filling its border from other pictures, all of which are on the device."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from ..core.geometry import Array
from ..imaging.device_frame import DeviceFrame, Rgb
from ..imaging.launches import Launch, enqueue
from .rim import FEATHER, PROBED, SEAM, STREAK, TRANSPARENT, FillMeshes, Rim, shows_border
from .warper import Warper, mesh_arguments, plane_scale, sample_range

TINTING = 0.4  # the share of the tint in what is filled
PROBES = 3  # rows in each cell at which the seam is measured
_CONSTANTS = {
    "FEATHER": FEATHER,
    "SEAM": SEAM,
    "PROBED": PROBED,
    "STREAK": STREAK,
    "TRANSPARENT": TRANSPARENT,
}


class Filler:
    """Warps any of `pictures` into `result`, and fills its border from others of them, as in fill.cl.

    The pictures are views of one buffer, so a launch reads them all. `tint` marks what is filled.
    """

    def __init__(
        self,
        pictures: Sequence[DeviceFrame],
        result: DeviceFrame,
        interpolation: str,
        reduction: float = 1,
        tint: Rgb | None = None,
    ) -> None:
        device, info = result.device, result.info
        self._pictures, self._result = pictures, result
        self._warper = Warper(pictures[0], result, interpolation, "REPEAT", reduction)
        self._rim = Rim(pictures[0].info, info)
        grid = *self._rim.cells[::-1], len(info.format.letters)
        self._flags = device.array(grid[:2], np.uint8)
        self._means, self._spread = device.array((4, *grid)), device.array((2, *grid))
        self._neighbours = device.array((len(pictures), 2))
        self._meshes = device.array((1, 2, 2, 4))
        self._gathers: list[Launch] = []
        self._measures: list[Launch] = []
        self._blends: list[Launch] = []
        for index in range(len(result.planes)):
            self._add_plane(index, tint)

    def compose(self, own: int, offsets: Array, sources: Sequence[int], fill: FillMeshes) -> None:
        """Warp picture `own` by `offsets`. `sources` has the picture for each mesh of `fill`."""
        self._warper.source = self._pictures[own]
        self._warper.warp(offsets)
        if not shows_border(offsets, self._warper.source.info.size, self._result.info.size):
            return
        self._flags.upload(self._rim.locate(offsets))
        if sources:
            if self._meshes.shape[1:] != fill.nodes.shape[1:] or self._meshes.shape[0] < len(sources):
                self._meshes = self._result.device.array(fill.nodes.shape)
            self._meshes.upload(fill.nodes)
            self._neighbours.upload(np.column_stack([sources, fill.shares]))
        self._own, self._counts = own, (int(np.sum(fill.distances < 0)), len(sources))
        enqueue(self._gathers + self._measures)
        self._spread.upload(self._rim.spread(self._means.download()))
        enqueue(self._blends)

    def _add_plane(self, index: int, tint: Rgb | None) -> None:
        """Allocate for one plane of the result, and prepare its three launches."""
        device, info, warper, cells = self._result.device, self._result.info, self._warper, self._rim.cells
        plane, layout = self._result.planes[index], info.format.planes[index]
        defines = warper.defines | plane.defines | {name: f"{value}f" for name, value in _CONSTANTS.items()}
        gather, measure, blend = (
            device.kernel("fill", name, **defines) for name in ("gather_fill", "measure_rim", "blend_fill")
        )
        lanes, strip = device.tuning.lanes, device.tuning.strip
        strips = -(-plane.height // strip), -(-plane.width // lanes)
        rim = plane, device.array((*strips, strip, 2 + plane.channels, lanes)), self._flags, cells
        probe_step = max(min(info.size[1] // PROBES, plane.height) // cells[1], 1)
        channels = info.format.letters.index(layout.components), len(info.format.letters)
        pictures = (
            self._pictures[0].planes[index],
            device.array_of(np.array([each.planes[index].layout for each in self._pictures])),
            self._rim.pixel * layout[1:],
            plane_scale(layout),
        )
        self._gathers.append(
            lambda: gather.over_strips(
                plane, *rim, probe_step, *pictures, *mesh_arguments(warper.mesh, info, layout),
                *mesh_arguments(self._meshes, info, layout), self._neighbours, self._counts, self._own,
                warper.filter_scale,
            )
        )  # fmt: skip
        self._measures.append(partial(measure.over_grid, *cells, *rim, probe_step, self._means, channels))
        marking = np.resize(info.samples_for(*tint or (0, 0, 0))[index], 4), TINTING if tint else 0.0
        self._blends.append(
            partial(blend.over_strips, plane, *rim, self._spread, channels, sample_range(info), *marking)
        )
