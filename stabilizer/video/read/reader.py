"""Decoding a video file."""

from collections.abc import Iterator
from contextlib import ExitStack, suppress
from dataclasses import replace
from fractions import Fraction
from itertools import chain, islice
from pathlib import Path
from typing import Any, cast

import av

from ...core.errors import SourceError
from ...core.frame import Frame
from ...core.video_info import VideoInfo
from .. import hardware
from ..av_frames import COLOUR_TAGS, cropped_frame
from ..bitstream.messages import Message
from ..bitstream.reading import MessageReader
from ..clip import Clip
from ..codec_threads import decoder_threads
from ..timestamps import fraction, in_order
from ..track_header import Crop, track_header
from .damage import Damage
from .discontinuities import SPLICED, Splicer, SyncFrameIndex, demuxed
from .field_order import SampledTrack, field_order
from .frame_properties import display_matrix, form_of, side_data
from .source import MOST_PIXELS, open_source, or_too_large, readable, video_at

BACK_OFF = (0, 1, 4, 16)  # seconds; a seek may land late, and is then tried again earlier
NEAR = 0.3  # seconds before the frame that is wanted, from which every frame is decoded
_INDEXED = ("mov", "matroska", "flv", "avi")
_SEEKERS = ("mov", "matroska", "mpegts", "dv", "mxf")  # other files are decoded from their start
_WITH_ALPHA = {"vp8": "libvpx", "vp9": "libvpx-vp9"}  # FFmpeg's own decoders pass over it
MOST_STRANDED = 48  # frames; more than a decoder's threads and reordering can hold
_FULL_SPHERE = (".360", ".insv", ".osv")  # cameras' own files, with a fisheye or a cube's faces in each track


class VideoReader(Clip):
    """Opening it decodes the first frame, which holds what the headers leave out.

    It reads the default video track, or the one with `stream_index`.
    """

    def __init__(
        self,
        path: Path,
        use_hardware: str = "off",
        *,
        beside_encoder: bool = False,
        stream_index: int | None = None,
    ) -> None:
        super().__init__(path)
        self._stream_index = stream_index
        self._closing, self._threads = ExitStack(), decoder_threads(beside_encoder=beside_encoder)
        self._device: str | None = None
        self._reads_messages = beside_encoder
        self._keyframes: SyncFrameIndex | None = None
        self._latest_messages: tuple[Message, ...] = ()
        self._pictures: Iterator[av.VideoFrame]
        self._unread: Iterator[tuple[int, av.VideoFrame]] | None
        try:
            self._open(use_hardware)
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self._closing.close()
        if self._keyframes:
            self._keyframes.close()
        # These refer back to the reader, and would keep its decoder's pictures until a collection.
        self._pictures, self._unread = iter(()), None

    def _open(self, use_hardware: str) -> None:
        self._restart()
        stream, context = self.stream, self.stream.codec_context
        self.codec, declared = context.codec.canonical_name, context.format
        self.time_base = fraction(stream.time_base or Fraction(1, 90000))
        self.rate = fraction(stream.guessed_rate or stream.average_rate or 25)
        average = fraction(stream.average_rate or 0)
        self.has_audio = bool(self.container.streams.audio)
        self.tags, self.stream_tags = dict(self.container.metadata), dict(stream.metadata)
        aspect, (location, crop) = fraction(stream.sample_aspect_ratio or 1), track_header(stream)
        first = self._first_picture(hardware.decoders(context, use_hardware))
        self.check_size(first.width, first.height)
        self.extras, self.display_matrix = frozenset(side_data(first)), display_matrix(first)
        self.first_messages = _messages_of(first)
        self.timecode = first.metadata.get("timecode")
        self.stated_duration = (self.container.duration or 0) / av.time_base
        if "SPHERICAL" in self.extras or self.path.suffix.lower() in _FULL_SPHERE:
            raise SourceError(
                f"{self.path}: is 360 degree video, which a flat warp and a crop would tear; "
                "export a flat view first"
            )
        info = form_of(first, aspect, location, declared.name if self._device and declared else None)
        self.info = self._cropped(info, crop)
        pictures = [first, *islice(self._pictures, 4)]  # as many as putting them in order reads ahead
        self._find_fields(pictures)
        if (self.info.fields or self.flagged_fields) and self.rate == 2 * average:
            self.rate /= 2  # FFmpeg's guess counted fields

        stamped = self._stamped(chain(pictures, self._pictures))
        opening = next(stamped)
        self._unread = chain([opening], stamped)
        self._raw_origin = self.first_pts = opening[0]
        if self.demuxer == "avi":  # it has no timestamps, and FFmpeg's guesses start late
            self.first_pts = self.stream.start_time or 0

    def _cropped(self, info: VideoInfo, crop: Crop) -> VideoInfo:
        """Adopt the container's crop, unless it leaves nothing."""
        width, height = info.size[0] - crop.left - crop.right, info.size[1] - crop.top - crop.bottom
        if min(width, height) < 1:
            return info
        self.crop = crop
        return info.with_geometry(replace(info.geometry, width=width, height=height))

    def _find_fields(self, opening: list[av.VideoFrame]) -> None:
        frames, rate = round(self._expected_frames()), float(self.rate)
        track = SampledTrack(self.path, self.stream.index, self.info, self.crop, frames, rate)
        self.flagged_fields, fields = track.flag(opening[0]), field_order(track, opening)
        self.info = replace(self.info, fields=fields, segments=() if fields else self.flagged_fields)
        if fields and fields != self.flagged_fields:
            self.warnings["fields"] = (
                f"the pictures are interlaced with the {'bottom' if fields[0] else 'top'} field first, "
                "and are treated so, though the first frame's flag says otherwise"
            )

    def _first_picture(self, devices: list[str]) -> av.VideoFrame:
        for self._device in (*devices, None):
            with suppress(av.FFmpegError, RuntimeError, ValueError, SourceError):
                if devices:
                    self._restart()
                self._pictures = self._decode(strict=bool(self._device))
                if first := next(self._pictures, None):
                    self.decoder = hardware.DECODERS.get(self._device or "", "software")
                    return first
        raise SourceError(f"{self.path}: has no frame that can be decoded{or_too_large(self.stream)}")

    def _restart(self) -> None:
        self._closing.close()
        self.container = self._closing.enter_context(open_source(self.path, self._device))
        self.demuxer = self.container.format.name
        self.stream = video_at(self.container, self.path, self._stream_index)
        context = self.stream.codec_context
        if context is None:
            raise SourceError(f"{self.path}: its video codec is not one that can be decoded")
        self.check_size(context.width, context.height)
        tags = {name.lower(): value for name, value in self.stream.metadata.items()}
        if context.name in _WITH_ALPHA and tags.get("alpha_mode") == "1":
            declared, created = context, av.CodecContext.create(_WITH_ALPHA[context.name], "r")
            assert isinstance(created, av.VideoCodecContext)
            context = created
            for tag in COLOUR_TAGS:
                setattr(context, tag, getattr(declared, tag))
        context.options["max_pixels"] = str(MOST_PIXELS)
        context.thread_type, context.thread_count = "AUTO", self._threads
        self._context = context

    def _expected_frames(self) -> float:
        return float(self.stream.frames or (self.container.duration or 0) / av.time_base * self.rate)

    def duration(self) -> float:
        """From the packets, since headers are often wrong. Nothing is decoded."""
        end = count = 0
        with open_source(self.path) as container:
            video = video_at(container, self.path, self.stream.index)
            for packet in demuxed(container, video, {video.index}):
                count += 1
                if packet.pts is not None:
                    end = max(end, packet.pts + (packet.duration or self.interval) - self._raw_origin)
        return float(end * self.time_base or count / self.rate)

    def keyframe_between(self, after: float, until: float) -> bool:
        """Whether a seek to `until` would pass over frames that reading on from `after` must decode."""
        entries = self.stream.index_entries
        at = entries.search_timestamp(self._raw_origin + int(until / self.time_base))
        if at < 0 or self.demuxer == "mpegts":
            return until > after + 1
        return bool((entries[at].timestamp - self._raw_origin) * self.time_base > after + NEAR)

    def _read(self, start: float) -> Iterator[tuple[int, int, Frame]]:
        stamped, self._unread = self._unread, None
        if start > NEAR and self.demuxer.startswith(_SEEKERS):
            stamped = self._seek(start)
        if stamped is None:
            self._restart()
            stamped = self._stamped(self._decode())
        stored = self.crop.whole_size(self.info.size)
        for pts, picture in stamped:
            if (size := (picture.width, picture.height)) != stored:
                self.warnings.setdefault(
                    "size", "the size changes to {}x{}; it is scaled to {}x{}".format(*size, *stored)
                )
            self._latest_messages, picture.opaque = _messages_of(picture), None
            frame = cropped_frame(picture, self.info, self.crop)
            # Where each field has its own packet, a frame is given the duration of its first.
            halved = picture.interlaced_frame and abs(2 * picture.duration - self.interval) <= 1
            yield pts - self._raw_origin + self.first_pts, 0 if halved else picture.duration, frame

    def _messages(self, frame: Frame) -> tuple[Message, ...]:
        return self._latest_messages

    def _seek(self, start: float) -> Iterator[tuple[int, av.VideoFrame]] | None:
        wanted = self._raw_origin + int(start / self.time_base)
        for early in BACK_OFF:
            with suppress(av.FFmpegError):
                shift = self._go_before(max(wanted - int(early / self.time_base), self._raw_origin))
                self._context.flush_buffers()
                pictures = self._decode(skim_until=wanted - int(NEAR / self.time_base), shift=shift)
                first = next(pictures, None)
                if first and first.pts is not None and first.pts <= wanted and not first.is_corrupt:
                    return self._stamped(chain([first], pictures))
        return None

    def _go_before(self, pts: int) -> int:
        """Seek to a keyframe before a timestamp. Returns the shift of the recording that it is in."""
        if self.demuxer != "mpegts":
            self.container.seek(pts, stream=self.stream)
            return 0
        self._keyframes = self._keyframes or SyncFrameIndex(self.path, self.stream.index)
        _, position, shift = self._keyframes.before(pts) or (0, 0, 0)
        self.container.seek(position, unsupported_byte_offset=True)
        return shift

    def _stamped(self, pictures: Iterator[av.VideoFrame]) -> Iterator[tuple[int, av.VideoFrame]]:
        depth = 17 if self.demuxer == "avi" else 4  # there, B-frames shuffle the stamps
        return in_order(((picture.pts, picture) for picture in pictures), self.interval, depth)

    def _decode(
        self, *, strict: bool = False, skim_until: int | None = None, shift: int = 0
    ) -> Iterator[av.VideoFrame]:
        """`strict` raises an error that comes before the first frame."""
        plain = self._context is self.stream.codec_context  # or alpha lies between the packets
        holes = plain and self.demuxer.startswith(("matroska", "flv"))
        damage = Damage(self.container, self.stream, float(1 / self.rate), holes)
        sent = given = None  # the latest timestamps
        codec = self.stream.codec_context.codec.canonical_name if self._reads_messages else ""
        messages = MessageReader(codec, self.stream.codec_context.extradata or b"", self.interval)
        for packet in chain(self._packets(damage, shift), [None]):  # None drains the decoder
            stamp = packet.pts if packet and not packet.is_discard else None
            sent = _later(sent, stamp)
            # Only a frame that is known to end in time is skipped, as a long one may still be showing.
            skimming = skim_until is not None and stamp is not None and stamp < (sent or 0) < skim_until
            self._context.skip_frame = "NONREF" if skimming else "DEFAULT"
            if packet:
                messages.see(packet)
            try:
                pictures = self._context.decode(packet)
            except av.FFmpegError:
                if strict:
                    raise
                damage.note_fault()
                pictures = []
            if packet is None and plain and sent is not None:
                pictures += self._stranded(_later(given, *(each.pts for each in pictures)), sent, damage)
            for picture in pictures:
                picture.opaque = messages.take(picture) or None
                if skim_until is not None and given is None:
                    damage.forgive()  # landing between keyframes is no fault of the file
                elif picture.is_corrupt:
                    damage.note_fault()
                strict, given = False, _later(given, picture.pts)
                self._report(damage)
                yield picture
        self._report(damage, at_end=True)

    def _packets(self, damage: Damage, shift: int) -> Iterator["av.Packet[Any]"]:
        packets = readable(self.container, damage.note_fault)
        for packet in Splicer(self.stream, shift).retimed(packets) if self.demuxer in SPLICED else packets:
            damage.see(packet)
            if packet.stream_index == self.stream.index:
                yield packet

    def _stranded(self, given: int | None, sent: int, damage: Damage) -> list[av.VideoFrame]:
        """The last frames, if an error that PyAV hides has stopped the decoder's threads from draining."""
        found: list[av.VideoFrame] = []
        if (given is not None and given >= sent) or not self.demuxer.startswith(_INDEXED):
            return found
        with open_source(self.path) as again, suppress(av.FFmpegError, LookupError):
            stream = video_at(again, self.path, self.stream.index)
            stream.codec_context.thread_count = 1
            stream.codec_context.options["max_pixels"] = str(MOST_PIXELS)
            if given is not None:
                again.seek(given, stream=stream)
            for packet in again.demux(stream):
                try:
                    pictures = stream.decode(packet)
                except av.FFmpegError:
                    damage.note_fault()
                    continue
                found += [each for each in pictures if _later(given, each.pts) != given]
                if len(found) > MOST_STRANDED:
                    break
        return found

    def _report(self, damage: Damage, *, at_end: bool = False) -> None:
        if warning := damage.warning(at_end=at_end):
            self.warnings["damage"] = warning


def _messages_of(picture: av.VideoFrame) -> tuple[Message, ...]:
    return cast(tuple[Message, ...], picture.opaque or ())


def _later(*stamps: int | None) -> int | None:
    return max((each for each in stamps if each is not None), default=None)
