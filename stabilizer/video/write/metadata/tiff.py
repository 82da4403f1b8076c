"""TIFF's directories of tagged fields (IFDs), in which EXIF is stored too."""

import struct
from typing import NamedTuple, TypeAlias

import numpy as np

BYTE, SHORT, LONG, UNDEFINED = 1, 3, 4, 7
STRIP_OFFSETS, STRIP_BYTE_COUNTS, EXIF, GPS, MAKER_NOTE, INTEROP = 273, 279, 34665, 34853, 37500, 40965
_SUB_IFDS = {None: (EXIF, GPS), EXIF: (INTEROP,)}  # the directories that each may point to
# For each type of field, the bytes in a number and the numbers in a value. A fraction has two.
_TYPE_SIZES = {
    1: (1, 1), 2: (1, 1), 3: (2, 1), 4: (4, 1), 5: (4, 2), 6: (1, 1), 7: (1, 1), 8: (2, 1), 9: (4, 1),
    10: (4, 2), 11: (4, 1), 12: (8, 1), 129: (1, 1),
}  # fmt: skip
_MAGIC = {b"II*\0": "<", b"MM\0*": ">"}
_MAX_MAKER_NOTE_OFFSET = 1 << 16  # bytes; keeping a later place would take too much padding


class TiffField(NamedTuple):
    """The value of one tag in a TIFF directory."""

    type: int  # such as SHORT
    data: bytes  # little-endian, whatever the file is
    offset: int = 0  # where the file had it

    @classmethod
    def of(cls, *numbers: int, type: int = LONG) -> "TiffField":
        """A field that holds these unsigned integers."""
        return cls(type, np.array(numbers, f"<u{_TYPE_SIZES[type][0]}").tobytes())

    @property
    def numbers(self) -> list[int]:
        return list(map(int, np.frombuffer(self.data, f"<u{_TYPE_SIZES[self.type][0]}")))


Directory: TypeAlias = dict[int, "TiffField | Directory"]  # an IFD, by tag


class TiffTags(NamedTuple):
    """The tags of a TIFF file or an EXIF block, without any pixels."""

    directory: Directory  # the first
    byte_order: str = "<"  # as `struct` spells it
    has_thumbnail: bool = False  # in a second directory, which is not read


def read_tiff(data: bytes) -> TiffTags:
    """Parse the first directory and its sub-directories, passing over what is damaged.

    Raises ValueError if the data is not TIFF.
    """
    if not (byte_order := _MAGIC.get(data[:4])):
        raise ValueError("not TIFF")

    def unpack(layout: str, at: int) -> tuple[int, ...]:
        size = struct.calcsize(byte_order + layout)
        return struct.unpack(byte_order + layout, data[at : at + size].ljust(size, b"\0"))

    def read_directory(start: int, pointer_tag: int | None) -> Directory:
        found: Directory = {}
        budget = len(data)  # fields that overlap could otherwise add up to far more than the file
        for at in range(start + 2, min(start + 2 + 12 * unpack("H", start)[0], len(data) - 11), 12):
            tag, field_type, count, offset = unpack("HHII", at)
            if tag in _SUB_IFDS.get(pointer_tag, ()):
                found[tag] = found.get(tag) or read_directory(offset, tag)
            elif field_type in _TYPE_SIZES:
                width, numbers = _TYPE_SIZES[field_type]
                length = count * width * numbers
                if length <= 4:  # the value lies in place of its offset
                    offset = at + 8
                if length <= min(len(data) - offset, budget):
                    found[tag] = TiffField(
                        field_type,
                        _swap_bytes(data[offset : offset + length], field_type, byte_order),
                        offset,
                    )
                    budget -= length
        return found

    [first] = unpack("I", 4)
    [field_count] = unpack("H", first)
    [second] = unpack("I", first + 2 + 12 * field_count)
    return TiffTags(read_directory(first, None), byte_order, has_thumbnail=bool(second))


def write_tiff(directory: Directory, byte_order: str, strips: list[bytes] | None = None) -> bytes:
    """A TIFF file of one directory and, if it is an image, these strips of pixels."""
    out = bytearray(8)

    def append(data: bytes) -> int:
        out.extend(bytes(len(out) % 2) + data)  # offsets must be even
        return len(out) - len(data)

    # Many makers' notes hold offsets from the start of the file, so a note stays where it was.
    exif = directory.get(EXIF)
    note = exif.get(MAKER_NOTE) if isinstance(exif, dict) else None
    pinned = (
        note if isinstance(note, TiffField) and len(out) <= note.offset < _MAX_MAKER_NOTE_OFFSET else None
    )
    if pinned:
        out.extend(bytes(pinned.offset - len(out)) + _swap_bytes(pinned.data, pinned.type, byte_order))

    def pack_entry(tag: int, field: TiffField | Directory) -> bytes:
        field = TiffField.of(write_directory(field)) if isinstance(field, dict) else field
        data = _swap_bytes(field.data, field.type, byte_order)
        width, numbers = _TYPE_SIZES[field.type]
        if len(data) > 4:
            data = struct.pack(byte_order + "I", field.offset if field is pinned else append(data))
        return struct.pack(byte_order + "HHI4s", tag, field.type, len(field.data) // (width * numbers), data)

    def write_directory(fields: Directory) -> int:
        entries = [pack_entry(tag, fields[tag]) for tag in sorted(fields)]
        return append(struct.pack(byte_order + "H", len(entries)) + b"".join(entries) + bytes(4))

    if strips:
        directory = directory | {STRIP_OFFSETS: TiffField.of(*map(append, strips))}
    first = write_directory(directory)
    out[:8] = (b"II" if byte_order == "<" else b"MM") + struct.pack(byte_order + "HI", 42, first)
    return bytes(out)


def _swap_bytes(data: bytes, field_type: int, byte_order: str) -> bytes:
    """Convert a field's data between little-endian and `byte_order`."""
    return (
        data
        if byte_order == "<"
        else np.frombuffer(data, f"u{_TYPE_SIZES[field_type][0]}").byteswap().tobytes()
    )
