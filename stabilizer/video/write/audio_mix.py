"""The sound of joined clips, cross-faded where they overlap."""

from collections.abc import Sequence
from contextlib import ExitStack, suppress
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
from av.container import OutputContainer

from ...core.errors import SourceError
from ..read.audio import RATE, AudioReader
from ..read.source import open_source
from .audio_track import AudioTrack
from .encode.encoder import EncoderConfig
from .muxing import Muxer


class AudioMixer:
    """`spans` has each clip with its start and its length in the output, in seconds."""

    def __init__(
        self,
        output: OutputContainer,
        spans: Sequence[tuple[Path, Fraction, Fraction]],
        overlap: Fraction,
        encoding: EncoderConfig,
        closing: ExitStack,
    ) -> None:
        self._done, self._overlap = 0, max(round(overlap * RATE), 1)
        name = "pcm_s24le" if encoding.audio == "pcm" else encoding.container.audio_encoder
        self._channels = channels = max(AudioReader.channels_of(path) for path, _, _ in spans) * (
            encoding.audio != "none"
        )
        self._track = (
            AudioTrack(Muxer(output), name, RATE, av.AudioLayout(f"{channels}c"))
            if name and channels
            else None
        )
        self._parts = [
            (AudioReader(p, channels), round(at * RATE), round((at + length) * RATE))
            for p, at, length in spans
        ]
        for sound, _, _ in self._parts:
            closing.callback(sound.close)
        self.warnings = ["this kind of file holds no sound"] * bool(channels and not name)
        self.warnings += [
            f"of {path.name}, only the picture and the first sound track are kept"
            for path, _, _ in spans
            if _has_more(path) and encoding.keeps_metadata
        ]

    def carry_until(self, seconds: Fraction) -> None:
        self._mix(round(seconds * RATE))

    def finish(self, seconds: Fraction | None) -> None:
        self._mix(self._parts[-1][2])
        if self._track:
            self._track.finish()

    def _mix(self, until: int) -> None:
        if not self._track or until <= self._done:
            return
        mixed = np.zeros((until - self._done, self._channels), np.float32)
        for number, (sound, start, end) in enumerate(self._parts):
            if len(at := np.arange(max(start, self._done), min(end, until))):
                rise = (at - start + 0.5) / self._overlap if number else 1
                fall = (end - at - 0.5) / self._overlap if number < len(self._parts) - 1 else 1
                mixed[at - self._done] += sound.read(len(at)) * np.minimum(np.minimum(rise, fall), 1)[:, None]
            elif end <= self._done:
                sound.close()
        frame = av.AudioFrame.from_ndarray(mixed.reshape(1, -1), "flt", f"{self._channels}c")
        frame.sample_rate, frame.pts, frame.time_base, self._done = RATE, self._done, Fraction(1, RATE), until
        self._track.write(frame)


def _has_more(path: Path) -> bool:
    with suppress(SourceError), open_source(path) as container:
        return len(container.streams) > 1 + bool(container.streams.audio) or bool(container.chapters())
    return False
