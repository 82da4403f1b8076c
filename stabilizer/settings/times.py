"""Times in a clip as settings give them: in seconds from its first frame."""

import re
from collections.abc import Sequence
from typing import Any

from .values import Number

MOMENT = Number(0, 864000, "seconds")


def seconds(value: Any) -> float:
    """A time from a number, or from text such as 65.25 or 1:05.25. Raises ValueError or TypeError."""
    if isinstance(value, str):
        minutes, rest = re.findall(r"^\s*(?:(\d+):(?=[0-5]\d\b))?(.*)$", value, re.DOTALL)[0]
        value = round(60 * int(minutes) + float(rest), 9) if minutes else float(rest)
    return MOMENT.accept(value)


def as_typed(number: float) -> str:
    """A number as a person would type it, with no digit lost."""
    return format(number, ".17f" if 0 < abs(number) < 1e-4 else "").removesuffix(".0")


class Times:
    """Some times, which are kept in order."""

    allowed = "a time in seconds from the clip's first frame"

    def accept(self, value: Any) -> tuple[float, ...]:
        several = isinstance(value, Sequence) and not isinstance(value, str)
        return tuple(sorted({*map(seconds, value if several else [value])}))
