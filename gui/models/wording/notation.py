"""Values as people read and type them."""

import re
from fractions import Fraction
from pathlib import Path
from typing import Any

from stabilizer.filters.values import File
from stabilizer.settings.values import (
    AUTO,
    MAX_SIDE,
    Bitrate,
    Choice,
    Number,
    NumberOrAuto,
    Rate,
    Ratio,
    Size,
    Switch,
    ValueType,
)

from .settings import ASPECTS
from .words import AUTOMATIC, TIMES, Words

MAX_RATIO_TERM = 16  # of one that is shown with two whole numbers
MAX_SLIDER_RANGE = 100  # a number with a wider range gets a slider only if its words have a span
_SYMBOLS = {"seconds": "s", "percent": "%", "milliseconds": "ms", "degrees": "°", "pixels": "px"}
# What may be typed after a number of each unit, and how many of that unit it is.
_SPELLINGS: dict[str, dict[str, float]] = {
    "s": {"sec": 1, "second": 1, "seconds": 1, "ms": 1e-3},
    "ms": {"s": 1e3},
    "%": {"percent": 1},
    "°": {"deg": 1, "degree": 1, "degrees": 1},
    "px": {"pixels": 1},
    TIMES: {"x": 1, "%": 0.01},
    "MB": {"m": 1, "g": 1e3, "gb": 1e3},
    "Mbit/s": dict.fromkeys(("m", "mbit", "mbps", "mb/s"), 1) | dict.fromkeys(("k", "kbit/s", "kbps"), 1e-3),
}
_RANGES: dict[type, tuple[Number, float]] = {  # as they are shown, and the factor that leads there
    Bitrate: (Number(0.01, 10_000, "Mbit/s"), 1e-6),
    Rate: (Number(0.01, 1000, "fps"), 1),
}


class Notation:
    """Writes and reads the values of one type."""

    def __init__(self, kind: ValueType, words: Words) -> None:
        self.kind, self.words = kind, words
        plain = kind.number if isinstance(kind, NumberOrAuto) else kind
        number, self.scale = _RANGES.get(type(plain), (plain, 1.0))
        if isinstance(number, Number) and words.unit == "%" and number.high == 1:
            number, self.scale = Number(100 * number.low, 100), 100
        self.number = number if isinstance(number, Number) else None  # the range, in the unit that is shown
        self.unit = words.unit or (self.number and _SYMBOLS.get(self.number.unit, self.number.unit)) or ""

    @property
    def span(self) -> tuple[float, float] | None:
        """The numbers that a slider should cover, if one suits."""
        number = self.number
        if self.words.span or not number or not 0 < number.high - number.low <= MAX_SLIDER_RANGE:
            return self.words.span
        return number.low, number.high

    @property
    def step(self) -> float:
        """What an arrow key adds to the number that is shown."""
        if self.words.step or not (span := self.span) or self.unit == "%" or self._is_whole:
            return self.words.step or 1
        return 0.01 if span[1] - span[0] <= 2 else 0.1

    @property
    def allowed(self) -> str:
        """The end of the sentence "It must be ..."."""
        if isinstance(self.kind, Size):
            return f"a width and a height from 16 to {MAX_SIDE} pixels, such as 1920 {TIMES} 1080"
        if not self.number:
            return self.kind.allowed
        low, high = _decimal(self.number.low), self._with_unit(self.number.high)
        automatic = ", or Auto" * isinstance(self.kind, NumberOrAuto)
        return f"a {'whole ' * self._is_whole}number from {low} to {high}{automatic}"

    def text(self, value: Any) -> str:
        if value in self.words.labels:
            return self.words.labels[value]
        if value is None:
            return AUTOMATIC
        if isinstance(self.kind, Ratio):
            return aspect_label(value)
        if isinstance(self.kind, Size):
            return f" {TIMES} ".join(map(str, value))
        if isinstance(self.kind, Switch):
            return "On" if value else "Off"
        if isinstance(value, Path) or isinstance(self.kind, File):
            return Path(value).name
        return self._with_unit(value * self.scale) if self.number and value != AUTO else str(value)

    def value(self, text: str) -> Any:
        """The value of what was typed. Raises ValueError if there is none, or it is not allowed."""
        text = text.strip()
        if isinstance(self.kind, NumberOrAuto) and text.lower() in (AUTO, AUTOMATIC.lower()):
            return AUTO
        if isinstance(self.kind, Size):
            text = re.sub(rf"\s*[x*{TIMES}]\s*|\s+", "x", text.lower().removesuffix("px").strip())
        elif isinstance(self.kind, Ratio):
            text = re.sub(rf"[x{TIMES}]", ":", text.partition("(")[0].replace(",", "."))
        elif self.number and not re.fullmatch(r"[\d.,]+([:/][\d.,]+)+", text):  # no clock's time or fraction
            return self.value_of(self._typed_number(text))
        elif self.number:
            text = text.replace(",", ".")
        try:
            return self.kind.accept(text)
        except TypeError:
            raise ValueError(text) from None

    def value_of(self, number: float) -> Any:
        """The value of a number in the unit that is shown. Raises ValueError if it is not allowed."""
        plain = round(number / self.scale, 9)
        return self.kind.accept(int(plain) if self._is_whole and plain.is_integer() else plain)

    def number_of(self, value: Any) -> float | None:
        """The number that is shown for a value, or that stands for auto."""
        if isinstance(self.kind, NumberOrAuto) and value == AUTO:
            return self.kind.usual
        return None if value is None else value * self.scale

    def choices(self, *, optional: bool) -> dict[Any, str]:
        """The values to offer in a list, with their labels. If `optional`, None is the first."""
        values: list[Any] = [*self.words.labels]
        if isinstance(self.kind, Choice):
            values = [*self.kind.names]
        elif isinstance(self.kind, Ratio):
            values = [*map(self.kind.accept, ASPECTS)]
        return {value: self.text(value) for value in [None] * optional + values}

    @property
    def _is_whole(self) -> bool:
        return bool(self.number and self.number.whole)

    def _with_unit(self, number: float) -> str:
        return f"{_decimal(number)}{' ' * (self.unit not in ('%', '°', TIMES))}{self.unit}".rstrip()

    def _typed_number(self, text: str) -> float:
        plain = text.lower().replace(",", ".").replace("\N{MINUS SIGN}", "-")
        factors = {"": 1, self.unit.lower(): 1} | _SPELLINGS.get(self.unit, {})
        match = re.fullmatch(r"([+-]?[\d.]+)\s*(.*)", plain)
        if not match or match[2] not in factors:
            raise ValueError(text)
        return float(match[1]) * factors[match[2]]


def aspect_label(aspect: float) -> str:
    """Such as "9:16 (vertical)", "3:2" or "1.85:1"."""
    near = Fraction(aspect).limit_denominator(MAX_RATIO_TERM)
    for typed in *ASPECTS, f"{near.numerator}:{near.denominator}":
        if abs(Ratio().accept(typed) / aspect - 1) < 1e-4:
            return ASPECTS.get(typed, typed)
    return f"{_decimal(aspect)}:1" if aspect > 1 else f"1:{_decimal(1 / aspect)}"


def _decimal(number: float) -> str:
    return f"{round(number, 3) + 0.0:.3f}".rstrip("0").rstrip(".")
