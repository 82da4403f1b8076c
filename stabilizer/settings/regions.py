"""Regions of the frame, as the masks and the subjects' marks give them."""

import math
import os
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from numbers import Real
from pathlib import Path
from typing import Any

from .times import as_typed, seconds
from .values import Number

Rectangle = tuple[float, float, float, float]  # left, top, width and height, in fractions
Shape = Rectangle | Path  # the path is a mask image's

_RECTANGLE = r"[-+\d\s.,%]*"
# An image's name must have a suffix, so that an @ in the name itself is not taken for a time.
_TIMED = rf"({_RECTANGLE}|.*\.\w+\s*)@([\d\s.:]*)(?:(-)([\d\s.:]*))?"


@dataclass(frozen=True)
class TimedRegion:
    """A region at one time, or for a range of time. Times are in seconds from the clip's first frame."""

    shape: Shape
    start: float
    end: float | None  # None for one time, and infinite for a range that runs to the clip's end

    def __str__(self) -> str:
        shape = self.shape.as_posix() if isinstance(self.shape, Path) else ",".join(map(as_typed, self.shape))
        until = "" if self.end is None else "-" if self.end == math.inf else f"-{as_typed(self.end)}"
        return f"{shape}@{as_typed(self.start)}{until}"


Region = Shape | TimedRegion


@dataclass(frozen=True)
class Regions:
    """The type of a setting that holds regions. Each may be typed with a range, as REGION@START-END."""

    at_one_time: bool = False  # whether REGION@SECONDS is allowed

    @property
    def allowed(self) -> str:
        return (
            "a mask image, or a rectangle inside the picture as fractions: left,top,width,height; "
            f"perhaps followed by {'@SECONDS or ' * self.at_one_time}@START-END"
        )

    def accept(self, value: Any) -> tuple[Region, ...]:
        single = (
            not isinstance(value, Sequence)
            or isinstance(value, str)
            or (value and isinstance(value[0], Real))
        )
        return tuple(map(self._region, [value] if single else value))

    def _region(self, value: Any) -> Region:
        if isinstance(value, str) and (match := re.fullmatch(_TIMED, value)):
            shape, start, dash, end = (each.strip() for each in match.groups(""))
            until = seconds(end) if end else math.inf if dash else None
            value = TimedRegion(_shape(shape), seconds(start or (0 if end else "")), until)
        if not isinstance(value, TimedRegion):
            return _shape(value)
        if not (self.at_one_time if value.end is None else value.end > value.start):
            raise ValueError
        return replace(value, shape=_shape(value.shape))


def shape_of(region: Region) -> Shape:
    return region.shape if isinstance(region, TimedRegion) else region


def images_of(regions: Iterable[Region]) -> list[Path]:
    """The mask images that these regions name."""
    return [shape for shape in map(shape_of, regions) if isinstance(shape, Path)]


def with_image(region: Region, change: Callable[[Path], Path]) -> Region:
    """The region with `change` applied to the name of its mask image, if it has one."""
    if not isinstance(shape := shape_of(region), Path):
        return region
    return replace(region, shape=change(shape)) if isinstance(region, TimedRegion) else change(shape)


def _shape(value: Any) -> Shape:
    if isinstance(value, str) and re.fullmatch(rf"{_RECTANGLE}|{_RECTANGLE},{_RECTANGLE}@.*", value):
        value = map(float, value.split(","))
    elif isinstance(value, str | os.PathLike):
        return Path(value)
    left, top, width, height = map(Number(0, 1).accept, value)
    if not (width and height and max(left + width, top + height) < 1 + 1e-6):
        raise ValueError
    return left, top, width, height
