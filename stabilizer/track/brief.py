"""BRIEF binary descriptors, by kernels/brief.cl."""

import numpy as np

from ..core.geometry import Array
from ..opencl.device import Device
from ..opencl.memory import DeviceArray, Plane

DESCRIPTOR_WORDS = 8  # of 32 bits
PATTERN_RADIUS = 9  # in pixels of the half-size picture


def sampling_pattern() -> Array:
    """The 256 different pairs of pixels that BRIEF compares, drawn from a Gaussian around the corner.

    The result is (4, 256) int32: rows of the offsets x1, y1, x2 and y2.
    """
    # RandomState, because its stream is frozen: the pattern must not change with NumPy's version.
    drawn = np.random.RandomState(0).normal(0, PATTERN_RADIUS / 2, (1024, 2, 2)).round().astype(np.int32)
    inside = np.abs(drawn).max((1, 2)) <= PATTERN_RADIUS
    ends_differ = (drawn[:, 0] != drawn[:, 1]).any(1)
    unique_pairs = dict.fromkeys(tuple(sorted(map(tuple, pair))) for pair in drawn[inside & ends_differ])
    return np.array(list(unique_pairs)[: 32 * DESCRIPTOR_WORDS]).reshape(-1, 4).T


class BriefExtractor:
    """Computes a 256-bit BRIEF descriptor for each corner."""

    def __init__(self, device: Device) -> None:
        self._pattern = device.array_of(sampling_pattern())
        self._kernel = device.kernel("brief", "brief")

    def describe(
        self, half_size: Plane, corners: DeviceArray, descriptors: DeviceArray, first: int = 0
    ) -> None:
        """Fill `descriptors` (layers, DESCRIPTOR_WORDS, slots) for `corners` (layers, 2, slots).

        `half_size` is the pyramid's second level, for the layers from `first` on.
        """
        slots = corners.shape[-1]
        self._kernel.over_items(
            slots, half_size, corners, self._pattern, descriptors, first, slots, layers=half_size.layers
        )
