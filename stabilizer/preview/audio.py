"""A clip's audio in a format that an output device takes."""

import numpy as np

from ..core.sources import Source
from ..video.read.audio import SAMPLE_RATE, AudioReader, SampleReader
from ..video.read.parts.sound import playback_blocks


class PlaybackAudio:
    """A clip's first audio track as interleaved 16-bit stereo, from `start` seconds after its first frame.

    The file is opened at the first `read`. Past the track's end it gives silence.
    """

    FREQUENCY = SAMPLE_RATE  # samples a second
    CHANNELS = 2
    BYTES_PER_SAMPLE = 2 * CHANNELS  # of all the channels together

    def __init__(self, source: Source, start: float) -> None:
        self._reader: SampleReader
        if isinstance(source, tuple):
            self._reader = SampleReader(playback_blocks(source, self.CHANNELS, start), self.CHANNELS)
        else:
            self._reader = AudioReader(source, self.CHANNELS, start)

    def read(self, seconds: float) -> bytes:
        """The next `seconds` of audio."""
        samples = self._reader.read(round(seconds * self.FREQUENCY))
        return np.asarray(np.clip(samples, -1, 1) * 32767, np.int16).tobytes()

    def close(self) -> None:
        self._reader.close()
