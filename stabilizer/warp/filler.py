"""Warping a picture and filling its border from other pictures, all of which are on the device."""

from collections.abc import Sequence

import numpy as np

from ..core.geometry import Array
from ..imaging.device_frame import DeviceFrame, Rgb
from .fill_mesh import FillMesh, fringe_of
from .matcher import CONSTANTS, Matcher
from .placement import Placement
from .warper import Warper, mesh_arguments, plane_scale, sample_range

TINTING = 0.4  # the share of the tint in what is filled


class Filler:
    """The BackendFillingWarp of OpenCL. The `pictures` share one buffer, so a launch reads them all."""

    def __init__(
        self,
        pictures: Sequence[DeviceFrame],
        results: Sequence[DeviceFrame],
        placement: Placement,
        interpolation: str,
        tint: Rgb | None = None,
    ) -> None:
        device, info = results[0].device, results[0].info
        self._pictures = pictures
        self._warpers = [
            Warper(pictures[0], each, interpolation, "REPEAT", placement.reduction) for each in results
        ]
        self._filled = [each.region(*placement.filled_rect) for each in results]
        self._matcher = Matcher(pictures, placement.pixel, placement.fill_nodes)
        self.prepare = self._matcher.prepare
        self._planes = []  # the kernel for each, and the arguments that do not change
        colours = info.samples_for(*tint or (0, 0, 0))
        for index, (layout, plane) in enumerate(zip(info.format.planes, pictures[0].planes, strict=True)):
            defines = CONSTANTS | self._warpers[0].defines | plane.defines
            kernel = device.kernel("fill", "fill", **defines)
            arguments = (
                plane, device.array_of(np.array([each.planes[index].layout for each in pictures])),
                placement.pixel * layout[1:], fringe_of(layout), info.format.letters.index(layout.components),
                plane_scale(layout), sample_range(info), np.resize(colours[index], 4),
                TINTING if tint else 0.0,
                *mesh_arguments(self._matcher.grid, self._filled[0].info, layout),
                self._matcher.matches, self._matcher.neighbours,
            )  # fmt: skip
            self._planes.append((kernel, arguments))

    def compose(
        self, field: int, own: int, offsets: Array, sources: Sequence[int], mesh: FillMesh | None
    ) -> None:
        warper = self._warpers[field]
        warper.source = self._pictures[own]
        warper.warp(offsets)
        if mesh:
            self._matcher.match(own, sources, mesh)
            for (kernel, arguments), plane in zip(self._planes, self._filled[field].planes, strict=True):
                kernel.over_strips(plane, plane, *arguments, self._matcher.sides, own, warper.filter_scale)
