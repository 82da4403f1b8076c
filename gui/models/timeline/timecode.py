"""A clip's times as timecode, and timecode as people type it."""

import re
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction

from stabilizer import SettingsError
from stabilizer.core.timing import exact_rate
from stabilizer.preview import ClipSummary, advance_timecode, timecode_frames

ZERO = "00:00:00:00"
_NUMBER = r"\d{1,9}(?:\.\d*)?|\.\d+"
_WITH_UNITS = "".join(
    rf"(?:({_NUMBER}) ?(?:{unit}) ?)?"
    for unit in ("h|hours?", "m|min|minutes?", "s|sec|seconds?", "f|frames?")
)
_DECIMAL_SECONDS = r"(?:(?:(\d{1,9}):)?(\d{1,9}):)?(\d{1,9}\.\d*|\.\d+)()"


@dataclass(frozen=True)
class Timecode:
    """Turns seconds from a clip's first frame into HH:MM:SS:FF, and back."""

    rate: Fraction = Fraction(25)
    start: str = ZERO  # of the first frame. A semicolon before the frames means drop frame

    @classmethod
    def of(cls, summary: ClipSummary | None) -> "Timecode":
        """A clip with no timecode, or a garbled one, counts from zero."""
        if not summary:
            return cls()
        rate = exact_rate(1 / summary.frame_interval) or Fraction(1)
        with suppress(ValueError):
            return cls(rate, advance_timecode(summary.timecode or ZERO, 0, rate).replace(".", ";"))
        return cls(rate)

    @property
    def base(self) -> int:
        """The frames that it counts in a second."""
        return max(round(self.rate), 1)

    def format(self, time: float) -> str:
        """The timecode of the frame that begins at a time."""
        return advance_timecode(self.start, self._frames(time), self.rate)

    def format_length(self, seconds: float) -> str:
        return advance_timecode(self._joined([0, 0, 0, 0]), self._frames(seconds), self.rate)

    def parse(self, text: str, now: float, duration: float) -> float:
        """The time that was typed, in a clip whose playhead is at `now`. Raises SettingsError.

        Fields count from the right, with or without separators, and those left out are the clip's own. A
        number with a unit or a decimal point counts from the first frame, and one with a sign from `now`.
        """
        typed = " ".join(text.lower().replace(",", ".").split())
        sign = {"+": 1, "-": -1}.get(typed[:1], 0)
        typed = typed[abs(sign) :].strip()
        if typed and (found := re.fullmatch(_WITH_UNITS, typed) or re.fullmatch(_DECIMAL_SECONDS, typed)):
            hours, minutes, seconds, frames = (float(each or 0) for each in found.groups())
            meanings = [self._frames(3600 * hours + 60 * minutes + seconds) + round(frames)]
        elif fields := self._fields(typed):
            is_length = sign or (len(fields) < 4 and not any(fields))
            meanings = [*([] if is_length else self._ending_with(fields)), self._count(fields)]
        else:
            example = self.format(duration / 2)
            raise SettingsError(f"Type a timecode such as {example}, a time such as 2.5s, or +10 for frames.")
        last = max(self._frames(duration) - 1, 0)
        if sign:
            meanings = [min(max(self._frames(now) + sign * meanings[0], 0), last)]
        for count in meanings:
            if 0 <= count <= last + 1:  # the end is where the last frame ends
                return float(min(count, last) / self.rate)
        raise SettingsError(f"The clip runs from {self.start} to {self.format(float(last / self.rate))}.")

    def ticks(self, start: float, end: float, step: int) -> list[float]:
        """The times from `start` to `end` whose timecodes are round, for a `step` in frames of `base`."""
        origin = timecode_frames(self.start, self.rate)
        first, last = (self._undropped(origin + max(self._frames(time), 0)) for time in (start, end))
        whole = max(step, self.base)  # shorter steps begin again with each second
        numbers = (
            second + frames
            for second in range(first // whole * whole, last + 1, whole)
            for frames in range(0, whole - step + 1, step)
        )
        counts = (self._count([each]) - origin for each in numbers if first - step < each <= last)
        return [float(count / self.rate) for count in dict.fromkeys(counts) if count >= 0]

    def _frames(self, seconds: float) -> int:
        return round(seconds * self.rate)

    def _joined(self, fields: list[int]) -> str:
        return "{}:{}:{}{separator}{}".format(*fields, separator=self.start[8])

    def _fields(self, typed: str) -> list[int]:
        """Up to four numbers, of which the last is the frames, or none if that is not what was typed."""
        if re.fullmatch(r"\d{1,9}", typed):
            width = max(len(str(self.base - 1)), 2)
            rest = typed[:-width]
            parts = [*re.findall("..", rest.zfill(len(rest) + len(rest) % 2)), typed[-width:]]
        else:
            parts = re.split(r" ?[:;.] ?| ", typed)
        is_valid = any(parts) and len(parts) <= 4 and all(re.fullmatch(r"\d{0,9}", each) for each in parts)
        return [int(each or 0) for each in parts] if is_valid else []

    def _count(self, fields: list[int]) -> int:
        """The frames from zero to a timecode whose fields may overflow. A dropped number is the next one."""
        hours, minutes, seconds, frames = [0, 0, 0, *fields][-4:]
        minutes, frames = divmod(((60 * hours + minutes) * 60 + seconds) * self.base + frames, 60 * self.base)
        first_of_minute = timecode_frames(self._joined([0, minutes - 1, 60, 0]), self.rate) if minutes else 0
        return max(timecode_frames(self._joined([0, minutes, 0, frames]), self.rate), first_of_minute)

    def _undropped(self, count: int) -> int:
        """What the timecode of a count would stand for if no numbers were dropped."""
        days, rest = divmod(count, self._count([24, 0, 0, 0]))
        label = advance_timecode(self._joined([0, 0, 0, 0]), rest, self.rate)
        return timecode_frames(label.replace(";", ":"), self.rate) + days * 86_400 * self.base

    def _ending_with(self, fields: list[int]) -> list[int]:
        """The frames from the clip's first to the next two timecodes that end with these fields."""
        own = [0, *map(int, re.split("[:;]", self.start))][: -len(fields)]
        origin, meanings = timecode_frames(self.start, self.rate), []
        for carry in 0, 1:
            whole = [*own[:-1], own[-1] + carry, *fields]
            days, hours, *rest = whole
            meanings.append(self._count([24 * days + hours, *rest]) - origin)
        return meanings
