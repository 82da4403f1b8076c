"""The wobble's fields on a device. In NumPy they take half of the fit's time."""

import numpy as np

from ..core.geometry import Array
from ..motion.fit.fitter import BATCH
from ..motion.fit.residuals import SCALES, IrlsMeshFit
from ..opencl.device import Device
from ..opencl.memory import DeviceArray


class DeviceMeshFit(IrlsMeshFit):
    """It has a queue of its own, since the tracker's is another thread's."""

    def __init__(self, device: Device, extent: Array) -> None:
        super().__init__(extent)
        plate, nodes = self._plate, len(self._plate.grid)
        self._device = device = device.fork()
        _, across, down, _ = plate.place[plate.grid.corners]
        shape = {"NODES": nodes, "BANDS": plate.bands, "ACROSS": across, "DOWN": down}
        scales = ",".join(f"{scale}f" for scale in SCALES)
        self._grow = device.kernel("wobble", "grow", **shape, SCALES=scales, TEAM=device.tuning.team)
        self._prior, self._gates = device.array_of(plate.prior.astype(np.float32)), device.array((BATCH,))
        self._fields = device.array((BATCH, nodes), np.complex64)
        self._by_count: dict[int, tuple[DeviceArray, ...]] = {}

    def grow(self, points: Array, values: Array, trust: Array, gates: Array) -> tuple[Array, Array]:
        (pictures, count), array, place = points.shape, self._device.array, self._plate.place
        if count not in self._by_count:
            self._by_count[count] = (
                array((BATCH, count, 8)),
                array((BATCH, count, 2)),
                array((BATCH, count), bool),
            )
        given, notes, foreign = self._by_count[count]
        first, right, lower = self._plate.grid.locate(points)
        given.upload(np.dstack([values, right, lower, trust, place.astype(np.float32).take(first)]))
        self._gates.upload(gates)
        self._grow.in_teams(pictures, self._prior, given, notes, count, self._gates, self._fields, foreign)
        return self._fields.download()[:pictures, place], foreign.download()[:pictures]
