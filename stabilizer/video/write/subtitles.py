"""Text subtitles from one container's kind to another's. Only the words and their times carry over."""

import re
from typing import Any

import av

TEXT = ("mov_text", "subrip", "srt", "webvtt", "ass", "ssa")


def reworded(packet: "av.Packet[Any]", source: str, target: str) -> "av.Packet[Any] | None":
    """None for the empty packets with which MP4 fills the time between lines."""
    data = bytes(packet)
    if source == "mov_text":
        data = data[2 : 2 + int.from_bytes(data[:2])]
    elif source in ("ass", "ssa"):
        data = re.sub(rb"\{.*?\}", b"", data.split(b",", 8)[-1]).replace(rb"\N", b"\n")
    else:
        data = re.sub(rb"</?(?:[biu]|font)\b[^>]*>", b"", data)
    if not data:
        return None
    result = av.Packet(len(data).to_bytes(2) + data if target == "mov_text" else data)
    result.pts, result.dts, result.duration = packet.pts, packet.dts, packet.duration
    result.time_base = packet.time_base
    return result
