"""The video encoder: its configuration, and the path from frames to packets."""

import os
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple

import av
from av.video.frame import PictureType

from ....core.frame import Frame
from ....core.video_info import BT601, RGB, UNSPECIFIED, VideoInfo
from ....process import temporary_environment
from ...av_frames import COLOUR_TAGS, AvFrame, blank_av_frame, converted, is_rgb, to_full_range
from ...bitstream.messages import BitstreamMessage
from ...bitstream.writing import MessageWriter
from ...changes import UNCHANGED, VideoChanges
from ...clip import TimedFrame
from ..containers import ContainerFormat
from . import dnxhr
from .priority import restoring_priority
from .software import ENCODERS

_BT470BG = 5  # the colour matrix that equals BT.601's under another number
_MAX_ENCODER_DELAY = 1024  # frames; more than any encoder holds back


@dataclass(frozen=True)
class EncoderConfig:
    """All that is decided about an output before it is written: container, codec, format and options."""

    container: ContainerFormat
    codec: str  # a key of `ENCODERS`, such as "h264"
    encoder: str  # FFmpeg's name for the software or hardware encoder, such as "libx264"
    format: av.VideoFormat  # the pixel format that is encoded
    info: VideoInfo  # of the frames that it is given
    rate: Fraction  # frames a second
    options: dict[str, str]  # FFmpeg's options for the encoder
    audio: str  # the setting of that name
    metadata: str  # likewise
    limits_range: bool = False  # whether full range becomes limited, though the codec has both
    changes: VideoChanges = UNCHANGED
    warnings: tuple[str, ...] = ()  # of what this choice loses

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"format": self.format.name}  # PyAV's own cannot be pickled

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, format=av.VideoFormat(state["format"]))

    @property
    def keeps_metadata(self) -> bool:
        return self.metadata != "none"

    @property
    def in_software(self) -> bool:
        """Whether the encoder runs on the CPU."""
        return self.encoder == ENCODERS[self.codec].name

    @property
    def has_bitrate(self) -> bool:
        """Whether it aims at an average rate, so that a frame's quality depends on all that came before."""
        return self.options.get("b", "0") != "0"

    def convert(self, frame: av.VideoFrame) -> av.VideoFrame:
        """A frame in the encoder's pixel format and range. JPEG also needs BT.601's matrix."""
        to_rgb = is_rgb(self.format) and not is_rgb(frame.format)
        to_jpeg = self.codec == "mjpeg" and (
            is_rgb(frame.format) or self.info.matrix not in (_BT470BG, BT601)
        )
        if to_rgb or to_jpeg:
            frame = to_full_range(frame, self.info, self.format.name, (frame.width, frame.height))
            if to_rgb:
                frame.colorspace = RGB
            return frame
        limited = self.limits_range or not ENCODERS[self.codec].full_range
        return converted(frame, self.format.name, limited=limited)

    def configure(self, context: av.VideoCodecContext) -> None:
        """Set the parameters of a codec context that is not open yet."""
        context.options = dict(self.options)
        context.width, context.height = self.info.size
        context.pix_fmt = "pal8" if self.codec == "gif" else self.format.name
        context.framerate = self.rate
        context.time_base = 1 / self.rate
        context.thread_type = "AUTO"
        context.sample_aspect_ratio = Fraction(self.info.geometry.pixel_aspect).limit_denominator(65535)
        tagged = self.convert(blank_av_frame(self.info).av_frame)
        for tag in COLOUR_TAGS:
            setattr(context, tag, getattr(tagged, tag))
        if self.codec == "hevc" and self.container.muxer in ("mp4", "mov"):
            context.codec_tag = "hvc1"  # Apple's players refuse the default

    def create_context(self) -> av.VideoCodecContext:
        """A configured codec context that belongs to no file, and is not open yet."""
        context = av.CodecContext.create(self.encoder, "w")
        assert isinstance(context, av.VideoCodecContext)
        self.configure(context)
        return context


@contextmanager
def opening_encoders(*contexts: av.VideoCodecContext | None) -> Iterator[None]:
    """Guard the block that opens these encoders, so that SVT-AV1 prints no banner and takes no priority."""
    if not any(context and context.name == ENCODERS["av1"].name for context in contexts):
        yield
        return
    # Only the environment sets its log level, which it reads on opening. The user's own value wins.
    with temporary_environment(SVT_LOG=os.environ.get("SVT_LOG", "0")), restoring_priority():
        yield


def open_encoder(encoding: EncoderConfig) -> av.VideoCodecContext:
    """An open codec context that belongs to no file, for a trial."""
    context = encoding.create_context()
    with opening_encoders(context):
        context.open()
    return context


def can_open(encoding: EncoderConfig) -> bool:
    """Whether the encoder accepts this configuration on this machine."""
    try:
        open_encoder(encoding)
    except (av.FFmpegError, ValueError):
        return False
    return True


@dataclass(frozen=True)
class EncodedFrame(Frame):
    """In place of a frame's pixels, the packets that an encoder gave on taking it, or on being flushed after.

    They may be of earlier frames. Their timestamps count frames from this one.
    """

    packets: list["av.Packet[Any]"]


class _SubmittedFrame(NamedTuple):
    """The timestamp, duration and messages of a frame inside the encoder, to go on its packet.

    Times are in the clip's time base.
    """

    pts: int
    duration: int
    messages: tuple[BitstreamMessage, ...]


class VideoEncoder:
    """Encodes frames into packets that have the frames' own timestamps and bitstream metadata.

    The codec sees only frame numbers, at a constant rate: some encoders take no other clock, and the rest
    would tell players of a wrong frame rate.
    """

    def __init__(
        self,
        encoding: EncoderConfig,
        context: av.VideoCodecContext,
        time_base: Fraction,
        messages: MessageWriter | None = None,
    ) -> None:
        """`time_base` is that of the frames' timestamps, and of the packets'."""
        self.frames = 0  # submitted so far
        self._encoding = encoding
        self._encoder = FrameEncoder(encoding, context)
        self._time_base = time_base
        self._messages = messages
        self._submitted: deque[_SubmittedFrame] = deque(maxlen=_MAX_ENCODER_DELAY)

    def encode(self, timed: TimedFrame | None) -> Iterator["av.Packet[Any]"]:
        """Submit a frame, and yield the packets that are ready. None flushes the encoder."""
        if timed:
            packets = self._encoder.encode(timed.frame, self.frames)
            self._submitted.append(_SubmittedFrame(timed.pts, timed.duration, timed.messages))
            self.frames += 1
        else:
            packets = self._encoder.flush()
        for packet in packets:
            number = packet.pts or 0
            shown = self._submitted_frame(number)
            decoded = self._submitted_frame(number if packet.dts is None else packet.dts)
            result = self._messages.add(packet, shown.messages) if self._messages else packet
            result.time_base = self._time_base
            result.pts, result.dts, result.duration = shown.pts, decoded.pts, shown.duration
            yield result

    def _submitted_frame(self, number: int) -> _SubmittedFrame:
        """The frame with this number. With B-frames the first DTS are negative, and are extrapolated."""
        index = number - self.frames + len(self._submitted)
        if index >= 0:
            return self._submitted[index]
        first = self._submitted[0]
        ticks_per_frame = max(round(1 / (self._encoding.rate * self._time_base)), 1)
        return first._replace(pts=first.pts + index * ticks_per_frame)


class FrameEncoder:
    """Encodes numbered frames into packets whose timestamps are such numbers."""

    def __init__(self, encoding: EncoderConfig, context: av.VideoCodecContext) -> None:
        self._encoding = encoding
        self._context = context
        self._is_used = False
        self._graph: av.filter.Graph | None = None

    def encode(self, frame: Frame, number: int, *, sync: bool = False) -> list["av.Packet[Any]"]:
        """Submit a frame, and return the packets that are ready. An `EncodedFrame` brings its own.

        With `sync` it becomes a sync frame.
        """
        if isinstance(frame, EncodedFrame):
            for packet in frame.packets:
                packet.pts, packet.dts = number + (packet.pts or 0), number + (packet.dts or 0)
            return frame.packets
        assert isinstance(frame, AvFrame)
        self._is_used = True
        return self._finish(self._context.encode(self._prepare(frame.av_frame, number, sync)))

    def flush(self) -> list["av.Packet[Any]"]:
        return self._finish(self._context.encode(None)) if self._is_used else []

    def _finish(self, packets: list["av.Packet[Any]"]) -> list["av.Packet[Any]"]:
        """The packets, with what the codec fails to put in them."""
        if self._encoding.codec == "dnxhd" and not is_rgb(self._encoding.format):
            tagged = self._context.colorspace
            for packet in packets:
                dnxhr.set_matrix(packet, self._encoding.info.matrix if tagged == UNSPECIFIED else tagged)
        return packets

    def _prepare(self, frame: av.VideoFrame, number: int, sync: bool) -> av.VideoFrame:
        """A frame as the codec takes it: converted, numbered, and with any palette or field order."""
        encoding = self._encoding
        frame = encoding.convert(frame)
        frame.pts = number
        frame.time_base = 1 / encoding.rate
        frame.pict_type = PictureType.I if sync else PictureType.NONE  # not the type that it was decoded as

        # Only FFmpeg's filters can put a palette or a field order on a frame.
        fields = encoding.info.signalled_order
        if self._graph is None and encoding.codec == "gif":
            self._graph = _palette_graph(frame)
        elif self._graph is None and fields and ENCODERS[encoding.codec].marks_fields(frame.height):
            self._graph = _field_order_graph(frame, bottom_first=bool(fields[0]))
        if self._graph is None:
            return frame
        self._graph.push(frame)
        filtered = self._graph.pull()
        assert isinstance(filtered, av.VideoFrame)
        return filtered


def _palette_graph(like: av.VideoFrame) -> av.filter.Graph:
    """A filter graph that quantizes each frame to a palette of its own."""
    graph = av.filter.Graph()
    source = _add_source(graph, like)
    split = graph.add("split")
    make_palette = graph.add("palettegen", "stats_mode=single")
    use_palette = graph.add("paletteuse", "new=1")
    split.link_to(make_palette, 1)
    make_palette.link_to(use_palette, 0, 1)
    graph.link_nodes(source, split, use_palette, graph.add("buffersink")).configure()
    return graph


def _field_order_graph(like: av.VideoFrame, *, bottom_first: bool) -> av.filter.Graph:
    """A filter graph that marks each frame as interlaced."""
    graph = av.filter.Graph()
    source = _add_source(graph, like)
    set_field = graph.add("setfield", "bff" if bottom_first else "tff")
    graph.link_nodes(source, set_field, graph.add("buffersink")).configure()
    return graph


def _add_source(graph: av.filter.Graph, like: av.VideoFrame) -> av.filter.context.FilterContext:
    return graph.add_buffer(
        width=like.width, height=like.height, format=like.format, time_base=like.time_base
    )
