"""Times in a clip as settings give them: in seconds from its first frame."""

import re
from collections.abc import Iterable
from typing import Any

from .values import Number

_CLOCK = r"(?:(\d+):(?=[0-5]\d:))?(\d+):([0-5]\d(?:\.\d*)?)"


class Moment(Number):
    """A time in seconds, or text such as 65.25, 1:05.25 or 00:01:05.25."""

    @property
    def allowed(self) -> str:
        return f"{super().allowed}, such as 65.5 or 1:05.5"

    def accept(self, value: Any) -> float:
        if isinstance(value, str) and (match := re.fullmatch(_CLOCK, value.strip())):
            hours, minutes, rest = map(float, match.groups("0"))
            value = round(3600 * hours + 60 * minutes + rest, 9)
        return super().accept(float(value) if isinstance(value, str) else value)


MOMENT = Moment(0, 864000, "seconds")
seconds = MOMENT.accept


def as_typed(number: float) -> str:
    """A number as a person would type it, with no digit lost."""
    return format(number, ".17f" if 0 < abs(number) < 1e-4 else "").removesuffix(".0")


class Times:
    """Some times, which are kept in order."""

    allowed = "a time in seconds from the clip's first frame"

    def accept(self, value: Any) -> tuple[float, ...]:
        several = isinstance(value, Iterable) and not isinstance(value, str)
        return tuple(sorted({*map(seconds, value if several else [value])}))
