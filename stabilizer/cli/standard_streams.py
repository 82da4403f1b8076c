"""Standard output and standard error that are closed, full, or a pipe whose reader has left."""

import os
import sys
from typing import Any, TextIO

from ..core.errors import OutputError


def guard() -> None:
    """A failure of stdout becomes an OutputError. One of stderr is ignored, as there is nowhere to say it."""
    for name in ("stdin", "stdout", "stderr"):
        if getattr(sys, name) is None:
            # This takes the free descriptor, or a video would get it, and libraries would print into that.
            os.set_inheritable(descriptor := os.open(os.devnull, os.O_RDONLY), True)
            setattr(sys, name, os.fdopen(descriptor, "r" if name == "stdin" else "w"))
    sys.stdout, sys.stderr = _Guarded(sys.stdout, "standard output"), _Guarded(sys.stderr, None)


class _Guarded:
    """A text stream that is written at once. With no `name` for messages, it fails silently."""

    def __init__(self, stream: TextIO, name: str | None) -> None:
        self._stream, self._name = stream, name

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
