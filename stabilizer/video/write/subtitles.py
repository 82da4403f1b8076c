"""Converting and trimming subtitle packets.

`StreamCopier._add_subtitles` in `stream_copy` decides whether a subtitle stream is copied or converted. From
one MP4 to another it does not pass through FFmpeg: `mp4.copying.copy_track` copies it.
"""

import re
from typing import Any

import av

from ..timestamps import fraction

TEXT_SUBTITLE_CODECS = ("mov_text", "subrip", "srt", "webvtt", "ass", "ssa")


def convert_subtitle(
    packet: "av.Packet[Any]", source_codec: str, output_codec: str
) -> "av.Packet[Any] | None":
    """A text subtitle in another codec, with its words and times but no styling.

    Returns None for the empty packets with which MP4 fills the time between subtitles.
    """
    text = _plain_text(bytes(packet), source_codec)
    if not text:
        return None
    result = av.Packet(len(text).to_bytes(2) + text if output_codec == "mov_text" else text)
    result.pts, result.dts, result.duration = packet.pts, packet.dts, packet.duration
    result.time_base = packet.time_base
    return result


def trim_subtitle(packet: "av.Packet[Any]", end: float | None) -> None:
    """Shorten a subtitle, in place, to the time between zero and `end` seconds."""
    start, duration = packet.pts or 0, packet.duration or 0
    limit = start + duration if end is None else round(end / fraction(packet.time_base))
    packet.pts = packet.dts = max(start, 0)
    packet.duration = max(min(start + duration, limit) - packet.pts, 0)


def _plain_text(payload: bytes, codec: str) -> bytes:
    if codec == "mov_text":  # a length, the text, then boxes of styles
        return payload[2 : 2 + int.from_bytes(payload[:2])]
    if codec in ("ass", "ssa"):  # eight fields, then the text with its overrides in braces
        return re.sub(rb"\{.*?\}", b"", payload.split(b",", 8)[-1]).replace(rb"\N", b"\n")
    return re.sub(rb"</?(?:[biu]|font)\b[^>]*>", b"", payload)
