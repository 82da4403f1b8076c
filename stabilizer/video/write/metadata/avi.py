"""Giving an AVI file its source's chunks, where cameras keep the date, EXIF and their maker's notes."""

import struct
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO, NamedTuple

from ...read.demuxing import open_bytes

MAX_METADATA_BYTES = 2**22  # a larger chunk is taken for media
_STRUCTURAL_CHUNKS = (b"avih", b"strl", b"odml", b"dmlh", b"vprp", b"movi", b"idx1", b"hdrl")


class AviMetadata(NamedTuple):
    """An AVI file's metadata chunks as bytes, grouped by the list that they lie in."""

    top: bytes  # at the top level
    header: bytes  # in the list `hdrl`
    stream: bytes  # in the first list `strl`

    @classmethod
    def read(cls, path: Path, *, with_strd: bool) -> "AviMetadata":
        """Read a file's chunks. A stream's `strd` is EXIF with Motion JPEG, but otherwise a codec's state."""
        with open_bytes(path) as file:
            top = _children(file, 0)
            header = _children(file, _offset_of(top, b"hdrl"))
            stream = _children(file, _offset_of(header, b"strl"))
            strd = [each for each in stream if each.name == b"strd" and with_strd]
            return cls(*(b"".join(_metadata_chunks(file, each)) for each in (top, header, strd)))

    @property
    def padding(self) -> int:
        """The bytes that the muxer must leave free before the media, so that these chunks fit in."""
        return sum(map(len, self)) + 8

    def write_into(self, path: Path) -> None:
        """Write the chunks over a muxed file's own tags and padding. The media stays where it is."""
        with path.open("r+b") as file:
            top = _children(file, 0)
            header = _children(file, _offset_of(top, b"hdrl"))
            parts = [_read_chunk(file, each) for each in header]
            first_strl = next(at for at, each in enumerate(header) if each.name == b"strl")
            parts[first_strl] = _pack_chunk(b"LIST", parts[first_strl][8:] + self.stream)
            data = _pack_chunk(b"LIST", b"".join([b"hdrl", *parts, self.header])) + self.top
            media = next(each.start for each in top if each.name == b"movi")
            file.seek(12)  # past the RIFF header
            file.write(data + _pack_chunk(b"JUNK", bytes(media - 12 - len(data) - 8)))


class _RiffChunk(NamedTuple):
    """Where a chunk or a list lies in a RIFF file."""

    name: bytes  # for a list, its type
    start: int
    size: int  # with its header, and padded to be even


def _children(file: BinaryIO, start: int | None) -> list[_RiffChunk]:
    """The chunks of the list that begins at an offset, if there is such a list."""
    if start is None:
        return []
    found: list[_RiffChunk] = []
    file.seek(start)
    end = start + 8 + int.from_bytes(file.read(8)[4:], "little")
    at = start + 12
    while at + 8 <= end:
        file.seek(at)
        head = file.read(12)
        if len(head) < 8:
            break
        name, size = struct.unpack_from("<4sI", head)
        if not any(name):  # the rest was never written
            break
        found.append(_RiffChunk(head[8:] if name == b"LIST" else name, at, 8 + size + size % 2))
        at += found[-1].size
    return found


def _offset_of(chunks: list[_RiffChunk], name: bytes) -> int | None:
    return next((each.start for each in chunks if each.name == name), None)


def _metadata_chunks(file: BinaryIO, chunks: list[_RiffChunk]) -> Iterator[bytes]:
    """The bytes of those chunks that hold metadata.

    Some makers write into the padding, so that counts unless it is blank. In a file that was cut short,
    packets follow the media's list; their names begin with digits.
    """
    for each in chunks:
        if (
            each.name not in _STRUCTURAL_CHUNKS
            and not each.name[:2].isdigit()
            and each.size <= MAX_METADATA_BYTES
        ):
            data = _read_chunk(file, each)
            if len(data) == each.size and any(data[8:]):
                yield data


def _read_chunk(file: BinaryIO, chunk: _RiffChunk) -> bytes:
    file.seek(chunk.start)
    return file.read(chunk.size)


def _pack_chunk(name: bytes, body: bytes) -> bytes:
    return struct.pack("<4sI", name, len(body)) + body
