"""Messages in AV1: the metadata OBUs (open bitstream units) that hold ITU-T T.35 data."""

from collections.abc import Iterator, Sequence

from .messages import USER_DATA_REGISTERED, BitstreamMessage

_OBU_FRAME_HEADER, _OBU_METADATA, _OBU_FRAME = 3, 5, 6
_HAS_SIZE, _HAS_EXTENSION = 2, 4  # flags in an OBU's header
_METADATA_ITUT_T35 = b"\4"
_TRAILING_BITS = b"\x80"


class ObuSyntax:
    """The bitstream syntax of AV1. T.35 metadata is parsed into the form that it has in SEI."""

    def parse(self, packet: bytes, extradata: bytes) -> Iterator[BitstreamMessage]:
        for obu_type, _, body in _obus(packet):
            if obu_type == _OBU_METADATA and body.startswith(_METADATA_ITUT_T35):
                yield BitstreamMessage(
                    USER_DATA_REGISTERED, body[1:].rstrip(b"\0").removesuffix(_TRAILING_BITS)
                )

    def supports(self, message: BitstreamMessage, same_codec: bool) -> bool:
        return message.type == USER_DATA_REGISTERED

    def insert(self, packet: bytes, messages: Sequence[BitstreamMessage]) -> bytes:
        """Add metadata OBUs before the packet's last frame, which is the one shown."""
        frames = (at for obu_type, at, _ in _obus(packet) if obu_type in (_OBU_FRAME_HEADER, _OBU_FRAME))
        offset = max(frames, default=len(packet))
        bodies = (_METADATA_ITUT_T35 + each.payload + _TRAILING_BITS for each in messages)
        obus = (bytes([_OBU_METADATA << 3 | _HAS_SIZE]) + _leb128(len(body)) + body for body in bodies)
        return b"".join([packet[:offset], *obus, packet[offset:]])


def _obus(packet: bytes) -> Iterator[tuple[int, int, bytes]]:
    """The type, offset and body of each OBU, up to any that does not state its size."""
    start = 0
    while start < len(packet) and (header := packet[start]) & _HAS_SIZE:
        header_size = 2 if header & _HAS_EXTENSION else 1
        size, body_start = _read_leb128(packet, start + header_size)
        yield header >> 3 & 15, start, packet[body_start : body_start + size]
        start = body_start + size


def _read_leb128(data: bytes, offset: int) -> tuple[int, int]:
    """The number at `offset`, and the offset after it."""
    number = 0
    for place, byte in enumerate(data[offset : offset + 8]):
        number |= (byte & 127) << 7 * place
        offset += 1
        if byte < 128:
            break
    return number, offset


def _leb128(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + _leb128(number >> 7)
