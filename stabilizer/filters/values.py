"""The value types of options that only filters have. Each is a `settings.values.ValueType`."""

import math
import os
import re
from dataclasses import dataclass
from typing import Any

from ..settings.values import Choice, Number, Switch

PLANES = Number(0, 15, whole=True)  # a bit for each plane
PLANES_HELP = "The planes to filter, as a sum: 1 is luma, 2 and 4 are chroma, 8 is alpha."


class Flag(Switch):
    """True or False, which may also be written as FFmpeg writes them."""

    allowed = "1 or 0"

    def accept(self, value: Any) -> bool:
        words = ("0", "1", "false", "true", "no", "yes", "off", "on")
        return bool(words.index(str(value).strip().lower()) % 2)


class ColourText:
    """A colour in FFmpeg's notation, kept as text."""

    allowed = "a colour's name or 0xRRGGBB, perhaps with @ and an opacity from 0 to 1"

    def accept(self, value: Any) -> str:
        rgba(value)
        return str(value).strip()


def rgba(text: str) -> tuple[float, ...]:
    """Red, green, blue and alpha from 0 to 1, for a colour in FFmpeg's notation. Raises ValueError."""
    from PIL import ImageColor

    name, _, opacity = str.strip(text).partition("@")
    name = re.sub(r"(?i)^(0x|#)?(?=([0-9a-f]{2}){3,4}$)", "#", name)  # Pillow wants # before hex digits
    *colour, alpha = (each / 255 for each in (*ImageColor.getrgb(name), 255)[:4])
    alpha = float(opacity or alpha)
    if not 0 <= alpha <= 1:
        raise ValueError
    return (*colour, alpha)


class Matrix:
    """A square convolution matrix, given as text, numbers or rows, and kept as text."""

    allowed = "9, 25 or 49 numbers, row by row"

    def accept(self, value: Any) -> str:
        items = re.split(r"[\s|]+", value.strip()) if isinstance(value, str) else value
        numbers: list[float] = []
        for item in items:
            is_row = hasattr(item, "__len__") and not isinstance(item, str)
            numbers += map(float, item if is_row else [item])
        if len(numbers) not in (9, 25, 49) or not all(map(math.isfinite, numbers)):
            raise ValueError
        return " ".join(f"{each:.9g}" for each in numbers)


class File:
    """The path of a file that a filter reads, kept as text."""

    allowed = "a file's name"

    def accept(self, value: Any) -> str:
        if not (name := os.fspath(value)) or not isinstance(name, str):
            raise ValueError
        return name


@dataclass(frozen=True)
class NumberedChoice(Choice):
    """A choice that may also be given by its number or by an alias, as in FFmpeg."""

    first: int = 0  # the number of the first name
    aliases: tuple[tuple[str, str], ...] = ()  # each with the name that it stands for

    def accept(self, value: Any) -> str:
        text = str(value).strip().lower()
        numbers = {str(number): name for number, name in enumerate(self.names, self.first)}
        return super().accept((numbers | dict(self.aliases)).get(text, text))
