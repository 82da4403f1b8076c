"""Putting back what FFmpeg's muxer drops, when the output is the same kind of file as its source."""

from collections.abc import Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

from av.stream import Stream

from ...bitstream.dv import restore_packs
from ...bitstream.messages import Topic
from ...read import gif
from ...read.reader import VideoReader
from ...read.source import open_bytes
from ..changes import Muxed
from ..containers import BOXED, is_same_kind
from ..encode.encoder import EncoderConfig
from ..mp4.boxes import UNREADABLE
from ..mp4.movie import Movie
from ..mp4.original import Original, RestoreRequest
from ..remuxable import is_cover
from ..trim import Trimmer
from .riff import Chunks
from .transport_stream import restore_descriptors

# The boxes of `udta` that FFmpeg reads, besides those whose names begin with ©.
_READ_AS_TAGS = ("meta", "chpl", "loci", "free", "auth", "titl", "dscp", "cprt", "yrrc", "gnre")


class Written(NamedTuple):
    """What the muxer has made."""

    path: Path
    tracks: list[Muxed]
    frames: int = 0  # that were encoded
    end: Fraction | None = None  # in seconds, if that is before the source's end


@dataclass
class Restorer:
    """The base, which leaves the file as the muxer wrote it."""

    options: dict[str, str] = field(default_factory=dict)  # for the muxer
    has_tags: bool = False  # whether it brings back the file's tags
    topics: Sequence[Topic] = ()  # that it brings back for the video
    warnings: list[str] = field(default_factory=list)

    def takes(self, stream: Stream) -> bool:
        """Whether it deals with a stream itself, so that the muxer must not."""
        return False

    def restore(self, written: Written) -> None:
        return


class _Boxes(Restorer):
    def __init__(self, original: Original) -> None:
        scales = {"movie_timescale": original.timescale, "video_track_timescale": original.video_timescale}
        super().__init__({name: str(value) for name, value in scales.items()}, True, original.topics)
        self._original = original

    def takes(self, stream: Stream) -> bool:
        return stream.id in self._original.taken or is_cover(stream)

    def restore(self, written: Written) -> None:
        self._original.restore(written.path, written.tracks, written.end)
        self.warnings += self._original.warnings


class _Chunks(Restorer):
    def __init__(self, chunks: Chunks) -> None:
        super().__init__({"metadata_header_padding": str(chunks.padding)}, has_tags=True)
        self._chunks = chunks

    def restore(self, written: Written) -> None:
        self._chunks.restore(written.path)


class _Descriptors(Restorer):
    def __init__(self, source: Path, *, names: bool) -> None:
        super().__init__()
        self._source, self._names = source, names

    def restore(self, written: Written) -> None:
        restore_descriptors(self._source, written.path, written.tracks, names=self._names)


class _Packs(Restorer):
    def __init__(self, source: Path, first: int) -> None:
        super().__init__()
        self._source, self._first = source, first

    def restore(self, written: Written) -> None:
        restore_packs(self._source, written.path, self._first)


def restorer_for(
    clip: VideoReader, encoding: EncoderConfig, excerpt: Trimmer, closing: ExitStack
) -> Restorer:
    kind, keeps_metadata = encoding.container, encoding.keeps_metadata
    if clip.demuxer.startswith("mov") and kind.muxer in BOXED:
        same_kind, copies_sound = is_same_kind(clip.path, kind), encoding.audio == "copy"
        request = RestoreRequest(clip.stream.id, excerpt, same_kind, copies_sound, keeps_metadata)
        try:
            return _Boxes(Original(closing.enter_context(open_bytes(clip.path)), request))
        except UNREADABLE:
            unread = "the source's index is damaged or packed, so only its usual tags are kept"
            return Restorer(warnings=[unread] * keeps_metadata)
    if clip.demuxer.startswith("mov") and keeps_metadata and _has_own_boxes(clip.path):
        return Restorer(warnings=["this kind of file has no place for the source's XMP or its maker's boxes"])
    match kind.muxer if kind.muxer == clip.demuxer else None:
        case "mpegts":
            return _Descriptors(clip.path, names=keeps_metadata)
        case "avi" if keeps_metadata:
            return _Chunks(Chunks.read(clip.path, with_stream=clip.codec == encoding.codec == "mjpeg"))
        case "dv" if keeps_metadata:
            return _Packs(clip.path, round(excerpt.elapsed * clip.rate))
        case "gif":
            return Restorer({"loop": str(gif.loop_count(clip.path))})
    return Restorer()


def _has_own_boxes(path: Path) -> bool:
    """Whether an MP4 or QuickTime file has metadata that FFmpeg does not read as tags."""
    with open_bytes(path) as file, suppress(*UNREADABLE):
        udta = (movie := Movie(file)).moov.find("udta")
        kinds = [box.kind for box in udta.unpack().children] if udta else []
        return bool(movie.extras()) or any(kind not in _READ_AS_TAGS and kind[0] != "©" for kind in kinds)
    return False
