"""Giving a transport stream its source's descriptors, of which FFmpeg's muxer writes only a few.

They say how the audio is laid out, that the video has Dolby Vision, and what the programme is called.
The tables are those of ISO/IEC 13818-1 and ETSI EN 300 468.
"""

import zlib
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import BinaryIO, NamedTuple

import numpy as np

from ...read.demuxing import open_bytes
from ..muxing import MuxedTrack

PACKET_SIZE = 188
_MAX_SECTION_SIZE = PACKET_SIZE - 5  # in one packet, after its header and pointer field
PMT, SDT = 0x02, 0x42  # the identifiers of the programme map and service description tables
_NULL_PID = b"\x1f\xff"
_BLOCK_PACKETS = 4096  # that are read at once
_BLOCKS_SEARCHED = 16  # enough, as every table is repeated
_REGISTRATION, _DOLBY_VISION = 0x05, 0xB0  # tags of descriptors


class _TableEntry(NamedTuple):
    """One entry of a table: a stream of a PMT, or a service of an SDT."""

    head: bytes  # its type and PID, or its service's number and flags
    flags: int
    descriptors: bytes


class _TableSection(NamedTuple):
    """A section of a programme map table (PMT) or a service description table (SDT)."""

    head: bytes  # all that comes before the entries
    entries: list[_TableEntry]

    @classmethod
    def parse(cls, section: bytes) -> "_TableSection":
        at = head = 11 if section[0] == SDT else 12 + _low_bits(section[10:12], 12)
        entries = []
        while at + 5 <= len(section) - 4:
            end = at + 5 + _low_bits(section[at + 3 : at + 5], 12)
            entries.append(_TableEntry(section[at : at + 3], section[at + 3] >> 4, section[at + 5 : end]))
            at = end
        return cls(section[:head], entries)

    def __bytes__(self) -> bytes:
        rows = (head + (flags << 12 | len(data)).to_bytes(2) + data for head, flags, data in self.entries)
        body = self.head[3:] + b"".join(rows)
        section = self.head[:1] + ((self.head[1] & 0xF0) << 8 | len(body) + 4).to_bytes(2) + body
        return section + _crc(section).to_bytes(4)


class _SourceTables(NamedTuple):
    """What the source's PMT and SDT say of the programme that is read."""

    streams: dict[int, _TableEntry]  # by PID
    service_descriptors: bytes | None
    has_services: bool  # whether the file lists any, for this programme or another


def restore_descriptors(
    source: Path, output: Path, tracks: Sequence[MuxedTrack], *, service_name: bool
) -> None:
    """Rewrite the tables of `output`, whose streams are `tracks`, with the source's descriptors.

    `service_name` restores the programme's name too.
    """
    tables = _read_source_tables(source, tracks[0].source_id)

    @cache  # each table is repeated several times a second
    def restored(section: bytes) -> bytes:
        head, entries = _TableSection.parse(section)
        if head[0] == PMT:
            entries = [
                _merge_stream_entry(muxed, tables.streams.get(track.source_id), track)
                for muxed, track in zip(entries, tracks, strict=False)
            ]
        elif service_name and tables.service_descriptors is not None:
            entries = [entries[0]._replace(descriptors=tables.service_descriptors)]
        return bytes(_TableSection(head, entries))

    with output.open("r+b") as file:
        for offset, section in _sections(file):
            if section[0] == SDT and not tables.has_services:  # the muxer's own, with a made-up name
                file.seek(offset - 4)  # to its PID
                file.write(_NULL_PID)
                continue
            replacement = restored(section)
            if len(replacement) <= _MAX_SECTION_SIZE:
                file.seek(offset)
                file.write(replacement.ljust(_MAX_SECTION_SIZE, b"\xff"))


def _read_source_tables(path: Path, pid: int) -> _SourceTables:
    """The tables of the programme that has a stream with this PID."""
    streams: dict[int, _TableEntry] = {}
    services: dict[bytes, bytes] = {}
    programme = b""
    with open_bytes(path) as file:
        intact = {section for _, section in _sections(file, _BLOCKS_SEARCHED) if not _crc(section)}
    for table in map(_TableSection.parse, intact):
        if table.head[0] == SDT:
            services |= {entry.head[:2]: entry.descriptors for entry in table.entries}
        elif pid in (by_pid := {_low_bits(entry.head, 13): entry for entry in table.entries}):
            streams = by_pid
            programme = table.head[3:5]
    return _SourceTables(streams, services.get(programme), has_services=bool(services))


def _merge_stream_entry(muxed: _TableEntry, source: _TableEntry | None, track: MuxedTrack) -> _TableEntry:
    """The muxer's PMT entry for a stream, with those of the source's descriptors that are still valid.

    Most of a video's are about its old encoding.
    """
    if source is None or source.head[0] != muxed.head[0]:
        return muxed
    if track.copied:
        return muxed._replace(descriptors=source.descriptors)
    still_valid = {_REGISTRATION: not track.changes.format, _DOLBY_VISION: track.dolby_vision}
    kept = {each[0]: each for each in _descriptors(source.descriptors) if still_valid.get(each[0])}
    generated = (each for each in _descriptors(muxed.descriptors) if each[0] not in kept)
    return muxed._replace(descriptors=b"".join([*kept.values(), *generated]))


def _descriptors(data: bytes) -> Iterator[bytes]:
    while len(data) > 1:
        yield data[: 2 + data[1]]
        data = data[2 + data[1] :]


def _sections(file: BinaryIO, blocks: int | None = None) -> Iterator[tuple[int, bytes]]:
    """The offset and bytes of each PMT and SDT that has a packet to itself, in the first `blocks` or all."""
    is_plain = file.read(2 * PACKET_SIZE)[::PACKET_SIZE] == b"GG"  # two sync bytes
    size = PACKET_SIZE if is_plain else PACKET_SIZE + 4  # M2TS has a timestamp before each packet
    step = size * _BLOCK_PACKETS
    for start in range(0, file.seek(0, 2), step)[:blocks]:
        file.seek(start)
        block = file.read(step)
        rows = np.frombuffer(block, np.uint8, len(block) // size * size).reshape(-1, size)
        packets = rows[:, -PACKET_SIZE:]
        # A payload starts here, with no adaptation field, and a pointer field of zero.
        starts_section = (packets[:, 1] & 0x40 > 0) & (packets[:, 3] & 0x30 == 0x10) & (packets[:, 4] == 0)
        for number in np.flatnonzero(starts_section & np.isin(packets[:, 5], (PMT, SDT))).tolist():
            payload = packets[number, 5:].tobytes()
            if 16 <= (length := 3 + _low_bits(payload[1:3], 12)) <= len(payload):
                yield start + (number + 1) * size - len(payload), payload[:length]


def _low_bits(data: bytes, bits: int) -> int:
    return int.from_bytes(data) & ((1 << bits) - 1)


def _crc(data: bytes) -> int:
    """CRC-32/MPEG-2, which is 0 for a section that ends in its own. It is zlib's, mirrored."""
    mirrored = bytes(int(f"{byte:08b}"[::-1], 2) for byte in data)
    return int(f"{zlib.crc32(mirrored) ^ 0xFFFFFFFF:032b}"[::-1], 2)
