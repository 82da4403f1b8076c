"""Everything that touches the whole process.

The library is a guest in its caller's process: it uses only what here restores the state that it found.
Our own entry points (the command, the window and their workers) call `take_ownership`, and get the rest.
"""

import ctypes
import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

M_ARENA_MAX = -8  # from malloc.h

_owned = threading.Event()
_environment_lock = threading.RLock()


def take_ownership() -> None:
    """Tune the process for video work. Only an entry point may call it, and before NumPy is imported."""
    _owned.set()
    # Our matrices are small, and OpenBLAS's idle threads spin on the cores that the codecs need.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Each decoder thread would get a heap of its own, and no trim frees the top of those.
    if "MALLOC_ARENA_MAX" not in os.environ:
        _call_glibc("mallopt", M_ARENA_MAX, 2)


def trim_heap() -> None:
    """Give freed memory back to the system, if the process is ours. glibc would keep it."""
    if _owned.is_set():
        _call_glibc("malloc_trim", 0)


@contextmanager
def temporary_environment(**values: str) -> Iterator[None]:
    """Set environment variables for a dependency that reads them inside the block, then restore them."""
    with _environment_lock:  # or two threads could each restore the other's value
        before = {name: os.environ.get(name) for name in values}
        os.environ.update(values)
        try:
            yield
        finally:
            for name, value in before.items():
                if value is None:
                    os.environ.pop(name, None)
                else:
                    os.environ[name] = value


def _call_glibc(name: str, *arguments: int) -> None:
    if sys.platform == "linux" and (function := getattr(ctypes.CDLL(None), name, None)):
        function(*arguments)
