"""Writing a part of a clip: its clock starts at zero, and what tells the time moves to match."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from fractions import Fraction
from typing import Any, NamedTuple

from ..timestamps import fraction


class Trim(NamedTuple):
    from_start: bool = True
    seconds: float | None = None  # about how long it is, or None if it runs to the clip's end


@dataclass(frozen=True)
class Trimmer:
    first: Fraction  # its first frame's timestamp in the source, in seconds
    elapsed: float  # seconds of the clip that come before it
    part: Trim
    rate: Fraction

    @property
    def is_whole(self) -> bool:
        return not self.elapsed and self.part.seconds is None

    @property
    def offset(self) -> Fraction:
        """Seconds to take from every timestamp."""
        return Fraction(0) if self.part.from_start else self.first

    @property
    def end(self) -> float | None:
        """About when it ends on the output's clock, or None if it runs to the clip's end."""
        return None if self.part.seconds is None else float(self.first - self.offset) + self.part.seconds

    def end_after(self, pictures: Fraction) -> Fraction | None:
        """When it ends, given when its pictures do: with them, unless they run out before the range."""
        if self.end is None:
            return None
        return Fraction(self.end) if self.end - pictures > 2 / self.rate else pictures

    def tags(self, tags: dict[str, str]) -> dict[str, str]:
        moved, elapsed = dict(tags), timedelta(seconds=self.elapsed)
        for name, value in tags.items() if self.elapsed else ():
            with suppress(ValueError):  # a tag that is not in its usual form is only text
                if name.lower() == "timecode":
                    moved[name] = later_timecode(value, round(self.elapsed * self.rate), self.rate)
                elif name.lower() == "creation_time":
                    moved[name] = (datetime.fromisoformat(value) + elapsed).isoformat()
                elif name.lower() == "com.apple.quicktime.creationdate":
                    moved[name] = later_date(value, self.elapsed)
        return moved

    def chapters(self, chapters: list[Any]) -> list[Any]:
        kept = []
        for chapter in chapters:
            tick = fraction(chapter["time_base"])
            start, end = (max(chapter[edge] - round(self.offset / tick), 0) for edge in ("start", "end"))
            if self.end is not None:
                end = min(end, round(self.end / tick))
            if start < end or self.part == Trim():
                kept.append(chapter | {"start": start, "end": end})
        return kept


def later_date(text: str, seconds: float) -> str:
    """A date that begins as 2019-08-03T16:00:00 does, in the same form. Any other text stays as it is."""
    with suppress(ValueError, OverflowError):
        later = datetime.strptime(text[:19], "%Y-%m-%dT%H:%M:%S") + timedelta(seconds=seconds)
        return later.isoformat(timespec="seconds") + text[19:]
    return text


def later_timecode(timecode: str, frames: int, rate: Fraction) -> str:
    """Drop-frame timecode, marked by its last separator, skips numbers in nine minutes out of ten."""
    hours, minutes, seconds, frame = map(int, re.split("[:;.]", timecode))
    nominal, separator = max(round(rate), 1), re.findall("[:;.]", timecode)[-1]
    dropped = 0 if separator == ":" else nominal // 15
    minutes += 60 * hours
    count = (60 * minutes + seconds) * nominal + frame - dropped * (minutes - minutes // 10) + frames
    tens, rest = divmod(count, 600 * nominal - 9 * dropped)
    count += dropped * (9 * tens + max(rest - dropped, 0) // (60 * nominal - dropped))
    seconds, frame = divmod(count, nominal)
    return f"{seconds // 3600 % 24:02}:{seconds // 60 % 60:02}:{seconds % 60:02}{separator}{frame:02}"
