"""A video track's container crop and chroma location, which FFmpeg reads but PyAV does not expose.

They are read back from a Matroska header that is written, in memory, for a copy of the track.
"""

import io
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

import av
from av.bitstream import BitStreamFilterContext

# Element IDs from RFC 9559.
_PARENTS = (0x18538067, 0x1654AE6B, 0xAE, 0xE0, 0x55B0)  # Segment, Tracks, TrackEntry, Video and Colour
_PIXEL_CROP = (0x54CC, 0x54BB, 0x54DD, 0x54AA)  # left, top, right and bottom
_CHROMA_SITING = (0x55B7, 0x55B8)  # horizontal and vertical
_CHROMA_LOCATIONS = {(1, 2): 1, (2, 2): 2, (1, 1): 3, (2, 1): 4}  # FFmpeg's numbers, by that siting


class Crop(NamedTuple):
    """The pixels along each edge of the stored frame that a player leaves out."""

    left: int = 0
    top: int = 0
    right: int = 0
    bottom: int = 0

    def uncropped_size(self, cropped: tuple[int, int]) -> tuple[int, int]:
        """The width and height before the crop, given those after it."""
        return cropped[0] + self.left + self.right, cropped[1] + self.top + self.bottom


class TrackHeader(NamedTuple):
    """What a container says of a video track beyond the attributes of PyAV's stream."""

    chroma_location: int  # by FFmpeg's numbers; 0 if it is not stated
    crop: Crop  # the container's; the decoder applies the codec's own


def track_header(stream: av.VideoStream) -> TrackHeader:
    elements = dict(_ebml_elements(_matroska_header(stream)))
    horizontal, vertical = (int.from_bytes(elements.get(each, b"")) for each in _CHROMA_SITING)
    crop = Crop(*(int.from_bytes(elements.get(each, b"")) for each in _PIXEL_CROP))
    return TrackHeader(_CHROMA_LOCATIONS.get((horizontal, vertical), 0), crop)


def _matroska_header(stream: av.VideoStream) -> bytes:
    header = io.BytesIO()
    with (
        suppress(av.FFmpegError, ValueError),
        av.open(header, "w", "matroska", container_options={"allow_raw_vfw": "1"}) as muxer,
    ):
        # This copies the codec's parameters, and unlike a template it takes any codec.
        BitStreamFilterContext("null", stream, muxer.add_mux_stream("h264"))
        muxer.start_encoding()
    return header.getvalue()


def _ebml_elements(data: bytes) -> Iterator[tuple[int, bytes]]:
    """The ID and content of each EBML element, with the children of `_PARENTS` in their place."""
    file = io.BytesIO(data)
    while coded_id := _read_vint(file):
        element_id, coded_size = int.from_bytes(coded_id), _read_vint(file)
        if element_id not in _PARENTS:
            value_bits = (1 << 7 * len(coded_size)) - 1
            yield element_id, file.read(int.from_bytes(coded_size) & value_bits)


def _read_vint(file: io.BytesIO) -> bytes:
    """The bytes of an EBML variable-size integer. The leading zeros of the first count those that follow."""
    first = file.read(1)
    return first and first + file.read(8 - first[0].bit_length())
