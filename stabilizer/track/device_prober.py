"""Probing a fill on an OpenCL device, by kernels/probe.cl."""

from collections.abc import Sequence

import numpy as np

from ..core.geometry import Array
from ..fill.flow import CELL, as_map
from ..fill.flow_cache import Reach
from ..fill.probes import Prober, Probes
from .device_flows import DeviceFlowCache


class DeviceProber(Prober):
    """A Prober whose pictures are on the device of its flow cache."""

    cache: DeviceFlowCache

    def __init__(self, cache: DeviceFlowCache) -> None:
        super().__init__(cache)
        self._kernel = cache.kernel("probe", "probe")
        self._planes = cache.device.plane(*self.size, 1, np.uint8, self._layers)

    def store(self, first: int, greys: Sequence[Array]) -> None:
        for index, grey in enumerate(greys, first):
            self._planes.layer_range(index % self._layers).upload(grey)

    def odds(self, probes: Probes, reaches: Sequence[Reach]) -> Array:
        cache, places = self.cache, probes.places
        grid, scale = cache.grid, CELL * np.divide(self.size, cache.extent)
        centre = as_map(np.array([grid.centre]))[0]
        bounds = self.bounds / CELL + centre
        to_pixels = np.array([scale, np.subtract(self.size, 1) / 2 - scale * centre])
        rows = np.zeros((*places.shape, 4), np.complex64)
        rows[..., :2] = grid.to_cells(np.dstack([places, cache.anchors_of(places)]))
        rows[..., 2] = probes.outwards
        odds = cache.scratch("odds", (len(reaches), *places.shape))
        self._kernel.over_items(
            places.size, *cache.prepare(reaches), self._planes, bounds, to_pixels,
            cache.uploaded("probes", rows), places.shape[1], odds, layers=len(reaches),
        )  # fmt: skip
        return odds.download()
