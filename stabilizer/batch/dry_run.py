"""What a job would write, without doing it."""

from pathlib import Path

from ..core.errors import StabilizerError
from ..core.files import check_replaceable, naming
from ..core.geometry import FULL_FRAME
from ..pipeline.output import OutputTarget
from ..rendering.config import RenderConfig, output_label
from ..video.numbering import files_of
from ..video.read.image_sequence import open_clip
from ..video.write.encode.selection import own_suffix
from .job import Job, Outcome, failure


def planned_output(job: Job) -> Path:
    """Raises StabilizerError for a clip that cannot be opened."""
    with open_clip(job.source, job.settings.fps) as clip:
        recipe = RenderConfig(clip.info, FULL_FRAME, job.settings)
        path = OutputTarget(None if job.stem else job.destination, stem=job.stem).path(
            clip, recipe.result, job.settings, output_label(job.settings)
        )
    return job.destination / path.relative_to(job.source.parent) if job.stem else path


def existing_output(job: Job) -> Path | None:
    """The clip is opened only if its output's name depends on what it holds."""
    try:
        suffix = own_suffix(job.source, job.settings)
        path = (
            job.destination / f"{job.stem}.{output_label(job.settings)}{suffix}"
            if job.stem and suffix
            else planned_output(job)
        )
        return path if any(map(Path.exists, files_of(path))) else None
    except (StabilizerError, OSError):  # the job itself will say what is wrong
        return None


def rehearse(job: Job) -> Outcome:
    if output := job.finished():
        return Outcome(job.source, "skipped", output)
    try:
        with naming(output := planned_output(job)):
            for taken in files_of(output):
                check_replaceable(taken, overwrite=job.overwrite, inputs=[job.source])
    except StabilizerError as error:
        return failure(job, str(error))
    return Outcome(job.source, "planned", output)
