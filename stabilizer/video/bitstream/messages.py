"""Bitstream messages: the pieces of metadata that travel with one frame, and their kinds."""

from enum import Enum
from typing import NamedTuple

# A message's type is its SEI payload type (ITU-T H.274). Other codecs' metadata is read into the same types.
PICTURE_TIMING = 1  # of H.264. Its payload here is the timecode as text, as the decoder has read it
USER_DATA_REGISTERED = 4  # under ITU-T T.35
USER_DATA_UNREGISTERED = 5  # begins with a UUID
DISPLAY_ORIENTATION = 47
TIME_CODE = 136
AMBIENT_VIEWING = 148
# These have no SEI type.
DOLBY_RPU, DOLBY_ENHANCEMENT_LAYER, MPEG2_USER_DATA, DV_PACKS = -1, -2, -3, -4
# A JPEG segment's type is its marker, from 0xFFE0 on.
JPEG_JFIF, JPEG_APP2, JPEG_ADOBE, JPEG_APP15, JPEG_COMMENT = 0xFFE0, 0xFFE2, 0xFFEE, 0xFFEF, 0xFFFE

UUID_SIZE = 16  # bytes
ATSC_PREFIX = b"\xb5\x00\x31"  # of T.35 data with captions, bar data or an active format description
_LCEVC_PREFIX, _FILM_GRAIN_PREFIX = b"\xb4\x00\x50", b"\xb5\x58\x90"
_ENCODER_SIGNATURES = (b"x264 - core", b"x265 (build", b"Lavc", b"CS=ITU601")


class MetadataKind(Enum):
    """The kind of metadata that a message holds. The value is its name in a warning."""

    DOLBY_VISION = "Dolby Vision"
    HDR10_PLUS = "HDR10+ data"
    HDR_VIVID = "HDR Vivid data"
    CAPTIONS = "the closed caption data"
    AMBIENT_VIEWING = "the description of the viewing conditions"
    ICC_PROFILE = "the ICC profile"
    SHAPE = "the description of the picture's shape"
    CAMERA = "the camera's data inside the video"  # and all that is of no other kind


# The kinds that show in a decoded frame's side data, whether the bitstream or the container held them.
KIND_BY_SIDE_DATA = {
    "DOVI_METADATA": MetadataKind.DOLBY_VISION,
    "DYNAMIC_HDR_PLUS": MetadataKind.HDR10_PLUS,
    "DYNAMIC_HDR_VIVID": MetadataKind.HDR_VIVID,
    "A53_CC": MetadataKind.CAPTIONS,
    "AMBIENT_VIEWING_ENVIRONMENT": MetadataKind.AMBIENT_VIEWING,
    "ICC_PROFILE": MetadataKind.ICC_PROFILE,
}
_KIND_BY_TYPE = {
    DOLBY_RPU: MetadataKind.DOLBY_VISION,
    DOLBY_ENHANCEMENT_LAYER: MetadataKind.DOLBY_VISION,
    AMBIENT_VIEWING: MetadataKind.AMBIENT_VIEWING,
    DISPLAY_ORIENTATION: MetadataKind.SHAPE,
    JPEG_JFIF: MetadataKind.SHAPE,
    JPEG_ADOBE: MetadataKind.SHAPE,
}
# By type and the start of the payload. The first that matches counts.
_KIND_BY_PREFIX = {
    (USER_DATA_REGISTERED, b"\xb5\x00\x3b"): MetadataKind.DOLBY_VISION,
    (USER_DATA_REGISTERED, ATSC_PREFIX + b"GA94\x08"): MetadataKind.DOLBY_VISION,  # as SMPTE ST 2094-10
    (USER_DATA_REGISTERED, b"\xb5\x00\x3c"): MetadataKind.HDR10_PLUS,
    (USER_DATA_REGISTERED, b"\x26\x00\x04"): MetadataKind.HDR_VIVID,
    (USER_DATA_REGISTERED, ATSC_PREFIX + b"GA94\x03"): MetadataKind.CAPTIONS,
    (USER_DATA_REGISTERED, ATSC_PREFIX): MetadataKind.SHAPE,
    (JPEG_APP2, b"ICC_PROFILE"): MetadataKind.ICC_PROFILE,
}


class BitstreamMessage(NamedTuple):
    """One piece of a frame's metadata in the bitstream: an SEI message, or another codec's equivalent."""

    type: int  # one of the constants above
    payload: bytes  # with no emulation prevention, except in a Dolby Vision RPU, which is a whole NAL unit
    repeated: bool = False  # if it came with an earlier frame, and nothing has replaced it

    @property
    def kind(self) -> MetadataKind:
        for (message_type, prefix), kind in _KIND_BY_PREFIX.items():
            if message_type == self.type and self.payload.startswith(prefix):
                return kind
        return _KIND_BY_TYPE.get(self.type, MetadataKind.CAMERA)

    @property
    def is_encoder_specific(self) -> bool:
        """Whether it fits only the source's encoding: an encoder's signature, LCEVC or film grain."""
        if self.type == USER_DATA_REGISTERED:
            return self.payload.startswith((_LCEVC_PREFIX, _FILM_GRAIN_PREFIX))
        text = self.payload[UUID_SIZE:] if self.type == USER_DATA_UNREGISTERED else self.payload
        return text.startswith(_ENCODER_SIGNATURES)
