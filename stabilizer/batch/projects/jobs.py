"""Turning projects into a batch's jobs, which write what the window's Export all does. See docs/batch.md."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from os.path import realpath
from pathlib import Path

from ...core.errors import SettingsError, SourceError
from ...settings.schema import Settings
from ...video.numbering import IMAGE_CODECS, Numbering
from ..dry_run import default_stem, numbered, output_of
from ..exports import VIDEO, ExportJob, is_folder
from ..job import Job
from .clip import ProjectClip
from .file import read_project

SettingsChange = Callable[[Settings], Settings]


def project_jobs(
    path: Path, template: Job, change: SettingsChange, folder: Path | None, file: Path | None
) -> list[Job]:
    """A copy of `template` for each output of a project, with its clip's settings after a `change`.

    A `folder` or a `file` takes the place of the clips' own. Raises StabilizerError if it cannot be run.
    """
    clips = read_project(path)
    if not clips:
        raise SourceError(f"{path}: the project has no clips")
    jobs = []
    for clip in clips:
        try:
            changed = replace(clip, settings=change(clip.settings), destination=file or clip.destination)
            if file and changed.may_write_chapters:  # its ending is not the preset's, but it was asked for
                changed = changed.with_settings(as_one=True)
            jobs += _clip_jobs(changed, folder, file, template)
        except SettingsError as error:
            raise SettingsError(f"{path}: {clip.name}: {error}") from None
    return jobs


def with_free_names(jobs: Sequence[Job], earlier: Sequence[Job], projects: Sequence[Path]) -> list[Job]:
    """The jobs without repeats, and with a number in each output's name that is taken, as in the window.

    A name is taken by an input or by an earlier job, but not by an old output: so each run gives the same.
    """
    inputs = {_key(file) for job in (*earlier, *jobs) for file in (job.source, *job.parts, *projects)}
    outputs = {_output_key(job) for job in earlier}
    named = []
    for job in dict.fromkeys(jobs):
        others = inputs - {*map(_key, (job.source, *job.parts))}  # writing over its own is refused later
        candidates = ((each, _output_key(each)) for each in numbered(job))
        free, key = next((each, key) for each, key in candidates if key not in outputs and key not in others)
        outputs.add(key)
        named.append(free)
    return named


def export_among(clip: ProjectClip, clips: Sequence[ProjectClip]) -> ExportJob:
    """The export of one of a project's `clips`, under the names that a run of the whole project gives it."""
    template = Job(Path(), Path(), None, Settings())
    roots = _name_roots(clip)
    rivals = [each for each in clips if not (roots and (its := _name_roots(each)) and roots.isdisjoint(its))]
    jobs = [*dict.fromkeys(job for each in (*rivals, clip) for job in _clip_jobs(each, None, None, template))]
    free = dict(zip(jobs, with_free_names(jobs, [], []), strict=True))
    own = [free[job] for job in _clip_jobs(clip, None, None, template)]
    if own[0].stem:
        return replace(clip.export_job(), stems=tuple(job.stem or "" for job in own))
    return replace(clip.export_job(), destination=own[0].destination)


def _name_roots(clip: ProjectClip) -> set[str]:
    """What its outputs' names begin with, before any number or label. Empty if they may be anything."""
    if (clip.destination and clip.destination.suffix) or clip.source.suffix.lower() in IMAGE_CODECS:
        return set()
    return {re.split("[-.]", part.name.casefold())[0] for part in clip.parts}


def _clip_jobs(clip: ProjectClip, folder: Path | None, file: Path | None, template: Job) -> list[Job]:
    export = clip.export_job()
    # The window has no control for these, so they are as the command says.
    one_pass = template.settings.one_pass
    whole_clip = export.settings.whole_clip and not one_pass  # which a mere trim in the window may have set
    settings = replace(
        export.settings, chapters=template.settings.chapters, one_pass=one_pass, whole_clip=whole_clip
    )
    destination = file or export.destination or clip.source.parent
    has_name = not is_folder(destination)
    if folder:
        own_part = destination.parts[-2 if Numbering.of_pattern(destination) else -1 :] if has_name else ()
        destination = folder.joinpath(*own_part)
    shares_plan = export.chapters and settings.chapters and not settings.one_pass
    job = replace(
        template,
        destination=destination,
        settings=settings,
        parts=clip.parts if settings.as_one or shares_plan else (),
        format=None if clip.format == VIDEO else clip.format,
        timeline_fps=None if clip.format == VIDEO else clip.timeline_fps,
    )
    sources = clip.parts if export.chapters else [clip.source]
    return [replace(job, source=each, stem=None if has_name else default_stem(each, job)) for each in sources]


def _output_key(job: Job) -> str:
    return _key(output_of(job) or job.destination / (job.stem or ""))


def _key(path: Path) -> str:
    """What all names of one file share. Letter case is ignored, as many file systems do."""
    return realpath(path).casefold()
