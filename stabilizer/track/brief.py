"""BRIEF descriptors."""

import numpy as np

from ..core.geometry import Array
from ..opencl.device import Device
from ..opencl.memory import DeviceArray, Plane

WORDS = 8
RADIUS = 9  # in pixels of the halved picture


def pattern() -> Array:
    """256 different comparisons, denser near the middle, as rows of x1, y1, x2 and y2."""
    # RandomState, because its stream is frozen: the pattern must not change with NumPy's version.
    drawn = np.random.RandomState(0).normal(0, RADIUS / 2, (1024, 2, 2)).round().astype(np.int32)
    usable = (np.abs(drawn).max((1, 2)) <= RADIUS) & (drawn[:, 0] != drawn[:, 1]).any(1)
    pairs = dict.fromkeys(tuple(sorted(map(tuple, pair))) for pair in drawn[usable])
    return np.array(list(pairs)[: 32 * WORDS]).reshape(-1, 4).T


class Describer:
    def __init__(self, device: Device) -> None:
        self._pattern = device.array_of(pattern())
        self._describe = device.kernel("brief", "describe")

    def describe(self, halved: Plane, corners: DeviceArray, descriptors: DeviceArray, first: int = 0) -> None:
        slots = corners.shape[-1]
        self._describe.over_items(
            slots, halved, corners, self._pattern, descriptors, first, slots, layers=halved.layers
        )
