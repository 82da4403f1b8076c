"""Naming an output, checking that it can be written, and writing it."""

import logging
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path

from ..core import profiling
from ..core.errors import SettingsError
from ..core.files import PathLike, check_destination, resolve_destination
from ..core.sources import Source, parts_of
from ..core.video_info import VideoInfo
from ..filters.syntax import files_in, recolours
from ..rendering.config import STABLE_LABEL, output_label
from ..settings.purposes import for_purpose, with_purpose
from ..settings.regions import images_of
from ..settings.schema import Settings, requested_codec
from ..video.av_frames import blank_av_frame
from ..video.changes import VideoChanges
from ..video.clip import Clip, TimedFrame
from ..video.numbering import Numbering, files_of
from ..video.read.fingerprints import watch_for_changes
from ..video.read.image_sequence import ImageSequence
from ..video.read.opening import open_clip
from ..video.read.parts.layout import check_sound
from ..video.read.parts.recording import SplitRecording
from ..video.read.reader import VideoReader
from ..video.write.containers import CONTAINERS, IMAGE_FORMATS
from ..video.write.encode.encoder import EncoderConfig
from ..video.write.encode.selection import choose_encoding, default_suffix
from ..video.write.encode.size_budget import fit_size_budget
from ..video.write.encode.software import codec_label
from ..video.write.images import check_image_pattern, check_leftovers, copy_images, lock_path_of, write_images
from ..video.write.remuxable import can_remux
from ..video.write.trim import Trim
from ..video.write.writer import OtherStreams, copy_video, write_video
from .advice import with_advice
from .gyro.finding import logs_beside
from .report import ProgressCallback, Report, with_progress
from .selection.planned import PlannedFrames

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class OutputTarget:
    """Where the caller wants the output: a file, a folder, or None for beside the source."""

    destination: PathLike | None
    overwrite: bool = False
    stem: str | None = None  # of the default name, if not the source's
    before_rename: Callable[[Path, Path], None] | None = None  # gets the finished file and its final name
    redo: bool = False  # whether to drop what an interrupted render of it has kept
    check_sources: Callable[[], None] = lambda: None  # raises SourceError if one has changed

    @contextmanager
    def made_from(self, *sources: Source) -> Iterator["OutputTarget"]:
        """Yield a target whose output gets its name only if the sources are still as they are now."""

        def before_rename(written: Path, output: Path) -> None:
            check()
            if self.before_rename:
                self.before_rename(written, output)

        with watch_for_changes(*sources) as check:
            yield replace(self, before_rename=before_rename, check_sources=check)

    def path(self, clip: Clip, info: VideoInfo, settings: Settings, label: str) -> Path:
        """The output's path. A default name has `label` before its suffix. Images give a folder of images."""
        settings = for_purpose(settings)
        path = self._named(clip, info, settings, with_purpose(label, settings))
        if (
            settings.skip_blurred
            and label == output_label(settings)
            and path.suffix.lower() not in IMAGE_FORMATS
        ):
            raise SettingsError(
                "skip blurred is for numbered images, such as frames/%05d.png: a video would jump at each gap"
            )
        return path

    def _named(self, clip: Clip, info: VideoInfo, settings: Settings, label: str) -> Path:
        images = clip.numbering if isinstance(clip, ImageSequence) else None
        stem = self.stem or (images.stem if images else clip.path.stem)
        named = clip.path.with_name(f"{stem}.any")
        if not images or requested_codec(settings) or settings.container:
            return resolve_destination(
                self.destination, named, f".{label}{default_suffix(clip, info, settings)}"
            )
        path = resolve_destination(self.destination, named, f".{label}")
        default_name = self.destination is None or Path(self.destination).is_dir()
        return path / f"{images.prefix}%0{images.digits}d{images.suffix}" if default_name else path


class OutputWriter:
    """Writes one output file or image sequence, for frames like `info`.

    Its constructor chooses the encoder, and refuses all that can be refused before the long part. `joined`
    has all the clips, if there are several. `frames` is how many will be written, if that is known, and
    `planned` which they are.
    """

    def __init__(
        self,
        clip: Clip,
        info: VideoInfo,
        settings: Settings,
        target: OutputTarget,
        label: str,
        joined: Collection[Path] = (),
        frames: int | None = None,
        planned: PlannedFrames | None = None,
    ) -> None:
        settings = for_purpose(settings)
        self._clip, self.target, self._settings, self._joined = clip, target, settings, joined
        self.path = target.path(clip, info, settings, label)
        self.lock_path = self.path  # which its part folder is named after
        inputs = [*clip.files, *files_read(settings)]
        inputs += [file for source in joined for file in files_of(source)]
        self._originals = clip.images if isinstance(clip, ImageSequence) and not joined else []
        self._skipped: set[int] = set()  # the numbers that get no image
        if planned:
            self._originals, self._skipped = planned.numbered(self._originals, float(clip.rate))
        self._unused = unused_rate(settings, *joined or [clip.path])
        self._images = self.path.suffix.lower() in IMAGE_FORMATS
        if not self._images:
            check_destination(self.path, overwrite=target.overwrite, inputs=inputs)
        else:
            names = check_image_pattern(self.path, overwrite=target.overwrite, inputs=inputs)
            self.lock_path = lock_path_of(names)
        if self._images and names.existing():
            numbers = {number for number, _ in self._originals}
            if not numbers or (settings.speed > 1 and not planned):  # a hyperlapse's will count from 1
                numbers = {*range(1, 1 + (frames or self._count_frames()))}
            check_leftovers(names, numbers - self._skipped)
        retimed = bool(planned and planned.retimed)
        changes = VideoChanges(
            label == STABLE_LABEL, bool(joined), recolours(settings.pre, settings.post), retimed=retimed
        )
        if changes.stabilized and (isinstance(settings.gyro, Path) or logs_beside(clip.source)):
            changes = replace(changes, outdates_log=True)
        self.encoding: EncoderConfig = choose_encoding(clip, self.path, info, settings, changes)
        check_parts_sound(clip, settings, self.path)
        blank_av_frame(info)  # to refuse a size that FFmpeg cannot hold

    def write(
        self,
        frames: Iterator[TimedFrame],
        trim: Trim,
        total: int | None,
        progress: ProgressCallback | None,
        other_streams: Callable[..., OtherStreams] | None = None,
    ) -> Report:
        """Encode `frames`. The report is of the file alone: the caller adds the device and the steadiness.

        The source's other streams are copied, unless `other_streams` writes its own.
        """
        if not self._joined:  # the first clip says nothing of the others' sizes
            frames = chain([first := next(frames)], frames)
            self.fit_size(first.time, total)
        frames = with_advice(frames, total, self.encoding, self._settings)
        return self.store(with_progress(frames, "render", total, progress), trim, other_streams)

    def fit_size(self, start: float, total: int | None) -> None:
        """Fit the `encoding` to the size budget, for `total` frames from `start` seconds of the clip."""
        with profiling.stage("encode"):
            self.encoding = fit_size_budget(self.encoding, self._clip, self._settings, start, total)

    def store(
        self,
        frames: Iterator[TimedFrame],
        trim: Trim,
        other_streams: Callable[..., OtherStreams] | None = None,
    ) -> Report:
        """Write frames with the `encoding` as it is. They may have been encoded with it already."""
        clip, encoding, target = self._clip, self.encoding, self.target
        log.info("writing %s with %s", self.path, encoding.encoder)
        with profiling.stage("encode"):
            if self._images:
                written, left_out = write_images(
                    frames,
                    clip,
                    self.path,
                    encoding,
                    self._originals,
                    overwrite=target.overwrite,
                    before_rename=target.before_rename,
                    skipped=self._skipped,
                )
            else:
                written, left_out = write_video(
                    frames,
                    clip,
                    self.path,
                    encoding,
                    trim,
                    overwrite=target.overwrite,
                    before_rename=target.before_rename,
                    other_streams=other_streams,
                )
        warnings = [*clip.warnings.values(), *self._container_warning(), *encoding.warnings, *left_out]
        return self._report(written, warnings, codec_label(encoding.codec), encoding.encoder)

    @property
    def can_copy(self) -> bool:
        """Whether the source's pictures fit into the output without being encoded again."""
        clip, same_suffix = self._clip, self.path.suffix.lower() == self._clip.files[0].suffix.lower()
        if isinstance(clip, SplitRecording):
            return False
        if isinstance(clip, VideoReader):
            return not self._images and (same_suffix or can_remux(clip, self.encoding.container))
        return self._images and same_suffix and bool(self._originals)

    def copy(self, frames: Iterator[TimedFrame], total: int, progress: ProgressCallback | None) -> Report:
        """Write the source's own packets or images. Reading its `frames` first brings any damage to light."""
        clip, target = self._clip, self.target
        frames = with_progress(frames, "render", total, progress)
        left_out: list[str] = []
        if isinstance(clip, VideoReader):
            count = sum(1 for _ in frames)
            left_out = copy_video(
                clip, self.path, self.encoding, overwrite=target.overwrite, before_rename=target.before_rename
            )
        else:
            readable = [self._originals[timed.pts] for timed in frames]
            readable = [each for each in readable if each[0] not in self._skipped]
            count = len(readable)
            copy_images(readable, self.path, overwrite=target.overwrite, before_rename=target.before_rename)
        found = [text for topic, text in clip.warnings.items() if topic in ("damage", "gaps")]
        report = self._report(count, [*found, *self._container_warning(), *left_out], clip.codec, encoder="")
        return replace(report, copied=True)

    def _report(self, frames: int, warnings: list[str], codec: str, encoder: str) -> Report:
        return Report(
            source=self._clip.path,
            parts=source if isinstance(source := self._clip.source, tuple) else (),
            output=self.path,
            frames=frames,
            codec=codec,
            encoder=encoder,
            decoder=self._clip.decoder,
            warnings=(*self._unused, *warnings),
            shake_before=0,
            shake_after=0,
            zoom=1.0,
            untracked=(),
            device="",
        )

    def _count_frames(self) -> int:
        """The number of frames in the range, by decoding them, since a header gives only an estimate."""
        with open_clip(self._clip.source) as again:
            return sum(1 for _ in again.frames(self._settings.start, self._settings.end))

    def _container_warning(self) -> list[str]:
        """A warning if the kind of file changes, though neither a name nor a setting asked for that."""
        suffix, source_suffix, destination = (
            self.path.suffix,
            self._clip.path.suffix,
            self.target.destination,
        )
        chosen = (
            requested_codec(self._settings)
            or self._settings.container
            or self._settings.audio in ("pcm", "aac")
            or (destination and Path(destination) == self.path)
        )
        if chosen or self._images or not source_suffix or suffix == source_suffix:
            return []
        how = (
            "are written only if DNxHR is chosen"
            if source_suffix.lower() in CONTAINERS
            else "cannot be written"
        )
        return [f"{source_suffix} files {how}, so the output is {suffix}"]


def files_read(settings: Settings) -> list[Path]:
    """The masks that the settings name, and the files of their filters."""
    masks = images_of(settings.ignore + settings.hold + settings.follow + settings.scene)
    return [*masks, *files_in(settings.pre, settings.post, settings.track_pre)]


def check_parts_sound(clip: Clip, settings: Settings, output: Path) -> None:
    """Raise SourceError if the output is to have the sound of a recording's parts, and that differs."""
    container = CONTAINERS.get(output.suffix.lower())
    has_sound = settings.audio != "none" and settings.speed == 1 and container and container.audio_encoder
    if has_sound and isinstance(clip.source, tuple):
        check_sound(clip.source)


def unused_rate(settings: Settings, *sources: Source) -> tuple[str, ...]:
    """A warning if `fps` is set, and no source is numbered images."""
    if settings.fps is None or any(Numbering.of_source(parts_of(each)[0]) for each in sources):
        return ()
    return ("fps has no effect on a video, which keeps its own frame rate; it is for numbered images",)
