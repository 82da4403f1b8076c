"""Reading a video file as a clip."""

from collections.abc import Container, Iterator, Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from fractions import Fraction
from itertools import chain, islice
from pathlib import Path

import av
from av.container import InputContainer

from ...core.errors import SourceError
from ...core.frame import Frame
from .. import hardware
from ..av_frames import cropped_frame
from ..bitstream.reading import MessageReader
from ..clip import Clip, TimedFrame
from ..codec_threads import MAX_HARDWARE_DECODER_THREADS, decoder_threads
from ..timestamps import fraction, with_rising_timestamps
from ..track_header import Crop, track_header
from .decoder import TrackDecoder, messages_of
from .demuxing import open_source, size_limit_hint, video_at
from .discontinuities import Packet, SyncFrameIndex, corrected_packets
from .field_order import SampledTrack, detect_field_order
from .frame_properties import display_matrix, side_data, video_info_of
from .stereo import stereo_packing

SEEK_BACK_OFFS = (0, 1, 4, 16)  # seconds; a seek may land late, and is then tried again earlier
SEEK_MARGIN = 0.3  # seconds before the frame that is wanted, from which every frame is decoded
REORDER_DEPTH = 4  # frames that are read ahead to put timestamps in order
AVI_REORDER_DEPTH = 17  # there, B-frames shuffle the timestamps
_SEEKABLE_DEMUXERS = ("mov", "matroska", "mpegts", "dv", "mxf")  # other files are decoded from their start
_SPHERICAL_SUFFIXES = (".360", ".insv", ".osv")  # cameras' own files, with a fisheye or cube faces a track

_TimestampedFrames = Iterator[tuple[int, av.VideoFrame]]


def refuse_spherical(path: Path, side_data_types: Container[str]) -> None:
    """Raise SourceError if a file's name or its first frame's side data marks it as 360 degree video."""
    if "SPHERICAL" in side_data_types or path.suffix.lower() in _SPHERICAL_SUFFIXES:
        raise SourceError(
            f"{path}: is 360 degree video, which a flat warp and a crop would tear; export a flat view first"
        )


class VideoReader(Clip):
    """A clip that is decoded from a video file: its default video track, or the one with `stream_index`.

    Opening it decodes the first frames, which hold what the headers leave out. `use_hardware` is the
    `hardware` setting. `beside_encoder` is for frames that go on to be encoded: they come with their
    bitstream messages, as they do `with_messages`, and the decoder has fewer threads. `following` are packets
    from the next part of a recording, to decode after its own, and `tail` is what that part has of its last.
    """

    is_pipe = False  # if so, it is read only once, and `path` holds just its first bytes

    def __init__(
        self,
        path: Path,
        use_hardware: str = "off",
        *,
        beside_encoder: bool = False,
        with_messages: bool = False,
        stream_index: int | None = None,
        following: Sequence[Packet] = (),
        tail: bytes = b"",
    ) -> None:
        super().__init__(path)
        self._following, self._tail = following, tail
        self._stream_index = stream_index
        self._threads = decoder_threads(beside_encoder=beside_encoder)
        self._reads_messages = beside_encoder or with_messages
        self._device: str | None = None  # FFmpeg's type of hardware that decodes
        self._open_file = ExitStack()
        self._sync_frames: SyncFrameIndex | None = None  # kept when the file is opened again
        self._unread: _TimestampedFrames | None = None  # from the first frame, until the first reading
        try:
            self._open(use_hardware)
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self._open_file.close()
        if self._sync_frames:
            self._sync_frames.close()
        # This refers back to the reader, and would keep its decoder's frames until a garbage collection.
        self._unread = None

    def stop_decoding(self) -> None:
        """Free the decoder's frames, and keep the headers. Any later reading starts afresh."""
        self._unread = None
        self._reopen()

    def duration(self) -> float:
        """The length in seconds. It is found from the packets, since headers are often wrong."""
        if self.demuxer.startswith(("mov", "matroska")):  # an index spares reading all but the end
            with suppress(av.FFmpegError):
                if found := self._duration_from(max(self.stated_duration - 1, 0)):
                    return found
        return self._duration_from(0)

    @property
    def start_timecode(self) -> str | None:
        """The first frame's timecode: that of its track, its file, another track or else its bitstream."""
        tags = (self.stream_tags, self.tags, *(each.metadata for each in self.container.streams))
        stated = (value for each in tags for name, value in each.items() if name.lower() == "timecode")
        return next(stated, self.timecode)

    def other_track(self, stream_index: int) -> "VideoReader":
        """Open another video track of the same source, for encoding."""
        return VideoReader(self.path, beside_encoder=True, stream_index=stream_index)

    def sync_frame(self, time: float) -> TimedFrame | None:
        # Reading as usual would decode eight frames to give the first.
        if self.demuxer.startswith(("mov", "matroska")) and self.can_seek:
            self._unread = None
            found = self._track.sync_frame(self._first_decoded_pts + self._ticks(time))
            if found and found.pts is not None and found.pts >= self._first_decoded_pts:
                ticks = found.pts - self._first_decoded_pts
                frame = cropped_frame(found, self.info, self.crop)
                return TimedFrame(frame, float(ticks * self.time_base), self.first_pts + ticks, self.interval)
        return super().sync_frame(time)

    def seeking_saves(self, after: float, until: float) -> bool:
        if not self.can_seek:
            return False
        entries = self.stream.index_entries
        index = entries.search_timestamp(self._first_decoded_pts + self._ticks(until))
        if index < 0 or self.demuxer == "mpegts":
            return until > after + 1
        sync_time = (entries[index].timestamp - self._first_decoded_pts) * self.time_base
        return bool(sync_time > after + SEEK_MARGIN)

    def _duration_from(self, start: float) -> float:
        """The length in seconds, by the packets from about `start` seconds. It is 0 if there are none."""
        end = count = 0
        with open_source(self.path, tail=self._tail, probes_video=False) as container:
            video = video_at(container, self.path, self.stream.index)
            if start:
                container.seek(self._ticks(start), stream=video)
            for packet in corrected_packets(container, video, {video.index}):
                count += not start
                if packet.pts is not None and not packet.is_discard:
                    end = max(end, packet.pts + (packet.duration or self.interval) - self._first_decoded_pts)
        return float(end * self.time_base or count / self.rate)

    def _open(self, use_hardware: str) -> None:
        """Set the clip's attributes from the file's headers and its first frames."""
        self._reopen()
        # Trying hardware opens the file again, so all that the headers say is taken first.
        stream, context = self.stream, self.stream.codec_context
        self.codec = context.codec.canonical_name
        self.time_base = fraction(stream.time_base or Fraction(1, 90000))
        self.rate = fraction(stream.guessed_rate or stream.average_rate or 25)
        self.has_audio = bool(self.container.streams.audio)
        self.tags = dict(self.container.metadata)
        self.stream_tags = dict(stream.metadata)
        average_rate = fraction(stream.average_rate or 0)
        pixel_aspect = fraction(stream.sample_aspect_ratio or 1)
        coded_format = context.format
        header = track_header(stream)

        first, rest = self._start_decoding(hardware.decoders(context, use_hardware))
        self.stated_duration = (self.container.duration or 0) / av.time_base
        self._inspect_first_frame(first)
        # Hardware gives its own pixel formats, such as NV12, which are converted back to the file's.
        format_name = coded_format.name if self._device and coded_format else None
        self.info = video_info_of(first, pixel_aspect, header.chroma_location, format_name)
        self._apply_crop(header.crop)

        opening = [first, *islice(rest, REORDER_DEPTH)]  # these would be read ahead in any case
        self.stereo_packing = stereo_packing(opening[:2])
        self._detect_fields(opening)
        if (self.info.field_order or self.flagged_order) and self.rate == 2 * average_rate:
            self.rate /= 2  # FFmpeg's guess counted fields

        frames = self._timestamped(chain(opening, rest))
        first_pts, first = next(frames)
        self._unread = chain([(first_pts, first)], frames)
        self._first_decoded_pts = self.first_pts = first_pts
        if self.demuxer == "avi":  # it has no timestamps, and FFmpeg's guesses start late
            self.first_pts = self.stream.start_time or 0

    def _reopen(self) -> None:
        """Open the file at its start, with a new decoder on the current device."""
        self._open_file.close()
        self.can_seek = False  # if the file has gone, any later reading must begin here
        self.container = self._open_file.enter_context(self._open_container())
        self.demuxer = self.container.format.name
        self.can_seek = not self.is_pipe and self.demuxer.startswith(_SEEKABLE_DEMUXERS)
        self.stream = video_at(self.container, self.path, self._stream_index)
        context = self.stream.codec_context
        if context is None:
            raise SourceError(f"{self.path}: its video codec is not one that can be decoded")
        self._check_size(context.width, context.height)
        threads = min(self._threads, MAX_HARDWARE_DECODER_THREADS) if self._device else self._threads
        self._track = self._new_decoder(threads)

    def _open_container(self) -> InputContainer:
        return open_source(self.path, self._device, self._tail)

    def _new_decoder(self, threads: int) -> TrackDecoder:
        return TrackDecoder(self.path, self.container, self.stream, threads)

    def _start_decoding(self, devices: list[str]) -> tuple[av.VideoFrame, Iterator[av.VideoFrame]]:
        """The first frame and the rest, from the first of `devices` that gives one, or else from software."""
        for device in (*devices, None):
            self._device = device
            with suppress(av.FFmpegError, RuntimeError, ValueError, SourceError):
                if devices:
                    self._reopen()
                frames = self._decode(strict=device is not None)
                if first := next(frames, None):
                    self.decoder = hardware.DECODER_NAMES.get(device or "", "software")
                    return first, frames
        raise SourceError(f"{self.path}: has no frame that can be decoded{size_limit_hint(self.stream)}")

    def _inspect_first_frame(self, first: av.VideoFrame) -> None:
        """Keep the first frame's metadata, and refuse a clip that cannot be stabilized."""
        self._check_size(first.width, first.height)
        self.side_data_types = frozenset(side_data(first))
        self.display_matrix = display_matrix(first)
        self.first_messages = messages_of(first)
        self.timecode = first.metadata.get("timecode")
        refuse_spherical(self.path, self.side_data_types)

    def _apply_crop(self, crop: Crop) -> None:
        """Adopt the container's crop, unless it leaves nothing."""
        width = self.info.size[0] - crop.left - crop.right
        height = self.info.size[1] - crop.top - crop.bottom
        if min(width, height) >= 1:
            self.crop = crop
            self.info = self.info.with_geometry(replace(self.info.geometry, width=width, height=height))

    def _detect_fields(self, opening: list[av.VideoFrame]) -> None:
        frame_count = round(self._estimated_count())
        track = SampledTrack(
            self.path, self.stream.index, self.info, self.crop, frame_count, float(self.rate)
        )
        self.flagged_order = track.flagged_order(opening[0])
        fields = detect_field_order(track, opening)
        self.info = replace(self.info, field_order=fields, psf_order=() if fields else self.flagged_order)
        if fields and fields != self.flagged_order:
            self.warnings["fields"] = (
                f"the pictures are interlaced with the {'bottom' if fields[0] else 'top'} field first, "
                "and are treated so, though the first frame's flag says otherwise"
            )

    def _estimated_count(self) -> float:
        return float(self.stream.frames or (self.container.duration or 0) / av.time_base * self.rate)

    def _read(self, start: float) -> Iterator[tuple[int, int, Frame]]:
        frames, self._unread = self._unread, None
        if start > SEEK_MARGIN and self.can_seek:
            frames = self._seek(start)
        if frames is None:
            self._reopen()
            frames = self._timestamped(self._decode())
        stored_size = self.crop.uncropped_size(self.info.size)
        for pts, av_frame in frames:
            if (size := (av_frame.width, av_frame.height)) != stored_size:
                self.warnings.setdefault(
                    "size", "the size changes to {}x{}; it is scaled to {}x{}".format(*size, *stored_size)
                )
            self._latest_messages = messages_of(av_frame)
            av_frame.opaque = None
            frame = cropped_frame(av_frame, self.info, self.crop)
            # Where each field has its own packet, the decoder gives a frame the duration of its first.
            is_halved = av_frame.interlaced_frame and abs(2 * av_frame.duration - self.interval) <= 1
            duration = 0 if is_halved else av_frame.duration
            yield pts - self._first_decoded_pts + self.first_pts, duration, frame

    def _seek(self, start: float) -> _TimestampedFrames | None:
        """The frames from an intact one at or before `start` seconds, or None if no seek finds one."""
        target = self._first_decoded_pts + self._ticks(start)
        self._sync_frames = self._sync_frames or SyncFrameIndex(self.path, self.stream.index)
        for back_off in SEEK_BACK_OFFS:
            with suppress(av.FFmpegError):
                pts = max(target - self._ticks(back_off), self._first_decoded_pts)
                self._track.seek(pts, self._sync_frames)
                frames = self._decode(seek_target=target - self._ticks(SEEK_MARGIN))
                first = next(frames, None)
                if first and first.pts is not None and first.pts <= target and not first.is_corrupt:
                    return self._timestamped(chain([first], frames))
        return None

    def _decode(self, *, strict: bool = False, seek_target: int | None = None) -> Iterator[av.VideoFrame]:
        """The frames from the current position; see `TrackDecoder.frames`."""
        messages = None
        if self._reads_messages:
            messages = MessageReader(self.codec, self.stream.codec_context.extradata or b"", self.interval)
        return self._track.frames(
            self.rate,
            messages,
            self._warn_of_damage,
            strict=strict,
            seek_target=seek_target,
            following=self._following,
        )

    def _warn_of_damage(self, warning: str) -> None:
        self.warnings["damage"] = warning

    def _timestamped(self, frames: Iterator[av.VideoFrame]) -> _TimestampedFrames:
        depth = AVI_REORDER_DEPTH if self.demuxer == "avi" else REORDER_DEPTH
        return with_rising_timestamps(((each.pts, each) for each in frames), self.interval, depth)

    def _ticks(self, seconds: float) -> int:
        return int(seconds / self.time_base)
