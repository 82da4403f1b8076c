"""The kinds of option that only filters have."""

import math
import os
import re
from dataclasses import dataclass
from typing import Any

from ..settings.values import Choice


class Paint:
    allowed = "a colour's name or 0xRRGGBB, perhaps with @ and an opacity from 0 to 1"

    def accept(self, value: Any) -> str:
        rgba(value)
        return str(value).strip()


def rgba(text: str) -> tuple[float, ...]:
    from PIL import ImageColor

    name, _, opacity = str.strip(text).partition("@")
    name = re.sub(r"(?i)^(0x|#)?(?=([0-9a-f]{2}){3,4}$)", "#", name)
    *colour, alpha = (each / 255 for each in (*ImageColor.getrgb(name), 255)[:4])
    if not 0 <= (alpha := float(opacity or alpha)) <= 1:
        raise ValueError
    return (*colour, alpha)


class Matrix:
    allowed = "9, 25 or 49 numbers, row by row"

    def accept(self, value: Any) -> str:
        words = re.split(r"[\s|]+", value.strip()) if isinstance(value, str) else value
        numbers = [
            float(each)
            for word in words
            for each in ([word] if not hasattr(word, "__len__") or isinstance(word, str) else word)
        ]
        if len(numbers) not in (9, 25, 49) or not all(map(math.isfinite, numbers)):
            raise ValueError
        return " ".join(f"{each:.9g}" for each in numbers)


class File:
    allowed = "a file's name"

    def accept(self, value: Any) -> str:
        if not (name := os.fspath(value)) or not isinstance(name, str):
            raise ValueError
        return name


@dataclass(frozen=True)
class Numbered(Choice):
    """FFmpeg takes a choice's number too, and other names for some."""

    first: int = 0
    aliases: tuple[tuple[str, str], ...] = ()

    def accept(self, value: Any) -> str:
        text = str(value).strip().lower()
        numbers = {str(number): name for number, name in enumerate(self.names, self.first)}
        return super().accept((numbers | dict(self.aliases)).get(text, text))
