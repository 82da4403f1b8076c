"""Warping a picture and filling its border from other pictures, all of which are on the device."""

from collections.abc import Sequence
from typing import NamedTuple

from ..core.geometry import Array
from ..imaging.device_frame import DeviceFrame, Rgb
from .warper import Warper

FEATHER = 0.015  # the width of the seams, as a fraction of the long side


class FillMeshes(NamedTuple):
    """Where an output picture lies in each of n neighbours."""

    offsets: Array  # (n, rows, columns, 2) from output to neighbour, in stored pixels


class Filler:
    """Warps any of `pictures` into `result`, and fills its border from others of them."""

    def __init__(
        self,
        pictures: Sequence[DeviceFrame],
        result: DeviceFrame,
        interpolation: str,
        reduction: float,
        tint: Rgb | None,
    ) -> None:
        self._pictures = pictures
        self._warper = Warper(pictures[0], result, interpolation, "REPEAT", reduction)
        self._blender = Warper(pictures[0], result, interpolation, "OVER", reduction)

    def compose(
        self, own: int, offsets: Array, sources: Sequence[int | None], fill: FillMeshes | None
    ) -> None:
        self._warper.source = self._pictures[own]
        self._warper.warp(offsets)
        if fill:
            for source, mesh in (*zip(sources, fill.offsets, strict=True), (own, offsets)):
                if source is not None:
                    self._blender.source = self._pictures[source]
                    self._blender.warp(mesh, FEATHER * max(self._blender.source.info.size))
