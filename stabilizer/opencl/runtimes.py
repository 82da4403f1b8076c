"""Loading the OpenCL runtimes (ICDs), without letting them change the process that they are loaded into."""

import ctypes
import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from importlib import metadata
from pathlib import Path

import pyopencl as cl

from ..process import temporary_environment
from . import caches

_SIGACTION_BYTES = 256  # ample for a `struct sigaction`, which is saved whole and never read
_signals_lock = threading.RLock()


def device_handles() -> list[cl.Device]:
    """The devices of every runtime, in the loader's order."""
    _load_runtimes()
    return _list_devices()


@contextmanager
def keeping_signal_handlers() -> Iterator[None]:
    """Put back the signal handlers that a runtime replaces inside the block.

    The LLVM in each CPU runtime installs its own on first use, unknown to Python's `signal`. They swallow
    SIGUSR1 and take SIGXFSZ for a crash. SIGFPE's stays: PoCL needs it for a kernel that divides by zero.
    """
    if sys.platform == "win32":
        yield
        return
    sigaction = ctypes.CDLL(None).sigaction
    with _signals_lock:  # or one thread could save what a runtime had just installed in another
        saved = []
        for number in set(signal.Signals) - {signal.SIGFPE, signal.SIGKILL, signal.SIGSTOP}:
            action = ctypes.create_string_buffer(_SIGACTION_BYTES)
            if sigaction(number, None, action) == 0:
                saved.append((number, action, signal.getsignal(number)))
        try:
            yield
        finally:
            for number, action, python_handler in saved:
                if signal.getsignal(number) is python_handler:  # or the main thread has set a new one
                    sigaction(number, action, None)


@cache
def _load_runtimes() -> None:
    """Make the first OpenCL calls, which are when the loader and the runtimes read their variables."""
    variables = _intel_environment() | caches.pocl_environment()
    variables["HWLOC_PLUGINS_PATH"] = os.environ.get("HWLOC_PLUGINS_PATH", os.devnull)  # PoCL leaves it set
    with keeping_signal_handlers(), temporary_environment(**variables):
        _list_devices()


def _list_devices() -> list[cl.Device]:
    handles: list[cl.Device] = []
    with suppress(cl.Error):  # how the loader says that there is no platform
        for platform in cl.get_platforms():
            with suppress(cl.Error):
                handles += platform.get_devices()
    return handles


def _intel_environment() -> dict[str, str]:
    """The variable that adds the [cpu] extra to the loader's list. Its own .icd file holds a wrong path."""
    try:
        files = metadata.files("intel-opencl-rt") or []
    except metadata.PackageNotFoundError:
        return {}
    listed = os.environ.get("OCL_ICD_FILENAMES", "").split(os.pathsep)
    libraries = [
        str(Path(file.locate()).resolve())
        for file in files
        if file.name in ("libintelocl.so", "intelocl64.dll")
    ]
    if not libraries:
        return {}
    return {"OCL_ICD_FILENAMES": os.pathsep.join(filter(None, dict.fromkeys(listed + libraries)))}
