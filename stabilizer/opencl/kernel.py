"""Launching a built kernel."""

import struct
from collections.abc import Sequence
from operator import is_

import numpy as np
import pyopencl as cl

from ..core.geometry import Array
from ..core.profiling import Profile
from .memory import DeviceArray, Plane
from .tuning import Tuning

# A tuple or an array is an OpenCL vector, such as an int2. It is of floats if it holds any, and an
# array must not change once it has been passed.
Argument = Plane | DeviceArray | int | float | tuple[float, ...] | Array


class Kernel:
    """It remembers its arguments and sets only those that change, so it serves one thread at a time."""

    def __init__(self, queue: cl.CommandQueue, tuning: Tuning, kernel: cl.Kernel, profile: Profile | None):
        self._queue, self._tuning, self._kernel, self._profile = queue, tuning, kernel, profile
        self._values: list[object] = [None] * kernel.num_args
        self._arguments: Sequence[Argument] = ()

    def over_pixels(self, plane: Plane, *arguments: Argument) -> None:
        """Queue one work-item for each vector of pixels, in each layer of `plane`."""
        self.over_grid(-(-plane.width // self._tuning.lanes), plane.height, *arguments, layers=plane.layers)

    def over_strips(self, plane: Plane, *arguments: Argument) -> None:
        columns, rows = -(-plane.width // self._tuning.lanes), -(-plane.height // self._tuning.strip)
        self.over_grid(columns, rows, *arguments, layers=plane.layers)

    def over_grid(self, columns: int, rows: int, *arguments: Argument, layers: int = 1) -> None:
        across, down = self._tuning.group
        self._launch((columns + -columns % across, rows + -rows % down, layers), (across, down, 1), arguments)

    def over_items(self, count: int, *arguments: Argument, layers: int = 1) -> None:
        """Queue `count` work-items for each layer."""
        across = self._tuning.group[0]
        self._launch((count + -count % across, 1, layers), (across, 1, 1), arguments)

    def in_teams(self, layers: int, *arguments: Argument) -> None:
        """Queue one work-group for each layer."""
        self._launch((self._tuning.team, 1, layers), (self._tuning.team, 1, 1), arguments)

    def _launch(self, items: tuple[int, ...], group: tuple[int, ...], arguments: Sequence[Argument]) -> None:
        if not (self._arguments and all(map(is_, arguments, self._arguments))):
            values = [value for argument in arguments for value in _values(argument)]
            for index, (old, new) in enumerate(zip(self._values, values, strict=True)):
                if new is not old and not (isinstance(new, bytes) and new == old):
                    self._kernel.set_arg(index, new)
            self._values[:], self._arguments = values, arguments
        event = cl.enqueue_nd_range_kernel(self._queue, self._kernel, items, group)
        if self._profile:
            event.wait()
            planes = [each for each in arguments if isinstance(each, Plane) and items[1] > 1]
            with self._profile.lock:
                use = self._profile.kernels[self._kernel.function_name]
                use.launches += 1
                use.seconds += (event.profile.end - event.profile.start) * 1e-9
                use.bytes += items[2] * sum(plane.row_bytes * plane.height for plane in set(planes))


def _values(argument: Argument) -> tuple[cl.Buffer | bytes, ...]:
    if isinstance(argument, Plane):
        return argument.buffer, argument.packed_layout
    if isinstance(argument, DeviceArray):
        return (argument.buffer,)
    if isinstance(argument, np.ndarray):
        return (argument.astype(np.float32 if argument.dtype.kind == "f" else np.int32).tobytes(),)
    numbers = argument if isinstance(argument, tuple) else (argument,)
    kind = "f" if any(isinstance(each, float) for each in numbers) else "i"
    return (struct.pack(kind * len(numbers), *numbers),)
