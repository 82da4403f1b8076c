"""MPEG streams whose clock jumps, as it does where recordings were joined end to end."""

from bisect import bisect_right
from collections import deque
from collections.abc import Generator, Iterable, Iterator
from fractions import Fraction
from itertools import islice, pairwise, takewhile
from math import ceil, inf
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import av
from av.container import InputContainer
from av.stream import Discard

from ..timestamps import fraction
from .source import open_source, readable, video_at

Packet: TypeAlias = "av.Packet[Any]"
SPLICED = ("mpegts", "mpeg")  # the demuxers of files that can be joined with `cat`
TICKS = 90_000  # in a second, on the one clock that all their streams share
BACK, FORWARD = TICKS // 20, 10 * TICKS  # a longer step is a jump. A shorter one forward is a gap
LOOKAHEAD = 128  # packets, within which every stream passes a splice
REORDERED = 16  # frames


class Splicer:
    """Puts a stream's recordings on one clock. All streams of a recording move alike, so they stay in step.

    Each recording starts as early as it can without overlapping the picture or the sound of the one before.
    """

    def __init__(self, video: av.VideoStream, shift: int = 0) -> None:
        self.shift = shift  # the ticks that are added to the current recording's timestamps
        self._video = video.index
        rate, average = (fraction(each or 25) for each in (video.guessed_rate, video.average_rate))
        self._frame = TICKS / (average if rate == 2 * average else rate)  # FFmpeg's guess may count fields
        self._clocks: dict[int, int] = {}  # each stream's latest decoding time in the current recording
        self._ends: dict[int, int] = {}

    def retimed(self, packets: Iterable[Packet]) -> Iterator[Packet]:
        """`packets` must include the video's and the sound's, whichever of them are wanted."""
        unread, waiting = iter(packets), deque[Packet]()
        while waiting or (waiting := deque(islice(unread, 1))):
            if self._jumps(waiting[0]) or waiting[0].is_corrupt:
                waiting.extend(islice(unread, LOOKAHEAD - len(waiting)))
                if parts := self._split(waiting):
                    self._forgive(*parts)
                    yield from map(self._moved, parts[0])
                    self._follow_on(parts[1])
                    waiting = deque(parts[1])
                    continue
            yield self._moved(waiting.popleft())

    def _jumps(self, packet: Packet, clock: int | None = None) -> bool:
        before = self._clocks.get(packet.stream_index) if clock is None else clock
        if before is None or packet.dts is None:
            return False
        return not -BACK <= packet.dts - before <= (FORWARD if self._is_continuous(packet) else inf)

    def _is_continuous(self, packet: Packet) -> bool:
        return packet.stream_index == self._video or packet.stream.type == "audio"

    def _split(self, packets: deque[Packet]) -> tuple[list[Packet], list[Packet]] | None:
        """Those of this recording and those of the next. None unless the video jumps, and stays there."""
        clocks, moved_on = dict(self._clocks), set()
        old, new = list[Packet](), list[Packet]()
        splice: float | None = None  # its position in the file
        for packet in packets:
            index = packet.stream_index
            if index not in moved_on and self._jumps(packet, clocks.get(index)):
                moved_on.add(index)
                splice = packet.pos or inf if index == self._video else splice
            elif splice is not None and (packet.pos or 0) > splice:
                moved_on.add(index)
            elif packet.dts is not None and index not in moved_on:
                clocks[index] = packet.dts
            (new if index in moved_on else old).append(packet)
        frames = [each for each in new if each.stream_index == self._video and each.dts is not None]
        return (old, new) if len(frames) > 1 and self._jumps(frames[1], clocks[self._video]) else None

    def _forgive(self, old: list[Packet], new: list[Packet]) -> None:
        """The packet counters start again too, which the demuxer takes for a loss."""
        before, after = ([each for each in part if each.stream_index == self._video] for part in (old, new))
        for packet in before[-2:] + after[:1]:
            packet.is_corrupt = False

    def _follow_on(self, packets: list[Packet]) -> None:
        steps = {}
        for index, end in self._ends.items():
            own = [each for each in packets if each.stream_index == index and each.pts is not None]
            later = takewhile(lambda pair: not self._jumps(pair[1], pair[0].dts), pairwise(own[:REORDERED]))
            if own:  # the first to be shown may not be the first in the file
                steps[index] = end - min(each.pts or 0 for each in (own[0], *(pair[1] for pair in later)))
        step = steps.get(self._video, 0)
        # Longer sound holds the last picture, for whole frames. Sound further out has a clock of its own.
        longer = max((each - step for each in steps.values() if each - step < FORWARD), default=0)
        self.shift += step + round(ceil(Fraction(longer) / self._frame) * self._frame)
        self._clocks, self._ends = {}, {}

    def _moved(self, packet: Packet) -> Packet:
        index, astray = packet.stream_index, packet.stream_index == self._video and self._jumps(packet)
        if packet.dts is not None:
            if not astray:
                self._clocks[index] = packet.dts
            packet.dts += self.shift
        if packet.pts is not None:
            if self._is_continuous(packet) and not astray:
                end = packet.pts + (packet.duration or round(self._frame))
                known = self._ends.get(index, end)
                self._ends[index] = known if 0 < known - end < REORDERED * self._frame else end
            packet.pts += self.shift
        return packet


def demuxed(container: InputContainer, video: av.VideoStream, wanted: set[int]) -> Iterator[Packet]:
    """The packets of some streams, on the clock of the frames that are read from `video`.

    They end quietly at damage, which the reader of the frames reports.
    """
    spliced = container.format.name in SPLICED
    for stream in container.streams:
        needed = spliced and (stream.index == video.index or stream.type == "audio")
        stream.discard = Discard.default if needed or stream.index in wanted else Discard.all
    packets = readable(container)
    for packet in Splicer(video).retimed(packets) if spliced else packets:
        if packet.stream_index in wanted:
            yield packet


class SyncFrame(NamedTuple):
    pts: int  # on the joined clock
    position: int  # in the file
    shift: int


class SyncFrameIndex:
    """Where a transport stream's keyframes are. It is read only as far as it is asked about.

    FFmpeg seeks by comparing timestamps, which may occur in several of the recordings.
    """

    def __init__(self, path: Path, stream_index: int) -> None:
        self._found: list[SyncFrame] = []
        self._unread = self._scan(path, stream_index)
        self.close = self._unread.close

    def before(self, pts: int) -> SyncFrame | None:
        """The last one at or before a timestamp, or else the first."""
        while not (self._found and self._found[-1].pts > pts) and (keyframe := next(self._unread, None)):
            self._found.append(keyframe)
        at = bisect_right(self._found, pts, key=lambda each: each.pts)
        return self._found[max(at - 1, 0)] if self._found else None

    @staticmethod
    def _scan(path: Path, stream_index: int) -> Generator[SyncFrame, None, None]:
        with open_source(path) as container:
            splicer = Splicer(video_at(container, path, stream_index))
            for packet in splicer.retimed(readable(container)):
                is_keyframe = packet.stream_index == stream_index and packet.is_keyframe
                if is_keyframe and packet.pts is not None and packet.pos is not None:
                    yield SyncFrame(packet.pts, packet.pos, splicer.shift)
