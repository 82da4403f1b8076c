"""Sub-pixel refinement of every corner's move."""

from ..imaging.pyramid import Pyramid
from ..opencl.device import Device
from ..opencl.memory import DeviceArray
from .match import Pairs

PATCH = 16
MARGIN = PATCH // 2 + 2  # how far inside the picture a corner must lie
SMALLEST_LEVEL = PATCH + 6  # a patch, and room to search


class LucasKanade:
    def __init__(self, device: Device) -> None:
        self._follow = device.kernel("follow", "follow", SIDE=PATCH)

    def follow(
        self, pairs: Pairs, pyramid: Pyramid, corners: DeviceArray, guesses: DeviceArray, moves: DeviceArray
    ) -> None:
        slots, levels = corners.shape[-1], (pyramid.storage, pyramid.layouts, len(pyramid.levels))
        self._follow.over_items(
            slots, pairs.layers, *levels, corners, guesses, moves, slots, layers=pairs.length
        )
