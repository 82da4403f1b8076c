"""A video track of the output that is encoded from frames."""

from collections.abc import Collection, Iterator
from fractions import Fraction

import av
from av.bitstream import BitStreamFilterContext
from av.container import OutputContainer

from ..bitstream.messages import Topic
from ..bitstream.writing import MessageWriter
from ..clip import Clip, TimedFrame
from ..read.reader import VideoReader
from .changes import Muxed
from .encode.encoder import EncoderConfig, VideoEncoder
from .encode.selection import can_copy_side_data, can_signal_dolby_vision
from .metadata.tags import for_output
from .muxing import Muxer
from .trim import Trimmer


class VideoTrack:
    """Making one adds its stream to the output."""

    def __init__(
        self, output: OutputContainer, clip: Clip, encoding: EncoderConfig, excerpt: Trimmer
    ) -> None:
        stream = output.add_stream(encoding.encoder, clip.rate)
        assert isinstance(stream, av.VideoStream)
        keeps = encoding.keeps_metadata
        self._messages = MessageWriter(
            encoding.codec,
            encoding.changes,
            clip.first_messages,
            keeps_metadata=keeps,
            signals_dolby=can_signal_dolby_vision(clip, encoding),
        )
        self._coder = VideoEncoder(encoding, stream.codec_context, clip.time_base, self._messages)
        self._topics = clip.topics
        if isinstance(clip, VideoReader) and self._side_data_holds(clip, encoding):
            _copy_side_data(clip.stream, stream)
        encoding.configure(stream.codec_context)
        if clip.timecode and encoding.codec == clip.codec == "mpeg2video" and keeps:
            drops = (
                clip.rate % Fraction(30000, 1001) == 0
            )  # the encoder refuses a flag for that at other rates
            timecode = clip.timecode if drops else clip.timecode.replace(";", ":")
            stream.codec_context.options["gop_timecode"] = excerpt.tags({"timecode": timecode})["timecode"]
        stream.time_base = 1 / clip.rate if is_counted(clip, encoding.container.muxer) else clip.time_base
        if clip.display_matrix:
            stream.set_display_matrix(clip.display_matrix)
        self._id = 0
        if isinstance(clip, VideoReader):
            self._id = clip.stream.id
            stream.metadata.update(for_output(clip.stream_tags, encoding.metadata, excerpt))
            stream.disposition = clip.stream.disposition
        self.stream, self._encoding, self._muxer = stream, encoding, Muxer(output)
        self._tick, self._skipped = clip.time_base, round(excerpt.offset / clip.time_base)
        self.end = Fraction(0)  # of the last frame written, in seconds on the output's clock

    def _side_data_holds(self, clip: VideoReader, encoding: EncoderConfig) -> bool:
        """Whether the source's stream describes HDR, and says nothing else that has become untrue."""
        if Topic.DOLBY_VISION in self._topics:
            return can_copy_side_data(clip, encoding) and not self._messages.objection(Topic.DOLBY_VISION)
        return can_copy_side_data(clip, encoding) and bool(
            clip.info.colour.mastering or clip.info.colour.light
        )

    @property
    def frames(self) -> int:
        return self._coder.frames

    def warnings(self, in_boxes: Collection[Topic] = ()) -> list[str]:
        """What the source's frames had and the output's lack. `in_boxes` is what the container carries."""
        messages, reasons = self._messages, {}
        for topic in self._topics:
            objection = messages.objection(topic)
            if objection or topic not in (*messages.written, *in_boxes):
                reasons[topic] = objection or "this output has no place for it"
        return [f"{topic.value} is left out: {why}" for topic, why in (reasons | messages.dropped).items()]

    @property
    def muxed(self) -> Muxed:
        return Muxed(self._id, False, self._encoding.changes, Topic.DOLBY_VISION in self._messages.written)

    def write(self, timed: TimedFrame) -> None:
        pts = timed.pts - self._skipped
        self._muxer.write(self._coder.encode(timed._replace(pts=pts)), self.stream)
        self.end = (pts + timed.duration) * self._tick

    def write_until(self, frames: Iterator[TimedFrame], seconds: Fraction | float) -> None:
        while self.end < seconds and (timed := next(frames, None)):
            self.write(timed)

    def finish(self) -> None:
        self._muxer.write(self._coder.encode(None), self.stream)


def is_counted(clip: Clip, muxer: str) -> bool:
    """Whether the file's clock ticks once a frame. AVI writes an empty frame for each tick in between."""
    return muxer in ("dv", "yuv4mpegpipe") or (muxer == "avi" and clip.time_base < Fraction(1, 240))


def _copy_side_data(source: av.VideoStream, stream: av.VideoStream) -> None:
    """PyAV can copy it only together with all of the codec's parameters."""
    context = stream.codec_context
    bit_rate = context.bit_rate
    BitStreamFilterContext("null", source, stream)
    context.bit_rate, context.extradata = bit_rate or 0, None
