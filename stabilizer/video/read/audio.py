"""Reading a clip's first audio track as samples, on the clock of its video."""

from collections.abc import Generator, Iterable, Iterator
from contextlib import suppress
from itertools import chain, dropwhile, groupby
from pathlib import Path

import av
import numpy as np

from ...core.errors import SourceError
from ...core.geometry import Array
from ..timestamps import fraction
from .demuxing import open_source, video_at
from .discontinuities import DISCONTINUOUS_DEMUXERS, corrected_packets
from .reader import VideoReader

SAMPLE_RATE = 48000  # samples a second
MAX_DRIFT = (
    SAMPLE_RATE // 20
)  # samples by which the audio may stray from its timestamps before that is corrected
MAX_GAP = 600 * SAMPLE_RATE  # samples of silence that one frame's timestamp may call for
PREROLL = 1  # seconds that are decoded before the start


class AudioReader:
    """A file's first audio track as float samples at 48 kHz, from `start` seconds after the first frame.

    Gaps, the time after the track's end, and a file with no audio read as silence.
    """

    def __init__(self, path: Path, channels: int, start: float = 0) -> None:
        self._channels = channels
        self._blocks = self._aligned_blocks(path, start)
        self._buffered = np.zeros((0, channels), np.float32)

    @staticmethod
    def channels_of(path: Path) -> int:
        """The channels of a file's first audio track that can be decoded, or 0 if it has none."""
        with suppress(SourceError), open_source(path) as container:
            return next(
                (each.codec_context.channels for each in container.streams.audio if each.codec_context), 0
            )
        return 0

    def read(self, count: int) -> Array:
        """The next samples, as float32 (count, channels)."""
        blocks, available = [self._buffered], len(self._buffered)
        while available < count:
            block = next(self._blocks, None)
            if block is None:
                block = np.zeros((count - available, self._channels), np.float32)
            blocks.append(block)
            available += len(block)
        samples, self._buffered = np.split(np.concatenate(blocks), [count])
        return samples

    def close(self) -> None:
        self._blocks.close()

    def _aligned_blocks(self, path: Path, start: float) -> Generator[Array, None, None]:
        """Blocks (samples, channels) that follow on from `start`, padded or cut to fit their timestamps."""
        if not self.channels_of(path):
            return
        with VideoReader(path) as clip:
            origin = clip.origin + start
            video_index = clip.stream.index
        earliest = origin - PREROLL
        with open_source(path) as container, suppress(av.FFmpegError, LookupError):
            stream = next(each for each in container.streams.audio if each.codec_context)
            if (
                start > PREROLL and container.format.name not in DISCONTINUOUS_DEMUXERS
            ):  # there, a timestamp may recur
                container.seek(int(earliest * av.time_base))
            packets = corrected_packets(container, video_at(container, path, video_index), {stream.index})
            packets = dropwhile(lambda each: (each.pts or 0) * fraction(each.time_base) < earliest, packets)
            decoded = (frame for packet in chain(packets, [None]) for frame in stream.decode(packet))
            position = 0  # in samples from `origin`
            for frame in _resampled(decoded, self._channels):
                samples: Array = frame.to_ndarray().reshape(-1, self._channels)
                gap = 0 if frame.time is None else round((frame.time - origin) * SAMPLE_RATE) - position
                if not position or abs(gap) > MAX_DRIFT:
                    overlap, silence = max(-gap, 0), min(max(gap, 0), MAX_GAP)
                    samples = np.pad(samples[overlap:], [(silence, 0), (0, 0)])
                position += len(samples)
                yield samples


def _resampled(frames: Iterable[av.AudioFrame], channels: int) -> Iterator[av.AudioFrame]:
    """The frames as interleaved floats at 48 kHz.

    A broadcast may change its format at any time, and a resampler takes only one, so each run gets its own.
    """
    for _, run in groupby(frames, lambda frame: (frame.format.name, frame.layout.name, frame.sample_rate)):
        resampler = av.AudioResampler("flt", f"{channels}c", SAMPLE_RATE)
        for frame in chain(run, [None]):
            yield from resampler.resample(frame)
