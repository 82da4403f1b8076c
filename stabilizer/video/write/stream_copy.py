"""Carrying everything but the stabilized picture from the source to the output, through FFmpeg's muxer."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from fractions import Fraction
from itertools import chain
from math import inf
from typing import Any

import av
from av.container import OutputContainer
from av.stream import Discard, Stream

from ...core.errors import SourceError, StabilizerError
from ..clip import DAMAGE, TimedFrame
from ..read.discontinuities import demuxed
from ..read.reader import VideoReader
from ..read.source import open_source, video_at
from ..timestamps import fraction
from .audio_copy import survives_copying, without_block_size
from .audio_track import AudioTrack
from .changes import Muxed
from .containers import BOXED
from .encode.encoder import EncoderConfig
from .encode.selection import encoding_like
from .metadata.restoring import Restorer
from .metadata.tags import for_output, of_stream, unkept
from .muxing import Muxer
from .remuxable import codec_of, fits, is_cover
from .retiming import retimed
from .subtitles import TEXT, reworded
from .trim import Trimmer
from .video_track import VideoTrack

INTERLEAVE = 10  # seconds by which one stream may lie behind another in a file


class StreamCopier:
    """Reads the source for itself, so that whatever makes the pictures need not pass packets along.

    It leaves out what `restorer` brings back afterwards.
    """

    def __init__(
        self,
        clip: VideoReader,
        output: OutputContainer,
        encoding: EncoderConfig,
        excerpt: Trimmer,
        restorer: Restorer,
        closing: ExitStack,
        add_video: Callable[[], VideoTrack] | None,
    ) -> None:
        """`add_video` adds the rendered track, which takes the source's place. With None, that is copied."""
        source = closing.enter_context(open_source(clip.path))
        self._output, self._clip = output, clip
        self._encoding, self._excerpt, self._closing = encoding, excerpt, closing
        self._muxer, self._in_boxes = Muxer(output), restorer.topics
        self.warnings: list[str] = []
        self._copies: dict[int, Stream] = {}
        self._encoders: dict[int, AudioTrack] = {}
        self._videos: dict[int, tuple[VideoTrack, Iterator[TimedFrame]]] = {}
        self._reached = Fraction(0)
        self._rewordings: dict[int, tuple[str, str]] = {}
        self._added: dict[int, int] = {}  # each source stream's track identifier, in the output's order
        if encoding.keeps_metadata:
            output.set_chapters(excerpt.chapters(source.chapters()))
            output.metadata.update(for_output(source.metadata, encoding.metadata, excerpt))
            self.warnings += [] if restorer.has_tags else unkept(source, encoding.container.muxer)

        def is_wanted(stream: Stream) -> bool:
            if stream.index == clip.stream.index:
                return True
            if restorer.takes(stream):
                return False
            if stream.type == "audio":
                return encoding.audio != "none"
            return encoding.keeps_metadata and not _is_rebuilt(stream)

        def place(stream: Stream) -> tuple[bool, bool]:
            leads = stream.index == clip.stream.index and encoding.container.muxer in BOXED
            return not leads, stream.type == "attachment" or is_cover(stream)

        self._rendered: dict[int, VideoTrack] = {}
        for stream in sorted(filter(is_wanted, source.streams), key=place):
            if stream.index == clip.stream.index and add_video:
                self._rendered[stream.index], self._added[stream.index] = add_video(), stream.id
            else:
                self._add(stream)
        carried, video = {*self._copies, *self._encoders}, video_at(source, clip.path, clip.stream.index)
        self._packets = retimed(demuxed(source, video, carried) if carried else (), excerpt, self._warn)
        self._next = next(self._packets, None)

    @property
    def tracks(self) -> list[Muxed]:
        """Those of the output."""
        videos = self._rendered | {index: video for index, (video, _) in self._videos.items()}
        return [
            videos[index].muxed if index in videos else Muxed(track, index in self._copies)
            for index, track in self._added.items()
        ]

    def carry_until(self, seconds: Fraction) -> None:
        """Write what comes before `seconds` of the output."""
        while (packet := self._next) is not None and _time(packet) < seconds:
            self._write(packet)
            self._next = next(self._packets, None)
        for video, frames in self._videos.values():
            video.write_until(frames, seconds)
        self._reached = seconds

    def finish(self, seconds: Fraction | None) -> None:
        """Write the rest, or what there is before `seconds`."""
        end = inf if seconds is None else seconds
        for packet in chain([] if self._next is None else [self._next], self._packets):
            if _time(packet) < end:
                self._write(packet)
            elif _time(packet) > end + INTERLEAVE:
                break
        for encoder in self._encoders.values():
            encoder.finish()
        if self._encoding.container.muxer == "dv":  # which writes no frame that it lacks sound for
            for stream in self._output.streams.audio:
                self._muxer.pad(stream, self._reached + Fraction(1, 10))
        for video, frames in self._videos.values():
            video.write_until(frames, end)
            video.finish()
            self.warnings += video.warnings(self._in_boxes)

    def _add(self, stream: Stream) -> None:
        kind, index, pcm = self._encoding.container, stream.index, self._encoding.audio == "pcm"
        codec, cover = codec_of(stream), is_cover(stream)
        what = f"{'cover art' if cover else stream.type} stream {index}"
        added: Stream
        if cover and kind.muxer == "matroska":
            self._attach(stream)
            return
        if isinstance(stream, av.AudioStream) and codec and not _is_described(stream.codec_context):
            self.warnings.append(f"{what} is left out, as it is empty or of an unknown format")
            return
        fitting = fits(stream, kind)
        if fitting and not self._must_encode(stream):
            counted = (
                self._clip.demuxer == kind.muxer == "avi" and stream.type == "audio" and "pcm" not in codec
            )
            template = without_block_size(self._clip, stream, self._closing) if counted else stream
            added = self._copies[index] = self._output.add_stream_from_template(template, opaque=True)
            if isinstance(added, av.VideoStream) and codec == "hevc" and kind.muxer in ("mp4", "mov"):
                added.codec_context.codec_tag = "hvc1"  # Apple's players refuse the default
        elif stream.type == "video" and not cover and (video := self._encode_video(stream)):
            added = video.stream
            if not fitting:
                self.warnings.append(f"{what} does not fit this kind of file, and is encoded again")
        elif isinstance(stream, av.AudioStream) and codec and kind.audio_encoder:
            deep = stream.codec_context.format.bits > 16 and kind.muxer != "dv"
            name = f"pcm_s{24 if deep else 16}le" if pcm else kind.audio_encoder
            context = stream.codec_context
            self._encoders[index] = AudioTrack(self._muxer, name, context.sample_rate, context.layout)
            added = self._encoders[index].stream
            self.warnings += [f"{what} does not fit this kind of file, and is encoded again"] * (not pcm)
        elif codec in TEXT and kind.subtitles:
            added = self._copies[index] = self._output.add_mux_stream(
                kind.subtitles, time_base=stream.time_base
            )
            self._rewordings[index] = codec, kind.subtitles
            self.warnings.append(f"{what} is written as {kind.subtitles}, without any styling")
        else:
            handler = stream.metadata.get("handler_name", codec).strip()
            self.warnings.append(f"{what}{f' ({handler})' * bool(handler)} is left out")
            return
        tags = for_output(stream.metadata, self._encoding.metadata, self._excerpt)
        added.metadata.update(of_stream(tags, kind.muxer))
        added.disposition = stream.disposition
        self._added[index] = stream.id

    def _must_encode(self, stream: Stream) -> bool:
        """Sound that is to be PCM or would slip, or video whose range needs frames from before it."""
        if stream.type == "audio":
            if self._encoding.audio == "pcm" and not codec_of(stream).startswith(("pcm_s", "pcm_f")):
                return True
            return not survives_copying(
                self._clip, stream, self._encoding.container.muxer, self._excerpt.first
            )
        is_cut = stream.type == "video" and not is_cover(stream) and not self._excerpt.is_whole
        return is_cut and not stream.codec_context.codec.intra_only

    def _encode_video(self, stream: Stream) -> VideoTrack | None:
        """Add a further video track that is encoded as it is, unless that cannot be done."""
        excerpt, kind = self._excerpt, self._encoding.container
        if not kind.holds_several_videos:
            return None
        try:
            clip = self._closing.enter_context(
                VideoReader(self._clip.path, beside_encoder=True, stream_index=stream.index)
            )
            encoding = encoding_like(clip, kind)
        except StabilizerError:
            return None
        start = float(excerpt.offset) - clip.origin
        frames = _frames_or_none(clip, max(start, 0), None if excerpt.end is None else start + excerpt.end)
        self._videos[stream.index] = (video := VideoTrack(self._output, clip, encoding, excerpt)), frames
        return video

    def _attach(self, cover: Stream) -> None:
        """As a stream, Matroska would make it a video track of one frame."""
        with open_source(self._clip.path) as source:
            data = bytes(next(source.demux(source.streams[cover.index])))
        kind, tags = "png" if codec_of(cover) == "png" else "jpeg", cover.metadata
        self._output.add_attachment(
            tags.get("filename", f"cover.{kind}"), tags.get("mimetype", f"image/{kind}"), data
        )

    def _write(self, packet: "av.Packet[Any]") -> None:
        index = packet.stream_index
        if index in self._encoders:
            try:
                frames = packet.decode()
            except av.FFmpegError:
                self._warn(f"{DAMAGE}: parts of stream {index} are left out")
                return
            for frame in frames:
                self._encoders[index].write(frame)
        elif written := reworded(packet, *self._rewordings[index]) if index in self._rewordings else packet:
            try:
                self._muxer.write([written], self._copies[index])
            except av.InvalidDataError:
                self._warn(f"{DAMAGE}: parts of stream {index} are left out")

    def _warn(self, warning: str) -> None:
        if warning not in self.warnings:
            self.warnings.append(warning)


def _time(packet: "av.Packet[Any]") -> Fraction | float:
    stamp = packet.pts if packet.dts is None else packet.dts
    return -inf if stamp is None else stamp * fraction(packet.time_base)


def _frames_or_none(clip: VideoReader, start: float, end: float | None) -> Iterator[TimedFrame]:
    with suppress(SourceError):  # a further track may have ended before the range
        yield from clip.frames(start, end)


def _is_described(sound: av.AudioCodecContext) -> bool:
    return bool(sound.rate and sound.channels and sound.format)


def _is_rebuilt(stream: Stream) -> bool:
    """Chapter, timecode and DVD navigation tracks, which a muxer makes anew."""
    chapters = stream.name == "bin_data" and stream.discard == Discard.all
    return stream.type == "data" and (
        chapters or stream.name == "dvd_nav_packet" or "timecode" in stream.metadata
    )
