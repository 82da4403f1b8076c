"""Putting the packets of the streams that go with the picture on the output's clock."""

from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from typing import Any

import av

from ..timestamps import fraction
from .remuxable import is_cover
from .trim import Trimmer

RESTART = Fraction(1, 4)  # seconds that one stream's clock must fall back to count as starting again
PRIMING = Fraction(1, 20)  # seconds of hidden sound that a decoder needs before what plays


def retimed(
    packets: Iterable["av.Packet[Any]"], excerpt: Trimmer, warn: Callable[[str], None]
) -> Iterator["av.Packet[Any]"]:
    """Without what ends before the excerpt, or what an edit list hides. Subtitles are clipped to it."""
    shifts: dict[int, int] = {}
    ends: dict[int, int] = {}
    playing: set[int] = set()
    for packet in packets:
        index, kind = packet.stream_index, packet.stream.type
        if packet.pts is None or is_cover(packet.stream):
            yield packet
            continue
        tick, length = fraction(packet.time_base), packet.duration or 1
        if kind == "audio" and packet.is_discard:
            if index in playing or (packet.pts + length) * tick <= -PRIMING:
                continue
        else:
            playing.add(index)
        stamp = packet.pts + shifts.setdefault(index, -round(excerpt.offset / tick))
        if kind == "audio" and (ends.get(index, stamp) - stamp) * tick > RESTART:
            shifts[index] += ends[index] - stamp
            warn(f"the clock of audio stream {index} starts again; the rest is moved to follow on")
        packet.pts += shifts[index]
        packet.dts = None if packet.dts is None else packet.dts + shifts[index]
        ends[index] = packet.pts + length
        if excerpt.part.from_start or ends[index] > 0:
            if kind == "subtitle" and not excerpt.is_whole:
                _clip_cue(packet, excerpt.end)
            yield packet
        elif kind == "audio" and excerpt.is_whole and ends[index] * tick < -PRIMING:
            warn("this kind of file has no place for the sound before the first picture")


def _clip_cue(packet: "av.Packet[Any]", end: float | None) -> None:
    """Shorten a subtitle to the time between zero and `end`, in seconds."""
    start, duration = packet.pts or 0, packet.duration or 0
    limit = start + duration if end is None else round(end / fraction(packet.time_base))
    packet.pts = packet.dts = max(start, 0)
    packet.duration = max(min(start + duration, limit) - packet.pts, 0)
