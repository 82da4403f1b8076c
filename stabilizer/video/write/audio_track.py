"""A sound track of the output that is encoded from samples."""

from fractions import Fraction

import av

from ..timestamps import fraction
from .muxing import Muxer, UnfitError

LEAST_GAP, LONGEST_GAP = Fraction(1, 20), 600  # seconds; what lies between is filled with silence
UNTIMED = ("avi", "dv")  # files whose sound begins with the picture, and has no timestamps


class AudioTrack:
    """Making one adds its stream to the output, at the source's rate unless another is needed."""

    def __init__(self, muxer: Muxer, encoder: str, rate: int, layout: av.AudioLayout) -> None:
        output = muxer.output
        rates, is_dv = av.Codec(encoder, "w").audio_rates, output.format.name == "dv"
        rate = 48000 if is_dv or (rates and rate not in rates) else rate
        channels = 2 if is_dv else layout.nb_channels
        # Opus takes four channels in no other layout.
        layout_name = "quad" if channels == 4 and encoder == "libopus" else f"{channels}c"
        stream = output.add_stream(encoder, rate, layout=layout_name)
        assert isinstance(stream, av.AudioStream)
        stream.codec_context.bit_rate = min(96_000 * max(channels, 2), 256_000 * channels)
        stream.codec_context.time_base = Fraction(1, rate)
        try:
            stream.codec_context.open()
        except av.FFmpegError as error:
            raise UnfitError(
                f"{encoder} cannot encode sound of {channels} channels at {rate} Hz; use .mkv"
            ) from error
        self.stream, self._muxer = stream, muxer
        self._end = Fraction(0) if output.format.name in UNTIMED else None  # of what is written, in seconds
        self._kind: tuple[str, str, int] | None = None
        self._resampler: av.AudioResampler | None = None

    def write(self, frame: av.AudioFrame) -> None:
        """A gap before it becomes silence, since uncompressed sound has no timestamps to leave one with."""
        start = self._end if frame.pts is None else frame.pts * fraction(frame.time_base)
        if self._end is None or start is None or not abs(start - self._end) < LONGEST_GAP:
            self._end = start or Fraction(0)
        elif start - self._end > LEAST_GAP:
            while count := min(round((start - self._end) * frame.sample_rate), frame.sample_rate):
                self._encode(_silence(frame, count, self._end))
        self._encode(frame)

    def finish(self) -> None:
        self._convert(None)
        self._muxer.write(self.stream.encode(None), self.stream)

    def _encode(self, frame: av.AudioFrame) -> None:
        self._end = (self._end or 0) + Fraction(frame.samples, frame.sample_rate)
        if (kind := (frame.format.name, frame.layout.name, frame.sample_rate)) != self._kind:
            context = self.stream.codec_context  # a broadcast may change its channels at any time
            self._convert(None)
            self._kind, self._resampler = (
                kind,
                av.AudioResampler(context.format, context.layout, context.rate),
            )
        self._convert(frame)

    def _convert(self, frame: av.AudioFrame | None) -> None:
        for each in self._resampler.resample(frame) if self._resampler else ():
            self._muxer.write(self.stream.encode(each), self.stream)


def _silence(like: av.AudioFrame, samples: int, start: Fraction) -> av.AudioFrame:
    frame = av.AudioFrame(like.format.name, like.layout.name, samples)
    for plane in frame.planes:
        plane.update((b"\x80" if like.format.name.startswith("u8") else b"\0") * plane.buffer_size)
    frame.sample_rate, frame.time_base = like.sample_rate, fraction(like.time_base)
    frame.pts = round(start / fraction(like.time_base))
    return frame
