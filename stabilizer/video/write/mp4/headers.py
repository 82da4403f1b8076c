"""The movie, track and media headers (`mvhd`, `tkhd`, `mdhd`), which begin alike."""

import struct
from dataclasses import dataclass, replace
from typing import Any

from .boxes import Box


@dataclass(frozen=True)
class Header:
    created: int  # in seconds since 1904, or 0 if unknown
    modified: int
    number: int  # a track's identifier, or else the timescale
    duration: int
    rest: bytes

    @classmethod
    def of(cls, box: Box) -> "Header":
        layout = _layout(box.kind, box.data[0])
        created, modified, number, duration = layout.unpack_from(box.data, 4)
        return cls(created, modified, number, duration, box.data[4 + layout.size :])


def change_header(box: Box, **fields: Any) -> None:
    """Set some fields of a header. It becomes version 1 if a value needs 64 bits."""
    new = replace(Header.of(box), **fields)
    version = box.data[0] or int(max(new.created, new.modified, new.duration) >= 2**32)
    values = _layout(box.kind, version).pack(new.created, new.modified, new.number, new.duration)
    box.data = bytes([version]) + box.data[1:4] + values + new.rest


def headers_of(moov: Box) -> list[Box]:
    return [moov["mvhd"], *(trak[path] for trak in moov.all("trak") for path in ("tkhd", "mdia/mdhd"))]


def _layout(kind: str, version: int) -> struct.Struct:
    wide = "Q" if version else "I"
    return struct.Struct(f">2{wide}I{'4x' if kind == 'tkhd' else ''}{wide}")
