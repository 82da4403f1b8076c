"""Reading a clip's first audio track as samples, on the clock of its video."""

from collections.abc import Generator, Iterable, Iterator
from contextlib import suppress
from fractions import Fraction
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
MAX_DRIFT = 0.05  # seconds by which the audio may stray from its timestamps before that is corrected
MAX_GAP = 600  # seconds of silence that one frame's timestamp may call for
PREROLL = 1  # seconds that are decoded before the start


class SampleReader:
    """Gives any number of samples at a time from blocks (samples, channels), and silence after the last."""

    def __init__(self, blocks: Generator[Array, None, None], channels: int) -> None:
        self._channels = channels
        self._blocks = blocks
        self._buffered = np.zeros((0, channels), np.float32)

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


class AudioReader(SampleReader):
    """A file's first audio track as float samples at 48 kHz, from `start` seconds after the first frame.

    Gaps, the time after the track's end, and a file with no audio read as silence.
    """

    def __init__(self, path: Path, channels: int, start: float = 0) -> None:
        super().__init__(self._aligned_blocks(path, start), channels)

    @staticmethod
    def channels_of(path: Path) -> int:
        """The channels of a file's first audio track that can be decoded, or 0 if it has none."""
        with suppress(SourceError), open_source(path) as container:
            return next(
                (each.codec_context.channels for each in container.streams.audio if each.codec_context), 0
            )
        return 0

    def _aligned_blocks(self, path: Path, start: float) -> Generator[Array, None, None]:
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
            yield from aligned_blocks(decoded, origin, self._channels, SAMPLE_RATE)


def aligned_blocks(
    frames: Iterable[av.AudioFrame], origin: float, channels: int, rate: int
) -> Iterator[Array]:
    """Blocks (samples, channels) that follow on from the timestamp `origin`, padded or cut to keep time."""
    position = 0  # in samples from `origin`
    for frame in resampled(frames, channels, rate):
        samples: Array = frame.to_ndarray().reshape(-1, channels)
        gap = 0 if frame.time is None else round((frame.time - origin) * rate) - position
        if not position or abs(gap) > MAX_DRIFT * rate:
            overlap, silence = max(-gap, 0), min(max(gap, 0), MAX_GAP * rate)
            samples = np.pad(samples[overlap:], [(silence, 0), (0, 0)])
        position += len(samples)
        yield samples


def audio_frame(samples: Array, position: int, rate: int) -> av.AudioFrame:
    """A frame of float32 `samples` (samples, channels) that begins at the sample `position`."""
    frame = av.AudioFrame.from_ndarray(samples.reshape(1, -1), "flt", f"{samples.shape[1]}c")
    frame.sample_rate, frame.time_base, frame.pts = rate, Fraction(1, rate), position
    return frame


def resampled(frames: Iterable[av.AudioFrame], channels: int, rate: int) -> Iterator[av.AudioFrame]:
    """The frames as interleaved floats at this sample rate.

    A broadcast may change its format at any time, and a resampler takes only one, so each run gets its own.
    """
    for _, run in groupby(frames, lambda frame: (frame.format.name, frame.layout.name, frame.sample_rate)):
        resampler = av.AudioResampler("flt", f"{channels}c", rate)
        for frame in chain(run, [None]):
            yield from resampler.resample(frame)
