"""A text table of numbers, as loggers write it and spreadsheets save it, read in blocks."""

import codecs
import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from math import nan
from typing import BinaryIO, TextIO

import numpy as np

from ..core.geometry import Array

BLOCK = 1 << 18  # characters
MAX_LINE = 4096  # characters; a longer row is damage
FEW_LINES = 128  # only so many around a damaged one are parsed cell by cell
COMMON = 0.1  # the share of rows that makes their number of cells a right one
_QUOTED_DECIMAL = re.compile(r'"\s*([-+]?\d+),(\d+(?:[eE][-+]?\d+)?)\s*"')
_NOISE = "\"' \t\xa0\ufeff"


def as_text(file: BinaryIO) -> TextIO:
    """A file from its start, as UTF-8 or by its byte-order mark, with any kind of line ending."""
    is_wide = file.read(2) in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
    file.seek(0)
    return io.TextIOWrapper(file, "utf-16" if is_wide else "utf-8-sig", "replace")


def separator_of(heading: str) -> str:
    """What separates the cells of a line of names."""
    return next((each for each in ";,|\t" if each in heading.strip()), " ")


def with_commas(text: str, separator: str) -> str:
    """Whole lines, with only a comma between their cells, and decimal points."""
    if separator != ",":
        text = text.replace(",", ".")
        if separator == " ":
            text = "".join(",".join(line.split()) + "\n" for line in text.split("\n"))
        text = text.replace(separator, ",")
    elif '"' in text:
        text = _QUOTED_DECIMAL.sub(r"\1.\2", text)
    for each in _NOISE:
        if each in text:
            text = text.replace(each, "")
    if not text.isascii():
        text = text.replace("\N{MINUS SIGN}", "-")
    return text


def blocks_of(text: TextIO, separator: str, width: int) -> Iterator[Array]:
    """The remaining rows, as arrays (k, width), with NaN for what is not a number.

    A last line with no ending may have been cut in a number, so it is never used.
    """
    rest = ""
    while block := text.read(BLOCK):
        lines, _, rest = (rest + block).rpartition("\n")
        rest = rest if len(rest) <= MAX_LINE else "?"
        if (lines := with_commas(lines, separator)).strip(",\n"):
            yield _numbers(lines, width)
    if 0 < len(with_commas(rest, separator).strip(",\n").split(",")) < width and rest.strip(
        _NOISE + separator
    ):
        yield np.full((1, width), nan)


def _numbers(text: str, width: int) -> Array:
    lines = text.split("\n")
    # Integers are parsed much faster.
    kind = float if text.encode().translate(None, b"0123456789,-\n") else np.int64
    if (table := _clean_numbers(lines, width, kind)) is not None:
        return table
    tables = []
    for first in range(0, len(lines), FEW_LINES):
        table = _clean_numbers(few := lines[first : first + FEW_LINES], width, float)
        tables.append(_numbers_by_cell(few, width) if table is None else table)
    return np.concatenate(tables)


def _clean_numbers(lines: list[str], width: int, kind: type) -> Array | None:
    if lines[0].endswith(",") or lines[-1].endswith(","):
        lines = [line.rstrip(",") for line in lines]
    with suppress(ValueError, DeprecationWarning):  # older NumPy warns of an integer that overflows
        if any(map(str.strip, lines)):
            table: Array = np.loadtxt(lines, kind, comments=None, delimiter=",", ndmin=2)
            return table if table.shape[1] == width else None
    return None


def _numbers_by_cell(lines: list[str], width: int) -> Array:
    """A row with an unusual number of cells was cut short, or has run into the next."""
    rows = [line.split(",") for line in lines if line.strip(",") and not line.startswith("# ")]
    counts = Counter(map(len, rows))
    usual = {width} | {cells for cells, count in counts.items() if count > max(COMMON * len(rows), 2)}
    table = np.full((len(rows), width), nan)
    for numbers, row in zip(table, rows, strict=True):
        if len(row) in usual or (len(row) > width and not any(row[width:])):
            numbers[: len(row)] = [_number(cell) for cell in row[:width]]
    return table


def _number(cell: str) -> float:
    try:
        return float(cell)
    except ValueError:
        return nan
