"""The audio of joined clips, cross-faded where they overlap."""

from collections.abc import Sequence
from contextlib import ExitStack, suppress
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

import av
import numpy as np
from av.container import OutputContainer

from ...core.errors import SourceError
from ..read.audio import SAMPLE_RATE, AudioReader, audio_frame
from ..read.demuxing import open_source
from .audio_track import AudioTrack
from .encode.encoder import EncoderConfig
from .muxing import Muxer


class _MixerInput(NamedTuple):
    """One clip's audio, and where it plays in the output, in samples."""

    reader: AudioReader
    start: int
    end: int


class AudioMixer:
    """Mixes the first audio track of each joined clip into one track of the output, with linear cross-fades.

    `spans` has each clip with its start and its length in the output. Those and `overlap` are in seconds.
    """

    def __init__(
        self,
        output: OutputContainer,
        spans: Sequence[tuple[Path, Fraction, Fraction]],
        overlap: Fraction,
        encoding: EncoderConfig,
        closing: ExitStack,
    ) -> None:
        paths = [path for path, _, _ in spans]
        channels = max(map(AudioReader.channels_of, paths))
        self._channels = 0 if encoding.audio == "none" else channels
        self._position = 0  # samples written
        self._fade_samples = max(round(overlap * SAMPLE_RATE), 1)
        self._track: AudioTrack | None = None
        self.warnings: list[str] = []

        encoder = "pcm_s24le" if encoding.audio == "pcm" else encoding.container.audio_encoder
        if self._channels and encoder:
            self._track = AudioTrack(
                Muxer(output), encoder, SAMPLE_RATE, av.AudioLayout(f"{self._channels}c")
            )
        elif self._channels:
            self.warnings.append("this kind of file holds no sound")
        self._inputs = [
            _MixerInput(
                AudioReader(path, self._channels),
                round(start * SAMPLE_RATE),
                round((start + length) * SAMPLE_RATE),
            )
            for path, start, length in spans
        ]
        for each in self._inputs:
            closing.callback(each.reader.close)
        self.warnings += [
            f"of {path.name}, only the picture and the first sound track are kept"
            for path in paths
            if encoding.keeps_metadata and _has_other_streams_or_chapters(path)
        ]

    def write_until(self, seconds: Fraction) -> None:
        self._mix(round(seconds * SAMPLE_RATE))

    def finish(self, seconds: Fraction | None) -> None:
        """Write to the end of the last clip. Joined clips are never trimmed, so `seconds` is not used."""
        self._mix(self._inputs[-1].end)
        if self._track:
            self._track.finish()

    def _mix(self, until: int) -> None:
        """Mix and encode the samples before this one."""
        if not self._track or until <= self._position:
            return
        mixed = np.zeros((until - self._position, self._channels), np.float32)
        for number, (reader, start, end) in enumerate(self._inputs):
            positions = np.arange(max(start, self._position), min(end, until))
            if len(positions):
                fade_in = (positions - start + 0.5) / self._fade_samples if number else 1
                fade_out = (
                    (end - positions - 0.5) / self._fade_samples if number < len(self._inputs) - 1 else 1
                )
                gain = np.minimum(np.minimum(fade_in, fade_out), 1)
                mixed[positions - self._position] += reader.read(len(positions)) * gain[:, None]
            elif end <= self._position:
                reader.close()
        self._track.write(audio_frame(mixed, self._position, SAMPLE_RATE))
        self._position = until


def _has_other_streams_or_chapters(path: Path) -> bool:
    """Whether a file has more than a video stream and one audio stream."""
    with suppress(SourceError), open_source(path) as container:
        return len(container.streams) > 1 + bool(container.streams.audio) or bool(container.chapters())
    return False
