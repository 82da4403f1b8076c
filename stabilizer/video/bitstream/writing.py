"""Putting a source frame's messages into the packet that is encoded from it, where they still hold."""

from collections.abc import Sequence
from typing import Any

import av

from ..write.changes import Changes
from .messages import DOLBY_LAYER, JFIF, PICTURE_TIMING, TIME_CODE, Message, Topic
from .syntax import SYNTAXES

_OF_BRIGHTNESS = (Topic.DOLBY_VISION, Topic.HDR10_PLUS, Topic.HDR_VIVID)
_OF_THE_COLOUR_SPACE = (*_OF_BRIGHTNESS, Topic.VIEWING, Topic.ICC_PROFILE)
_TIMECODES = (PICTURE_TIMING, TIME_CODE)


class MessageWriter:
    """For one encoded stream. `written` has the topics that it has carried, and `dropped` why others not."""

    def __init__(
        self,
        codec: str,
        changes: Changes,
        first: Sequence[Message],
        *,
        keeps_metadata: bool,
        signals_dolby: bool,
    ) -> None:
        """`first` has the messages of the source's first frame."""
        self._codec, self._changes, self._keeps_metadata = codec, changes, keeps_metadata
        self._syntax, self._first, self._signals_dolby = SYNTAXES.get(codec), True, signals_dolby
        self._layered = any(each.type == DOLBY_LAYER for each in first)
        self.written: set[Topic] = set()
        self.dropped: dict[Topic, str] = {}

    def objection(self, topic: Topic) -> str | None:
        """Why the changes to the picture make a topic untrue, if they do."""
        changes = self._changes
        if changes.joined:
            return "it is of only one of the clips"
        if topic in _OF_THE_COLOUR_SPACE and changes.colour_space:
            return "the colour space has changed"
        if topic in _OF_BRIGHTNESS and changes.recoloured:
            return "a filter has changed the colours that it describes"
        if topic == Topic.DOLBY_VISION and changes.codec:
            return "it holds only for the source's codec and bit depth"
        if topic == Topic.DOLBY_VISION and self._layered:
            return "its enhancement layer fits only the source's pictures"
        if topic == Topic.DOLBY_VISION and not self._signals_dolby:
            return "this kind of file has no place for its configuration"
        return None

    def add(self, packet: "av.Packet[Any]", messages: Sequence[Message]) -> "av.Packet[Any]":
        """An encoder's packet with the messages of its frame. It has no timestamps if it is a new one."""
        kept = [each for each in messages if self._is_due(each, packet.is_keyframe) and self._holds(each)]
        self._first = False
        if not (kept and self._syntax):
            return packet
        data = self._syntax.write(bytes(packet), kept)
        result = av.Packet(len(data))  # with the padding that FFmpeg expects
        result.update(data)
        result.is_keyframe = packet.is_keyframe
        for side_data in packet.iter_sidedata():
            result.set_sidedata(side_data)
        return result

    def _is_due(self, message: Message, is_keyframe: bool) -> bool:
        """What lasts is said again wherever playing can start. The camera's data only opens a range."""
        if message.topic == Topic.CAMERA:
            return self._keeps_metadata and (self._first or not message.repeated)
        if message.type == JFIF:  # it has the pixel aspect
            return not self._changes.format
        return is_keyframe or not message.repeated

    def _holds(self, message: Message) -> bool:
        topic = message.topic
        if reason := self.objection(topic):
            self.dropped[topic] = reason
        elif self._syntax and self._syntax.holds(message, not self._changes.codec):
            self.written.add(topic)
            return True
        elif topic != Topic.SHAPE and message.type not in _TIMECODES:  # containers have those
            self.dropped[topic] = f"{self._codec} has no place for it"
        return False
