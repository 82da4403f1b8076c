"""What a filter is. The parser, the help, the window's controls and the reference all read these classes."""

import re
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field, fields
from functools import partial
from typing import Any, ClassVar, NamedTuple, dataclass_transform

from ..core.errors import SettingsError
from ..core.video_info import VideoInfo
from ..imaging.device_frame import DeviceFrame
from ..imaging.launches import Launcher, Launches
from ..opencl.discovery import DeviceChoice
from ..opencl.memory import Plane
from ..settings.values import Choice, ValueType, nearest
from ..video.read.user_frames import UserFrame

FILTERS: dict[str, type["Filter"]] = {}


class Option(NamedTuple):
    attribute: str
    names: tuple[str, ...]  # FFmpeg's
    default: Any
    kind: ValueType
    help: str

    @property
    def described(self) -> tuple[str, str, str, str]:
        """Its names, default, allowed values and meaning."""
        default = (
            f"{self.default:g}"
            if isinstance(self.default, float)
            else ""
            if self.default is None
            else self.default
        )
        return ", ".join(self.names), str(default), self.kind.allowed, self.help


def option(default: Any, kind: ValueType, help: str, names: str = "") -> Any:
    """`names` are FFmpeg's, with spaces between, if they are not just the attribute's."""
    return field(default=default, metadata={"details": (tuple(names.split()), kind, help)})


class FilterContext(ExitStack):
    """What a built filter may read as it runs. It closes what they open."""

    time = 0.0  # of the frame, in seconds from the output's first


# `option` is no field specifier, so that type checkers take each call of it for the default.
@dataclass_transform(frozen_default=True)
class Filter:
    """The base of the filters. Each is an immutable value, whose `str` is its place in a chain."""

    _name: ClassVar[str]
    _reshapes: ClassVar[bool] = False  # whether it changes the size or the orientation
    _recolours: ClassVar[bool] = True  # whether it may change a frame's overall colour or brightness
    _example: ClassVar[str] = ""  # options that show it well

    def __init_subclass__(cls, name: str = "") -> None:
        dataclass(frozen=True)(cls)
        if name:
            cls._name, FILTERS[name] = name, cls

    def __post_init__(self) -> None:
        for each in self._options():
            if (value := getattr(self, each.attribute)) is not None or each.default is not None:
                object.__setattr__(self, each.attribute, accepted(each, value))

    def __str__(self) -> str:
        values = ((each, getattr(self, each.attribute)) for each in self._options())
        given = [f"{each.names[0]}={quoted(value)}" for each, value in values if value != each.default]
        return f"{self._name}={':'.join(given)}" if given else self._name

    def apply(
        self,
        frame: UserFrame,
        *,
        order: str = "rgb",
        transfer: str | None = None,
        device: DeviceChoice = None,
    ) -> UserFrame:
        """Filter one NumPy array or PyAV frame. `transfer` is "pq" or "hlg" for an array that is HDR."""
        from .single import apply_once

        return apply_once(self, frame, order, transfer, device)

    @classmethod
    def _options(cls) -> Iterator[Option]:
        for each in fields(cls):  # type: ignore[arg-type]  # every subclass is a dataclass
            names, kind, help = each.metadata["details"]
            yield Option(each.name, names or (each.name,), each.default, kind, help)

    def _output(self, info: VideoInfo) -> VideoInfo:
        """The form of the result. Raises SettingsError if it cannot be made."""
        return info

    def _build(self, source: DeviceFrame, result: DeviceFrame, context: FilterContext) -> Launches:
        raise NotImplementedError


class Component(NamedTuple):
    source: Plane
    result: Plane
    letter: str
    number: int  # FFmpeg's plane; the colours of packed RGB are all plane 0
    info: VideoInfo


class PerComponent(Filter):
    def _component(self, part: Component, launcher: Launcher) -> Launches:
        """One that yields nothing is copied."""
        raise NotImplementedError

    def _build(self, source: DeviceFrame, result: DeviceFrame, context: FilterContext) -> Launches:
        ours, theirs, launcher, layouts = (
            source.components,
            result.components,
            Launcher(result),
            source.info.format.planes,
        )
        for index, layout in enumerate(layouts):
            work = []
            for letter in layout.components:
                number = {"u": 1, "v": 2, "a": 3}.get(letter, index)
                part = Component(ours[letter], theirs[letter], letter, number, source.info)
                work.append([] if letter == "0" else [*self._component(part, launcher)])
            if not all(work):
                yield partial(result.planes[index].copy_from, source.planes[index])
            for launches in work:
                yield from launches


def accepted(option: Option, value: Any) -> Any:
    try:
        return option.kind.accept(value)
    except SettingsError:
        raise
    except (ValueError, TypeError):
        hint = f"; {nearest(str(value), option.kind.names)}" if isinstance(option.kind, Choice) else ""
        raise SettingsError(f"{option.names[0]} must be {option.kind.allowed}, not {value!r}{hint}") from None


def quoted(value: object) -> str:
    text = str(value).removesuffix(".0") if isinstance(value, float) else str(value)
    if re.fullmatch(r"[\w.+*/@#-]+( [\w.+-]+)*", text) or re.fullmatch(
        r"[\w.+*/-]*\([\w.+*/-]+\)[\w.+*/-]*", text
    ):
        return text
    # The empty quotes keep a name's own `\:` from being read as a drive's escaped colon.
    return "'" + text.replace("'", "'\\''").replace("\\:", "\\'':") + "'"
