"""Kernel launches that are prepared once and queued for every frame."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial

from ..opencl.device import Device
from ..opencl.kernel import Argument, Kernel
from ..opencl.memory import Plane
from .device_frame import DeviceFrame

Launch = Callable[[], object]  # a kernel or a copy with its arguments bound; calling it queues it
Launches = Iterator[Launch]
_TYPES = ("uint8", "uint16", "float16", "float32")  # as pixels.h numbers them


def enqueue(launches: Iterable[Launch]) -> None:
    """Queue prepared kernel launches, in order."""
    for launch in launches:
        launch()


class Launcher:
    """Prepares launches of kernels that include filter.h, each specialised for the planes it is given.

    A kernel's `name` is its file's, then after a dot its own if that differs: "box.box_down", "xfade".
    """

    def __init__(self, result: DeviceFrame) -> None:
        self.device: Device = result.device
        self.peak = float(result.info.format.peak)  # the sample that means full brightness
        self.level = self.peak / 255  # what an option in 8-bit levels is multiplied by

    def kernel(self, name: str, arguments: tuple[Argument, ...], **defines: int) -> Kernel:
        """The kernel, built for the types of the planes among `arguments`."""
        planes = [each for each in arguments if isinstance(each, Plane)]
        types = sum(_type_code(plane) << 4 * index for index, plane in enumerate(planes))
        file, _, kernel = name.partition(".")
        return self.device.kernel(file, kernel or file, TYPES=types, PEAK=f"{self.peak}f", **defines)

    def pixels(self, name: str, over: Plane, *arguments: Argument, **defines: int) -> Launch:
        """A launch with one work-item for each vector of pixels in `over`."""
        return partial(self.kernel(name, arguments, **defines).over_pixels, over, *arguments)

    def grid(self, name: str, size: tuple[int, int], *arguments: Argument, **defines: int) -> Launch:
        """A launch with `size` work-items, across and down."""
        return partial(self.kernel(name, arguments, **defines).over_grid, *size, *arguments)

    def float_plane(self, like: Plane) -> Plane:
        """Allocate one channel of floats, of the same size."""
        return self.device.plane(like.width, like.height)

    def vectors(self, pixels: int) -> int:
        """How many vectors cover this many pixels."""
        return -(-pixels // self.device.tuning.lanes)


def _type_code(plane: Plane) -> int:
    """A plane's four bits in filter.h's TYPES."""
    return _TYPES.index(plane.dtype.name) + 4 * (plane.channels - 1)
