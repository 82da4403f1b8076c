"""Printing lines and tables. Results go to stdout; errors, warnings and notes go to stderr."""

import json
import logging
import sys
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TextIO

UNWRAPPED_WIDTH = 1000  # columns, for a table that does not go to a terminal


def print_line(line: str, file: TextIO | None = None) -> None:
    """Print one escaped line, by default to stdout."""
    file = file or sys.stdout
    print(escaped(line, file), file=file, flush=True)


def print_json(fields: Mapping[str, object]) -> None:
    """Print one line of JSON, with paths as strings."""
    print_line(json.dumps(fields, default=str))


def print_error(message: str) -> None:
    print_line(f"error: {message}", sys.stderr)


def print_warning(message: str) -> None:
    print_line(f"warning: {message}", sys.stderr)


def print_clip_warnings(source: Path, warnings: Iterable[str]) -> None:
    for warning in warnings:
        print_warning(f"{source}: {warning}")


def print_note(message: str) -> None:
    print_line(f"note: {message}", sys.stderr)


def print_clip_notes(source: Path, notes: Iterable[str]) -> None:
    for note in notes:
        print_note(f"{source}: {note}")


def print_table(headings: Sequence[str], rows: Iterable[Sequence[str]], file: TextIO | None = None) -> None:
    """Print aligned columns with no borders, by default to stdout."""
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    file = file or sys.stdout
    table = Table(*(Column(heading, overflow="fold") for heading in headings), box=None, pad_edge=False)
    for row in rows:
        table.add_row(*(Text(escaped(cell, file)) for cell in row))
    console = Console(file=file, width=None if file.isatty() else UNWRAPPED_WIDTH)
    with console.capture() as captured:
        console.print(table)
    print(*(line.rstrip() for line in captured.get().splitlines()), sep="\n", file=file, flush=True)


def escaped(text: str, file: TextIO) -> str:
    """The text with backslash escapes for control characters, and for any that `file` cannot encode.

    A file's name may hold line breaks or terminal codes.
    """
    printable = "".join(repr(c)[1:-1] if c < " " or "\x7f" <= c <= "\x9f" else c for c in text)
    encoding = file.encoding or "utf-8"
    return printable.encode(encoding, "backslashreplace").decode(encoding)


class NoteHandler(logging.Handler):
    """A log handler that prints each distinct warning of the library once, as a `note:` line."""

    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self._printed: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        message = record.getMessage()
        if message not in self._printed:
            self._printed.add(message)
            print_note(message)
