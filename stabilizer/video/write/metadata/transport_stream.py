"""Giving a transport stream its source's descriptors, of which FFmpeg's muxer writes only a few.

They say how the sound is laid out, that the video has Dolby Vision, and what the programme is called.
The tables are those of ISO/IEC 13818-1 and ETSI EN 300 468.
"""

import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import BinaryIO, NamedTuple

import numpy as np

from ...read.source import open_bytes
from ..changes import Muxed

PACKET = 188
PMT, SDT = 0x02, 0x42  # the identifiers of the programme map and service description tables
_NULL_PID = b"\x1f\xff"
_BLOCK = 4096  # packets that are read at once
_SEARCHED = 16  # blocks, in which every table is repeated
_REGISTRATION, _DOLBY_VISION = 0x05, 0xB0  # tags of descriptors


class _Entry(NamedTuple):
    """A stream of a PMT, or a service of an SDT."""

    head: bytes  # its type and PID, or its service's number and flags
    flags: int
    descriptors: bytes


class _Table(NamedTuple):
    head: bytes
    entries: list[_Entry]

    @classmethod
    def parse(cls, section: bytes) -> "_Table":
        at = head = 11 if section[0] == SDT else 12 + _low_bits(section[10:12], 12)
        entries = []
        while at + 5 <= len(section) - 4:
            end = at + 5 + _low_bits(section[at + 3 : at + 5], 12)
            entries.append(_Entry(section[at : at + 3], section[at + 3] >> 4, section[at + 5 : end]))
            at = end
        return cls(section[:head], entries)

    def __bytes__(self) -> bytes:
        rows = (head + (flags << 12 | len(data)).to_bytes(2) + data for head, flags, data in self.entries)
        body = self.head[3:] + b"".join(rows)
        section = self.head[:1] + ((self.head[1] & 0xF0) << 8 | len(body) + 4).to_bytes(2) + body
        return section + _crc(section).to_bytes(4)


def restore_descriptors(source: Path, written: Path, tracks: Sequence[Muxed], *, names: bool) -> None:
    """Rewrite the tables of a file whose streams are `tracks`. `names` includes the programme's name."""
    streams: dict[int, _Entry] = {}
    services: dict[bytes, bytes] = {}
    programme = b""
    with open_bytes(source) as file:
        for table in map(_Table.parse, {each for _, each in _sections(file, _SEARCHED) if not _crc(each)}):
            if table.head[0] == SDT:
                services |= {each.head[:2]: each.descriptors for each in table.entries}
            elif tracks[0].id in (found := {_low_bits(each.head, 13): each for each in table.entries}):
                streams, programme = found, table.head[3:5]

    def restored(section: bytes) -> bytes:
        head, entries = _Table.parse(section)
        if head[0] == PMT:
            entries = [
                _of_stream(new, streams.get(track.id), track)
                for new, track in zip(entries, tracks, strict=False)
            ]
        elif names and programme in services:
            entries = [entries[0]._replace(descriptors=services[programme])]
        return bytes(_Table(head, entries))

    with written.open("r+b") as file:
        changed: dict[bytes, bytes] = {}
        for offset, section in _sections(file):
            if section[0] == SDT and not services:  # the muxer's own, with a made-up name
                file.seek(offset - 4)
                file.write(_NULL_PID)
                continue
            new = changed.get(section) or changed.setdefault(section, restored(section))
            if len(new) <= PACKET - 5:
                file.seek(offset)
                file.write(new.ljust(PACKET - 5, b"\xff"))


def _of_stream(new: _Entry, old: _Entry | None, track: Muxed) -> _Entry:
    """Most of a video's descriptors are about its old encoding."""
    if old is None or old.head[0] != new.head[0]:
        return new
    if track.copied:
        return new._replace(descriptors=old.descriptors)
    holding = {_REGISTRATION: not track.changes.format, _DOLBY_VISION: track.dolby_vision}
    kept = {each[0]: each for each in _descriptors(old.descriptors) if holding.get(each[0])}
    own = (each for each in _descriptors(new.descriptors) if each[0] not in kept)
    return new._replace(descriptors=b"".join([*kept.values(), *own]))


def _descriptors(data: bytes) -> Iterator[bytes]:
    while len(data) > 1:
        yield data[: 2 + data[1]]
        data = data[2 + data[1] :]


def _sections(file: BinaryIO, blocks: int | None = None) -> Iterator[tuple[int, bytes]]:
    """The offset and bytes of each PMT and SDT that has a packet to itself."""
    size = PACKET if file.read(2 * PACKET)[::PACKET] == b"GG" else PACKET + 4  # M2TS has a time before each
    step = size * _BLOCK
    for start in range(0, file.seek(0, 2), step)[:blocks]:
        file.seek(start)
        block = file.read(step)
        packets = np.frombuffer(block, np.uint8, len(block) // size * size).reshape(-1, size)[:, -PACKET:]
        opening = (packets[:, 1] & 0x40 > 0) & (packets[:, 3] & 0x30 == 0x10) & (packets[:, 4] == 0)
        for number in np.flatnonzero(opening & np.isin(packets[:, 5], (PMT, SDT))).tolist():
            payload = packets[number, 5:].tobytes()
            if 16 <= (length := 3 + _low_bits(payload[1:3], 12)) <= len(payload):
                yield start + (number + 1) * size - len(payload), payload[:length]


def _low_bits(data: bytes, bits: int) -> int:
    return int.from_bytes(data) & ((1 << bits) - 1)


def _crc(data: bytes) -> int:
    """CRC-32/MPEG-2, which is 0 for a section that ends in its own. It is zlib's, mirrored."""
    mirrored = bytes(int(f"{byte:08b}"[::-1], 2) for byte in data)
    return int(f"{zlib.crc32(mirrored) ^ 0xFFFFFFFF:032b}"[::-1], 2)
