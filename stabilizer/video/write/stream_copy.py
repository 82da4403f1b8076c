"""Stream copy of the source's audio, subtitles, data, attachments and other video tracks.

It reads the source by itself, so that frames stay plain data between the stages.
"""

from collections.abc import Iterator
from contextlib import ExitStack, suppress
from fractions import Fraction
from itertools import chain
from math import inf
from typing import Any

import av
from av.container import InputContainer, OutputContainer
from av.stream import Discard, Stream

from ...core.errors import SourceError, StabilizerError
from ..clip import DAMAGE_WARNING, TimedFrame
from ..read.demuxing import hidden_tracks, open_source, video_at
from ..read.discontinuities import corrected_packets
from ..read.parts.packets import StreamKey, joined_chapters, joined_packets, streams_by_key
from ..read.parts.recording import SplitRecording
from ..read.parts.sound import SoundRun, sound_runs
from ..read.pipes.reader import PipeReader
from ..read.reader import VideoReader
from ..timestamps import fraction
from .audio_copy import can_copy_audio, without_block_align
from .audio_track import AudioTrack, encoder_for
from .containers import ISO_BMFF
from .encode.encoder import EncoderConfig
from .encode.selection import secondary_encoding
from .metadata.later_parts import later_part_warnings
from .metadata.restoring import Restorer
from .metadata.tags import lost_tag_warnings, output_tags, with_muxer_language
from .muxing import MuxedTrack, Muxer
from .remuxable import can_hold, codec_name, is_cover_art
from .retiming import retime_packets
from .spliced_track import SplicedTrack
from .subtitles import TEXT_SUBTITLE_CODECS, convert_subtitle
from .trim import Trimmer
from .video_track import VideoTrack

MAX_INTERLEAVE = 10  # seconds by which one stream may lie behind another in a file


class StreamCopier:
    """Copies the source's streams, tags and chapters into an output, through FFmpeg's muxer.

    A stream that the output cannot take as it is gets transcoded, or is left out with a warning. It skips
    the streams that `restorer` handles. It demuxes the source for itself, so that whatever renders the frames
    need not pass packets along.
    """

    def __init__(
        self,
        clip: VideoReader,
        output: OutputContainer,
        encoding: EncoderConfig,
        trimmer: Trimmer,
        restorer: Restorer,
        closing: ExitStack,
        *,
        copy_video: bool,
    ) -> None:
        """Add the output's streams. Without `copy_video`, `rendered_track` takes the main video's place."""
        self.warnings: list[str] = []
        self._clip = clip
        self._parts = clip.parts if isinstance(clip, SplitRecording) else []
        self._output = output
        self._encoding = encoding
        self._container = encoding.container
        self._trimmer = trimmer
        self._restorer = restorer
        self._closing = closing
        self._muxer = Muxer(output)
        self._written_until = Fraction(0)
        # All by the source's stream index.
        self._source_ids: dict[int, int] = {}  # of every track that is written, in the output's order
        self._copied: dict[int, Stream] = {}
        self._subtitle_codecs: dict[int, tuple[str, str]] = {}  # from and to, if it is converted
        self._audio_tracks: dict[int, AudioTrack] = {}
        self._spliced_tracks: dict[int, SplicedTrack] = {}
        self._sound_shifts: dict[int, list[Fraction]] = {}  # of each part, where its sound runs on
        self._video_tracks: dict[int, VideoTrack] = {}
        self._secondary_frames: dict[int, Iterator[TimedFrame]] = {}  # for each but the rendered track

        copies_any_video = copy_video or len(clip.container.streams.video) > 1
        source = self._source = closing.enter_context(open_source(clip.path, probes_video=copies_any_video))
        if encoding.changes.retimed:
            self.warnings += _retiming_warnings(source, clip, encoding)
        if encoding.keeps_metadata:
            self._copy_tags_and_chapters(source)
            if not all(map(restorer.handles_box, hidden_tracks(source, clip.path))):
                self.warnings.append(
                    "data or subtitles are left out, as the index of such a track is damaged"
                )
        for stream in sorted(filter(self._is_wanted, source.streams), key=self._output_order):
            if stream.index == clip.stream.index and not copy_video:
                self._video_tracks[stream.index] = VideoTrack(output, clip, encoding, trimmer)
                self._source_ids[stream.index] = stream.id
            else:
                self._add_stream(stream)

        indices = {*self._copied, *self._audio_tracks}
        packets: Iterator[av.Packet[Any] | None]
        if isinstance(clip, PipeReader):  # then `source` is only its head
            packets = clip.other_packets(indices)
        elif self._parts:
            packets = joined_packets(self._parts, source, indices, self._sound_shifts)
        else:
            packets = corrected_packets(source, video_at(source, clip.path, clip.stream.index), indices)
        self._packets = retime_packets(packets if indices else (), trimmer, self._warn_once)
        self._next_packet = next(self._packets, None)

    @property
    def rendered_track(self) -> VideoTrack:
        """The main video's track, to which the caller writes the frames."""
        return self._video_tracks[self._clip.stream.index]

    @property
    def tracks(self) -> list[MuxedTrack]:
        """The output's tracks, in its order."""
        videos = self._video_tracks
        return [
            videos[index].muxed if index in videos else MuxedTrack(source_id, copied=index in self._copied)
            for index, source_id in self._source_ids.items()
        ]

    def write_until(self, seconds: Fraction) -> None:
        """Write what comes before `seconds` of the output."""
        if self._next_packet is None:  # a pipe may have brought more
            self._next_packet = next(self._packets, None)
        while (packet := self._next_packet) is not None and _decode_time(packet) < seconds:
            self._write_packet(packet)
            self._next_packet = next(self._packets, None)
        for index, frames in self._secondary_frames.items():
            self._video_tracks[index].write_until(frames, seconds)
        for spliced in self._spliced_tracks.values():
            spliced.write_until(seconds)
        if self._container.muxer == "mxf":  # which would hold the frames in memory until sound came
            self._pad_sound(seconds - MAX_INTERLEAVE)
        self._written_until = seconds

    def finish(self, seconds: Fraction | None) -> None:
        """Write the rest, or what there is before `seconds`, and flush the encoders."""
        end = inf if seconds is None else seconds
        for packet in (each for each in chain([self._next_packet], self._packets) if each is not None):
            if _decode_time(packet) < end:
                self._write_packet(packet)
            elif _decode_time(packet) > end + MAX_INTERLEAVE:
                break
        for spliced in self._spliced_tracks.values():
            spliced.write_until(end)
        if self._container.muxer == "mxf":  # which writes no frame that it lacks sound for
            self._pad_sound(self.rendered_track.frames / self._clip.rate)
        for audio in self._encoded_sound:
            audio.finish()
        if self._container.muxer == "dv":  # which writes no frame that it lacks audio for
            for stream in self._output.streams.audio:
                self._muxer.pad_with_silence(stream, self._written_until + Fraction(1, 10))
        for index, frames in self._secondary_frames.items():
            video = self._video_tracks[index]
            video.write_until(frames, end)
            video.finish()
            self.warnings += video.warnings(self._restorer.metadata_kinds)

    @property
    def _encoded_sound(self) -> list[AudioTrack]:
        return [*self._audio_tracks.values(), *(each.track for each in self._spliced_tracks.values())]

    def _pad_sound(self, seconds: Fraction) -> None:
        for audio in self._encoded_sound:
            audio.pad_until(seconds)

    def _copy_tags_and_chapters(self, source: InputContainer) -> None:
        chapters = joined_chapters(self._parts) if self._parts else source.chapters()
        self._output.set_chapters(self._trimmer.cut_chapters(chapters))
        self._output.metadata.update(output_tags(source.metadata, self._encoding.metadata, self._trimmer))
        if not self._restorer.restores_tags:
            self.warnings += lost_tag_warnings(source, self._container.muxer)
        if isinstance(self._clip, SplitRecording):
            self.warnings += later_part_warnings(self._clip)

    def _is_wanted(self, stream: Stream) -> bool:
        if stream.index == self._clip.stream.index:
            return True
        if self._restorer.handles(stream):
            return False
        if self._encoding.changes.retimed and not _is_timeless(stream):
            return False
        if stream.type == "audio":
            return self._encoding.audio != "none"
        return self._encoding.keeps_metadata and not _is_made_by_muxer(stream)

    def _output_order(self, stream: Stream) -> tuple[bool, bool]:
        """A sort key for the source's order, but with attachments last, and video first where it must be."""
        goes_first = stream.index == self._clip.stream.index and self._container.muxer in (*ISO_BMFF, "mxf")
        return not goes_first, stream.type == "attachment" or is_cover_art(stream)

    def _add_stream(self, stream: Stream) -> None:
        """Add the output's counterpart of a source stream, with its tags, or warn that there is none."""
        if is_cover_art(stream) and self._container.muxer == "matroska":
            self._attach_cover_art(stream)
            return
        if isinstance(stream, av.AudioStream) and codec_name(stream) and not _has_format(stream):
            self.warnings.append(f"{_label(stream)} is left out, as it is empty or of an unknown format")
            return

        if isinstance(stream, av.AudioStream):
            added = self._add_audio(stream)
        elif stream.type == "subtitle":
            added = self._add_subtitles(stream)
        elif stream.type == "video" and not is_cover_art(stream):
            added = self._add_video(stream)
        else:
            added = self._add_copy(stream) if can_hold(self._container, stream) else None

        if added is None:
            handler = stream.metadata.get("handler_name", codec_name(stream)).strip()
            name = f"{_label(stream)} ({handler})" if handler else _label(stream)
            self.warnings.append(f"{name} is left out")
            return
        tags = output_tags(stream.metadata, self._encoding.metadata, self._trimmer)
        added.metadata.update(with_muxer_language(tags, self._container.muxer))
        added.disposition = stream.disposition
        self._source_ids[stream.index] = stream.id

    def _add_audio(self, stream: av.AudioStream) -> Stream | None:
        """Copy an audio stream. It is transcoded if it does not fit, is to be PCM or AAC, or would slip."""
        if self._parts and codec_name(stream) and self._container.audio_encoder:
            key = next(
                key for key, each in streams_by_key(self._source).items() if each.index == stream.index
            )
            runs = sound_runs(self._parts, key)
            if len(runs) == 1 and runs[0].parts == self._parts:
                self._sound_shifts[stream.index] = runs[0].shifts
            elif runs:
                return self._add_spliced_audio(stream, key, runs)
        codec, muxer = codec_name(stream), self._container.muxer
        wants_pcm = self._encoding.audio == "pcm" or muxer == "mxf"  # which holds nothing else
        needs_pcm = wants_pcm and not codec.startswith(("pcm_s", "pcm_f"))
        needs_aac = self._encoding.audio == "aac" and codec != "aac"
        if (
            can_hold(self._container, stream)
            and not (needs_pcm or needs_aac)
            and can_copy_audio(self._clip, stream, muxer, self._trimmer.first_timestamp)
        ):
            if self._clip.demuxer == muxer == "avi" and "pcm" not in codec:
                return self._add_copy(stream, without_block_align(self._clip, stream, self._closing))
            return self._add_copy(stream)

        if not codec or not self._container.audio_encoder:
            return None
        context = stream.codec_context
        encoder = _pcm_encoder(stream, muxer) if wants_pcm else self._container.audio_encoder
        track = AudioTrack(self._muxer, encoder, context.sample_rate, context.layout)
        self._audio_tracks[stream.index] = track
        if not (wants_pcm or needs_aac):
            self._warn_of_transcoding(stream)
        elif (rate := track.stream.codec_context.rate) != context.sample_rate:
            self.warnings.append(f"{_label(stream)} is resampled to {rate} Hz for this kind of file")
        return track.stream

    def _add_spliced_audio(self, stream: av.AudioStream, key: StreamKey, runs: list[SoundRun]) -> Stream:
        """Encode the sound of parts that do not run on, in its own codec if that fits."""
        own = encoder_for(codec_name(stream)) if can_hold(self._container, stream) else None
        encoder = "aac" if self._encoding.audio == "aac" else own or self._container.audio_encoder
        if self._encoding.audio == "pcm" and not (own or "").startswith(("pcm_s", "pcm_f")):
            encoder = _pcm_encoder(stream, self._container.muxer)
        assert encoder
        context = stream.codec_context
        track = AudioTrack(self._muxer, encoder, context.sample_rate, context.layout, context.bit_rate or 0)
        spliced = self._spliced_tracks[stream.index] = SplicedTrack(track, stream, key, runs, self._trimmer)
        self._closing.callback(spliced.close)
        self.warnings += [
            f"{_label(stream)} does not run on from part to part, so it is spliced and encoded again",
            *spliced.warnings,
        ]
        return track.stream

    def _add_subtitles(self, stream: Stream) -> Stream | None:
        """Copy a subtitle stream. Text that does not fit is converted to the container's subtitle codec."""
        if can_hold(self._container, stream):
            return self._add_copy(stream)
        source_codec, output_codec = codec_name(stream), self._container.subtitle_codec
        if source_codec not in TEXT_SUBTITLE_CODECS or not output_codec:
            return None
        self._copied[stream.index] = self._output.add_mux_stream(output_codec, time_base=stream.time_base)
        self._subtitle_codecs[stream.index] = source_codec, output_codec
        self.warnings.append(f"{_label(stream)} is written as {output_codec}, without any styling")
        return self._copied[stream.index]

    def _add_video(self, stream: Stream) -> Stream | None:
        """Copy a video stream. It is transcoded if it does not fit, or a trim or a join may cut a GOP."""
        fits = can_hold(self._container, stream)
        is_uncut = self._trimmer.is_whole and not self._parts
        if fits and (is_uncut or stream.codec_context.codec.intra_only):
            return self._add_copy(stream)
        added = self._add_transcoded_video(stream)
        if added is not None and not fits:
            self._warn_of_transcoding(stream)
        return added

    def _add_transcoded_video(self, stream: Stream) -> Stream | None:
        """Add a secondary video track that is decoded and encoded again, unless that cannot be done."""
        if not self._container.holds_several_videos:
            return None
        try:
            clip = self._closing.enter_context(self._clip.other_track(stream.index))
            encoding = secondary_encoding(clip, self._container)
        except StabilizerError:
            return None
        start = float(self._trimmer.offset) - clip.origin
        end = None if self._trimmer.end is None else start + self._trimmer.end
        self._secondary_frames[stream.index] = _frames_if_any(clip, max(start, 0), end)
        track = self._video_tracks[stream.index] = VideoTrack(self._output, clip, encoding, self._trimmer)
        return track.stream

    def _add_copy(self, stream: Stream, template: Stream | None = None) -> Stream:
        """Add a stream for the source's own packets, with its codec parameters or those of `template`."""
        added = self._output.add_stream_from_template(template or stream, opaque=True)
        is_hevc = codec_name(stream) == "hevc"
        if isinstance(added, av.VideoStream) and is_hevc and self._container.muxer in ("mp4", "mov"):
            added.codec_context.codec_tag = "hvc1"  # Apple's players refuse the default
        self._copied[stream.index] = added
        return added

    def _attach_cover_art(self, stream: Stream) -> None:
        """Add cover art as an attachment. As a stream, Matroska would make it a video track of one frame."""
        with open_source(self._clip.path) as source:
            image = bytes(next(source.demux(source.streams[stream.index])))
        subtype = "png" if codec_name(stream) == "png" else "jpeg"
        name = stream.metadata.get("filename", f"cover.{subtype}")
        self._output.add_attachment(name, stream.metadata.get("mimetype", f"image/{subtype}"), image)

    def _write_packet(self, packet: "av.Packet[Any]") -> None:
        index = packet.stream_index
        if index in self._audio_tracks:
            self._transcode_audio(packet, self._audio_tracks[index])
        elif index in self._subtitle_codecs:
            self._copy_packet(convert_subtitle(packet, *self._subtitle_codecs[index]), index)
        else:
            self._copy_packet(packet, index)

    def _copy_packet(self, packet: "av.Packet[Any] | None", index: int) -> None:
        if not packet:
            return
        try:
            self._muxer.write([packet], self._copied[index])
        except av.InvalidDataError:
            self._warn_of_damage(index)

    def _transcode_audio(self, packet: "av.Packet[Any]", track: AudioTrack) -> None:
        try:
            frames = packet.decode()
        except av.FFmpegError:
            self._warn_of_damage(packet.stream_index)
            return
        for frame in frames:
            track.write(frame)

    def _warn_of_transcoding(self, stream: Stream) -> None:
        self.warnings.append(f"{_label(stream)} does not fit this kind of file, and is encoded again")

    def _warn_of_damage(self, index: int) -> None:
        self._warn_once(f"{DAMAGE_WARNING}: parts of stream {index} are left out")

    def _warn_once(self, warning: str) -> None:
        if warning not in self.warnings:
            self.warnings.append(warning)


def _label(stream: Stream) -> str:
    """What a warning calls a stream."""
    return f"{'cover art' if is_cover_art(stream) else stream.type} stream {stream.index}"


def _decode_time(packet: "av.Packet[Any]") -> Fraction | float:
    """A packet's DTS in seconds. One with no timestamp is due at once."""
    timestamp = packet.pts if packet.dts is None else packet.dts
    return -inf if timestamp is None else timestamp * fraction(packet.time_base)


def _frames_if_any(clip: VideoReader, start: float, end: float | None) -> Iterator[TimedFrame]:
    with suppress(SourceError):  # a secondary track may have ended before the trim starts
        yield from clip.frames(start, end)


def _pcm_encoder(stream: av.AudioStream, muxer: str) -> str:
    return "pcm_s24le" if stream.codec_context.format.bits > 16 and muxer != "dv" else "pcm_s16le"


def _has_format(stream: av.AudioStream) -> bool:
    context = stream.codec_context
    return bool(context.rate and context.channels and context.format)


def _is_timeless(stream: Stream) -> bool:
    return stream.type == "attachment" or is_cover_art(stream)


def _retiming_warnings(source: InputContainer, clip: VideoReader, encoding: EncoderConfig) -> list[str]:
    """A warning that names all that is wanted of the source, and is tied to its time."""
    others = [each for each in source.streams if each.index != clip.stream.index and not _is_timeless(each)]
    types = {each.type for each in others if not _is_made_by_muxer(each)}
    has_timecode = clip.timecode or any("timecode" in each.metadata for each in (source, *source.streams))
    extras = {
        "subtitles": "subtitle" in types, "data tracks": "data" in types,
        "other video tracks": "video" in types, "chapters": source.chapters(), "timecode": has_timecode,
    }  # fmt: skip
    lost = ["sound"] * ("audio" in types and encoding.audio != "none")
    lost += [name for name, is_there in extras.items() if is_there and encoding.keeps_metadata]
    return [f"left out of the hyperlapse: the source's {', '.join(lost)}"] if lost else []


def _is_made_by_muxer(stream: Stream) -> bool:
    """Whether it is a chapter, timecode or DVD navigation track, which a muxer makes anew."""
    is_chapters = stream.name == "bin_data" and stream.discard == Discard.all
    return stream.type == "data" and (
        is_chapters or stream.name == "dvd_nav_packet" or "timecode" in stream.metadata
    )
