"""Which of a source's streams a container format can take by stream copy."""

import io

import av
from av.stream import Disposition, Stream

from ..read.reader import VideoReader
from .containers import ISO_BMFF, ContainerFormat


def codec_name(stream: Stream) -> str:
    """FFmpeg's name for a stream's codec, or an empty string if FFmpeg does not know it."""
    if stream.type == "data":
        return stream.name or ""
    return stream.codec_context.codec.canonical_name if stream.codec_context else ""


def is_cover_art(stream: Stream) -> bool:
    return bool(stream.disposition & Disposition.attached_pic)


def can_hold(container: ContainerFormat, stream: Stream) -> bool:
    """Whether a stream can be copied into this container format as it is."""
    codec = codec_name(stream)
    if stream.type == "attachment":
        return container.muxer == "matroska"
    if not codec and stream.type in ("data", "video"):
        return False
    if isinstance(stream, av.VideoStream) and not stream.codec_context.width:  # it has no packets
        return False
    if is_cover_art(stream):
        if container.muxer != "mp4":
            return False
    elif stream.type == "video" and container.copyable is not None:
        return container.holds_several_videos and codec in container.all_codecs
    elif container.copyable is not None:
        return codec in container.copyable
    return _muxer_accepts(container.muxer, stream)


def _muxer_accepts(muxer: str, stream: Stream) -> bool:
    """Whether a muxer writes a header for the stream. Its own list of codecs is wrong both ways."""
    try:
        with av.open(io.BytesIO(), "w", format=muxer) as trial:
            trial.add_stream_from_template(stream, opaque=True).disposition = stream.disposition
            trial.start_encoding()
    except (av.FFmpegError, ValueError):
        return False
    return True


def can_remux(clip: VideoReader, container: ContainerFormat) -> bool:
    """Whether the clip's video packets would play in another container just as they do in the source."""
    # AVI and raw streams have no presentation times.
    has_pts = clip.demuxer.startswith(("mov", "matroska", "mpegts", "flv"))
    if not has_pts or container.muxer not in (*ISO_BMFF, "matroska", "webm", "mpegts"):
        return False
    if container.muxer == "mpegts" and (clip.display_matrix or any(clip.crop)):
        return False
    # An edit list hides frames that others are decoded from, and only MP4 can go on hiding them.
    if container.muxer not in ISO_BMFF and any(entry.is_discard for entry in clip.stream.index_entries):
        return False
    return clip.codec in container.all_codecs and can_hold(container, clip.stream)
