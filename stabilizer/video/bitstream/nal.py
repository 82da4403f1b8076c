"""Messages in H.264 and HEVC: SEI, and the NAL units of Dolby Vision."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from .messages import (
    AMBIENT_VIEWING,
    DISPLAY_ORIENTATION,
    DOLBY_ENHANCEMENT_LAYER,
    DOLBY_RPU,
    PICTURE_TIMING,
    TIME_CODE,
    USER_DATA_REGISTERED,
    USER_DATA_UNREGISTERED,
    BitstreamMessage,
)
from .picture_timing import with_timecode

_START_CODE = b"\0\0\1"
_LONG_START_CODE = b"\0" + _START_CODE
_ANY_START_CODE = re.compile(b"\0?" + _START_CODE)
_H264_SEI, _HEVC_PREFIX_SEI, _HEVC_SUFFIX_SEI = 6, 39, 40  # types of NAL unit
_DOLBY_BY_HEADER = {b"\x7c\x01": DOLBY_RPU, b"\x7e\x01": DOLBY_ENHANCEMENT_LAYER}  # in either codec

# The SEI types that mean the same in both codecs, and in any bitstream of theirs.
_PORTABLE_SEI_TYPES = {USER_DATA_REGISTERED, USER_DATA_UNREGISTERED, AMBIENT_VIEWING}
_SEI_TYPES = _PORTABLE_SEI_TYPES | {DISPLAY_ORIENTATION, TIME_CODE}
_SAME_CODEC_TYPES = _SEI_TYPES | {DOLBY_RPU, PICTURE_TIMING}
# An SEI message's type and size. Each is a sum of bytes, which goes on while they are 255.
_SEI_TYPE_AND_SIZE = re.compile(rb"(\xff*[^\xff])(\xff*[^\xff])")
_BARE_PICTURE_TIMING = re.compile(_START_CODE + b"\6\1\1(.)\x80", re.DOTALL)  # with a payload of one byte


@dataclass(frozen=True)
class NalSyntax:
    """The bitstream syntax of H.264 or HEVC, whose packets are runs of NAL units."""

    is_hevc: bool

    def parse(self, packet: bytes, extradata: bytes) -> Iterator[BitstreamMessage]:
        for unit in self._units(packet, extradata):
            if self._is_sei(unit):
                rbsp = unit[self._header_size :].replace(b"\0\0\3", b"\0\0")  # less emulation prevention
                yield from (each for each in _parse_sei(rbsp) if each.type in _SEI_TYPES)
            elif dolby_type := _DOLBY_BY_HEADER.get(unit[:2]):
                yield BitstreamMessage(dolby_type, unit if dolby_type == DOLBY_RPU else b"")

    def supports(self, message: BitstreamMessage, same_codec: bool) -> bool:
        return message.type in (_SAME_CODEC_TYPES if same_codec else _PORTABLE_SEI_TYPES)

    def insert(self, packet: bytes, messages: Sequence[BitstreamMessage]) -> bytes:
        """Add SEI before the first slice and RPUs at the end. The packet has start codes (Annex B)."""
        for message in messages:
            if message.type == PICTURE_TIMING:
                packet = _add_timecode(packet, message.payload.decode())
        # The offset and first three bytes of each NAL unit.
        heads = [
            (code.start(), packet[code.end() : code.end() + 3]) for code in _ANY_START_CODE.finditer(packet)
        ]
        slices = [(at, head) for at, head in heads if self._is_slice(head)]
        if not slices:
            return packet
        slice_offset, slice_head = slices[0]
        # The source's user data goes before the encoder's signature, as ExifTool reads only the first.
        offset = min([slice_offset, *(at for at, head in heads if self._is_unregistered_sei(head))])
        # In HEVC, the second byte of the header has the slice's layer and temporal ID.
        header = bytes([_HEVC_PREFIX_SEI << 1, slice_head[1]] if self.is_hevc else [_H264_SEI])
        sei = (_LONG_START_CODE + header + _sei_body(each) for each in messages if each.type in _SEI_TYPES)
        rpus = (_LONG_START_CODE + each.payload for each in messages if each.type == DOLBY_RPU)
        return b"".join([packet[:offset], *sei, packet[offset:], *rpus])

    @property
    def _header_size(self) -> int:
        return 2 if self.is_hevc else 1

    def _units(self, packet: bytes, extradata: bytes) -> Iterator[bytes]:
        """A packet's NAL units. Each follows a start code or, in MP4 and Matroska, its length."""
        size_offset = 21 if self.is_hevc else 4  # of `lengthSizeMinusOne` in hvcC and avcC
        if len(extradata) <= size_offset or extradata.startswith((_START_CODE, _LONG_START_CODE)):
            yield from filter(None, (unit.rstrip(b"\0") for unit in packet.split(_START_CODE)))
            return
        length_size = (extradata[size_offset] & 3) + 1
        offset = 0
        while length := int.from_bytes(packet[offset : offset + length_size]):
            offset += length_size
            if unit := packet[offset : offset + length]:
                yield unit
            offset += length

    def _unit_type(self, unit: bytes) -> int:
        return unit[0] >> 1 if self.is_hevc else unit[0] & 31

    def _is_sei(self, unit: bytes) -> bool:
        sei_types = (_HEVC_PREFIX_SEI, _HEVC_SUFFIX_SEI) if self.is_hevc else (_H264_SEI,)
        return len(unit) > 2 and self._unit_type(unit) in sei_types

    def _is_unregistered_sei(self, unit: bytes) -> bool:
        return self._is_sei(unit) and unit[self._header_size] == USER_DATA_UNREGISTERED

    def _is_slice(self, unit: bytes) -> bool:
        return self._unit_type(unit) in (range(32) if self.is_hevc else range(1, 6))


def hvcc_messages(hvcc: bytes) -> Iterator[BitstreamMessage]:
    """The messages in HEVC's decoder configuration record, which has an array of NAL units for each type."""
    syntax = NalSyntax(is_hevc=True)
    arrays = hvcc[22] if len(hvcc) > 22 and hvcc[0] else 0  # a first byte of zero begins a start code
    offset = 23
    for _ in range(arrays):
        units = int.from_bytes(hvcc[offset + 1 : offset + 3])
        offset += 3
        for _ in range(units):
            length = int.from_bytes(hvcc[offset : offset + 2])
            offset += 2
            yield from syntax.parse(hvcc[offset : offset + length], b"")
            offset += length


def _add_timecode(packet: bytes, timecode: str) -> bytes:
    """An H.264 packet with a timecode in its picture timing message, if it has a bare one."""
    bare = _BARE_PICTURE_TIMING.search(packet)
    if not bare:
        return packet
    body = _sei_body(BitstreamMessage(PICTURE_TIMING, with_timecode(bare[1], timecode)))
    header_end = bare.start() + len(_START_CODE) + 1
    return packet[:header_end] + body + packet[bare.end() :]


def _parse_sei(rbsp: bytes) -> Iterator[BitstreamMessage]:
    offset = 0
    while header := _SEI_TYPE_AND_SIZE.match(rbsp, offset):
        payload_type, size = sum(header[1]), sum(header[2])
        offset = header.end() + size
        if offset <= len(rbsp):
            yield BitstreamMessage(payload_type, rbsp[header.end() : offset])


def _sei_body(message: BitstreamMessage) -> bytes:
    """What follows the header in an SEI NAL unit that holds one message."""
    numbers = (b"\xff" * (each // 255) + bytes([each % 255]) for each in (message.type, len(message.payload)))
    rbsp = b"".join([*numbers, message.payload, b"\x80"])
    # Emulation prevention: a 3 follows two zeros wherever they could be taken for a start code.
    return re.sub(rb"\0\0(?=[\0-\3])", b"\0\0\3", rbsp)
