"""A video track of the output that is encoded from frames."""

from collections.abc import Collection, Iterator
from fractions import Fraction

import av
from av.bitstream import BitStreamFilterContext
from av.container import OutputContainer

from ..bitstream.messages import MetadataKind
from ..bitstream.writing import MessageWriter
from ..clip import Clip, TimedFrame
from ..read.reader import VideoReader
from ..timecodes import advance_timecode
from .encode.encoder import EncoderConfig, VideoEncoder
from .encode.selection import can_copy_side_data, can_signal_dolby_vision
from .encode.software import codec_label
from .metadata.tags import output_tags
from .muxing import MuxedTrack, Muxer, resized_matrix
from .trim import Trimmer


class VideoTrack:
    """An encoded video stream of the output, with the source stream's tags, side data and rotation.

    Making one adds the stream to `output`.
    """

    def __init__(
        self, output: OutputContainer, clip: Clip, encoding: EncoderConfig, trimmer: Trimmer
    ) -> None:
        stream = self.stream = add_video_stream(output, clip, encoding, trimmer.skipped)
        self.end = Fraction(0)  # of the last frame written, in seconds on the output's clock
        self._muxer = Muxer(output)
        self._changes = encoding.changes
        self._source_id = clip.stream.id if isinstance(clip, VideoReader) else 0
        self._source_kinds = clip.metadata_kinds
        self._time_base = clip.time_base
        self._pts_offset = round(trimmer.offset / clip.time_base)
        self._messages = _message_writer(clip, encoding)
        self._encoder = VideoEncoder(encoding, stream.codec_context, clip.time_base, self._messages)
        self._configure_stream(clip, encoding, trimmer)

    @property
    def frames(self) -> int:
        """How many have been written."""
        return self._encoder.frames

    @property
    def muxed(self) -> MuxedTrack:
        has_dolby_vision = MetadataKind.DOLBY_VISION in self._messages.written
        return MuxedTrack(self._source_id, copied=False, changes=self._changes, dolby_vision=has_dolby_vision)

    def write(self, timed: TimedFrame) -> None:
        """Encode a frame whose timestamp is on the source's clock."""
        pts = timed.pts - self._pts_offset
        self._muxer.write(self._encoder.encode(timed._replace(pts=pts)), self.stream)
        self.end = (pts + timed.duration) * self._time_base

    def write_until(self, frames: Iterator[TimedFrame], seconds: Fraction | float) -> None:
        """Encode from `frames` until the track is `seconds` long."""
        while self.end < seconds and (timed := next(frames, None)):
            self.write(timed)

    def finish(self) -> None:
        """Flush the encoder."""
        self._muxer.write(self._encoder.encode(None), self.stream)

    def warnings(self, in_container: Collection[MetadataKind] = ()) -> list[str]:
        """A warning for each kind of per-frame metadata that is lost, and is not `in_container` either."""
        reasons = {}
        for topic in self._source_kinds:
            reason_to_drop = self._messages.reason_to_drop(topic)
            if reason_to_drop or topic not in (*self._messages.written, *in_container):
                reasons[topic] = reason_to_drop or "this output has no place for it"
        reasons |= self._messages.dropped
        return [f"{topic.value} is left out: {reason}" for topic, reason in reasons.items()]

    def _configure_stream(self, clip: Clip, encoding: EncoderConfig, trimmer: Trimmer) -> None:
        stream = self.stream
        per_frame = ticks_once_per_frame(clip, encoding.container.muxer)
        stream.time_base = 1 / clip.rate if per_frame else clip.time_base
        if clip.display_matrix:
            width, height = (side << 16 for side in encoding.info.size)
            shown_width = round(width * encoding.info.geometry.pixel_aspect)
            stream.set_display_matrix(resized_matrix(clip.display_matrix, shown_width, height))
        if isinstance(clip, VideoReader):
            tags = dict(clip.stream_tags)
            if clip.timecode and encoding.codec in ("prores", "dnxhd"):  # whose pictures have no place for it
                tags["timecode"] = clip.start_timecode or clip.timecode
            stream.metadata.update(output_tags(tags, encoding.metadata, trimmer))
            stream.disposition = clip.stream.disposition


def add_video_stream(
    output: OutputContainer, clip: Clip, encoding: EncoderConfig, skipped: float, first: int = 0
) -> av.VideoStream:
    """Add a stream with a configured encoder, which is not open yet.

    The output begins `skipped` seconds into the clip, and this encoder at its frame with the number `first`.
    """
    stream = output.add_stream(encoding.encoder, encoding.rate)
    assert isinstance(stream, av.VideoStream)
    if isinstance(clip, VideoReader) and _needs_side_data(clip, encoding):
        _copy_side_data(clip.stream, stream)  # first, since it overwrites the codec's parameters
    encoding.configure(stream.codec_context)
    if encoding.codec == "mpeg2video":
        stream.codec_context.options["gop_timecode"] = _gop_timecode(clip, encoding, skipped, first)
    return stream


def ticks_once_per_frame(clip: Clip, muxer: str) -> bool:
    """Whether the output's time base is one frame. AVI would write an empty frame for each finer tick."""
    return muxer in ("dv", "mxf", "yuv4mpegpipe") or (muxer == "avi" and clip.time_base < Fraction(1, 240))


def _message_writer(clip: Clip, encoding: EncoderConfig) -> MessageWriter:
    return MessageWriter(
        codec_label(encoding.codec),
        encoding.changes,
        clip.first_messages,
        keeps_metadata=encoding.keeps_metadata,
        signals_dolby=can_signal_dolby_vision(clip, encoding),
    )


def _needs_side_data(clip: VideoReader, encoding: EncoderConfig) -> bool:
    """Whether the source stream's side data describes HDR, and all of it is still valid."""
    if not can_copy_side_data(clip, encoding):
        return False
    if MetadataKind.DOLBY_VISION in clip.metadata_kinds:
        return not _message_writer(clip, encoding).reason_to_drop(MetadataKind.DOLBY_VISION)
    return bool(clip.info.colour.mastering or clip.info.colour.light)


def _gop_timecode(clip: Clip, encoding: EncoderConfig, skipped: float, first: int) -> str:
    """The timecode of the output's frame `first`, for MPEG-2's GOP headers."""
    rate, timecode = encoding.rate, "00:00:00:00"
    if (
        clip.timecode
        and clip.codec == encoding.codec
        and encoding.keeps_metadata
        and not encoding.changes.retimed
    ):
        timecode, first = clip.timecode, first + round(skipped * rate)
    if rate % Fraction(30000, 1001):  # the encoder refuses drop-frame timecode at other rates
        timecode = timecode.replace(";", ":")
    return advance_timecode(timecode, first, rate)


def _copy_side_data(source: av.VideoStream, output: av.VideoStream) -> None:
    """Copy a stream's side data. PyAV can do that only together with all of the codec's parameters."""
    context = output.codec_context
    bit_rate = context.bit_rate
    BitStreamFilterContext("null", source, output)
    context.bit_rate = bit_rate or 0
    context.extradata = None
