"""From frames to an encoder's packets."""

import os
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import av
from av.video.frame import PictureType

from ....core.video_info import BT601, RGB, VideoInfo
from ...av_frames import COLOUR_TAGS, AvFrame, blank, converted, full_range, is_rgb
from ...bitstream.messages import Message
from ...bitstream.writing import MessageWriter
from ...clip import TimedFrame
from ..changes import UNCHANGED, Changes
from ..containers import Container
from .software import ENCODERS


@dataclass(frozen=True)
class EncoderConfig:
    container: Container
    codec: str
    encoder: str
    format: av.VideoFormat
    info: VideoInfo  # of the frames that it is given
    rate: Fraction
    options: dict[str, str]
    audio: str
    metadata: str
    changes: Changes = UNCHANGED
    warnings: tuple[str, ...] = ()  # what this choice loses

    @property
    def keeps_metadata(self) -> bool:
        return self.metadata != "none"

    @property
    def in_software(self) -> bool:
        return self.encoder == ENCODERS[self.codec].name

    def convert(self, picture: av.VideoFrame) -> av.VideoFrame:
        to_rgb = is_rgb(self.format) and not is_rgb(picture.format)
        to_jpeg = self.codec == "mjpeg" and (is_rgb(picture.format) or self.info.matrix not in (5, BT601))
        if to_rgb or to_jpeg:
            picture = full_range(picture, self.info, self.format.name, (picture.width, picture.height))
            picture.colorspace = RGB if to_rgb else picture.colorspace
            return picture
        return converted(picture, self.format.name, limited=not ENCODERS[self.codec].full_range)

    def configure(self, context: av.VideoCodecContext) -> None:
        os.environ.setdefault("SVT_LOG", "0")  # the only way to stop SVT-AV1's banner
        context.options = dict(self.options)
        context.width, context.height = self.info.size
        context.pix_fmt = "pal8" if self.codec == "gif" else self.format.name
        context.framerate, context.time_base, context.thread_type = self.rate, 1 / self.rate, "AUTO"
        context.sample_aspect_ratio = Fraction(self.info.geometry.pixel_aspect).limit_denominator(65535)
        tagged = self.convert(blank(self.info).picture)
        for tag in COLOUR_TAGS:
            setattr(context, tag, getattr(tagged, tag))
        if self.codec == "hevc" and self.container.muxer in ("mp4", "mov"):
            context.codec_tag = "hvc1"  # Apple's players refuse the default

    def context(self) -> av.VideoCodecContext:
        context = av.CodecContext.create(self.encoder, "w")
        assert isinstance(context, av.VideoCodecContext)
        self.configure(context)
        return context


def opens(encoding: EncoderConfig) -> bool:
    try:
        encoding.context().open()
    except (av.FFmpegError, ValueError):
        return False
    return True


class VideoEncoder:
    """The encoder is shown an even count of frames, and their own timestamps go back on its packets.

    Some encoders take no other clock, and the rest would tell players of a wrong frame rate.
    """

    def __init__(
        self,
        encoding: EncoderConfig,
        context: av.VideoCodecContext,
        time_base: Fraction,
        messages: MessageWriter | None = None,
    ) -> None:
        self._encoding, self._context, self._time_base = encoding, context, time_base
        self._stamps: deque[tuple[int, int, tuple[Message, ...]]] = deque(maxlen=1024)
        self._graph: av.filter.Graph | None = None
        self.frames = 0
        self._messages = messages

    def encode(self, timed: TimedFrame | None) -> Iterator["av.Packet[Any]"]:
        """None drains the encoder."""
        picture = None
        if timed:
            assert isinstance(timed.frame, AvFrame)
            picture = self._encoding.convert(timed.frame.picture)
            picture.pts, picture.time_base = self.frames, 1 / self._encoding.rate
            picture.pict_type = PictureType.NONE  # or a decoded frame would force its type on the encoder
            picture = self._finished(picture)
            self._stamps.append((timed.pts, timed.duration, timed.messages))
            self.frames += 1
        for packet in self._context.encode(picture):
            shown = packet.pts or 0
            decoded = shown if packet.dts is None else packet.dts
            pts, duration, messages = self._stamp(shown)
            result = self._messages.add(packet, messages) if self._messages else packet
            result.time_base, result.pts, result.duration = self._time_base, pts, duration
            result.dts = self._stamp(decoded)[0]
            yield result

    def _stamp(self, number: int) -> tuple[int, int, tuple[Message, ...]]:
        at = number - self.frames + len(self._stamps)
        pts, duration, messages = self._stamps[max(at, 0)]
        return (
            pts + min(at, 0) * max(round(1 / (self._encoding.rate * self._time_base)), 1),
            duration,
            messages,
        )

    def _finished(self, picture: av.VideoFrame) -> av.VideoFrame:
        """What only FFmpeg's filters can put on a frame: a field order, or a palette."""
        fields, gif = self._encoding.info.signalled_fields, self._encoding.codec == "gif"
        if not gif and not (fields and ENCODERS[self._encoding.codec].interlaces):
            return picture
        if self._graph is None:
            self._graph = graph = av.filter.Graph()
            source = graph.add_buffer(
                width=picture.width, height=picture.height, format=picture.format, time_base=picture.time_base
            )
            last = (
                graph.add("paletteuse", "new=1")
                if gif
                else graph.add("setfield", "bff" if fields[0] else "tff")
            )
            if gif:
                source.link_to(source := graph.add("split"))
                source.link_to(palette := graph.add("palettegen", "stats_mode=single"), 1)
                palette.link_to(last, 0, 1)
            graph.link_nodes(source, last, graph.add("buffersink")).configure()
        self._graph.push(picture)
        result = self._graph.pull()
        assert isinstance(result, av.VideoFrame)
        return result
