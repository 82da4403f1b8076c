"""An audio track of the output that is encoded from samples."""

from fractions import Fraction

import av

from ..timestamps import fraction
from .muxing import Muxer, UnsupportedStreamError

MIN_FILLED_GAP, MAX_FILLED_GAP = Fraction(1, 20), 600  # seconds; a gap between these is filled with silence
UNTIMED_AUDIO = ("avi", "dv")  # containers whose audio begins with the video, and has no timestamps
_NATIVE_ENCODERS = "aac", "ac3", "eac3", "mp2", "flac", "alac"  # FFmpeg's own, named as their codecs


class AudioTrack:
    """An encoded audio stream of the output, at the source's sample rate unless the encoder needs another.

    Making one adds the stream to the muxer's output. It takes the source's `bit_rate` if that is higher.
    """

    def __init__(
        self, muxer: Muxer, encoder: str, rate: int, layout: av.AudioLayout, bit_rate: int = 0
    ) -> None:
        output = muxer.output
        supported_rates = av.Codec(encoder, "w").audio_rates
        is_dv = output.format.name == "dv"
        rate = 48000 if is_dv or (supported_rates and rate not in supported_rates) else rate
        channels = 2 if is_dv else layout.nb_channels
        # Opus takes four channels in no other layout.
        layout_name = "quad" if channels == 4 and encoder == "libopus" else f"{channels}c"
        stream = output.add_stream(encoder, rate, layout=layout_name)
        assert isinstance(stream, av.AudioStream)
        bit_rate = bit_rate if encoder in ("aac", "ac3", "eac3") else 0  # the others take only some rates
        stream.codec_context.bit_rate = min(max(96_000 * max(channels, 2), bit_rate), 256_000 * channels)
        stream.codec_context.time_base = Fraction(1, rate)
        try:
            stream.codec_context.open()
        except av.FFmpegError as error:
            raise UnsupportedStreamError(
                f"{encoder} cannot encode sound of {channels} channels at {rate} Hz; use .mkv"
            ) from error
        self.stream = stream
        self._muxer = muxer
        # The end of what is written, in seconds. With None, the first frame may start at any time.
        self._end = Fraction(0) if output.format.name in UNTIMED_AUDIO else None
        self._input_format: tuple[str, str, int] | None = None
        self._resampler: av.AudioResampler | None = None

    def write(self, frame: av.AudioFrame) -> None:
        """Encode a frame. A gap before it becomes silence, since PCM has no timestamps to leave one with."""
        start = self._end if frame.pts is None else frame.pts * fraction(frame.time_base)
        if self._end is None or start is None or not abs(start - self._end) < MAX_FILLED_GAP:
            self._end = start or Fraction(0)
        elif start - self._end > MIN_FILLED_GAP:
            while count := min(round((start - self._end) * frame.sample_rate), frame.sample_rate):
                self._append(_silence(frame, count, self._end))
        self._append(frame)

    def finish(self) -> None:
        """Flush the resampler and the encoder."""
        self._resample_and_encode(None)
        self._muxer.write(self.stream.encode(None), self.stream)

    def _append(self, frame: av.AudioFrame) -> None:
        self._end = (self._end or 0) + Fraction(frame.samples, frame.sample_rate)
        input_format = frame.format.name, frame.layout.name, frame.sample_rate
        if input_format != self._input_format:  # a broadcast may change its channels at any time
            self._resample_and_encode(None)
            context = self.stream.codec_context
            self._resampler = av.AudioResampler(context.format, context.layout, context.rate)
            self._input_format = input_format
        self._resample_and_encode(frame)

    def _resample_and_encode(self, frame: av.AudioFrame | None) -> None:
        """Pass a frame through the resampler to the encoder. None flushes the resampler."""
        for each in self._resampler.resample(frame) if self._resampler else ():
            self._muxer.write(self.stream.encode(each), self.stream)


def encoder_for(codec: str) -> str | None:
    """The encoder that writes sound in this codec again, if there is a good one."""
    if codec.startswith(("pcm_s", "pcm_u", "pcm_f")) or codec in _NATIVE_ENCODERS:
        return codec
    return {"opus": "libopus", "mp3": "libmp3lame"}.get(codec)


def _silence(like: av.AudioFrame, samples: int, start: Fraction) -> av.AudioFrame:
    frame = av.AudioFrame(like.format.name, like.layout.name, samples)
    for plane in frame.planes:
        plane.update((b"\x80" if like.format.name.startswith("u8") else b"\0") * plane.buffer_size)
    frame.sample_rate, frame.time_base = like.sample_rate, fraction(like.time_base)
    frame.pts = round(start / fraction(like.time_base))
    return frame
