"""The state of the whole process: its environment, heap, priority and C signal handlers.

The library is a guest in its caller's process, so it uses only the context managers here, which restore
what they found, and `trim_heap` and `map_large_blocks`, which do nothing there. The rest is for our own
entry points: the command, the window and their workers.
"""

import _thread
import atexit
import ctypes
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from types import ModuleType
from typing import NoReturn

INTERRUPTED = 130  # the exit status after Ctrl-C: 128 + SIGINT, as shells have it
M_MMAP_THRESHOLD, M_ARENA_MAX = -3, -8  # from malloc.h
LARGE_BLOCK = 4 << 20  # bytes; less than x264 takes for a frame of 1080p
BACKGROUND_NICENESS = 10
FINALIZER_SECONDS = 0.02
_SIGACTION_BYTES = 256  # ample for a `struct sigaction`, which is saved whole and never read
# SciPy imports these only to name them, or for functions that few runs call. They would double its time.
_SELDOM_USED = ("numpy.f2py", "numpy.polynomial", "numpy.testing", "scipy.special")

_is_owned = threading.Event()
_may_trim_heap = threading.Event()
_environment_lock = threading.RLock()
_signals_lock = threading.RLock()


def take_ownership() -> None:
    """Tune the process for video work. Only an entry point may call it, and before NumPy is imported."""
    _is_owned.set()
    allow_heap_trimming()
    sys.unraisablehook = _interrupt_again
    # Our matrices are small, and OpenBLAS's idle threads spin on the cores that the codecs need.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Each decoder thread would get a malloc arena of its own, and no trim frees the top of those.
    if "MALLOC_ARENA_MAX" not in os.environ:
        _call_glibc("mallopt", M_ARENA_MAX, 2)


def is_owned() -> bool:
    """Whether the process is one of our own, and not a caller's."""
    return _is_owned.is_set()


def defer_unused_imports() -> None:
    """Have the seldom used parts of NumPy and SciPy imported on their first use, and not with the rest."""
    for name in _SELDOM_USED:
        package, _, part = name.rpartition(".")
        vars(import_module(package)).setdefault(part, _DeferredModule(name))


class _DeferredModule(ModuleType):
    """Stands for a module in its package, until importing that replaces it.

    `importlib.util.LazyLoader` is not safe with threads before Python 3.12.
    """

    def __getattr__(self, name: str) -> object:
        return getattr(import_module(self.__name__), name)


def exit_quickly(main: Callable[[], int]) -> NoReturn:
    """Run `main` and exit with its status, after threads and exit handlers but with nothing torn down.

    Freeing the modules and unloading the drivers takes long, and the system frees it all anyway.
    """
    statuses: list[int] = []

    @atexit.register  # before the others, so that it runs after them
    def leave() -> None:
        for status in statuses:
            with suppress(OSError, ValueError):
                sys.stdout.flush()
            os._exit(status)

    statuses.append(main())
    sys.exit(statuses[0])


def exit_within(seconds: float, status: int) -> None:
    """End the process if it is still there by then, as when a thread hangs in a read from a failing drive."""
    deadline = threading.Timer(seconds, os._exit, [status])
    deadline.daemon = True
    deadline.start()


def allow_heap_trimming() -> None:
    """Turn `trim_heap` on, and nothing else. This suits a Dask worker, whose threads are Dask's to tune."""
    _may_trim_heap.set()


def trim_heap() -> None:
    """Give the system the freed memory that glibc would keep, if an entry point has allowed that."""
    if _may_trim_heap.is_set():
        _call_glibc("malloc_trim", 0)


def map_large_blocks() -> None:
    """From now on keep large blocks out of the heap, if it may be trimmed. That costs page faults.

    glibc stops doing so once one is freed. A second x264 would then be in the heap, where the huge pages
    that it asks for make the gaps between its frames take memory too.
    """
    if _may_trim_heap.is_set():
        _call_glibc("mallopt", M_MMAP_THRESHOLD, LARGE_BLOCK)


def handle_interrupts(handler: Callable[[int, object], object]) -> None:
    """Install a handler for Ctrl-C and the signals that mean the same. One that is being ignored stays so."""
    for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK"):
        number = getattr(signal, name, None)
        if number and signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, handler)
    if hasattr(signal, "SIGXFSZ"):  # Intel's runtime would take a file that meets `ulimit -f` for a crash
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGXFSZ])


def lower_priority() -> None:
    """Let other processes have the CPU first, for good. It does nothing on Windows."""
    if hasattr(os, "nice"):
        os.nice(BACKGROUND_NICENESS)


@contextmanager
def preserved_environment(*names: str) -> Iterator[None]:
    """Restore these environment variables after the block, in which a dependency may change them."""
    with _environment_lock:  # or two threads could each restore the other's value
        before = {name: os.environ.get(name) for name in names}
        try:
            yield
        finally:
            for name, value in before.items():
                if value is None:
                    os.environ.pop(name, None)
                else:
                    os.environ[name] = value


@contextmanager
def temporary_environment(**values: str) -> Iterator[None]:
    """Set environment variables for a dependency that reads them inside the block, then restore them."""
    with preserved_environment(*values):
        os.environ.update(values)
        yield


@contextmanager
def preserved_signal_handlers() -> Iterator[None]:
    """Put back the signal handlers that an OpenCL runtime replaces inside the block.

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


def _interrupt_again(unraisable: "sys.UnraisableHookArgs") -> None:
    """Python drops an interrupt that is raised in a finalizer, so have the handler called again, after it."""
    if not issubclass(unraisable.exc_type, KeyboardInterrupt):
        sys.__unraisablehook__(unraisable)
        return
    later = threading.Timer(FINALIZER_SECONDS, _thread.interrupt_main, [signal.SIGTERM])
    later.daemon = True
    later.start()


def _call_glibc(name: str, *arguments: int) -> None:
    """Call a function of the C library, if this system has it."""
    if sys.platform == "linux" and (function := getattr(ctypes.CDLL(None), name, None)):
        function(*arguments)
