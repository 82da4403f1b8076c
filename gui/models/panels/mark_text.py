"""Marks in words, and a rectangle as it is typed."""

import math
import re
from pathlib import Path

from stabilizer import SettingsError
from stabilizer.settings.regions import Rectangle

from ..editors.marks import Mark
from ..timeline.timecode import Timecode
from ..wording.settings import SETTING_WORDS

_PLACES = (
    ("top left", "top", "top right"),
    ("left", "middle", "right"),
    ("bottom left", "bottom", "bottom right"),
)


def describe_mark(mark: Mark, timecode: Timecode) -> str:
    """Two lines, such as "Ignore: top left" and "The whole clip"."""
    start = timecode.format(mark.start)
    if not mark.is_used:
        when = "Not used: outside the in and out points"
    elif mark.has_range:
        when = f"{start} to {timecode.format(mark.end) if mark.end < math.inf else 'the end'}"
    else:
        when = f"Marked at {start}" if mark.is_subject else "The whole clip"
    where = mark.shape.name if isinstance(mark.shape, Path) else _place_of(mark.shape)
    return f"{SETTING_WORDS[mark.kind].title}: {where}\n{when}"


def typed_rectangle(text: str) -> Rectangle:
    """For four percentages. Raises SettingsError."""
    parts = re.split(r"[\s;%]+|,(?=\s)", text) if len(text.split()) > 1 else text.replace("%", "").split(",")
    try:
        left, top, width, height = (float(part.replace(",", ".")) for part in parts if part.strip(","))
    except ValueError:
        left = top = width = height = 0
    if not (0 <= left < left + width <= 100 and 0 <= top < top + height <= 100):
        raise SettingsError(
            "Type the left, top, width and height in percent of the picture, as in 0, 80, 100, 20."
        )
    return left / 100, top / 100, width / 100, height / 100


def _place_of(box: Rectangle) -> str:
    left, top, width, height = box
    return _PLACES[min(int(3 * (top + height / 2)), 2)][min(int(3 * (left + width / 2)), 2)]
