"""A plane's extremes, and contrast normalised by them."""

from functools import partial
from math import ceil

from ..opencl.device import Device
from ..opencl.memory import DeviceArray, Plane
from .convert import RgbReading
from .launches import Launch, Launcher

_BLOCK_ROWS = 16


class MinMax:
    """Works on one channel of whatever `source` holds at the time."""

    def __init__(self, device: Device, source: Plane, channel: int = 0) -> None:
        self._source, self._channel = source, channel
        self._partial = device.plane(source.height, 4, layers=source.layers)
        self.extremes = device.array((2 * source.layers, 3))
        self._rows = device.kernel("minmax", "row_extremes", **source.defines)
        self._merge = device.kernel("minmax", "merge_extremes", **source.defines)
        self._stretch = device.kernel("minmax", "stretch", **source.defines)

    def find(self, layers: int = 1) -> DeviceArray:
        """The value, x and y of the minimum, then of the maximum, for each layer. They stay on the device."""
        self._rows.over_items(self._source.height, self._source, self._channel, self._partial, layers=layers)
        self._merge.over_items(2, self._partial, self.extremes, layers=layers)
        return self.extremes

    def normalise(self, result: Plane, least_span: float) -> None:
        """Stretch the source over 0 to 1, treating a span under `least_span` as that span."""
        extremes = self.find(result.layers)
        self._stretch.over_pixels(result, self._source, self._channel, extremes, least_span, result)


def rgb_extremes(rgb: RgbReading, launcher: Launcher) -> tuple[list[Launch], DeviceArray]:
    """The launches (those of `rgb` included) that find the extremes of R', G' and B', and their result.

    The result is (6, 3): red's minimum and maximum, then green's and blue's, with the value in column 0.
    """
    full_size = rgb.planes[0]
    columns, rows = launcher.vectors(full_size.width), ceil(full_size.height / _BLOCK_ROWS)
    blocks = launcher.device.plane(columns, 2 * rows, layers=3)
    min_max = MinMax(launcher.device, blocks)
    reduce_blocks = launcher.grid(
        "normalize.block_extremes", (columns, rows), *rgb.planes, blocks, rgb.matrix, _BLOCK_ROWS
    )
    return [*rgb.launches, reduce_blocks, partial(min_max.find, 3)], min_max.extremes
