"""Values, lengths and counts as text."""

from collections.abc import Sequence
from fractions import Fraction
from pathlib import Path

from stabilizer.batch.projects.clip import DECLARATIONS, ProjectClip
from stabilizer.settings.keyframes import Keyframe
from stabilizer.settings.values import Ratio, Size

from .messages import capitalised
from .notation import MAX_RATIO_TERM, Notation
from .settings import ASPECTS, SETTING_WORDS


def setting_title(name: str) -> str:
    return SETTING_WORDS[name].title


def format_setting(name: str, value: object) -> str:
    """A setting's value as the panels show it, such as "9:16 (vertical)"."""
    return Notation(DECLARATIONS[name].kind, SETTING_WORDS[name]).text(value)


def format_keyframe(key: Keyframe) -> str:
    """Its setting and its value, such as "Strength 50%"."""
    return f"{setting_title(key.name)} {format_setting(key.name, key.value)}"


def format_value(value: object, kind: object = None) -> str:
    """A value of the ValueType `kind` as the command takes it."""
    if value is None:
        return ""
    if isinstance(kind, Ratio) and isinstance(value, float):
        near = Fraction(value).limit_denominator(MAX_RATIO_TERM)
        spellings = *ASPECTS, f"{near.numerator}:{near.denominator}"
        return next((text for text in spellings if kind.accept(text) == value), format_value(value))
    if isinstance(value, tuple):
        separator = "x" if isinstance(kind, Size) else ","
        return separator.join(map(format_value, value))
    return repr(value).removesuffix(".0") if isinstance(value, float) else str(value)


def format_length(seconds: float) -> str:
    """A length of time, such as 0:07 or 1:02:07. Only nothing at all is 0:00."""
    minutes, rest = divmod(max(round(seconds), seconds > 0), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{rest:02}" if minutes >= 60 else f"{minutes}:{rest:02}"


def counted(count: int, noun: str) -> str:
    """Such as "1 error" or "3 errors"."""
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"


def count_clips(count: int) -> str:
    return counted(count, "clip")


def name_clips(clips: Sequence[ProjectClip]) -> str:
    """The name of one, or the number of several."""
    return clips[0].name if len(clips) == 1 else count_clips(len(clips))


def without_name(error: str, parts: tuple[Path, ...]) -> str:
    """An error about a clip as a sentence for its row. Of a recording it still names the part."""
    for part in parts:
        error = error.replace(f"{part}: ", "" if len(parts) == 1 else f"{part.name}: ", 1)
    return error if error.startswith(tuple(part.name for part in parts)) else capitalised(error)
