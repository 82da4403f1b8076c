"""Finding a clip's telemetry: in a file that was named, in a log beside it, or in the clip itself."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import BinaryIO

from ...core.errors import SettingsError, SourceError
from ...core.sources import Source, parts_of, source_name
from ...telemetry import extra, gcsv
from ...telemetry.data import Telemetry
from ...telemetry.joining import joined_records
from ...video.changes import STABILIZED_KEY
from ...video.clip import Clip
from ...video.numbering import Numbering
from ...video.read.parts.recording import SplitRecording
from ...video.read.reader import VideoReader
from .embedded import PARSERS, Found, VideoFile, embedded_records, telemetry_formats

__all__ = ["Found", "find_telemetry", "is_stabilized", "logs_beside"]

MAX_START = 1e6  # seconds; a log that begins later tells the date, and is counted from its first reading
_STABILIZED = "has been stabilized already, so a gyro no longer describes its picture"


def find_telemetry(clip: Clip, named: Path | None) -> Found:
    """The records that may describe a clip. Damage that was passed over in one is in its own `notes`.

    Raises SettingsError for a `named` file that cannot be used. Whatever is only found never raises.
    """
    files = _files(clip)
    if is_stabilized(clip):
        if named:
            raise SettingsError(f"{named}: cannot be used, as {source_name(clip.source)} {_STABILIZED}")
        has_any = logs_beside(clip.source) or any(telemetry_formats(each.path) for each in files)
        return Found([], [f"the telemetry is not used, as the clip {_STABILIZED}"] if has_any else [])
    if named:
        try:
            return _read_named(named, files)
        except SourceError as error:
            raise SettingsError(f"{named}: cannot be used as a gyro log: {error}") from error
    logs, embedded = _read_logs_beside(files), embedded_records(files)
    return Found(logs.records + embedded.records, logs.notes + embedded.notes)


def is_stabilized(clip: Clip) -> bool:
    """Whether a clip has the tag of our outputs."""
    return isinstance(clip, VideoReader) and STABILIZED_KEY in map(str.lower, clip.tags)


def logs_beside(source: Source) -> list[Path]:
    """The log with the same stem as each of a source's files, where there is one. Images have none."""
    return [log for path in parts_of(source) if (log := _log_beside(path)) and not Numbering.of_source(path)]


def _log_beside(path: Path) -> Path | None:
    # Sixteen tries cost less than listing a large folder.
    letters = product(*(dict.fromkeys([each, each.upper()]) for each in gcsv.SUFFIX))
    logs = (path.parent / (path.stem + "".join(suffix)) for suffix in letters)
    return next((log for log in logs if log != path and os.path.isfile(log)), None)  # noqa: PTH113


def _files(clip: Clip) -> list[VideoFile]:
    if isinstance(clip, SplitRecording):
        return [VideoFile(each.path, float(each.start), float(each.origin)) for each in clip.parts]
    return [VideoFile(clip.path, 0, clip.origin)] if isinstance(clip, VideoReader) else []


@contextmanager
def _opened(path: Path) -> Iterator[BinaryIO]:
    """Raises SourceError with the cause alone."""
    try:
        if path.exists() and not path.is_file():
            raise SourceError("it is a folder" if path.is_dir() else "it is not a regular file")
        if "\0" in str(path):
            raise SourceError("its name has a null in it")
        with path.open("rb") as file:
            yield file
    except OSError as error:
        raise SourceError(error.strerror) from error


def _read_logs_beside(files: list[VideoFile]) -> Found:
    logs: dict[float, list[Telemetry]] = {}  # by their file's start
    notes = []
    for video in files:
        if path := _log_beside(video.path):
            try:
                with _opened(path) as file:
                    logs[video.start] = gcsv.read_log(file, path.name)
            except SourceError as error:
                notes.append(f"{path.name} is not used: {error}")
    if len(logs) > 1:
        joined = joined_records([runs[0] for runs in logs.values()], [*logs])
        return Found([_from_its_start(joined)], notes)
    return Found([_from_its_start(each) for runs in logs.values() for each in runs], notes)


def _read_named(path: Path, files: list[VideoFile]) -> Found:
    with _opened(path) as file:
        is_movie = file.read(8)[4:] in (b"ftyp", b"moov", b"mdat", b"wide", b"free")
        file.seek(0)
        if not is_movie and (gcsv.is_log(file) or path.suffix.lower() == gcsv.SUFFIX):
            return Found([*map(_from_its_start, gcsv.read_log(file, path.name))], [])
        is_own = any(path.samefile(each.path) for each in files)
    records, notes = embedded_records(files if is_own else [VideoFile(path)])
    if not records and not telemetry_formats(path) and extra.is_installed():
        records = extra.read_other(path, path.name)
    elif not is_own:  # the clip may be any stretch of it
        records = [replace(each, name=f"{each.name} in {path.name}", on_clip_clock=False) for each in records]
    if records:
        return Found([*map(_from_its_start, records)], notes)
    if extra.is_installed() or telemetry_formats(path) & {*PARSERS}:
        raise SourceError("it has no sound readings of a gyro")
    raise SourceError(
        "it is neither a .gcsv log nor a video with GPMF or CAMM telemetry. "
        f"For Sony, DJI, Insta360 and others, {extra.INSTALL}"
    )


def _from_its_start(record: Telemetry) -> Telemetry:
    times, forces = record.rates.times, record.accelerations
    if abs(start := float(times[0])) <= MAX_START:
        return record
    times -= start  # in place, as it may be large
    return replace(record, accelerations=forces and forces._replace(times=forces.times - start))
