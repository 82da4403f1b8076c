"""Messages in MPEG-2 video: its user data."""

import re
from collections.abc import Iterator, Sequence

from .messages import ATSC_PREFIX, MPEG2_USER_DATA, USER_DATA_REGISTERED, BitstreamMessage

_START_CODE = b"\0\0\1"
_USER_DATA, _FIRST_SLICE = _START_CODE + b"\xb2", _START_CODE + b"\1"
_USER_DATA_BODY = re.compile(_USER_DATA + b"(.+?)(?=" + _START_CODE + b")", re.DOTALL)
_ATSC_IDENTIFIERS = (b"GA94", b"DTG1")
_DVD_CAPTIONS = b"CC\x01\xf8"  # left out, as they count the frames of the source's group of pictures


class Mpeg2Syntax:
    """The bitstream syntax of MPEG-2 video. ATSC user data is parsed into the form that it has in SEI."""

    def parse(self, packet: bytes, extradata: bytes) -> Iterator[BitstreamMessage]:
        headers = packet[: packet.find(_FIRST_SLICE) + len(_START_CODE)]
        for data in _USER_DATA_BODY.findall(headers):
            if data.startswith(_ATSC_IDENTIFIERS):
                yield BitstreamMessage(USER_DATA_REGISTERED, ATSC_PREFIX + data)
            elif not data.startswith(_DVD_CAPTIONS):
                yield BitstreamMessage(MPEG2_USER_DATA, data)

    def supports(self, message: BitstreamMessage, same_codec: bool) -> bool:
        if message.type == USER_DATA_REGISTERED:  # MPEG-2 has no way to escape a start code
            return message.payload.startswith(ATSC_PREFIX) and _START_CODE not in message.payload
        return message.type == MPEG2_USER_DATA

    def insert(self, packet: bytes, messages: Sequence[BitstreamMessage]) -> bytes:
        """Add user data between the headers and the first slice."""
        headers, slice_code, slices = packet.partition(_FIRST_SLICE)
        user_data = (_USER_DATA + each.payload.removeprefix(ATSC_PREFIX) for each in messages)
        return b"".join([headers, *user_data, slice_code, slices])
