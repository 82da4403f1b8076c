"""Recognising the chapters that GoPro and DJI cameras split a recording into, by their names and times."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

from ..core.errors import SourceError
from ..settings.schema import Settings
from ..video.read.parts.clocks import RecordingClock, parse_date, read_clock
from .job import Job

# Files whose names differ only in `number` and `date` may be chapters. With a `recording`, they say so.
_NAMES = [
    r"(?P<series>G[HXLS])(?P<number>\d\d)(?P<recording>\d{4})",  # GH010042, GH020042
    r"(?P<series>G)(?:OPR|P(?P<number>\d\d))(?P<recording>\d{4})",  # GOPR0042, GP010042
    r"(?P<series>G[HX][A-Z]{2}|G\d{3})(?P<number>\d{4})",  # a loop: GHAA0042, GHAA0043
    r"(?P<series>DJI_)(?P<recording>\d{4})(?:_(?P<number>\d{3}))?",  # DJI_0042_001, DJI_0042_002
    r"(?P<series>DJI_?[GU]?)(?P<number>\d{4})",  # DJI_0042, DJI_0043
    r"DJI_(?P<date>\d{14})_(?P<number>\d{4})(?P<series>(?:_[A-Z]+)?)",  # DJI_20240101123000_0042_D
]
DATE_TOLERANCE = 1.0  # seconds, as dates are in whole ones
SPLIT_TOLERANCE = 3.0  # seconds, where a split is likely: a camera may be slow to date the next file
FULL_SIZE = 3 * 10**9  # bytes; cameras split at a little under 4 GiB, or later
TIMECODE_TOLERANCE = 0.5  # seconds; above 30 frames a second, a timecode may count pairs of frames


class _Name(NamedTuple):
    """One reading of a file's name."""

    series: tuple[object, ...]  # what its chapters would share
    number: int
    is_explicit: bool  # whether it names its recording, and is not just the camera's next file
    date: float | None  # in seconds since 1970


def with_chapters(jobs: Sequence[Job]) -> list[Job]:
    """The jobs, with the `parts` of each that is a chapter. Only files with fitting names are opened."""
    named = {(name.series, name.number): (job.source, name) for job in jobs for name in _readings(job.source)}
    clock = cache(_clock_if_readable)
    following: dict[Path, Path] = {}
    for (series, number), (path, name) in named.items():
        if successor := named.get((series, number + 1)):
            before, after = clock(path), clock(successor[0])
            if before and after and _follows(path, name, before, *successor, after):
                following[path] = successor[0]

    recordings: dict[Path, tuple[Path, ...]] = {}
    for first in following.keys() - following.values():
        parts = [first]
        while parts[-1] in following:
            parts.append(following[parts[-1]])
        recordings |= dict.fromkeys(parts, tuple(parts))
    return [replace(job, parts=recordings.get(job.source, ())) for job in jobs]


def as_recordings(files: Sequence[Path]) -> list[tuple[Path, ...]]:
    """The parts of each recording that the files make. One that is no chapter is the only part of its own."""
    template = Job(Path(), Path(), None, Settings())
    jobs = with_chapters([replace(template, source=each) for each in files])
    return list(dict.fromkeys(job.parts or (job.source,) for job in jobs))


def are_chapters(parts: tuple[Path, ...]) -> bool:
    """Whether a batch would take these files for one recording by itself."""
    return as_recordings(parts) == [parts]


def with_recording_first(path: Path) -> Path:
    """A name to sort by. GoPro's have the chapter before the recording, which would interleave recordings."""
    for pattern in _NAMES:
        if "recording" in pattern and (found := re.fullmatch(pattern, path.stem.upper())):
            return path.with_stem(f"{found['series']}{found['recording']}_{found['number'] or 0}")
    return path


def _readings(path: Path) -> Iterator[_Name]:
    for pattern in _NAMES:
        if found := re.fullmatch(pattern, path.stem.upper()):
            fields = found.groupdict()
            place = os.path.realpath(path.parent), path.suffix.lower()
            date = fields.get("date", "")
            yield _Name(
                series=(*place, pattern, fields["series"], fields.get("recording")),
                number=int(fields["number"] or 0),
                is_explicit="recording" in fields,
                date=parse_date(f"{date[:8]}T{date[8:]}"),
            )


def _clock_if_readable(path: Path) -> RecordingClock | None:
    try:
        return read_clock(path)
    except SourceError:  # its own job will say why
        return None


def _follows(
    path: Path, name: _Name, before: RecordingClock, next_path: Path, next_name: _Name, after: RecordingClock
) -> bool:
    """Whether the times of two files with consecutive names show that the second carries on the first."""
    if before.format != after.format:
        return False
    step = _step(name.date, next_name.date)
    step = _step(before.created, after.created) if step is None else step
    timecode_step = _step(before.timecode, after.timecode)
    timecode_runs_on = bool(timecode_step and abs(timecode_step - before.length) < TIMECODE_TOLERANCE)
    if name.is_explicit:
        if step is None:
            step = next_path.stat().st_mtime - path.stat().st_mtime
        # A chapter's date is that of the recording's start, of its own start, or of its own end.
        expected = (0, before.length, after.length)
        return timecode_runs_on or any(abs(step - each) <= SPLIT_TOLERANCE for each in expected)
    # A timecode can only disprove it: some run on from each recording to the next.
    if not step or step < 0 or (timecode_step and not timecode_runs_on):
        return False
    is_full = path.stat().st_size > FULL_SIZE
    return abs(step - before.length) < (SPLIT_TOLERANCE if is_full else DATE_TOLERANCE)


def _step(earlier: float | None, later: float | None) -> float | None:
    return None if earlier is None or later is None else later - earlier
