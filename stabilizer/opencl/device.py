"""One device at work: its queue, its built programs and its allocations."""

import copy
import re
import sqlite3
import threading
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.resources import files
from math import prod
from typing import Any, Self

import numpy as np
import pyopencl as cl
from numpy.typing import DTypeLike

from ..core import profiling
from ..core.errors import DeviceError
from ..core.geometry import Array
from .kernel import Kernel
from .memory import DeviceArray, Plane
from .tuning import Tuning, tuning_for

ROW_ALIGNMENT = 64  # bytes: a cache line, and the widest vector
MOST_BYTES = 1 << 31  # of a buffer of planes, since offsets in it are ints
_BUILDING = threading.Lock()  # warning filters and PyOpenCL's caches belong to the whole process


class Device:
    def __init__(self, handle: cl.Device, tuning: Tuning | None = None, context: cl.Context | None = None):
        self.name, self.tuning, self._handle = device_name(handle), tuning or tuning_for(handle), handle
        self._programs: dict[tuple[str, ...], cl.Program] = {}
        with self.reporting_failure():
            self._context = context or cl.Context([handle])
            self._open_queue()

    def fork(self) -> Self:
        """The same device and programs with a queue of its own, for another thread."""
        forked = copy.copy(self)
        with self.reporting_failure():
            forked._open_queue()
        return forked

    def _open_queue(self) -> None:
        self._profile = profiling.active.get()
        timed: Any = cl.command_queue_properties.PROFILING_ENABLE if self._profile else 0
        self.queue = cl.CommandQueue(self._context, self._handle, timed)

    @contextmanager
    def reporting_failure(self) -> Iterator[None]:
        """Turn the runtime's errors into a DeviceError."""
        try:
            yield
        except cl.Error as error:
            raise DeviceError(f"{self.name}: {str(error).splitlines()[0]}") from error

    def kernel(self, file: str, name: str, **defines: object) -> Kernel:
        """The kernel `name` in kernels/`file`.cl, built once for each set of defines."""
        tuning = self.tuning
        defines |= {"LANES": tuning.lanes, "STRIP": tuning.strip, "CLANG_VECTORS": int(tuning.clang_vectors)}
        options = [*_options(self._handle), *(f"-D{key}={value}" for key, value in sorted(defines.items()))]
        key = (file, *options)
        with _BUILDING:
            if key not in self._programs:
                with profiling.stage("build kernels"), warnings.catch_warnings():
                    warnings.simplefilter("ignore")  # runtimes log successes, and a cache may be unwritable
                    program = cl.Program(self._context, _source(f"{file}.cl", set()))
                    self._programs[key] = program.build(options, [self._handle])
            return Kernel(self.queue, self.tuning, _kernel(self._programs[key], name), self._profile)

    def array(self, shape: tuple[int, ...], dtype: DTypeLike = np.float32) -> DeviceArray:
        dtype = np.dtype(dtype)
        return DeviceArray(self.queue, self._allocate(prod(shape) * dtype.itemsize), shape, dtype)

    def array_of(self, values: Array) -> DeviceArray:
        array = self.array(values.shape, values.dtype)
        array.upload(values)
        return array

    def plane(
        self, width: int, height: int, channels: int = 1, dtype: DTypeLike = np.float32, layers: int = 1
    ) -> Plane:
        return self.planes([(height, width, channels)], dtype, layers)[0]

    def planes(
        self, shapes: Sequence[tuple[int, int, int]], dtype: DTypeLike, layers: int = 1
    ) -> list[Plane]:
        """Planes of these rows, columns and channels, one after another in a buffer."""
        dtype, layouts, end = np.dtype(dtype), [], 0
        for height, width, channels in shapes:
            stride = _rounded_up(width * channels * dtype.itemsize, ROW_ALIGNMENT)
            offset = _rounded_up(end, stride)  # OpenCL's copies find a rectangle by its row and column
            layouts.append((width, height, channels, dtype, stride, offset, layers))
            end = offset + stride * height * layers
        if end > MOST_BYTES:
            raise DeviceError(
                f"{self.name}: the pictures take over the {MOST_BYTES >> 30} GiB that kernels can reach"
            )
        buffer = self._allocate(end)
        return [Plane(self.queue, buffer, *layout) for layout in layouts]

    def _allocate(self, size: int) -> cl.Buffer:
        return cl.Buffer(self._context, cl.mem_flags.READ_WRITE, size)


def device_name(handle: cl.Device) -> str:
    return f"{handle.name.strip()} ({handle.platform.name.strip()})"


def _kernel(program: cl.Program, name: str) -> cl.Kernel:
    try:
        return cl.Kernel(program, name)
    except (sqlite3.Error, OSError):  # PyOpenCL's cache has filled its disk or its quota, or is damaged
        cl._PYOPENCL_NO_CACHE = True  # the public switch is read only on import
        return cl.Kernel(program, name)


def _options(handle: cl.Device) -> list[str]:
    """A GPU's quick division differs in the last bit, which can change a track and move a plan by pixels."""
    can_be_exact = handle.single_fp_config & cl.device_fp_config.CORRECTLY_ROUNDED_DIVIDE_SQRT
    return ["-cl-std=CL1.2", "-w", *["-cl-fp32-correctly-rounded-divide-sqrt"] * bool(can_be_exact)]


def _rounded_up(size: int, step: int) -> int:
    return size + -size % step


def _source(file: str, included: set[str]) -> str:
    """A file with its headers pasted in, once each.

    `-I` would hide a changed header from the runtimes' caches, and breaks on paths with spaces.
    """
    if file in included:
        return ""
    included.add(file)
    text = files("stabilizer.kernels").joinpath(file).read_text(encoding="utf-8")
    return re.sub(r'^#include "(.+)"', lambda line: _source(line[1], included), text, flags=re.MULTILINE)
