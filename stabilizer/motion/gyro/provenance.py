"""Where a motion's gyro and lens came from. Files are known by name and content, and never by their paths."""

from dataclasses import dataclass
from typing import Any, Self


@dataclass(frozen=True)
class LensOrigin:
    """The profile that a motion's lens was read from. Both are empty if it was sought in the tracks."""

    name: str = ""
    digest: str = ""

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        """The inverse of `asdict`. Raises TypeError or KeyError if it is malformed."""
        return cls(_text(stored["name"]), _text(stored["digest"]))


@dataclass(frozen=True)
class GyroSearch:
    """What came of looking for telemetry: the record that is used or, if none fits, the nearest to it."""

    key: str  # a digest of the files that were looked in, and of any lens profile
    name: str = ""  # of the record; empty if there was none
    digest: str = ""  # of its log; empty if it came from the clip itself
    score: float | None = None  # None if it could not be compared with the picture
    objection: str = ""  # the likely cause, if it is not used
    notes: tuple[str, ...] = ()  # each names something that was passed over

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        """The inverse of `asdict`. Raises ValueError, TypeError or KeyError if it is malformed."""
        score = None if stored["score"] is None else float(stored["score"])
        if not (abs(score or 0) <= 1 and isinstance(stored["notes"], list)):
            raise ValueError("the record of the telemetry is impossible")
        texts = {each: _text(stored[each]) for each in ("key", "name", "digest", "objection")}
        return cls(score=score, notes=tuple(map(_text, stored["notes"])), **texts)


def _text(value: object) -> str:
    if not isinstance(value, str):
        raise TypeError("not text")
    return value
