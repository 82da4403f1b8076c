"""Which of a source's streams a kind of file can take as they are."""

import io

import av
from av.stream import Disposition, Stream

from ..read.reader import VideoReader
from .containers import BOXED, Container


def codec_of(stream: Stream) -> str:
    """FFmpeg's name for it, or nothing if FFmpeg does not know it."""
    if stream.type == "data":
        return stream.name or ""
    return stream.codec_context.codec.canonical_name if stream.codec_context else ""


def is_cover(stream: Stream) -> bool:
    return bool(stream.disposition & Disposition.attached_pic)


def fits(stream: Stream, kind: Container) -> bool:
    """Found by trying, because a muxer's own list of codecs is wrong both ways."""
    codec = codec_of(stream)
    if stream.type == "attachment":
        return kind.muxer == "matroska"
    if not codec and stream.type in ("data", "video"):
        return False
    if isinstance(stream, av.VideoStream) and not stream.codec_context.width:  # it has no packets
        return False
    if is_cover(stream):
        if kind.muxer != "mp4":
            return False
    elif stream.type == "video" and kind.only_carries is not None:
        return kind.holds_several_videos and codec in (*kind.codecs, *kind.inherited)
    elif kind.only_carries is not None:
        return codec in kind.only_carries
    try:
        with av.open(io.BytesIO(), "w", format=kind.muxer) as trial:
            trial.add_stream_from_template(stream, opaque=True).disposition = stream.disposition
            trial.start_encoding()
    except (av.FFmpegError, ValueError):
        return False
    return True


def can_remux(clip: VideoReader, kind: Container) -> bool:
    """Whether another kind of file would show the clip's own video packets just as the source does."""
    # AVI and raw streams have no presentation times, and edit lists hide frames that others are decoded from.
    timed = clip.demuxer.startswith(("mov", "matroska", "mpegts", "flv"))
    if not timed or kind.muxer not in (*BOXED, "matroska", "webm", "mpegts"):
        return False
    if kind.muxer == "mpegts" and (clip.display_matrix or any(clip.crop)):
        return False
    hides = kind.muxer not in BOXED and any(entry.is_discard for entry in clip.stream.index_entries)
    return not hides and clip.codec in (*kind.codecs, *kind.inherited) and fits(clip.stream, kind)
