"""The sound of a recording's parts: where it runs on from one to the next, and splicing it where not.

A camera cuts one stream into its files, so their packets only need to follow one another. Parts that were
encoded or trimmed each by itself have priming, padding or overlaps, which only decoding can take out.
"""

from collections import deque
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing, suppress
from fractions import Fraction
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import av
import numpy as np

from ....core.geometry import Array
from ....core.timing import TIME_TOLERANCE
from ...timestamps import fraction
from ..audio import MAX_DRIFT, SAMPLE_RATE, AudioReader, SampleReader, aligned_blocks, resampled
from ..demuxing import main_video
from ..discontinuities import Packet, corrected_packets
from .layout import Part, lay_out
from .packets import StreamKey, joined_packets, streams_by_key, unmarked
from .splicing import CONTEXT, is_seamless, splice

EDGE_PACKETS = 8  # that are decoded on each side of a join, to listen to it


class SoundRun(NamedTuple):
    """Consecutive parts whose sound is one stream. Times are in seconds on the recording's clock."""

    parts: list[Part]
    shifts: list[Fraction]  # for each part, that make its packets follow those before
    start: Fraction
    end: Fraction


class _Span(NamedTuple):
    """One part's sound. Times are in seconds on its own clock."""

    start: Fraction  # with any that is hidden
    end: Fraction
    # Whether it begins with its file, as a camera's does though whole packets put the cut a little off.
    # Any other start is meant exactly.
    is_aligned: bool
    head: list[Packet]
    tail: list[Packet]
    extradata: bytes


def sound_runs(parts: Sequence[Part], key: StreamKey) -> list[SoundRun]:
    """The runs of one sound track, which all parts have. With only one, its packets can be copied."""
    runs: list[SoundRun] = []
    previous = None
    for part in parts:
        span = _span(part, key)
        if span and previous and _runs_on(runs[-1], previous, part, span, key):
            run = runs.pop()
            shift = run.end - span.start
            runs.append(SoundRun([*run.parts, part], [*run.shifts, shift], run.start, span.end + shift))
        elif span:
            runs.append(SoundRun([part], [part.shift], span.start + part.shift, span.end + part.shift))
        previous = span
    return runs


def spliced_blocks(
    runs: Sequence[SoundRun], key: StreamKey, rate: int, channels: int, origin: Fraction
) -> Generator[Array, None, None]:
    """The runs' sound as blocks (samples, channels) that follow on from the timestamp `origin`.

    Each run is placed by its own picture, so no error is carried from one to the next.
    """
    context = round(CONTEXT * rate)
    starts = [max(round((each - origin) * rate), 0) for each in audible_starts(runs)]
    held, position = np.zeros((0, channels), np.float32), 0  # the latest samples, and where they end
    for run, start, limit in zip(runs, starts, [*starts[1:], None], strict=True):
        end = round((run.end - origin) * rate)
        count = (end if limit is None else min(end, limit)) - start
        if count <= 0:
            continue
        blocks = _decoded_run(run, key, rate, channels, origin + Fraction(start, rate))
        with closing(SampleReader(blocks, channels)) as reader:
            head = reader.read(min(context, count))
            if position:
                joined = splice(held, head, start - position, rate)
            else:
                joined = np.pad(head, [(start, 0), (0, 0)])
            position += len(joined) - len(held) + count - len(head)
            held = joined
            for done in range(len(head), count, context):
                yield held[:-context]
                held = np.concatenate([held[-context:], reader.read(min(context, count - done))])
    yield held


def playback_blocks(paths: tuple[Path, ...], channels: int, start: float) -> Generator[Array, None, None]:
    """What an `AudioReader` gives of each part in turn, from `start` seconds. It is not spliced."""
    for part in lay_out(paths):
        skipped = max(start - part.start, 0)
        if (count := round((part.end - part.start - skipped) * SAMPLE_RATE)) > 0:
            with closing(AudioReader(part.path, channels, skipped)) as reader:
                block = SAMPLE_RATE // 10
                yield from (reader.read(min(block, count - done)) for done in range(0, count, block))


def audible_starts(runs: Sequence[SoundRun]) -> list[Fraction]:
    """When each run takes over: with its picture, unless its sound begins later."""
    pictures = (run.parts[0].origin + run.parts[0].shift if run.parts[0].start else 0 for run in runs)
    return [max(run.start, Fraction(picture)) for run, picture in zip(runs, pictures, strict=True)]


def _span(part: Part, key: StreamKey) -> _Span | None:
    """None if the track is empty in this part."""
    head, tail = list[Packet](), deque[Packet](maxlen=EDGE_PACKETS)
    with part.open() as container:
        stream = streams_by_key(container)[key]
        for packet in corrected_packets(container, main_video(container, part.path), {stream.index}):
            if packet.pts is not None:
                if len(head) < EDGE_PACKETS:
                    head.append(packet)
                if not packet.is_discard:
                    tail.append(packet)
        if not tail:
            return None
        tick = fraction(stream.time_base)
        start, end = (head[0].pts or 0) * tick, ((tail[-1].pts or 0) + (tail[-1].duration or 0)) * tick
        is_unedited = not start and container.format.name.startswith("mov")  # B-frames then delay the picture
        is_aligned = is_unedited or abs(start - part.origin) < TIME_TOLERANCE / 2
        return _Span(start, end, is_aligned, head, [*tail], stream.codec_context.extradata or b"")


def _runs_on(run: SoundRun, previous: _Span, part: Part, span: _Span, key: StreamKey) -> bool:
    """Whether a part's sound is the rest of the stream that `previous`, the run's last, belongs to."""
    start = span.start + part.shift
    follows = span.is_aligned or abs(start - previous.end - run.parts[-1].shift) < 3 * TIME_TOLERANCE
    if not follows or abs(start - run.end) > MAX_DRIFT or span.extradata != previous.extradata:
        return False
    with part.open() as container:
        stream = streams_by_key(container)[key]
        assert isinstance(stream, av.AudioStream)
        rate, channels = stream.codec_context.rate, stream.codec_context.channels

        def samples(packets: list[Packet]) -> Array:
            frames = resampled(_decoded(stream, map(unmarked, packets)), channels, rate)
            blocks = (each.to_ndarray().reshape(-1, channels) for each in frames)
            return np.concatenate([np.zeros((0, channels)), *blocks])

        return is_seamless(samples(previous.tail), samples(span.head), rate)


def _decoded_run(
    run: SoundRun, key: StreamKey, rate: int, channels: int, origin: Fraction
) -> Generator[Array, None, None]:
    with run.parts[0].open() as container:
        stream = streams_by_key(container)[key]
        assert isinstance(stream, av.AudioStream)
        packets = joined_packets(run.parts, container, {stream.index}, {stream.index: run.shifts})
        yield from aligned_blocks(_decoded(stream, chain(packets, [None])), float(origin), channels, rate)


def _decoded(stream: av.AudioStream, packets: Iterable["Packet | None"]) -> Iterator[av.AudioFrame]:
    """The frames of some packets. A damaged one leaves a gap."""
    for packet in packets:
        with suppress(av.FFmpegError):
            yield from stream.decode(packet)
