"""Values, times and whole jobs as text."""

import os
import shlex
import subprocess
from fractions import Fraction

from stabilizer import Settings
from stabilizer.batch.exports import VIDEO
from stabilizer.batch.projects.clip import DECLARATIONS, ProjectClip
from stabilizer.settings.keyframes import Keyframe
from stabilizer.settings.values import Ratio, Size

from .wording.notation import MAX_RATIO_TERM, Notation
from .wording.settings import ASPECTS, SETTING_WORDS


def setting_title(name: str) -> str:
    return SETTING_WORDS[name].title


def format_setting(name: str, value: object) -> str:
    """A setting's value as the panels show it, such as "9:16 (vertical)"."""
    return Notation(DECLARATIONS[name].kind, SETTING_WORDS[name]).text(value)


def format_keyframe(key: Keyframe) -> str:
    """Its setting and its value, such as "Strength 50 %"."""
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


def format_time(seconds: float, decimals: int = 2) -> str:
    """A time as minutes and seconds, such as 1:05.20."""
    minutes, rest = divmod(round(seconds, decimals), 60)
    width = 3 + decimals if decimals else 2
    return f"{minutes:.0f}:{rest:0{width}.{decimals}f}"


def format_command(clip: ProjectClip, device: str | None, *, overwrite: bool) -> str:
    """The command line that does the same as exporting the clip, quoted for this system's shell."""
    is_video = clip.format == VIDEO
    options: dict[str, object] = (
        {} if is_video else {"format": clip.format, "timeline-fps": clip.timeline_fps}
    )
    options |= {"output": clip.destination or clip.default_folder, "device": device}
    words = ["stabilizer", "run" if is_video else "export", *map(str, clip.parts)]
    words += [f"--{name}={format_value(value)}" for name, value in options.items() if value]
    if overwrite:
        words.append("--overwrite")
    words += _setting_flags(clip.export_job().settings)
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)


def _setting_flags(settings: Settings) -> list[str]:
    """A flag for each setting that is not at its default. That of a list is repeated for each item."""
    flags = []
    for name, declaration in DECLARATIONS.items():
        value = getattr(settings, name)
        if value != declaration.default:
            flag = ("--no-" if value is False else "--") + name.replace("_", "-")
            for each in value if declaration.default == () else [value]:
                flags.append(
                    flag if isinstance(each, bool) else f"{flag}={format_value(each, declaration.kind)}"
                )
    return flags
