"""The key-length-value items that GPMF, GoPro's published format for metadata, is made of."""

import struct
from collections.abc import Iterator
from typing import NamedTuple

_HEADER = struct.Struct(">4scBH")


class GpmfItem(NamedTuple):
    """One key-length-value item of GPMF."""

    key: bytes
    type: bytes  # a zero byte if it holds other items
    size: int  # of each row
    count: int  # type: ignore[assignment]  # hides tuple.count
    data: bytes

    def with_data(self, data: bytes) -> "GpmfItem":
        return self._replace(count=len(data) // self.size, data=data)

    def rows(self) -> list[bytes]:
        return [self.data[row * self.size : (row + 1) * self.size] for row in range(self.count)]

    def __bytes__(self) -> bytes:
        return _HEADER.pack(*self[:4]) + self.data + bytes(-len(self.data) % 4)


def parse_items(data: bytes) -> Iterator[GpmfItem]:
    """The items of one level, up to any padding or the first that is cut short."""
    at = 0
    while at + _HEADER.size <= len(data) and data[at]:
        key, value_type, size, count = _HEADER.unpack_from(data, at)
        at += _HEADER.size
        length = size * count
        if at + length > len(data):
            return
        yield GpmfItem(key, value_type, size, count, data[at : at + length])
        at += length + -length % 4
