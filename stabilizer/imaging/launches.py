"""Work that is set up once and queued for every frame."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial

from ..opencl.device import Device
from ..opencl.kernel import Argument, Kernel
from ..opencl.memory import Plane
from .device_frame import DeviceFrame

Launch = Callable[[], object]
Launches = Iterator[Launch]
_TYPES = ("uint8", "uint16", "float16", "float32")  # as pixels.h numbers them


def enqueue(launches: Iterable[Launch]) -> None:
    """Queue prepared kernel launches, in order."""
    for launch in launches:
        launch()


class Launcher:
    """Builds kernels that include filter.h, for the planes that they are given and a result's format."""

    def __init__(self, result: DeviceFrame) -> None:
        self.device: Device = result.device
        self.peak = float(result.info.format.peak)
        self.level = self.peak / 255  # what an option in 8-bit levels is multiplied by

    def kernel(self, name: str, arguments: tuple[Argument, ...], **defines: int) -> Kernel:
        """`name` is that of the file, and after a dot that of the kernel if it differs."""
        planes = [each for each in arguments if isinstance(each, Plane)]
        types = sum(
            (_TYPES.index(p.dtype.name) + 4 * (p.channels - 1)) << 4 * n for n, p in enumerate(planes)
        )
        file, _, kernel = name.partition(".")
        return self.device.kernel(file, kernel or file, TYPES=types, PEAK=f"{self.peak}f", **defines)

    def pixels(self, name: str, over: Plane, *arguments: Argument, **defines: int) -> Launch:
        return partial(self.kernel(name, arguments, **defines).over_pixels, over, *arguments)

    def grid(self, name: str, size: tuple[int, int], *arguments: Argument, **defines: int) -> Launch:
        return partial(self.kernel(name, arguments, **defines).over_grid, *size, *arguments)

    def floats(self, like: Plane) -> Plane:
        return self.device.plane(like.width, like.height)

    def vectors(self, pixels: int) -> int:
        return -(-pixels // self.device.tuning.lanes)
