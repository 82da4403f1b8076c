"""A child process that runs one function at a time, so that a crash in a decoder takes nothing else down.

No pool library does this with less code: in loky 3.7 one crash fails every job, and Pebble 5.2 has no way
back for progress, no slot to pick a GPU by, and cancels with no clean-up (on Windows, whatever the handler).
"""

import _thread
import logging
import multiprocessing
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from ctypes import c_bool
from functools import partial
from multiprocessing import resource_tracker
from multiprocessing.connection import Connection
from typing import Any, NamedTuple

from ..core.errors import CancellingInterrupt, error_message
from ..pipeline.report import Progress, throttled
from ..process import (
    INTERRUPTED,
    defer_unused_imports,
    exit_within,
    lower_priority,
    take_ownership,
    trim_heap,
)

WorkFunction = Callable[..., Any]  # picklable; it takes its arguments, and then a Channel
GRACE_PERIOD = 5.0  # seconds that a worker has to clean up, before it is killed

_sending = threading.Lock()  # any thread of a worker may send


class WorkResult(NamedTuple):
    """A worker's last message about a call: what the function returned, or why it did not."""

    result: Any = None
    error: str = ""  # one line, if the function raised or the process died
    crashed: bool = False  # whether the process died


class LogMessage(NamedTuple):
    """The text of a warning that the library logged in a worker."""

    text: str


class _Told(NamedTuple):
    """What the parent tells a call that is running."""

    message: object


class Worker:
    """The parent's handle on a worker process, which starts when this is made.

    A `background` worker runs at a low priority. `connection` is there to wait on; read it with `receive`.
    """

    def __init__(self, *, background: bool = False) -> None:
        context = multiprocessing.get_context("spawn")  # OpenCL does not survive a fork
        self.connection, child_connection = context.Pipe()
        self._cancelled = context.RawValue(c_bool)  # shared, since a signal cannot say why it was sent
        arguments = child_connection, background, self._cancelled
        self._process = context.Process(target=_worker_main, args=arguments, daemon=True)
        with _sigint_blocked():
            self._process.start()
        self.pid = self._process.pid or 0
        child_connection.close()

    @property
    def alive(self) -> bool:
        return self._process.is_alive()

    def submit(self, work: WorkFunction, *arguments: object) -> None:
        """Have the worker call `work(*arguments, progress)`, without waiting for it."""
        with suppress(OSError):  # if it has died, `receive` reports that
            self.connection.send((work, arguments))

    def tell(self, message: object) -> None:
        """Pass something to the Channel of the call that is running."""
        with suppress(OSError):
            self.connection.send(_Told(message))

    def receive(self) -> object:
        """Wait for a Progress, a LogMessage, a WorkResult or a call's own message. A crash closes it."""
        try:
            message = self.connection.recv()
        except (EOFError, OSError):
            self.close()
            code = self._process.exitcode or 0
            cause = signal.strsignal(-code) if code < 0 else f"exit status {code}"
            return WorkResult(error=f"the process that worked on it died ({cause})", crashed=True)
        return message

    def interrupt(self) -> None:
        """Ask the worker to drop its work, clean up and exit, without waiting for it."""
        self.connection.close()  # which stops it when it next reports progress
        if sys.platform != "win32":  # there this kills it outright, and its unfinished file would stay
            self._process.terminate()

    def close(self, *, cancelled: bool = False) -> None:
        """Interrupt the worker and wait for it to exit. It is killed after the grace period.

        A render that is `cancelled` keeps no segments.
        """
        self._cancelled.value = cancelled
        self.interrupt()
        self._process.join(GRACE_PERIOD)
        self._process.kill()
        self._process.join()


class Channel:
    """A call's line to the parent. It is the call's ProgressCallback, and may carry other messages too."""

    def __init__(self, connection: Connection, cancelled: c_bool) -> None:
        self._connection, self._cancelled = connection, cancelled
        self._report = throttled(self.send)
        self._told: object = None

    def __call__(self, progress: Progress) -> None:
        self._report(progress)

    def send(self, message: object) -> None:
        with self._unwinding(), _sending:
            self._connection.send(message)

    def told(self, *, wait: bool = False) -> object:
        """The latest that the parent has told this call, or None. With `wait`, it waits for something new."""
        with self._unwinding():
            while wait or self._connection.poll():
                self._told, wait = self._connection.recv().message, False
        return self._told

    @contextmanager
    def _unwinding(self) -> Iterator[None]:
        try:
            yield
        except (EOFError, OSError):  # the parent is gone, or has interrupted it
            if threading.current_thread() is threading.main_thread():
                _ignore_sigterm()  # one may be on its way, and would cut the clean-up short
            raise _interrupt(self._cancelled) from None


@contextmanager
def _sigint_blocked() -> Iterator[None]:
    """Block SIGINT in this thread. A child inherits that, so Ctrl-C gets no traceback from its imports."""
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    resource_tracker.ensure_running()  # starting it would lift the block
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _worker_main(connection: Connection, background: bool, cancelled: c_bool) -> None:
    """The worker process: it answers calls until its connection closes or it gets SIGTERM."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides what Ctrl-C means
    take_ownership()
    defer_unused_imports()
    if background:
        lower_priority()
    logging.getLogger("stabilizer").addHandler(_ForwardingHandler(connection))

    with suppress(KeyboardInterrupt):  # SIGTERM may come just after the connection has closed
        # Until now there was nothing to unwind.
        signal.signal(signal.SIGTERM, partial(_on_sigterm, cancelled))
        threading.Thread(target=_end_with_parent, name="stabilizer-parent", daemon=True).start()
        with suppress(EOFError, OSError, KeyboardInterrupt):
            while True:
                if not isinstance(call := connection.recv(), _Told):  # that came too late for its call
                    work, arguments = call
                    connection.send(_call(work, arguments, Channel(connection, cancelled)))
                    trim_heap()
        _ignore_sigterm()  # it is on its way out already


def _end_with_parent() -> None:
    """Do what a parent that has died cannot: interrupt the worker, and end it after the grace period."""
    if parent := multiprocessing.parent_process():
        parent.join()
        exit_within(GRACE_PERIOD, INTERRUPTED)
        _thread.interrupt_main(signal.SIGTERM)


def _call(work: WorkFunction, arguments: tuple[object, ...], channel: Channel) -> WorkResult:
    try:
        return WorkResult(work(*arguments, channel))
    except Exception as error:
        return WorkResult(error=error_message(error))


def _on_sigterm(cancelled: c_bool, *_: object) -> None:
    """Unwind the worker as Ctrl-C would, which removes its unfinished files."""
    _ignore_sigterm()  # a second one would cut the clean-up short
    raise _interrupt(cancelled)


def _interrupt(cancelled: c_bool) -> KeyboardInterrupt:
    return CancellingInterrupt() if cancelled.value else KeyboardInterrupt()


def _ignore_sigterm() -> None:
    # Not SIG_IGN, with which Python prints a traceback for a signal that has just arrived.
    signal.signal(signal.SIGTERM, lambda *_: None)


class _ForwardingHandler(logging.Handler):
    """A log handler that sends a worker's warnings to its parent."""

    def __init__(self, connection: Connection) -> None:
        super().__init__(logging.WARNING)
        self._connection = connection

    def emit(self, record: logging.LogRecord) -> None:
        with suppress(OSError), _sending:  # the parent may have interrupted it
            self._connection.send(LogMessage(record.getMessage()))
