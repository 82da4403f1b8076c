"""Giving an AVI file its source's chunks, where cameras keep the date, EXIF and their maker's notes."""

import struct
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO, NamedTuple

from ...read.source import open_bytes

LARGEST = 2**22  # bytes of a chunk that is metadata, rather than media
_STRUCTURE = (b"avih", b"strl", b"odml", b"dmlh", b"vprp", b"movi", b"idx1", b"hdrl")


class Chunks(NamedTuple):
    """A file's metadata chunks, by where they lie."""

    top: bytes
    header: bytes  # in the list `hdrl`
    stream: bytes  # in the first list `strl`

    @classmethod
    def read(cls, path: Path, *, with_stream: bool) -> "Chunks":
        """A stream's `strd` is EXIF with Motion JPEG, but with other codecs it is about the old encoding."""
        with open_bytes(path) as file:
            top = _children(file, 0)
            header = _children(file, _start(top, b"hdrl"))
            stream = [each for each in _children(file, _start(header, b"strl")) if each.name == b"strd"]
            return cls(*(b"".join(_metadata(file, each)) for each in (top, header, stream * with_stream)))

    @property
    def padding(self) -> int:
        """What the muxer must leave free before the media, so that these fit in."""
        return sum(map(len, self)) + 8

    def restore(self, written: Path) -> None:
        """They take the place of the muxer's own tags and its padding, and the media stays where it is."""
        with written.open("r+b") as file:
            top = _children(file, 0)
            header = _children(file, _start(top, b"hdrl"))
            parts = [_read(file, each) for each in header]
            first = next(at for at, each in enumerate(header) if each.name == b"strl")
            parts[first] = _chunk(b"LIST", parts[first][8:] + self.stream)
            data = _chunk(b"LIST", b"".join([b"hdrl", *parts, self.header])) + self.top
            file.seek(12)
            file.write(data + _chunk(b"JUNK", bytes(_start(top, b"movi") - 12 - len(data) - 8)))


class _Chunk(NamedTuple):
    name: bytes  # for a list, its type
    start: int
    size: int  # with its header, and padded to be even


def _children(file: BinaryIO, start: int) -> list[_Chunk]:
    """The chunks of the list that begins at an offset. There are none at -1."""
    found: list[_Chunk] = []
    file.seek(max(start, 0))
    at, end = start + 12, start + 8 + int.from_bytes(file.read(8)[4:], "little")
    while start >= 0 and at + 8 <= end and file.seek(at) and len(head := file.read(12)) >= 8:
        name, size = struct.unpack_from("<4sI", head)
        if not any(name):  # the rest was never written
            break
        found.append(_Chunk(head[8:] if name == b"LIST" else name, at, 8 + size + size % 2))
        at += found[-1].size
    return found


def _start(chunks: list[_Chunk], name: bytes) -> int:
    return next((each.start for each in chunks if each.name == name), -1)


def _metadata(file: BinaryIO, chunks: list[_Chunk]) -> Iterator[bytes]:
    """Some makers write into the padding. Packets follow the media's list in a file that was cut short."""
    for each in chunks:
        if each.name not in _STRUCTURE and not each.name[:2].isdigit() and each.size <= LARGEST:
            data = _read(file, each)
            if len(data) == each.size and any(data[8:]):
                yield data


def _read(file: BinaryIO, chunk: _Chunk) -> bytes:
    file.seek(chunk.start)
    return file.read(chunk.size)


def _chunk(name: bytes, body: bytes) -> bytes:
    return struct.pack("<4sI", name, len(body)) + body
