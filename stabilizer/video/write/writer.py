"""Writing a file that is like its source, with new pictures or with the source's own."""

import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from fractions import Fraction
from functools import cache, partial
from itertools import chain
from pathlib import Path
from typing import Protocol

import av
from av.container import OutputContainer

from ...core.errors import OutputError
from ...core.files import naming, replacing
from ..clip import Clip, TimedFrame
from ..read.reader import VideoReader
from ..read.source import local_url
from .encode.encoder import EncoderConfig
from .encode.priority import keeping_priority
from .metadata.restoring import Restorer, Written, restorer_for
from .metadata.tags import needs_free_keys
from .muxing import UnfitError
from .stream_copy import StreamCopier
from .trim import Trim, Trimmer
from .variable_rate import VariableRateDetector
from .video_track import VideoTrack, is_counted

WhenWhole = Callable[[Path, Path], None]  # given the finished file and its destination, before the renaming


class Companion(Protocol):
    """Writes the streams that go with the picture."""

    warnings: list[str]

    def carry_until(self, seconds: Fraction) -> None: ...

    def finish(self, seconds: Fraction | None) -> None: ...


def write(
    frames: Iterator[TimedFrame],
    clip: Clip,
    destination: Path,
    encoding: EncoderConfig,
    part: Trim,
    *,
    overwrite: bool,
    companion: Callable[[OutputContainer], Companion] | None = None,
    when_whole: WhenWhole | None = None,
) -> tuple[int, list[str]]:
    """Write the whole file or nothing. Returns the number of frames, and what could not be carried over.

    The source's other tracks and its metadata go with the frames, unless there is a `companion`.
    """
    first = next(frames)
    if encoding.container.muxer in ("avi", "dv", "gif") and first.pts:  # they cannot start late
        part = part._replace(from_start=False)
    excerpt = Trimmer(first.pts * clip.time_base, first.time, part, clip.rate)
    with _finishing(clip, destination, encoding, overwrite, when_whole) as path, ExitStack() as closing:
        restorer = Restorer()
        if isinstance(clip, VideoReader) and not companion:
            restorer = restorer_for(clip, encoding, excerpt, closing)
        frames = chain([first], frames)
        written, warnings = _encode(frames, clip, path, encoding, excerpt, restorer, companion)
        with naming(destination):
            restorer.restore(written)
    return written.frames, warnings + restorer.warnings


def copy(
    clip: VideoReader,
    destination: Path,
    encoding: EncoderConfig,
    *,
    overwrite: bool,
    when_whole: WhenWhole | None,
) -> list[str]:
    """Write the source's own packets. Returns what could not be carried over."""
    excerpt = Trimmer(Fraction(0), 0, Trim(), clip.rate)
    with _finishing(clip, destination, encoding, overwrite, when_whole) as path, ExitStack() as closing:
        if destination.suffix.lower() == clip.path.suffix.lower():
            with naming(destination):
                shutil.copyfile(clip.path, path)
            return []
        restorer = restorer_for(clip, encoding, excerpt, closing)
        with _muxing(clip, path, encoding, restorer) as output:
            carrier = StreamCopier(clip, output, encoding, excerpt, restorer, closing, None)
            carrier.finish(None)
        with naming(destination):
            restorer.restore(Written(path, carrier.tracks))
    return carrier.warnings + restorer.warnings


def take_date(written: Path, source: Path) -> None:
    """It is the only date that many camcorder files show. Some file systems do not let it be set."""
    with suppress(OSError):
        dates = source.stat()
        os.utime(written, ns=(dates.st_atime_ns, dates.st_mtime_ns))


def _encode(
    frames: Iterator[TimedFrame],
    clip: Clip,
    path: Path,
    encoding: EncoderConfig,
    excerpt: Trimmer,
    restorer: Restorer,
    companion: Callable[[OutputContainer], Companion] | None,
) -> tuple[Written, list[str]]:
    """Its encoders are freed when it returns, before the restorer needs memory."""
    muxer, evenness = encoding.container.muxer, VariableRateDetector(clip)
    with _muxing(clip, path, encoding, restorer) as output, ExitStack() as closing:
        add_video, carrier = cache(partial(VideoTrack, output, clip, encoding, excerpt)), None
        if isinstance(clip, VideoReader) and not companion:
            carrier = StreamCopier(clip, output, encoding, excerpt, restorer, closing, add_video)
        video = add_video()  # the carrier has added it already, in the source's order
        others = companion(output) if companion else carrier
        with keeping_priority():
            output.start_encoding()
        for timed in evenness.watch(frames):
            video.write(timed)
            if others:
                others.carry_until(timed.pts * clip.time_base - excerpt.offset)
        video.finish()
        end = excerpt.end_after(video.end)
        if others:
            others.finish(end)
    evened = evenness.warnings if is_counted(clip, muxer) or muxer in ("mjpeg", "vob") else []
    warnings = evened + video.warnings(restorer.topics) + (others.warnings if others else [])
    return Written(path, carrier.tracks if carrier else [], video.frames, end), warnings


@contextmanager
def _finishing(
    clip: Clip, destination: Path, encoding: EncoderConfig, overwrite: bool, when_whole: WhenWhole | None
) -> Iterator[Path]:
    """Yield a temporary file that becomes the destination. A failure to write it names the destination."""
    with replacing(destination, overwrite=overwrite) as temporary:
        try:
            yield temporary
        except av.FFmpegError as error:
            with naming(destination):
                if isinstance(error, OSError):
                    raise
            raise OutputError(
                f"{destination}: cannot be written as {encoding.codec}: {error.strerror}"
            ) from error
        except UnfitError as error:
            raise OutputError(f"{destination}: {error}") from error
        if encoding.keeps_metadata:
            take_date(temporary, clip.files[0])
        if when_whole:
            when_whole(temporary, destination)


def _muxing(clip: Clip, path: Path, encoding: EncoderConfig, restorer: Restorer) -> OutputContainer:
    muxer, options = encoding.container.muxer, encoding.container.options | restorer.options
    if muxer in ("mp4", "mov") and not restorer.has_tags:
        free_keys = (
            isinstance(clip, VideoReader)
            and encoding.keeps_metadata
            and needs_free_keys(clip.container, muxer)
        )
        options["movie_timescale"] = str(clip.time_base.denominator)  # or a late start is rounded to 1 ms
        options["strict"] = "unofficial"  # for Dolby Vision's box
        options["movflags"] = "+faststart" + "+use_metadata_tags" * free_keys
    return av.open(local_url(path), "w", muxer, container_options=options)
