"""When a file says that it was recorded, from its headers alone."""

import re
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

import av

from ...timestamps import fraction
from ..demuxing import main_video, open_source


class RecordingClock(NamedTuple):
    """A file's place in time. All times are in seconds."""

    created: float | None  # since 1970, to a whole second in most files
    timecode: float | None  # of its first frame, since 00:00:00:00
    length: float
    format: object  # of its video, only to compare with another file's


def read_clock(path: Path) -> RecordingClock:
    """Raises SourceError if the file cannot be opened."""
    with open_source(path, probes_video=False) as container:
        video = main_video(container, path)
        context, rate = video.codec_context, fraction(video.guessed_rate or 25)
        tags = container.metadata | video.metadata
        length = (video.duration or 0) * fraction(video.time_base or 0)
        return RecordingClock(
            created=parse_date(tags.get("creation_time", "")),
            timecode=_timecode_seconds(tags.get("timecode", ""), float(rate)),
            length=float(length or (container.duration or 0) / av.time_base),
            format=context
            and (context.name, context.width, context.height, context.pix_fmt, context.profile, rate),
        )


def parse_date(text: str) -> float | None:
    """The seconds since 1970 of a date in ISO 8601, or None if it is not one."""
    with suppress(ValueError):
        date = datetime.fromisoformat(text)
        return date.replace(tzinfo=date.tzinfo or UTC).timestamp()
    return None


def _timecode_seconds(timecode: str, rate: float) -> float | None:
    """Without dropped numbers, a timecode runs slow at a rate such as 29.97."""
    if not (found := re.fullmatch(r"(\d+):(\d+):(\d+)([:;.])(\d+)", timecode)):
        return None
    hours, minutes, seconds, frames = map(int, found.group(1, 2, 3, 5))
    whole = 3600 * hours + 60 * minutes + seconds
    return (whole * round(rate) / rate if found[4] == ":" else whole) + frames / rate
