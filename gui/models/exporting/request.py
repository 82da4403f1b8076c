"""What one row of the queue asks for, and the worker's call that does it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from stabilizer.batch.exports import VIDEO, export_clip, export_joined, is_folder
from stabilizer.batch.projects.clip import ProjectClip
from stabilizer.batch.projects.jobs import export_among
from stabilizer.batch.worker import WorkFunction
from stabilizer.filters import XFade

from .progress import ExportProgress

ANALYSIS_SHARE = 0.3  # of the time that a video takes, roughly. An editor's format takes little else
EDITOR_ANALYSIS_SHARE = 0.8


@dataclass(frozen=True)
class ExportRequest:
    """One clip to export or, with a `transition`, several to join."""

    clips: tuple[ProjectClip, ...]
    project: tuple[ProjectClip, ...] = field(compare=False)  # the clips whose outputs' names it must avoid
    device: str | None = None
    overwrite: bool = False
    transition: XFade | None = None

    @property
    def folder(self) -> Path:
        """The one that it writes in. This looks at files."""
        destination = self.clips[0].used_destination
        return destination if is_folder(destination) else destination.parent

    def prepare(self) -> tuple[WorkFunction, tuple[object, ...], ExportProgress]:
        """The function, its arguments, and what follows its progress. This looks at files."""
        first = self.clips[0]
        if self.transition:
            jobs = tuple(clip.export_job() for clip in self.clips)
            progress = ExportProgress([*[1] * len(jobs), len(jobs)], ANALYSIS_SHARE)
            return export_joined, (jobs, self.transition, self.device, self.overwrite), progress
        job = export_among(first, self.project)
        writes = [*map(_size, first.parts)] if job.chapters else [1]
        progress = ExportProgress(writes, ANALYSIS_SHARE if job.format == VIDEO else EDITOR_ANALYSIS_SHARE)
        return export_clip, (job, self.device, self.overwrite), progress


def renewed(requests: Sequence[ExportRequest], now: tuple[ProjectClip, ...]) -> list[ExportRequest]:
    """The requests with their clips as those are `now`, but for the presets. A removed one is kept."""
    current = {clip.key: clip for clip in now}

    def renew(clips: tuple[ProjectClip, ...]) -> tuple[ProjectClip, ...]:
        return tuple(current.get(clip.key, clip).with_preset(clip.preset) for clip in clips)

    shared = {id(each.project): each.project for each in requests}  # by all that were queued together
    projects = {key: renew(clips) for key, clips in shared.items()}
    return [replace(each, clips=renew(each.clips), project=projects[id(each.project)]) for each in requests]


def _size(path: Path) -> int:
    try:
        return max(path.stat().st_size, 1)
    except OSError:  # the export says what is wrong
        return 1
