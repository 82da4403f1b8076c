"""Arrays with a large row for each picture, which must not stay in memory however long the clip is.

They are worked through in `blocks`, and the result is `spooled`: it is a plain array while it is small.
"""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

import numpy as np

from . import spill
from .geometry import Array
from .spill import SpillFile
from .threads import check_cancelled

BLOCK = 768  # rows that are worked on at once: whole tiles of BLAS, so that it rounds as for all at once


class Spool:
    """An array in a `file`, which others may share. Indexing it gives a copy of those rows."""

    def __init__(self, parts: Iterable[Array] = (), file: SpillFile | None = None) -> None:
        self._file = file or SpillFile()
        self._offset = self._file.size
        self.shape: tuple[int, ...] = (0,)
        self.dtype: np.dtype[Any] = np.dtype(np.uint8)
        self._row_bytes = 0
        for each in parts:
            self.append(each)

    def __len__(self) -> int:
        return self.shape[0]

    def __getitem__(self, key: int | slice | Array) -> Array:
        if isinstance(key, slice) and key.step is None:
            rows = range(len(self))[key]
            return joined([self._read(at) for at in blocks(rows.stop, rows.start)])
        wanted = np.asarray(range(len(self))[key] if isinstance(key, int | slice) else key, int)
        result = np.empty(wanted.shape + self.shape[1:], self.dtype)
        for block in np.unique(wanted // BLOCK):
            own = wanted[inside := wanted // BLOCK == block]
            result[inside] = self._read(slice(own.min(), own.max() + 1))[own - own.min()]
        return result

    def __setitem__(self, key: slice, rows: Array) -> None:
        self._file.write(self._offset + key.indices(len(self))[0] * self._row_bytes, rows.astype(self.dtype))

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return np.asarray(self[:], dtype)

    def __deepcopy__(self, _: object) -> "Spool":
        return Spool(in_blocks(self))

    def __reduce__(self) -> tuple[type["Spool"], tuple[list[Array]]]:
        return Spool, ([*in_blocks(self)],)

    def append(self, rows: Array) -> None:
        """Add rows like the first that were added. It must be the last spool in its file."""
        count = len(self)
        if not count:
            self.dtype, self._row_bytes = rows.dtype, rows[:1].nbytes
        self.shape = count + len(rows), *rows.shape[1:]
        self[count:] = rows

    def _read(self, rows: slice) -> Array:
        if not 0 <= rows.start <= rows.stop <= len(self):
            raise IndexError(f"rows {rows.start} to {rows.stop} are not among {len(self)}")
        count = rows.stop - rows.start
        start = self._offset + rows.start * self._row_bytes
        data = self._file.read(slice(start, start + count * self._row_bytes))
        return np.frombuffer(data, self.dtype).reshape(count, *self.shape[1:])


Rows = Array | Spool


def blocks(stop: int, start: int = 0) -> Iterator[slice]:
    """The slices that cover these rows, cut at multiples of BLOCK. If there are no rows, one is empty."""
    check_cancelled()
    edges = [start, *range(start - start % BLOCK + BLOCK, stop, BLOCK), max(stop, start)]
    return map(slice, edges, edges[1:])


def in_blocks(rows: Rows, *, more: int = 0) -> Iterator[Array]:
    """Some rows, block by block. Each block also has `more` rows of the next, as differences need."""
    return (rows[at.start : at.stop + more] for at in blocks(len(rows) - more))


def joined(parts: Iterable[Array]) -> Array:
    """The parts end to end, in memory."""
    return np.concatenate([*parts])


def spooled(parts: Iterable[Array]) -> Rows:
    """The parts end to end: as an array if that is small, and otherwise in a temporary file."""
    unread, held, size = iter(parts), [], 0
    for each in unread:
        held.append(each)
        if (size := size + each.nbytes) > spill.IN_MEMORY_BYTES:
            return Spool(chain((held.pop(0) for _ in range(len(held))), unread))
    return held[0] if len(held) == 1 else joined(held)


def scaled(rows: Rows, shares: Array) -> Rows:
    """Each row times its one of `shares`, which may be one for all, in the rows' own precision."""
    each = np.broadcast_to(shares, len(rows)).astype(np.finfo(rows.dtype).dtype)
    each = each.reshape(-1, *[1] * (len(rows.shape) - 1))
    return spooled(rows[at] * each[at] for at in blocks(len(rows)))
