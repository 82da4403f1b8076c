"""Facts about a video track that FFmpeg reads but PyAV does not give.

A Matroska header that is written for a copy of the track spells them out.
"""

import io
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

import av
from av.bitstream import BitStreamFilterContext

# Element IDs from RFC 9559. The parents are Segment, Tracks, TrackEntry, Video and Colour.
_PARENTS = (0x18538067, 0x1654AE6B, 0xAE, 0xE0, 0x55B0)
_PIXEL_CROP = (0x54CC, 0x54BB, 0x54DD, 0x54AA)
_CHROMA_SITING = (0x55B7, 0x55B8)
_LOCATIONS = {(1, 2): 1, (2, 2): 2, (1, 1): 3, (2, 1): 4}  # FFmpeg's numbers, by siting across and down


class Crop(NamedTuple):
    """The pixels along each edge of the stored picture that a player leaves out."""

    left: int = 0
    top: int = 0
    right: int = 0
    bottom: int = 0

    def whole_size(self, cropped: tuple[int, int]) -> tuple[int, int]:
        return cropped[0] + self.left + self.right, cropped[1] + self.top + self.bottom


class TrackHeader(NamedTuple):
    chroma_location: int  # 0 if it is not stated
    crop: Crop  # the container's; the decoder applies the codec's own


def track_header(stream: av.VideoStream) -> TrackHeader:
    header, options = io.BytesIO(), {"allow_raw_vfw": "1"}
    with (
        suppress(av.FFmpegError, ValueError),
        av.open(header, "w", "matroska", container_options=options) as trial,
    ):
        # This copies the codec's parameters, and unlike a template it takes any codec.
        BitStreamFilterContext("null", stream, trial.add_mux_stream("h264"))
        trial.start_encoding()
    elements = dict(_elements(header.getvalue()))
    across, down, *crop = (int.from_bytes(elements.get(each, b"")) for each in _CHROMA_SITING + _PIXEL_CROP)
    return TrackHeader(_LOCATIONS.get((across, down), 0), Crop(*crop))


def _elements(data: bytes) -> Iterator[tuple[int, bytes]]:
    """The ID and content of each EBML element, with the children of `_PARENTS` in their place."""
    file = io.BytesIO(data)
    while name := _variable_integer(file):
        coded = _variable_integer(file)
        if (number := int.from_bytes(name)) not in _PARENTS:
            yield number, file.read(int.from_bytes(coded) & ((1 << 7 * len(coded)) - 1))


def _variable_integer(file: io.BytesIO) -> bytes:
    """The leading zeros of its first byte count the bytes that follow."""
    first = file.read(1)
    return first and first + file.read(8 - first[0].bit_length())
