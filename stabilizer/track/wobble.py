"""The wobble's fields on a device. In NumPy they take half of the fit's time."""

import numpy as np

from ..geometry import Array
from ..motion.fit import BATCH
from ..motion.wobble import SCALES, Grower
from ..opencl.device import Device
from ..opencl.memory import DeviceArray


class DeviceGrower(Grower):
    def __init__(self, device: Device, extent: Array) -> None:
        super().__init__(extent)
        self._device, plate = device.fork(), self._plate  # the tracker's queue is another thread's
        _, across, down, _ = plate.place[plate.grid.corners]
        shape = {"NODES": len(plate.grid), "BANDS": plate.bands, "ACROSS": across, "DOWN": down}
        self._grow = self._device.kernel("wobble", "grow", **shape, SCALES="f,".join(map(str, SCALES)) + "f")
        self._prior, self._gates = (
            self._device.array_of(plate.prior.astype("f")),
            self._device.array((BATCH,)),
        )
        self._fields = self._device.array((BATCH, len(plate.grid)), np.complex64)
        self._by_count: dict[int, tuple[DeviceArray, DeviceArray]] = {}

    def grow(self, points: Array, values: Array, trust: Array, gates: Array) -> tuple[Array, Array]:
        (pictures, count), device, place = points.shape, self._device, self._plate.place
        if count not in self._by_count:
            self._by_count[count] = device.array((BATCH, count, 8)), device.array((BATCH, count), bool)
        given, foreign = self._by_count[count]
        first, right, lower = self._plate.grid.locate(points)
        given.upload(np.dstack([values, right, lower, trust, place.astype("f").take(first)]))
        self._gates.upload(gates)
        self._grow.over_layers(pictures, self._prior, given, count, self._gates, self._fields, foreign)
        return self._fields.download()[:pictures, place], foreign.download()[:pictures]
