"""Timestamp discontinuities in MPEG streams: the clock jumps where recordings were joined end to end."""

from bisect import bisect_right
from collections import deque
from collections.abc import Generator, Iterable, Iterator
from fractions import Fraction
from itertools import islice, pairwise
from math import ceil, inf
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import av
from av.container import InputContainer
from av.stream import Discard

from ..timestamps import fraction
from .demuxing import open_source, readable_packets, video_at

Packet: TypeAlias = "av.Packet[Any]"
DISCONTINUOUS_DEMUXERS = ("mpegts", "mpeg")  # the demuxers of files that can be joined with `cat`
CLOCK_RATE = 90_000  # ticks a second, on the one clock that all their streams share
# A longer step in a stream's timestamps is a jump. A shorter one forward is only a gap.
MAX_STEP_BACK, MAX_STEP_FORWARD = CLOCK_RATE // 20, 10 * CLOCK_RATE
LOOKAHEAD = 128  # packets, within which every stream passes a splice
MAX_REORDERED = 16  # frames


class DiscontinuityCorrector:
    """Shifts the timestamps of recordings that were joined into one MPEG stream, so that they follow on.

    All streams of a recording get the same shift, so they stay in sync. Each recording starts as early as
    it can without overlapping the video or the audio of the one before. All times are in ticks.
    """

    def __init__(self, video: av.VideoStream, shift: int = 0) -> None:
        self.shift = shift  # what is added to the current recording's timestamps
        self._video_index = video.index
        guessed, average = (fraction(each or 25) for each in (video.guessed_rate, video.average_rate))
        rate = average if guessed == 2 * average else guessed  # FFmpeg's guess may count fields
        self._interval = CLOCK_RATE / rate
        # By stream, in the current recording and before the shift.
        self._latest_dts: dict[int, int] = {}
        self._end_pts: dict[int, int] = {}

    def corrected(self, packets: Iterable[Packet]) -> Iterator[Packet]:
        """The packets with their timestamps shifted. They must include both the video's and the audio's."""
        unread = iter(packets)
        queue = deque[Packet]()
        while True:
            if not queue:
                queue.extend(islice(unread, 1))
            if not queue:
                return
            if self._jumps(queue[0]) or queue[0].is_corrupt:
                queue.extend(islice(unread, LOOKAHEAD - len(queue)))
                if split := self._split_at_splice(queue):
                    old, new = split
                    self._clear_corrupt_flags(old, new)
                    yield from map(self._shifted, old)
                    self._start_recording(new)
                    queue = deque(new)
                    continue
            yield self._shifted(queue.popleft())

    def _jumps(self, packet: Packet, previous_dts: int | None = None) -> bool:
        """Whether a packet's clock has jumped from `previous_dts`, or else from its stream's latest."""
        if previous_dts is None:
            previous_dts = self._latest_dts.get(packet.stream_index)
        if previous_dts is None or packet.dts is None:
            return False
        max_forward = MAX_STEP_FORWARD if self._is_continuous(packet) else inf
        return not -MAX_STEP_BACK <= packet.dts - previous_dts <= max_forward

    def _is_video(self, packet: Packet) -> bool:
        return packet.stream_index == self._video_index

    def _is_continuous(self, packet: Packet) -> bool:
        """Whether its stream has no long pauses, as subtitles and data do."""
        return self._is_video(packet) or packet.stream.type == "audio"

    def _split_at_splice(self, packets: deque[Packet]) -> tuple[list[Packet], list[Packet]] | None:
        """The packets of this recording and of the next. None unless the video jumps, and stays there."""
        old, new = list[Packet](), list[Packet]()
        latest_dts = dict(self._latest_dts)
        past_splice = set[int]()  # streams
        splice_position: float | None = None  # in the file
        for packet in packets:
            index = packet.stream_index
            if index not in past_splice and self._jumps(packet, latest_dts.get(index)):
                past_splice.add(index)
                if self._is_video(packet):
                    splice_position = packet.pos or inf
            elif splice_position is not None and (packet.pos or 0) > splice_position:
                past_splice.add(index)
            elif packet.dts is not None and index not in past_splice:
                latest_dts[index] = packet.dts
            (new if index in past_splice else old).append(packet)
        video = [each for each in new if self._is_video(each) and each.dts is not None]
        stays = len(video) > 1 and self._jumps(video[1], latest_dts[self._video_index])
        return (old, new) if stays else None

    def _clear_corrupt_flags(self, old: list[Packet], new: list[Packet]) -> None:
        """Unmark the video at a splice: the demuxer takes its jump in the continuity counter for loss."""
        before, after = (list(filter(self._is_video, packets)) for packets in (old, new))
        for packet in before[-2:] + after[:1]:
            packet.is_corrupt = False

    def _start_recording(self, packets: list[Packet]) -> None:
        """Set the shift for the recording that begins with these packets."""
        needed = {  # by stream, the further shift that would make it follow on
            index: end - start
            for index, end in self._end_pts.items()
            if (start := self._start_pts(packets, index)) is not None
        }
        for_video = needed.get(self._video_index, 0)
        # Longer audio holds the last frame, for whole intervals. Audio further out has a clock of its own.
        overhangs = (each - for_video for each in needed.values())
        overhang = max((each for each in overhangs if each < MAX_STEP_FORWARD), default=0)
        self.shift += for_video + round(ceil(Fraction(overhang) / self._interval) * self._interval)
        self._latest_dts, self._end_pts = {}, {}

    def _start_pts(self, packets: list[Packet], stream_index: int) -> int | None:
        """When a stream begins to show in these packets. The first shown may not be the first in the file."""
        timed = [each for each in packets if each.stream_index == stream_index and each.pts is not None]
        opening = timed[:1]
        for previous, packet in pairwise(timed[:MAX_REORDERED]):
            if self._jumps(packet, previous.dts):
                break
            opening.append(packet)
        return min((each.pts or 0 for each in opening), default=None)

    def _shifted(self, packet: Packet) -> Packet:
        """Shift a packet of the current recording, in place, and note how far its stream has come."""
        index = packet.stream_index
        is_outlier = self._is_video(packet) and self._jumps(packet)
        if packet.dts is not None:
            if not is_outlier:
                self._latest_dts[index] = packet.dts
            packet.dts += self.shift
        if packet.pts is not None:
            if self._is_continuous(packet) and not is_outlier:
                end = packet.pts + (packet.duration or round(self._interval))
                is_reordered = 0 < self._end_pts.get(index, end) - end < MAX_REORDERED * self._interval
                if not is_reordered:
                    self._end_pts[index] = end
            packet.pts += self.shift
        return packet


def corrected_packets(container: InputContainer, video: av.VideoStream, wanted: set[int]) -> Iterator[Packet]:
    """The packets of the `wanted` streams, on the clock of the frames that are read from `video`.

    They end quietly at damage, which the reader of the frames reports.
    """
    may_jump = container.format.name in DISCONTINUOUS_DEMUXERS
    for stream in container.streams:
        sets_clock = may_jump and (stream.index == video.index or stream.type == "audio")
        stream.discard = Discard.default if sets_clock or stream.index in wanted else Discard.all
    packets = readable_packets(container)
    if may_jump:
        packets = DiscontinuityCorrector(video).corrected(packets)
    for packet in packets:
        if packet.stream_index in wanted:
            yield packet


class SyncFrame(NamedTuple):
    """A frame in a transport stream at which decoding can start."""

    pts: int  # on the corrected clock
    position: int  # in the file, in bytes
    shift: int  # of the recording that it is in, in ticks


class SyncFrameIndex:
    """An index of a transport stream's sync frames, built only as far as it is asked about.

    FFmpeg's own seeking compares timestamps, and one timestamp may occur in several of the recordings.
    """

    def __init__(self, path: Path, stream_index: int) -> None:
        self._found: list[SyncFrame] = []
        self._unread = _scan_sync_frames(path, stream_index)

    def before(self, pts: int) -> SyncFrame | None:
        """The last sync frame at or before a timestamp, or else the first. None if there is none."""
        while not (self._found and self._found[-1].pts > pts) and (following := next(self._unread, None)):
            self._found.append(following)
        count = bisect_right(self._found, pts, key=lambda each: each.pts)
        return self._found[max(count - 1, 0)] if self._found else None

    def close(self) -> None:
        self._unread.close()


def _scan_sync_frames(path: Path, stream_index: int) -> Generator[SyncFrame, None, None]:
    with open_source(path) as container:
        corrector = DiscontinuityCorrector(video_at(container, path, stream_index))
        for packet in corrector.corrected(readable_packets(container)):
            is_sync_frame = packet.stream_index == stream_index and packet.is_keyframe
            if is_sync_frame and packet.pts is not None and packet.pos is not None:
                yield SyncFrame(packet.pts, packet.pos, corrector.shift)
