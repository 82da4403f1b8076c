"""The command's handling of Ctrl-C, and of the signals that mean the same.

By default a signal ends the process at once. Inside `raising()` it raises KeyboardInterrupt instead.
"""

import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

from ..process import handle_interrupts
from .exit_status import INTERRUPTED

_raises = False
received = False  # whether a signal has come; a library may turn KeyboardInterrupt into an error of its own


def install_handlers() -> None:
    handle_interrupts(_on_signal)


def raising() -> AbstractContextManager[None]:
    """A block in which a signal raises KeyboardInterrupt, so that unfinished files are removed."""
    return _mode(raises=True)


def exiting() -> AbstractContextManager[None]:
    """A block in which a signal ends the process at once.

    It is for imports: there is nothing to remove yet, and compiled modules mishandle the exception.
    """
    return _mode(raises=False)


@contextmanager
def _mode(*, raises: bool) -> Iterator[None]:
    global _raises
    before = _raises
    _raises = raises
    try:
        yield
    finally:
        _raises = before


def _on_signal(*_: object) -> None:
    global received
    received = True
    if not _raises:
        os._exit(INTERRUPTED)
    raise KeyboardInterrupt
