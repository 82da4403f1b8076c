"""Working out what a job would write, and whether that exists, without doing the job."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import count
from pathlib import Path

from ..core.errors import SourceError, StabilizerError
from ..core.files import check_replaceable, reporting_write_errors
from ..core.geometry import FULL_FRAME
from ..core.sources import parts_of
from ..pipeline.exporting.checking import STMAP_NAME, check_exportable
from ..pipeline.gyro.checking import check_named_files
from ..pipeline.output import OutputTarget, check_parts_sound
from ..pipeline.planning import check_plannable
from ..rendering.config import RenderConfig, output_label
from ..settings.export_formats import EXPORTS
from ..settings.purposes import with_purpose
from ..video.numbering import Numbering, files_of
from ..video.read.opening import open_clip
from ..video.write.encode.selection import kept_suffix
from .job import Job, Outcome


def dry_run_job(job: Job) -> Outcome:
    """The job's outcome under --dry-run. It fails if the clip cannot be opened or its output is taken."""
    if finished := job.finished_output():
        return Outcome(job.source, "skipped", finished, parts=job.parts)
    try:
        output = _planned_output(job, reads_named_files=True)
        with reporting_write_errors(output):
            for file in _files_of(job, output):
                check_replaceable(file, overwrite=job.overwrite, inputs=parts_of(job.recording))
    except StabilizerError as error:
        return Outcome.failed(job, str(error))
    return Outcome(job.source, "planned", output, parts=job.parts)


def existing_output(job: Job) -> Path | None:
    """The job's output, if a file has that name."""
    output = output_of(job)
    with suppress(OSError):
        if output and any(file.exists() for file in _files_of(job, output)):
            return output
    return None


def output_of(job: Job) -> Path | None:
    """The job's output, or None if that cannot be told. The clip is opened only if the name depends on it."""
    if not job.stem:
        return job.destination
    if job.format:
        return _export_output(job, job.format)
    if suffix := kept_suffix(job.source, job.settings):
        return (
            job.destination / f"{job.stem}.{with_purpose(output_label(job.settings), job.settings)}{suffix}"
        )
    try:
        return _planned_output(job)
    except (StabilizerError, OSError):  # the job itself will report what is wrong
        return None


def default_stem(source: Path, job: Job) -> str:
    """The NAME of this source's output. Numbered images have one for them all."""
    images = None if job.format else Numbering.of_source(source)
    return images.stem if images else source.stem


def numbered(job: Job) -> Iterator[Job]:
    """The job, and then with -2, -3 and so on in its output's name, or in that of its images' folder."""
    yield job
    path = job.destination
    for number in count(2):
        if job.stem:
            yield replace(job, stem=f"{job.stem}-{number}")
        elif Numbering.of_pattern(path):
            yield replace(job, destination=Path(f"{path.parent}-{number}", path.name))
        else:
            yield replace(job, destination=path.with_stem(f"{path.stem}-{number}"))


def _files_of(job: Job, output: Path) -> list[Path]:
    """An output's numbered images, or the file and any that goes with it."""
    paths = EXPORTS[job.format].files(output) if job.format else (output,)
    return [file for path in paths for file in files_of(path)]


def _export_output(job: Job, format: str) -> Path:
    if not job.stem:
        return job.destination
    path = job.destination / (job.stem + EXPORTS[format].ending)
    return path / STMAP_NAME if format == "stmap" else path


def _planned_output(job: Job, *, reads_named_files: bool = False) -> Path:
    """The path that the job would write. Raises StabilizerError for a clip that cannot be opened."""
    # A destination folder may not exist yet, so the name is worked out beside the source and then moved.
    target = OutputTarget(None if job.stem else job.destination, stem=job.stem)
    with open_clip(job.source if job.is_chapter else job.recording, job.settings.fps) as clip:
        clip.check_single_view()
        if job.is_chapter:  # a bad chapter fails only itself
            with suppress(SourceError), open_clip(job.recording) as recording:
                check_plannable(recording, job.settings)
        else:
            check_plannable(clip, job.settings)
        if reads_named_files:
            check_named_files(clip, job.settings)
        if job.format:
            check_exportable(job.format, job.settings, job.timeline_fps)
            return _export_output(job, job.format)
        config = RenderConfig(clip.info, FULL_FRAME, job.settings)
        path = target.path(clip, config.result, job.settings, output_label(job.settings))
        check_parts_sound(clip, job.settings, path)
    return job.destination / path.relative_to(job.source.parent) if job.stem else path
