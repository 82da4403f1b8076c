"""A process that does one piece of work at a time, so that a crash in a decoder takes nothing else down."""

import logging
import multiprocessing
import os
import signal
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from multiprocessing import resource_tracker
from multiprocessing.connection import Connection
from typing import Any, NamedTuple

from ..core.errors import one_line
from ..pipeline.report import Progress, ProgressCallback
from ..process import take_ownership

Work = Callable[..., Any]  # it takes its arguments, then `progress`
TELL_EVERY = 0.1  # seconds
GRACE = 5.0  # seconds to tidy up in, before it is killed


class Done(NamedTuple):
    result: Any = None
    error: str = ""  # if the work raised, or the process died
    crashed: bool = False


class Note(NamedTuple):
    text: str


class Worker:
    def __init__(self, *, background: bool = False) -> None:
        """One in the `background` leaves the processor to whatever else wants it."""
        context = multiprocessing.get_context("spawn")  # OpenCL does not survive a fork
        self.connection, theirs = context.Pipe()
        self._process = context.Process(target=_serve, args=(theirs, background), daemon=True)
        with _deaf_to_ctrl_c():
            self._process.start()
        self.pid = self._process.pid or 0
        theirs.close()

    def start(self, work: Work, *arguments: object) -> None:
        with suppress(OSError):  # if it has died, `receive` says so
            self.connection.send((work, arguments))

    def receive(self) -> Progress | Note | Done:
        """Waits for the next message. After a crash, the worker is of no more use."""
        try:
            message: Progress | Note | Done = self.connection.recv()
        except (EOFError, OSError):
            self.close()
            code = self._process.exitcode or 0
            cause = signal.strsignal(-code) if code < 0 else f"exit status {code}"
            return Done(error=f"the process that worked on it died ({cause})", crashed=True)
        return message

    def interrupt(self) -> None:
        """Tell it to drop its work and end, without waiting."""
        self.connection.close()  # which stops it when it next tells its progress
        if sys.platform != "win32":  # there this kills it outright, and its unfinished file would stay
            self._process.terminate()

    @property
    def alive(self) -> bool:
        return self._process.is_alive()

    def close(self) -> None:
        self.interrupt()
        self._process.join(GRACE)
        self._process.kill()
        self._process.join()


@contextmanager
def _deaf_to_ctrl_c() -> Iterator[None]:
    """A child inherits this, so Ctrl-C gets no traceback from it while it is still importing."""
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    resource_tracker.ensure_running()  # starting it would lift the block
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def throttled(tell: ProgressCallback) -> ProgressCallback:
    last = 0.0

    def sometimes(progress: Progress) -> None:
        nonlocal last
        if time.monotonic() > last + TELL_EVERY:
            last = time.monotonic()
            tell(progress)

    return sometimes


class _Forwarder(logging.Handler):
    def __init__(self, connection: Connection) -> None:
        super().__init__(logging.WARNING)
        self._connection = connection

    def emit(self, record: logging.LogRecord) -> None:
        self._connection.send(Note(record.getMessage()))


def _stop(*_: object) -> None:
    signal.signal(signal.SIGTERM, lambda *_: None)  # a second one would cut the tidying short
    raise KeyboardInterrupt


def _serve(connection: Connection, background: bool) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides what Ctrl-C means
    signal.signal(signal.SIGTERM, _stop)
    take_ownership()
    if background and hasattr(os, "nice"):
        os.nice(10)
    logging.getLogger("stabilizer").addHandler(_Forwarder(connection))

    def tell(progress: Progress) -> None:
        try:
            connection.send(progress)
        except OSError:  # the parent is gone
            raise KeyboardInterrupt from None

    def do(work: Callable[..., Any], arguments: tuple[object, ...]) -> Done:
        try:
            return Done(work(*arguments, throttled(tell)))
        except Exception as error:
            return Done(error=one_line(error))

    with suppress(KeyboardInterrupt):  # SIGTERM may come just after the connection has closed
        with suppress(EOFError, OSError, KeyboardInterrupt):
            while True:
                connection.send(do(*connection.recv()))
        signal.signal(signal.SIGTERM, signal.SIG_IGN)  # it is on its way out already
