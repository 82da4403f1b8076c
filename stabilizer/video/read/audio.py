"""A clip's first sound track as samples, on the clock of its pictures."""

from collections.abc import Generator, Iterable, Iterator
from contextlib import suppress
from itertools import chain, dropwhile, groupby
from pathlib import Path

import av
import numpy as np

from ...core.errors import SourceError
from ...core.geometry import Array
from ..timestamps import fraction
from .discontinuities import SPLICED, demuxed
from .reader import VideoReader
from .source import open_source, video_at

RATE = 48000
SLIP = RATE // 20  # samples by which the sound may drift from its timestamps before that is mended


class AudioReader:
    """Reads on from `start` seconds after the first picture. Where there is no sound, it is silence."""

    def __init__(self, path: Path, channels: int, start: float = 0) -> None:
        self._channels, self._blocks = channels, self._decode(path, start)
        self._held = np.zeros((0, channels), np.float32)

    @staticmethod
    def channels_of(path: Path) -> int:
        with suppress(SourceError), open_source(path) as container:
            return next(
                (each.codec_context.channels for each in container.streams.audio if each.codec_context), 0
            )
        return 0

    def read(self, count: int) -> Array:
        parts, have = [self._held], len(self._held)
        while have < count:
            parts.append(next(self._blocks, np.zeros((count - have, self._channels), np.float32)))
            have += len(parts[-1])
        samples, self._held = np.split(np.concatenate(parts), [count])
        return samples

    def close(self) -> None:
        self._blocks.close()

    def _decode(self, path: Path, start: float) -> Generator[Array, None, None]:
        if not self.channels_of(path):
            return
        with VideoReader(path) as clip:
            origin, video = clip.origin + start, clip.stream.index
        with open_source(path) as container, suppress(av.FFmpegError, LookupError):
            stream = next(each for each in container.streams.audio if each.codec_context)
            given = 0
            if start > 1 and container.format.name not in SPLICED:  # there, a timestamp may occur twice
                container.seek(int((origin - 1) * av.time_base))
            packets = demuxed(container, video_at(container, path, video), {stream.index})
            near = dropwhile(lambda each: (each.pts or 0) * fraction(each.time_base) < origin - 1, packets)
            decoded = (frame for packet in chain(near, [None]) for frame in stream.decode(packet))
            for frame in resampled(decoded, "flt", f"{self._channels}c", RATE):
                samples: Array = frame.to_ndarray().reshape(-1, self._channels)
                late = 0 if frame.time is None else round((frame.time - origin) * RATE) - given
                if not given or abs(late) > SLIP:
                    samples = np.pad(samples[max(-late, 0) :], [(min(max(late, 0), 600 * RATE), 0), (0, 0)])
                given += len(samples)
                yield samples


def resampled(frames: Iterable[av.AudioFrame], kind: str, layout: str, rate: int) -> Iterator[av.AudioFrame]:
    """A resampler takes one format, and a broadcast may change its own at any time."""
    for _, alike in groupby(frames, lambda frame: (frame.format.name, frame.layout.name, frame.sample_rate)):
        resampler = av.AudioResampler(kind, layout, rate)
        for frame in chain(alike, [None]):
            yield from resampler.resample(frame)
