"""Cutting GoPro's telemetry and HiLights to a range. The format is GPMF, which GoPro publishes."""

import struct
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import datetime, timedelta
from typing import NamedTuple

from .boxes import Box

_HEADER = struct.Struct(">4scBH")
_GPS_TIME = "%y%m%d%H%M%S.%f"


class _Item(NamedTuple):
    key: bytes
    type: bytes  # a zero byte if it holds other items
    size: int  # of each row
    count: int  # type: ignore[assignment]  # hides tuple.count
    data: bytes

    def holding(self, data: bytes) -> "_Item":
        return self._replace(count=len(data) // self.size, data=data)

    def rows(self) -> list[bytes]:
        return [self.data[row * self.size : (row + 1) * self.size] for row in range(self.count)]

    def __bytes__(self) -> bytes:
        return _HEADER.pack(*self[:4]) + self.data + bytes(-len(self.data) % 4)


def trim_payload(payload: bytes, start: float, end: float, seconds: float) -> bytes:
    """A `gpmd` sample that lasts `seconds`, with only the readings between two fractions of it.

    Readers spread a sample's readings evenly over its duration, so a shorter sample must have fewer.
    """

    def trim(items: list[_Item]) -> list[_Item]:
        last = items[-1]  # what comes before the readings describes them
        described = [each for each in items if each.key != last.key]
        repeated = items[len(described) :]
        count = len(repeated) if len(repeated) > 1 else last.count
        if not count or not last.size:
            return items
        first = min(round(start * count), count - 1)
        after = max(round(end * count), first + 1)
        kept = (
            repeated[first:after] if len(repeated) > 1 else [last.holding(b"".join(last.rows()[first:after]))]
        )
        return [*(_later(each, seconds * first / count, count - after) for each in described), *kept]

    return _with_streams(payload, trim)


def move_hilights(udta: Box, start: float, end: float) -> None:
    """Keep the HiLights between two times, and count them from the first. Cameras have used two boxes."""
    first, length = round(start * 1000), (end - start) * 1000

    def moved(rows: list[bytes], times: int) -> bytes:
        """Each row begins with `times` times in milliseconds: the HiLight's own, then its in and out."""
        layout, kept = struct.Struct(f">{times}I"), []
        for row in rows:
            at = [each - first for each in layout.unpack_from(row)]
            if 0 <= at[0] < length:
                kept.append(
                    layout.pack(*(int(min(max(each, 0), length)) for each in at)) + row[layout.size :]
                )
        return b"".join(kept)

    def in_stream(items: list[_Item]) -> list[_Item]:
        return [
            each.holding(moved(each.rows(), 3)) if each.key == b"HLMT" and each.size >= 12 else each
            for each in items
        ]

    for box in udta.all("HMMT"):
        count = min(int.from_bytes(box.data[:4]), len(box.data) // 4 - 1)
        kept = moved([box.data[4 * row + 4 : 4 * row + 8] for row in range(count)], 1)
        box.data = ((len(kept) // 4).to_bytes(4) + kept).ljust(len(box.data), b"\0")
    for box in udta.all("GPMF"):
        box.data = _with_streams(box.data, in_stream).ljust(len(box.data), b"\0")


def _later(item: _Item, seconds: float, dropped: int) -> _Item:
    """A description of readings that begin `seconds` later, and lack the last `dropped`."""
    number = int.from_bytes(item.data)
    with suppress(ValueError, OverflowError):  # a GPS with no fix gives no date
        if item.key == b"STMP":  # the first reading's time, in microseconds
            return item.holding((number + round(seconds * 1e6)).to_bytes(len(item.data)))
        if item.key == b"TSMP":  # the count of readings so far
            return item.holding((number - dropped).to_bytes(len(item.data)))
        if item.key == b"GPSU":
            time = datetime.strptime(item.data.decode(), _GPS_TIME) + timedelta(seconds=seconds)
            return item.holding(time.strftime(_GPS_TIME)[:16].encode())
    return item


def _with_streams(data: bytes, change: Callable[[list[_Item]], list[_Item]]) -> bytes:
    """GPMF data in which the items of each stream have been changed."""
    items, end = [], 0
    for item in _items(data):
        end += len(bytes(item))
        if item.key == b"DEVC" and item.size:
            item = item.holding(_with_streams(item.data, change))
        elif item.key == b"STRM" and (inner := [*_items(item.data)]):
            item = item.holding(b"".join(map(bytes, change(inner))))
        items.append(item)
    return b"".join(map(bytes, items)) + data[end:]


def _items(data: bytes) -> Iterator[_Item]:
    at = 0
    while at + _HEADER.size <= len(data) and data[at]:
        key, kind, size, count = _HEADER.unpack_from(data, at)
        at, length = at + _HEADER.size, size * count
        if at + length > len(data):
            return
        yield _Item(key, kind, size, count, data[at : at + length])
        at += length + -length % 4
