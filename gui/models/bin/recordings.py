"""Finding clips, and taking several files as the parts of one recording."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from stabilizer import Settings
from stabilizer.batch.chapters import with_chapters
from stabilizer.batch.job import Job
from stabilizer.batch.projects.clip import ProjectClip
from stabilizer.batch.scan import find_jobs

_ANY_JOB = Job(Path(), Path(), None, Settings())


def find_clips(paths: Sequence[Path]) -> list[ProjectClip]:
    """The clips that the command would find: those of a folder; numbered images or chapters as one."""
    jobs = with_chapters(find_jobs(paths, None, _ANY_JOB))
    return [
        ProjectClip(job.source.absolute(), later_parts=tuple(each.absolute() for each in job.parts[1:]))
        for job in jobs
        if job.source not in job.parts[1:]
    ]


def are_chapters(parts: tuple[Path, ...]) -> bool:
    """Whether a batch would take these files for one recording by itself."""
    return with_chapters([replace(_ANY_JOB, source=each) for each in parts])[0].parts == parts


def joined(clips: Sequence[ProjectClip]) -> ProjectClip:
    """One recording of all their files. It has the first one's settings, but no out point."""
    files = [part for clip in clips for part in clip.parts]
    return replace(clips[0].with_settings(as_one=True, end=None), later_parts=tuple(files[1:]))


def split(clip: ProjectClip) -> list[ProjectClip]:
    """A clip for each part, with only those of the recording's choices that suit any clip."""
    return [ProjectClip(part).with_choices_of(clip) for part in clip.parts]
