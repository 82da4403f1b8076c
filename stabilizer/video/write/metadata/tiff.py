"""TIFF's directories of tagged fields (IFDs), in which EXIF is stored too."""

import struct
from typing import NamedTuple, TypeAlias

import numpy as np

BYTE, SHORT, LONG, UNDEFINED = 1, 3, 4, 7
STRIP_OFFSETS, STRIP_LENGTHS, EXIF, GPS, MAKER_NOTE, INTEROP = 273, 279, 34665, 34853, 37500, 40965
_INNER = {None: (EXIF, GPS), EXIF: (INTEROP,)}  # the directories that each may point to
# For each type of field, the bytes in a number and the numbers in a value. A fraction has two.
_SIZES = {
    1: (1, 1), 2: (1, 1), 3: (2, 1), 4: (4, 1), 5: (4, 2), 6: (1, 1), 7: (1, 1), 8: (2, 1), 9: (4, 1),
    10: (4, 2), 11: (4, 1), 12: (8, 1), 129: (1, 1),
}  # fmt: skip
_MAGIC = {b"II*\0": "<", b"MM\0*": ">"}
_FURTHEST_NOTE = 1 << 16  # bytes; keeping a later place would take too much padding


class Field(NamedTuple):
    type: int
    data: bytes  # little-endian, whatever the file is
    offset: int = 0  # where the file had it

    @classmethod
    def of(cls, *numbers: int, type: int = LONG) -> "Field":
        return cls(type, np.array(numbers, f"<u{_SIZES[type][0]}").tobytes())

    @property
    def numbers(self) -> list[int]:
        return list(map(int, np.frombuffer(self.data, f"<u{_SIZES[self.type][0]}")))


Directory: TypeAlias = dict[int, "Field | Directory"]


class Tiff(NamedTuple):
    directory: Directory  # the first
    order: str = "<"  # as `struct` spells it
    has_thumbnail: bool = False  # in a second directory, which is not read


def read_tiff(data: bytes) -> Tiff:
    """Raises ValueError if it is not TIFF. A field or an inner directory that is damaged is passed over."""
    if not (order := _MAGIC.get(data[:4])):
        raise ValueError("not TIFF")

    def unpack(layout: str, at: int) -> tuple[int, ...]:
        size = struct.calcsize(order + layout)
        return struct.unpack(order + layout, data[at : at + size].ljust(size, b"\0"))

    def directory(start: int, name: int | None) -> Directory:
        found: Directory = {}
        unread = len(data)  # fields that overlap could otherwise add up to far more than the file
        for at in range(start + 2, min(start + 2 + 12 * unpack("H", start)[0], len(data) - 11), 12):
            tag, kind, count, offset = unpack("HHII", at)
            if tag in _INNER.get(name, ()):
                found[tag] = found.get(tag) or directory(offset, tag)
            elif kind in _SIZES:
                width, numbers = _SIZES[kind]
                offset = offset if (length := count * width * numbers) > 4 else at + 8
                if length <= min(len(data) - offset, unread):
                    found[tag] = Field(kind, _reordered(data[offset : offset + length], kind, order), offset)
                    unread -= length
        return found

    [first] = unpack("I", 4)
    return Tiff(directory(first, None), order, bool(unpack("I", first + 2 + 12 * unpack("H", first)[0])[0]))


def write_tiff(directory: Directory, order: str, strips: list[bytes] | None = None) -> bytes:
    """A file of one directory and, if it is a picture, these strips of pixels."""
    out = bytearray(8)

    def append(data: bytes) -> int:
        out.extend(bytes(len(out) % 2) + data)  # offsets must be even
        return len(out) - len(data)

    # Many makers' notes hold offsets from the start of the file, so a note stays where it was.
    note = inner.get(MAKER_NOTE) if isinstance(inner := directory.get(EXIF), dict) else None
    pinned = note if isinstance(note, Field) and len(out) <= note.offset < _FURTHEST_NOTE else None
    if pinned:
        out.extend(bytes(pinned.offset - len(out)) + _reordered(pinned.data, pinned.type, order))

    def entry(tag: int, field: Field | Directory) -> bytes:
        field = Field.of(write(field)) if isinstance(field, dict) else field
        data, (width, numbers) = _reordered(field.data, field.type, order), _SIZES[field.type]
        if len(data) > 4:
            data = struct.pack(order + "I", field.offset if field is pinned else append(data))
        return struct.pack(order + "HHI4s", tag, field.type, len(field.data) // (width * numbers), data)

    def write(fields: Directory) -> int:
        entries = [entry(tag, fields[tag]) for tag in sorted(fields)]
        return append(struct.pack(order + "H", len(entries)) + b"".join(entries) + bytes(4))

    if strips:
        directory = directory | {STRIP_OFFSETS: Field.of(*map(append, strips))}
    first = write(directory)
    out[:8] = (b"II" if order == "<" else b"MM") + struct.pack(order + "HI", 42, first)
    return bytes(out)


def _reordered(data: bytes, kind: int, order: str) -> bytes:
    """Between little-endian and `order`."""
    return data if order == "<" else np.frombuffer(data, f"u{_SIZES[kind][0]}").byteswap().tobytes()
