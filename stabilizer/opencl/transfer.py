"""Moving pixels frame after frame.

A GPU's bus is several times quicker from page-locked memory. Each transfer also costs its driver as much
as a launch, so planes that share a buffer cross together.
"""

from collections.abc import Sequence
from itertools import chain
from typing import Any

import cv2
import numpy as np
import pyopencl as cl

from ..core.geometry import Array
from .device import Device
from .memory import Plane

Layers = Sequence[Sequence[Array]]  # for each layer, the pixels of each plane


class Transfer:
    """For all the planes of one buffer, with their layers. This one copies directly, as suits a CPU."""

    def __init__(self, planes: Sequence[Plane]) -> None:
        self._layers = [[plane.some_layers(layer) for plane in planes] for layer in range(planes[0].layers)]

    def stage(self, layers: Layers, first: int = 0) -> None:
        """Threads may stage different layers at once. The pixels are free to change when this returns."""
        for plane, pixels in zip(chain(*self._layers[first:]), chain(*layers), strict=False):
            plane.upload(pixels)

    def send(self, count: int) -> None:
        """Queue what was staged for the first `count` layers."""

    def fetch(self, layers: Layers) -> None:
        """Fill these from the first layers."""
        for plane, pixels in zip(chain(*self._layers), chain(*layers), strict=False):
            plane.download(pixels)


class PinnedTransfer(Transfer):
    def __init__(self, planes: Sequence[Plane]) -> None:
        self._planes, self._queue, self._buffer = planes, planes[0].queue, planes[0].buffer
        size = self._buffer.size
        pinned = cl.Buffer(self._queue.context, cl.mem_flags.READ_WRITE | cl.mem_flags.ALLOC_HOST_PTR, size)
        both_ways: Any = cl.map_flags.READ | cl.map_flags.WRITE
        self._bytes: Array
        self._sending: cl.Event
        mapped: Any = cl.enqueue_map_buffer(self._queue, pinned, both_ways, 0, (size,), np.dtype(np.uint8))
        self._bytes, self._sending = mapped
        self._pixels = [plane.within(self._bytes) for plane in planes]

    def stage(self, layers: Layers, first: int = 0) -> None:
        # Waiting gives up the GIL even when there is no need, and getting it back is what costs.
        if self._sending.command_execution_status != cl.command_execution_status.COMPLETE:
            self._sending.wait()
        for rows, *pictures in zip(self._rows(first, len(layers)), *layers, strict=True):
            # One call, as NumPy would take the GIL back after each picture.
            filled = cv2.vconcat([*map(_in_plain_rows, pictures)], rows)
            assert filled is rows, "the pixels are not of the plane's shape and type"

    def send(self, count: int) -> None:
        staged = self._bytes[: max(each.offset + count * each.height * each.stride for each in self._planes)]
        self._sending = cl.enqueue_copy(self._queue, self._buffer, staged, is_blocking=False)

    def fetch(self, layers: Layers) -> None:
        cl.enqueue_copy(self._queue, self._bytes, self._buffer)
        for layer, pictures in enumerate(layers):
            for staged, pixels in zip(self._rows(layer, 1), pictures, strict=True):
                np.copyto(pixels, staged)

    def _rows(self, first: int, count: int) -> list[Array]:
        """Of these layers, for each plane."""
        return [
            pixels[first * plane.height : (first + count) * plane.height]
            for plane, pixels in zip(self._planes, self._pixels, strict=True)
        ]


def _in_plain_rows(pixels: Array) -> Array:
    """OpenCV misreads rows that overlap."""
    plain = pixels.flags.aligned and pixels[0].flags.c_contiguous and pixels.strides[0] >= pixels[0].nbytes
    return pixels if plain else np.array(pixels, order="C")


def transfer_for(device: Device, planes: Sequence[Plane]) -> Transfer:
    return PinnedTransfer(planes) if device.tuning.pinned else Transfer(planes)
