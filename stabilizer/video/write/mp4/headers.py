"""The movie, track and media headers (`mvhd`, `tkhd`, `mdhd`), which begin alike."""

import struct
from dataclasses import dataclass, replace
from typing import Any

from ...boxes import Box


@dataclass(frozen=True)
class HeaderFields:
    """The fields that `mvhd`, `tkhd` and `mdhd` boxes have in common."""

    created: int  # in seconds since 1904, or 0 if unknown
    modified: int
    id_or_timescale: int  # the track's identifier in `tkhd`, and otherwise ticks a second
    duration: int  # in the track's timescale in `mdhd`, and otherwise in the movie's
    rest: bytes  # the fields that follow

    @classmethod
    def of(cls, box: Box) -> "HeaderFields":
        layout = _layout(box.type, box.data[0])
        created, modified, id_or_timescale, duration = layout.unpack_from(box.data, 4)
        return cls(created, modified, id_or_timescale, duration, box.data[4 + layout.size :])


def update_header(box: Box, **fields: Any) -> None:
    """Set some fields of a header. It becomes version 1 if a value needs 64 bits."""
    new = replace(HeaderFields.of(box), **fields)
    version = box.data[0] or int(max(new.created, new.modified, new.duration) >= 2**32)
    values = _layout(box.type, version).pack(new.created, new.modified, new.id_or_timescale, new.duration)
    box.data = bytes([version]) + box.data[1:4] + values + new.rest


def header_boxes(moov: Box) -> list[Box]:
    """The movie's `mvhd`, and each track's `tkhd` and `mdhd`."""
    return [moov["mvhd"], *(trak[path] for trak in moov.all("trak") for path in ("tkhd", "mdia/mdhd"))]


def _layout(box_type: str, version: int) -> struct.Struct:
    wide = "Q" if version else "I"
    return struct.Struct(f">2{wide}I{'4x' if box_type == 'tkhd' else ''}{wide}")
