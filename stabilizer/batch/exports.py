"""The work that an interactive program gives to a Worker: exporting a clip, and joining.

Nobody is there to ask, so an output whose name is taken gets a number, unless it may be overwritten.
"""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from ..api.exporting import export
from ..api.motion import Motion
from ..api.planning import plan, plan_data
from ..backends.base import Backend
from ..backends.selection import select_backend
from ..core.files import reporting_write_errors, scratch_path
from ..core.sources import Source, parts_of
from ..filters import XFade
from ..pipeline.analysis import analyze_file
from ..pipeline.cache.analysing import cached_analyser
from ..pipeline.exporting.checking import checked_export_path
from ..pipeline.gyro.reports import CameraReport
from ..pipeline.output import OutputTarget
from ..pipeline.report import GyroReport, ProgressCallback, Report, describe_dropped, describe_findings
from ..pipeline.stabilizing import plan_recording, render_chapter, stabilize_file
from ..pipeline.transcoding.joining import join_clips
from ..settings.purposes import with_purpose
from ..settings.schema import Settings
from .dry_run import default_stem, existing_output, numbered, output_of
from .job import Job

VIDEO = "video"  # the format of a rendered clip


@dataclass(frozen=True)
class ExportJob:
    """One clip, and what to write of it."""

    source: Source
    settings: Settings
    format: str = VIDEO  # or one of EXPORTS
    destination: Path | None = None  # a file, or a folder that need not exist yet; None for the clip's folder
    timeline_fps: float | None = None  # of the editor that the format is for
    chapters: bool = False  # whether each part of a recording gets a video of its own
    stems: tuple[str, ...] = ()  # the NAME of each output in a folder, if not its source's

    @property
    def first_part(self) -> Path:
        """The file that its outputs are named after."""
        return parts_of(self.source)[0]


class ExportResult(NamedTuple):
    """The file that an export wrote, and what the user should know about it."""

    path: Path
    warnings: tuple[str, ...]
    later_paths: tuple[Path, ...] = ()  # of the other chapters, if each has its own file


def is_folder(destination: Path) -> bool:
    """Whether a destination means a folder. A name with no ending does, even if it is still to be made."""
    return not destination.suffix or os.path.isdir(destination)  # noqa: PTH112, as Path.is_dir may raise


def outputs_of(job: ExportJob, overwrite: bool) -> list[Job]:
    """A batch's job for each output that the export would write now, with a number if its name is taken."""
    parts, destination = parts_of(job.source), job.destination or job.first_part.parent
    format = None if job.format == VIDEO else job.format
    first = Job(parts[0], destination, None, job.settings, parts=parts * (len(parts) > 1), format=format)
    outputs = [first]
    if is_folder(destination):
        sources = parts if job.chapters else parts[:1]
        stems = job.stems or [default_stem(source, first) for source in sources]
        outputs = [replace(first, source=each, stem=stem) for each, stem in zip(sources, stems, strict=True)]
    return [
        next(free for free in numbered(each) if overwrite or not existing_output(free)) for each in outputs
    ]


def output_paths(job: ExportJob, overwrite: bool) -> list[Path]:
    """The files that the export would write now, as far as that can be told."""
    return [path for path in map(output_of, outputs_of(job, overwrite)) if path]


def export_clip(
    job: ExportJob, device: str | None, overwrite: bool, progress: ProgressCallback
) -> ExportResult:
    """Write the stabilized video, or the correction in an editor's format."""
    _prepare_destination(job)
    targets = [OutputTarget(each.destination, overwrite, each.stem) for each in outputs_of(job, overwrite)]
    if job.chapters:
        return _export_chapters(job, targets, device, progress)
    write = _export_video if job.format == VIDEO else write_for_editor
    return write(job, targets[0], device, progress)


def export_joined(
    jobs: Sequence[ExportJob], fade: XFade, device: str | None, overwrite: bool, progress: ProgressCallback
) -> ExportResult:
    """Stabilize each clip and join the results. The first job gives the name, destination and encoding."""
    first = jobs[0]
    destination = _prepare_destination(first)
    folder = destination if destination.is_dir() else destination.parent
    label = "." + with_purpose("joined", first.settings)
    taken = set() if overwrite else {path.name.rpartition(label)[0] for path in folder.glob(f"*{label}*")}
    names = numbered(Job(first.first_part, folder, first.first_part.stem, first.settings))
    stem = next(each.stem for each in names if each.stem not in taken)
    with scratch_path(folder / f"{first.first_part.stem}.parts") as temporary:
        with reporting_write_errors(folder):
            temporary.mkdir()
        clips = [
            export_clip(
                replace(job, format=VIDEO, destination=temporary, chapters=False), device, False, progress
            )
            for job in jobs
        ]
        target = OutputTarget(destination, overwrite, stem)
        report = join_clips([clip.path for clip in clips], fade, target, first.settings, device, progress)
    clip_warnings = [warning for clip in clips for warning in clip.warnings]
    return ExportResult(report.output, (*clip_warnings, *report.warnings))


def _export_video(
    job: ExportJob, target: OutputTarget, device: str | None, progress: ProgressCallback
) -> ExportResult:
    source, settings = job.source, job.settings
    report = stabilize_file(source, target, settings, device, progress, cached_analyser(source, settings))
    return ExportResult(report.output, (*_notes(report), *report.warnings))


def _export_chapters(
    job: ExportJob, targets: Sequence[OutputTarget], device: str | None, progress: ProgressCallback
) -> ExportResult:
    """A video for each part, all of one plan."""
    source, parts, settings = job.source, parts_of(job.source), job.settings
    analyser, backend = cached_analyser(source, settings), select_backend(device)
    planned = plan_recording(parts, targets[0], settings, backend, progress, analyser)
    reports = [
        render_chapter(part, parts, planned, target, backend, progress)
        for part, target in zip(parts, targets, strict=True)
    ]
    notes = [note for report in reports for note in (*_notes(report), *report.warnings)]
    first, *later = (report.output for report in reports)
    return ExportResult(first, tuple(dict.fromkeys(notes)), tuple(later))


def _notes(report: Report) -> Iterator[str]:
    """What a report has in fields of its own. The clip may never have been in the viewer."""
    if report.resumed:
        yield "it went on from an export that was interrupted"
    if report.copied:
        yield "it needs no correction, so it was copied packet for packet"
    yield from _about_the_gyro(report.gyro, report.notes)
    if report.dropped:
        yield describe_dropped(report.dropped)
    yield from describe_findings(report.unlevelled, report.lost)


def _about_the_gyro(gyro: GyroReport | None, notes: tuple[str, ...]) -> tuple[str, ...]:
    return (gyro.summary, *notes) if gyro else notes


def write_for_editor(
    job: ExportJob, target: OutputTarget, device: str | Backend | None, progress: ProgressCallback | None
) -> ExportResult:
    """Write the correction in the job's format, to `target` in place of the job's destination."""
    source, settings, overwrite = job.source, job.settings, target.overwrite
    named_after = job.first_part.with_stem(target.stem or job.first_part.stem)
    path = checked_export_path(
        source,
        job.format,
        target.destination,
        settings,
        job.timeline_fps,
        overwrite=overwrite,
        named_after=named_after,
    )
    cropping = replace(settings, full_frame=False)  # no editor can fill, so that needs no measuring
    analyser = cached_analyser(source, cropping, redo=target.redo)
    clip_plan = plan(Motion(analyze_file(source, cropping, device, progress, analyser)), settings)
    warnings = export(
        clip_plan,
        job.format,
        path,
        source=source,
        timeline_fps=job.timeline_fps,
        overwrite=overwrite,
        progress=progress,
    )
    gyro, _, notes = CameraReport.of_plan(plan_data(clip_plan))
    return ExportResult(path, (*_about_the_gyro(gyro, notes), *warnings))


def _prepare_destination(job: ExportJob) -> Path:
    """The file or folder to write to. A folder that the job names is made if it is missing."""
    if job.destination and is_folder(job.destination):
        with reporting_write_errors(job.destination):
            job.destination.mkdir(parents=True, exist_ok=True)
    return job.destination or job.first_part.parent
