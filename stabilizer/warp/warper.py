"""Warps frames on their native planes, at their native depth."""

from collections.abc import Iterator

import numpy as np

from ..core.geometry import Array
from ..imaging.device_frame import DeviceFrame
from ..opencl.kernel import Argument
from ..opencl.memory import DeviceArray

TAPS = {"bilinear": 2, "bicubic": 4, "lanczos": 6}
MOST_TAPS = 64
SLIGHT = 1.05  # a reduction that does not alias enough to see

Hole = tuple[int, int, int, int]


class Warper:
    """From one canvas to another. It keeps no history, so frames may come in any order.

    `edge` is REPEAT, MIRROR or OVER, as in warp.cl. `reduction` is the most source pixels that lie along
    one of the result's.
    """

    def __init__(
        self, source: DeviceFrame, result: DeviceFrame, interpolation: str, edge: str, reduction: float = 1
    ):
        self._source, self._result, self._reduces = source, result, reduction > SLIGHT
        self._taps = min(2 * int(np.ceil(2 * reduction)), MOST_TAPS) if self._reduces else TAPS[interpolation]
        defines = {"TAPS": self._taps, "REDUCE": int(self._reduces), "EDGE": edge}
        self._kernels = [source.device.kernel("warp", "warp", **defines, **p.defines) for p in source.planes]
        self._meshes: dict[tuple[int, ...], DeviceArray] = {}
        self._latest: tuple[object, list[tuple[Argument, ...]]] = (
            None,
            [],
        )  # most frames need the same arguments

    def warp(self, offsets: Array, feather: float = 1.0, hole: Hole = (0, 0, 0, 0)) -> None:
        """`offsets` is a mesh as Geometry.stored_offsets gives it, or a stack with one for each layer.

        Lengths are in luma pixels.
        """
        if offsets.shape not in self._meshes:
            self._meshes[offsets.shape] = self._source.device.array(offsets.shape)
        self._meshes[offsets.shape].upload(offsets)
        given = self._meshes[offsets.shape], self._stretch(offsets), feather, hole
        if given != self._latest[0]:
            self._latest = given, [*self._arguments(*given)]
        for kernel, result, arguments in zip(
            self._kernels, self._result.planes, self._latest[1], strict=True
        ):
            kernel.over_strips(result, *arguments)

    def _arguments(
        self, mesh: DeviceArray, stretch: tuple[float, ...], feather: float, hole: Hole
    ) -> Iterator[tuple[Argument, ...]]:
        info, (*_, rows, columns, _), (left, top, end, bottom) = self._result.info, mesh.shape, hole
        across, down = (columns - 1) / info.size[0], (rows - 1) / info.size[1]  # cells a pixel
        levels = (-np.inf, np.inf) if info.format.dtype.kind == "f" else (0.0, info.format.peak)
        right, lower = info.colour.siting
        for (_, x, y), *planes in zip(
            info.format.planes, self._source.planes, self._result.planes, strict=True
        ):
            first = ((x - 1) * right + 0.5) * across, ((y - 1) * lower + 0.5) * down
            sampling = mesh, (columns, rows), (x * across, y * down, *first), (1 / x, 1 / y), levels, stretch
            seam = max(feather / x, 1.0), max(feather / y, 1.0)
            yield *planes, *sampling, seam, (-(-left // x), -(-top // y), end // x, bottom // y)

    def _stretch(self, offsets: Array) -> tuple[float, ...]:
        """How many source pixels lie along one of the result's, across and down."""
        if not self._reduces:
            return 1.0, 1.0
        widening = (
            np.mean(offsets[..., -1, 0] - offsets[..., 0, 0]),
            np.mean(offsets[..., -1, :, 1] - offsets[..., 0, :, 1]),
        )
        return tuple(np.clip(1 + np.divide(widening, self._result.info.size), 1, self._taps / 4).tolist())
