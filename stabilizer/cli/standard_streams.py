"""Coping with standard streams that are closed, full, or a pipe whose reader has left."""

import os
import sys
from typing import Any, TextIO

from ..core.errors import OutputError


def guard() -> None:
    """Make a failure of stdout an OutputError, and ignore one of stderr, which cannot be reported."""
    for name in ("stdin", "stdout", "stderr"):
        if getattr(sys, name) is None:
            # Take the closed stream's descriptor, or a video would get it, and libraries would print there.
            descriptor = os.open(os.devnull, os.O_RDONLY)
            os.set_inheritable(descriptor, True)
            setattr(sys, name, os.fdopen(descriptor, "r" if name == "stdin" else "w"))
    sys.stdout = _GuardedStream(sys.stdout, "standard output")
    sys.stderr = _GuardedStream(sys.stderr, None)


class _GuardedStream:
    """An unbuffered wrapper of a text stream. A failed write raises OutputError, if it has a `name`."""

    def __init__(self, stream: TextIO, name: str | None) -> None:
        self._stream = stream
        self._name = name

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        if text == "":  # Typer probes with this, and would swallow the error
            return 0
        try:
            self._stream.write(text)
            self._stream.flush()
        except OSError as error:
            # Python would otherwise try again as it exits, and print that failure.
            os.dup2(os.open(os.devnull, os.O_WRONLY), self._stream.fileno())
            if self._name:
                raise OutputError(f"{self._name}: cannot be written: {error.strerror}") from error
        return len(text)
