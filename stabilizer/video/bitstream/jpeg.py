"""Messages in Motion JPEG: each image's application segments and comments."""

import struct
from collections.abc import Iterator, Sequence

from .messages import JPEG_ADOBE, JPEG_APP15, JPEG_COMMENT, JPEG_JFIF, BitstreamMessage

_START_OF_SCAN = 0xFFDA
_MARKER_SIZE = 2  # bytes. An image begins with a marker that has no body
# These segments hold the sizes of the source's fields or of its further images, which encoding changes.
_SIZE_SEGMENTS = (b"AVI1", b"mjpg", b"\0\0\0\0mjpg", b"MPF\0")


class JpegSyntax:
    """The bitstream syntax of Motion JPEG. A message is one segment, and its type is the marker."""

    def parse(self, packet: bytes, extradata: bytes) -> Iterator[BitstreamMessage]:
        for marker, _, body in _segments(packet):
            if marker == JPEG_ADOBE and body[11:12] != b"\1":  # it says RGB, and the output is YCbCr
                continue
            is_metadata = JPEG_JFIF <= marker <= JPEG_APP15 or marker == JPEG_COMMENT
            if is_metadata and not body.startswith(_SIZE_SEGMENTS):
                yield BitstreamMessage(marker, body)

    def supports(self, message: BitstreamMessage, same_codec: bool) -> bool:
        return message.type >= JPEG_JFIF

    def insert(self, packet: bytes, messages: Sequence[BitstreamMessage]) -> bytes:
        """Add the segments behind the encoder's JFIF, which must come first, or replace it with theirs."""
        marker, end, _ = next(_segments(packet), (None, 0, b""))
        rest_start = end if marker == JPEG_JFIF else _MARKER_SIZE
        head_end = _MARKER_SIZE if any(each.type == JPEG_JFIF for each in messages) else rest_start
        segments = (struct.pack(">HH", each.type, len(each.payload) + 2) + each.payload for each in messages)
        return b"".join([packet[:head_end], *segments, packet[rest_start:]])


def _segments(packet: bytes) -> Iterator[tuple[int, int, bytes]]:
    """The marker, end offset and body of each segment before the first scan."""
    start = _MARKER_SIZE
    while start + 4 <= len(packet) and packet[start] == 0xFF:
        marker, size = struct.unpack_from(">HH", packet, start)
        if marker == _START_OF_SCAN:
            return
        end = start + _MARKER_SIZE + size
        yield marker, end, packet[start + 4 : end]
        start = end
