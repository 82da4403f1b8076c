"""The interface for reading and writing a codec's messages, and the codecs that have it."""

from collections.abc import Iterator, Sequence
from typing import Protocol

from .dv import DvSyntax
from .jpeg import JpegSyntax
from .messages import BitstreamMessage
from .mpeg2 import Mpeg2Syntax
from .nal import NalSyntax
from .obu import ObuSyntax


class BitstreamSyntax(Protocol):
    """Parses and inserts the metadata messages in one codec's packets."""

    def parse(self, packet: bytes, extradata: bytes) -> Iterator[BitstreamMessage]:
        """The messages in a demuxer's packet."""

    def supports(self, message: BitstreamMessage, same_codec: bool) -> bool:
        """Whether a message can be inserted, given whether it was parsed from this codec."""

    def insert(self, packet: bytes, messages: Sequence[BitstreamMessage]) -> bytes:
        """An encoder's packet with these messages added."""


SYNTAX_BY_CODEC: dict[str, BitstreamSyntax] = {
    "h264": NalSyntax(is_hevc=False),
    "hevc": NalSyntax(is_hevc=True),
    "av1": ObuSyntax(),
    "mpeg2video": Mpeg2Syntax(),
    "mjpeg": JpegSyntax(),
    "dvvideo": DvSyntax(),
}
