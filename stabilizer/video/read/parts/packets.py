"""The packets of the streams beside the video, from all parts of a recording in turn."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from fractions import Fraction
from typing import Any

import av
from av.container import InputContainer
from av.stream import Disposition, Stream

from ...timestamps import fraction, move_packet
from ..demuxing import main_video
from ..discontinuities import Packet, corrected_packets
from .layout import Part

StreamKey = tuple[str, str, int]  # a stream's type, its codec, and its number among those that have both


def streams_by_key(container: InputContainer) -> dict[StreamKey, Stream]:
    """A file's streams, by keys that are the same in each part even if their order is not."""
    counts = Counter[tuple[str, str]]()
    found: dict[StreamKey, Stream] = {}
    for stream in container.streams:
        kind = stream.type, stream.name or ""
        found[(*kind, counts[kind])] = stream
        counts[kind] += 1
    return found


def joined_packets(
    parts: Sequence[Part],
    like: InputContainer,
    indices: Collection[int],
    shifts: Mapping[int, Sequence[Fraction]],
) -> Iterator[Packet]:
    """The packets of some streams of `like`, a part's container, as if it held those of all `parts`.

    They are on the recording's clock. `shifts` has, for sound that runs on, each part's shift in seconds.
    Other streams move with the picture.
    """
    wanted = {key: stream for key, stream in streams_by_key(like).items() if stream.index in indices}
    for number, part in enumerate(parts):
        with part.open() as container:
            own = streams_by_key(container)
            targets = {own[key].index: stream for key, stream in wanted.items() if key in own}
            started = set[int]()
            for packet in corrected_packets(container, main_video(container, part.path), set(targets)):
                stream = targets[packet.stream_index]
                if number and stream.disposition & Disposition.attached_pic:
                    continue
                is_hidden, is_first = packet.is_discard, stream.index not in started
                if not is_hidden:
                    started.add(stream.index)
                if number and is_first and stream.index in shifts:
                    packet = unmarked(packet)
                elif is_hidden and (number or not is_first):
                    continue
                shift = shifts[stream.index][number] if stream.index in shifts else part.shift
                move_packet(packet, shift, fraction(stream.time_base))
                packet.stream = stream
                yield packet


def joined_chapters(parts: Sequence[Part]) -> list[Any]:
    """PyAV's chapters of all the parts, on the recording's clock."""
    chapters: list[Any] = []
    for part in parts:
        with part.open() as container:
            for each in container.chapters():
                shift = round(part.shift / fraction(each["time_base"]))
                moved = {"id": len(chapters) + 1, "start": each["start"] + shift, "end": each["end"] + shift}
                chapters.append({**each, **moved})
    return chapters


def unmarked(packet: Packet) -> Packet:
    """A copy of a packet without the marks that keep a decoder from playing the start of a file."""
    copy = av.Packet(packet.size)
    copy.update(bytes(packet))
    copy.pts, copy.dts, copy.duration = packet.pts, packet.dts, packet.duration or 0
    copy.time_base, copy.is_keyframe = packet.time_base, packet.is_keyframe
    return copy
