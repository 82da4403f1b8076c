"""The IRLS mesh fit on an OpenCL device, by kernels/mesh_fit.cl. In NumPy it takes half of the fit's time.

The NumPy version serves masks, live video and OpenCV, and a test holds the two together.
"""

from typing import NamedTuple

import numpy as np

from ..core.geometry import Array
from ..motion.fit.fitter import BATCH
from ..motion.fit.residuals import CAUCHY_SCALES, IrlsMeshFit
from ..opencl.device import Device
from ..opencl.memory import DeviceArray


class _PointBuffers(NamedTuple):
    """The kernel's arrays that have an entry for each point."""

    points: DeviceArray  # (BATCH, points, 8) float32: the kernel's `Point`
    scratch: DeviceArray  # (BATCH, points, 2) of 32 bits: its `Scratch`
    outliers: DeviceArray  # (BATCH, points) bool


class DeviceMeshFit(IrlsMeshFit):
    """An `IrlsMeshFit` that runs on an OpenCL device, for up to `BATCH` pictures at once.

    It has a queue of its own, since the tracker's belongs to another thread.
    """

    def __init__(self, device: Device, extent: Array) -> None:
        super().__init__(extent)
        spline = self._spline
        nodes = len(spline.grid)
        _, across, down, _ = spline.unknown_of_node[spline.grid.corner_offsets]
        self._device = device = device.fork()
        self._kernel = device.kernel(
            "mesh_fit",
            "fit_mesh",
            NODES=nodes,
            DIAGONALS=spline.diagonals,
            ACROSS=across,
            DOWN=down,
            CAUCHY_SCALES=",".join(f"{scale}f" for scale in CAUCHY_SCALES),
            GROUP_SIZE=device.tuning.cooperative_group_size,
        )
        self._regulariser = device.array_of(spline.regulariser.astype(np.float32))
        self._squared_cutoffs = device.array((BATCH,))
        self._accelerations = device.array((BATCH, nodes), np.complex64)
        self._buffers_by_count: dict[int, _PointBuffers] = {}

    def fit(
        self, points: Array, values: Array, weights: Array, squared_cutoffs: Array
    ) -> tuple[Array, Array]:
        pictures, count = points.shape
        buffers = self._buffers(count)
        unknown_of_node = self._spline.unknown_of_node  # the kernel numbers the nodes as unknowns
        cells, across, down = self._spline.grid.locate(points)
        cells = unknown_of_node.astype(np.float32).take(cells)
        buffers.points.upload(np.dstack([values, across, down, weights, cells]))
        self._squared_cutoffs.upload(squared_cutoffs)
        self._kernel.over_work_groups(
            pictures,
            self._regulariser,
            buffers.points,
            buffers.scratch,
            count,
            self._squared_cutoffs,
            self._accelerations,
            buffers.outliers,
        )
        accelerations = self._accelerations.download()[:pictures, unknown_of_node]
        return accelerations, buffers.outliers.download()[:pictures]

    def _buffers(self, count: int) -> _PointBuffers:
        if count not in self._buffers_by_count:
            self._buffers_by_count[count] = _PointBuffers(
                points=self._device.array((BATCH, count, 8)),
                scratch=self._device.array((BATCH, count, 2)),
                outliers=self._device.array((BATCH, count), bool),
            )
        return self._buffers_by_count[count]
