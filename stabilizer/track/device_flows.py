"""The fill's flows on an OpenCL device, by kernels/flow.cl and carry.cl.

In NumPy they take longer than tracking does. That version serves OpenCV, and tests hold the two together.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import DTypeLike

from ..core.geometry import Area, Array
from ..fill import flow, flow_cache, probes
from ..fill.flow import SIGMAS
from ..fill.flow_cache import BATCH, FlowCache, Reach
from ..motion.similarity import PointMoves
from ..opencl.device import Device
from ..opencl.kernel import Kernel
from ..opencl.memory import DeviceArray
from ..opencl.programs import constants_of

UNUSED = -1e6  # the x of a match that is not valid


class DeviceFlowCache(FlowCache):
    """A FlowCache whose flows are on a device. It has a queue of its own, so any one thread may use it."""

    def __init__(self, device: Device, extent: Array, active_area: Area, capacity: int) -> None:
        super().__init__(extent, active_area, capacity)
        self.device = device = device.fork()
        self._nodes = nodes = self.grid.shape[0] * self.grid.shape[1]
        self._fit_rigid, self._bin, self._sum_across, self._fit_nodes, self._invert = (
            self.kernel("flow", name)
            for name in ("fit_rigid", "bin_matches", "sum_across", "fit_nodes", "invert")
        )
        self._find_captions = self.kernel("carry", "find_captions")
        self._carry = self.kernel("carry", "carry")
        self._gaussians, self._rigids = device.array_of(self.grid.gaussians), device.array((BATCH, 4))
        self._bins = device.array((BATCH, nodes, 16))
        self._sums = device.array((BATCH, len(SIGMAS), nodes, 16))
        self._fitted, self._held = device.array((BATCH, nodes, 4)), device.array((capacity, 2, nodes, 4))
        self._reaches = device.array((BATCH, 4), np.int32)
        self._captions = device.array((BATCH, nodes), np.uint8)
        self._scratch: dict[str, DeviceArray] = {}

    def kernel(self, file: str, name: str) -> Kernel:
        """A kernel that includes flow.h."""
        rows, columns = self.grid.shape
        sizes = {"ROWS": rows, "COLUMNS": columns, "CAPACITY": self.capacity, "UNUSED": f"{UNUSED}f"}
        return self.device.kernel(file, name, **constants_of(flow, flow_cache, probes), **sizes)

    def scratch(self, name: str, shape: tuple[int, ...], dtype: DTypeLike = np.float32) -> DeviceArray:
        """An array whose memory serves again for the same `name`, as long as it is large enough."""
        size = int(np.prod(shape))
        if name not in self._scratch or self._scratch[name].shape[0] < size:
            self._scratch[name] = self.device.array((2 * size,), dtype)
        return replace(self._scratch[name], shape=shape)

    def uploaded(self, name: str, values: Array) -> DeviceArray:
        """A `scratch` array with these values."""
        array = self.scratch(name, values.shape, values.dtype)
        self._scratch[name].upload(values)
        return array

    def prepare(self, reaches: Sequence[Reach]) -> tuple[DeviceArray, DeviceArray, DeviceArray]:
        """Queue the search for these pictures' captions. Returns a kernel's flows, reaches and captions."""
        self._reaches.upload(np.array([(*each, 0) for each in reaches]))
        arguments = self._held, self._reaches, self._captions
        self._find_captions.over_items(self._nodes, *arguments, layers=len(reaches))
        return arguments

    def _make_flows(self, slots: Array, matches: PointMoves) -> None:
        (steps, count), nodes = matches.valid.shape, self._nodes
        points = np.where(matches.valid, matches.points, np.complex64(UNUSED))
        given = self.uploaded("matches", np.dstack([points, matches.moves]))
        bins, sums, rigids, fitted = self._bins, self._sums, self._rigids, self._fitted
        self._fit_rigid.over_items(steps, given, count, steps, rigids)
        for second in (0, 1):
            self._bin.over_items(self.grid.shape[0], given, count, rigids, fitted, second, bins, layers=steps)
            self._sum_across.over_items(nodes, bins, self._gaussians, sums, layers=steps)
            self._fit_nodes.over_items(
                nodes, sums, self._gaussians, bins, rigids, second, fitted, layers=steps
            )
        self._invert.over_items(nodes, fitted, int(slots[0]), self._held, layers=steps)

    def _chains(self, start: Array, reach: Reach) -> tuple[Array, Array]:
        count = start.shape[1]
        result = self.scratch("carried", (reach.earlier + reach.later, 3, count), np.complex64)
        self._carry.over_items(
            count, *self.prepare([reach]), self.uploaded("starts", start), count, result, layers=2
        )
        carried = result.download()
        return carried[:, :2], carried[:, 2].real
