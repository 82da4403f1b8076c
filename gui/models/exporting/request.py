"""What one row of the queue asks for, and the worker's call that does it."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

from stabilizer.batch.exports import VIDEO, export_clip, export_joined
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

    def renewed(self, now: tuple[ProjectClip, ...], device: str | None, overwrite: bool) -> Self:
        """The same of the clips as they are `now`, but for their presets. A removed one stays as it was."""
        presets = {clip.key: clip.preset for clip in (*self.project, *self.clips)}
        project = {clip.key: clip.with_preset(presets.get(clip.key, clip.preset)) for clip in now}
        clips = tuple(project.get(clip.key, clip) for clip in self.clips)
        return replace(self, clips=clips, project=tuple(project.values()), device=device, overwrite=overwrite)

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


def _size(path: Path) -> int:
    try:
        return max(path.stat().st_size, 1)
    except OSError:  # the export says what is wrong
        return 1
