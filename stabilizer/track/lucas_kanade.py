"""Pyramidal Lucas-Kanade optical flow at the corners, by kernels/lucas_kanade.cl."""

from ..imaging.pyramid import Pyramid
from ..opencl.device import Device
from ..opencl.memory import DeviceArray
from .match import LayerPairs

PATCH_SIDE = 16  # pixels
EDGE_PIXELS = PATCH_SIDE // 2 + 2  # how far inside the picture a corner must lie
MIN_LEVEL_SIDE = PATCH_SIDE + 6  # of a pyramid level: a patch, and room to search


class LucasKanade:
    """Tracks corners from one picture into another, to a fraction of a pixel."""

    def __init__(self, device: Device) -> None:
        self._kernel = device.kernel("lucas_kanade", "lucas_kanade", SIDE=PATCH_SIDE)

    def track(
        self,
        pairs: LayerPairs,
        pyramid: Pyramid,
        corners: DeviceArray,
        guesses: DeviceArray,
        moves: DeviceArray,
    ) -> None:
        """Fill `moves` with the move of each source corner into its target, or NOWHERE if it is lost.

        `corners` is (layers, 2, slots). `guesses` and `moves` are (pairs, 2, slots), in pixels. A guess may
        be NOWHERE.
        """
        slots = corners.shape[-1]
        levels = pyramid.storage, pyramid.layouts, len(pyramid.levels)
        self._kernel.over_items(
            slots, pairs.layers, *levels, corners, guesses, moves, slots, layers=pairs.length
        )
