"""Keyframes: the values that a setting has at some times."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from itertools import pairwise
from numbers import Real
from typing import Any

from ..core.errors import SettingsError
from .tables import plain_name
from .times import MOMENT, as_typed, seconds
from .values import Number, did_you_mean


@dataclass(frozen=True, order=True)
class Keyframe:
    """A setting's value at a time, in seconds from the clip's first frame."""

    time: float
    name: str
    value: float

    def __str__(self) -> str:
        return f"{as_typed(self.time)}:{self.name}={as_typed(self.value)}"


@dataclass(frozen=True)
class Keyframes:
    """The type of the setting that holds keyframes, as text or as (time, name, value). They are sorted."""

    kinds: Mapping[str, Number]  # of the settings that may have keyframes

    @property
    def allowed(self) -> str:
        return f"SECONDS:NAME=VALUE, as in 1.5:strength=0, for one of {', '.join(self.kinds)}"

    def accept(self, value: Any) -> tuple[Keyframe, ...]:
        """Raises SettingsError, naming the keyframe, for any mistake but one of form."""
        single = isinstance(value, str | Keyframe) or (
            isinstance(value, Sequence) and value and isinstance(value[0], Real)
        )
        keys = sorted({*map(self._keyframe, [value] if single else value)})
        for first, second in pairwise(sorted(keys, key=lambda key: key.name)):
            if first.name == second.name and first.time == second.time:
                raise SettingsError(f"the keyframes {first} and {second} give two values for one time")
        return tuple(keys)

    def _keyframe(self, given: Any) -> Keyframe:
        time: object
        value: object
        if isinstance(given, Keyframe):
            time, name, value = given.time, given.name, given.value
        elif isinstance(given, Mapping):  # unpacking it would give its keys
            raise TypeError
        elif not isinstance(given, str):
            time, name, value = given
        elif given.count("=") > 1:
            raise SettingsError(f"the keyframe {given} has several values; give each a keyframe of its own")
        elif match := re.fullmatch(r"(.*):([^:=]*)=(.*)", given.strip()):
            time, name, value = match.groups()
        else:
            raise SettingsError(f"a keyframe must be {self.allowed}, not {given!r}")

        refusal, name = f"the keyframe {given}", plain_name(name)
        if name not in self.kinds:
            is_near = get_close_matches(name, self.kinds)
            hint = did_you_mean(name, self.kinds) if is_near else f"those are {', '.join(self.kinds)}"
            raise SettingsError(f"{refusal} names no setting that can change over time; {hint}")
        try:
            time = seconds(time)
        except (ValueError, TypeError):
            raise SettingsError(f"{refusal} needs a time that is {MOMENT.allowed}") from None
        try:
            value = self.kinds[name].accept(float(value) if isinstance(value, str) else value)
        except (ValueError, TypeError):
            raise SettingsError(f"{refusal} needs a value that is {self.kinds[name].allowed}") from None
        return Keyframe(time, name, value)
