"""The telemetry that a camera wrote into its video files."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ...core.errors import SourceError
from ...telemetry import extra
from ...telemetry.camm import read_camm
from ...telemetry.data import GYRO_NAME, Payloads, Telemetry
from ...telemetry.gpmf import read_gpmf
from ...telemetry.joining import joined_records
from ...video.boxes import PARSE_ERRORS
from ...video.data_tracks import joined_payloads, read_payloads
from ...video.write.mp4.movie import Movie

PARSERS = {"gpmd": read_gpmf, "camm": read_camm}  # by the track's format
_OTHER = "other"  # stands for any format that only the extra reads
_ERRORS = (*PARSE_ERRORS, OSError, RecursionError)


class Found(NamedTuple):
    """Records in order of preference, and a note for each source that is of no use."""

    records: list[Telemetry]
    notes: list[str]


class VideoFile(NamedTuple):
    """A clip's file, or one of its parts."""

    path: Path
    start: float = 0  # seconds from the clip's first frame to its own
    origin: float = 0  # that frame's timestamp in this file


def telemetry_formats(path: Path) -> set[str]:
    """The kinds of telemetry in an MP4 or QuickTime file, by its index. Any other file has none."""
    with suppress(*_ERRORS), path.open("rb") as file:
        movie = Movie(file)
        formats = {track.format for track in movie.tracks}
        ending = movie.read(max(movie.size - len(extra.INSTA360_ENDING), 0), len(extra.INSTA360_ENDING))
        has_other = ending == extra.INSTA360_ENDING or formats & {*extra.TRACK_FORMATS}
        return formats & {*PARSERS} | ({_OTHER} if has_other else set())
    return set()


def embedded_records(files: Sequence[VideoFile]) -> Found:
    """The records of a clip's files, on its clock. Damage gives notes, and never an error."""
    found = Found([], [])
    tracks: dict[str, list[Payloads]] = defaultdict(list)
    others: dict[float, Telemetry] = {}  # by their file's start
    for file in files:
        formats = telemetry_formats(file.path)
        for track_format in sorted(formats & {*PARSERS}):
            try:
                payloads = _payloads(file, track_format, found.notes)
                tracks[track_format].append(payloads)
            except _ERRORS:
                found.notes.append(f"the telemetry of {file.path.name} is not used: its index is damaged")
        if formats == {_OTHER} and extra.is_installed():
            try:
                for record in extra.read_other(file.path, GYRO_NAME):
                    others[file.start] = record
            except SourceError as error:
                found.notes.append(f"the telemetry of {file.path.name} is not used: {error}")
    for track_format, parts in tracks.items():
        try:
            found.records.extend(PARSERS[track_format](joined_payloads(parts)))
        except SourceError as error:
            found.notes.append(f"the telemetry of {files[0].path.name} is not used: {error}")
    if others:
        found.records.append(joined_records([*others.values()], [*others]))
    return found


def _payloads(video: VideoFile, track_format: str, notes: list[str]) -> Payloads:
    with video.path.open("rb") as file:
        movie = Movie(file)
        track = {each.format: each for each in reversed(movie.tracks)}[track_format]
        payloads, is_whole = read_payloads(movie, track, video.origin - video.start)
    if not is_whole:
        notes.append(f"the telemetry of {video.path.name} is cut short")
    return payloads
