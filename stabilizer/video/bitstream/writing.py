"""Adding a source frame's messages to the packet that is encoded from it, where they are still true."""

from collections.abc import Sequence
from typing import Any

import av

from ..changes import VideoChanges
from .messages import (
    DOLBY_ENHANCEMENT_LAYER,
    JPEG_JFIF,
    PICTURE_TIMING,
    TIME_CODE,
    BitstreamMessage,
    MetadataKind,
)
from .syntax import SYNTAX_BY_CODEC

_DYNAMIC_HDR_KINDS = (MetadataKind.DOLBY_VISION, MetadataKind.HDR10_PLUS, MetadataKind.HDR_VIVID)
_COLOUR_KINDS = (*_DYNAMIC_HDR_KINDS, MetadataKind.AMBIENT_VIEWING, MetadataKind.ICC_PROFILE)
_TIMECODE_TYPES = (PICTURE_TIMING, TIME_CODE)


class MessageWriter:
    """Adds the source's messages to the packets of one encoded stream, and records what it had to drop.

    `first` has the messages of the source's first frame. `keeps_metadata` is whether the camera's data is
    wanted, and `signals_dolby` whether the container can hold Dolby Vision's configuration.
    """

    def __init__(
        self,
        codec: str,
        changes: VideoChanges,
        first: Sequence[BitstreamMessage],
        *,
        keeps_metadata: bool,
        signals_dolby: bool,
    ) -> None:
        self._codec = codec
        self._syntax = SYNTAX_BY_CODEC.get(codec)
        self._changes = changes
        self._keeps_metadata = keeps_metadata
        self._signals_dolby = signals_dolby
        self._has_enhancement_layer = any(each.type == DOLBY_ENHANCEMENT_LAYER for each in first)
        self._at_first_packet = True
        self.written: set[MetadataKind] = set()
        self.dropped: dict[MetadataKind, str] = {}  # with the reason, for a warning

    def reason_to_drop(self, kind: MetadataKind) -> str | None:
        """Why a kind of metadata must be dropped whatever the codec can hold, or None if it need not be."""
        changes = self._changes
        if changes.joined:
            return "it is of only one of the clips"
        if kind == MetadataKind.CAPTIONS and changes.retimed:
            return "it does not fit a hyperlapse"
        if kind in _COLOUR_KINDS and changes.colour_space:
            return "the colour space has changed"
        if kind in _DYNAMIC_HDR_KINDS and changes.recoloured:
            return "a filter has changed the colours that it describes"
        if kind == MetadataKind.DOLBY_VISION:
            if changes.codec:
                return "it holds only for the source's codec and bit depth"
            if self._has_enhancement_layer:
                return "its enhancement layer fits only the source's pictures"
            if not self._signals_dolby:
                return "this kind of file has no place for its configuration"
        return None

    def add(self, packet: "av.Packet[Any]", messages: Sequence[BitstreamMessage]) -> "av.Packet[Any]":
        """An encoder's packet with the messages of its frame. It has no timestamps if it is a new one."""
        kept = [each for each in messages if self._is_due(each, packet.is_keyframe) and self._admit(each)]
        self._at_first_packet = False
        if not (kept and self._syntax):
            return packet
        data = self._syntax.insert(bytes(packet), kept)
        result = av.Packet(len(data))  # with the padding that FFmpeg expects
        result.update(data)
        result.is_keyframe = packet.is_keyframe
        for side_data in packet.iter_sidedata():
            result.set_sidedata(side_data)
        return result

    def _is_due(self, message: BitstreamMessage, is_sync_frame: bool) -> bool:
        """Whether a message belongs in this packet.

        A persistent one is repeated wherever playback can start, but the camera's only in the first packet.
        """
        if message.type in _TIMECODE_TYPES and self._changes.retimed:
            return False
        if message.kind == MetadataKind.CAMERA:
            return self._keeps_metadata and (self._at_first_packet or not message.repeated)
        if message.type == JPEG_JFIF:  # it has the pixel aspect
            return not self._changes.format
        return is_sync_frame or not message.repeated

    def _admit(self, message: BitstreamMessage) -> bool:
        """Whether a message can be written. The answer is recorded in `written` or `dropped`."""
        kind = message.kind
        if reason := self.reason_to_drop(kind):
            self.dropped[kind] = reason
            return False
        if self._syntax and self._syntax.supports(message, same_codec=not self._changes.codec):
            self.written.add(kind)
            return True
        if kind != MetadataKind.SHAPE and message.type not in _TIMECODE_TYPES:  # containers have those
            self.dropped[kind] = f"{self._codec} has no place for it"
        return False
