"""Declaring a filter's options, checking their values, and writing them in FFmpeg's syntax."""

import re
from dataclasses import field, fields
from typing import Any, NamedTuple

from ..core.errors import SettingsError
from ..settings.values import Choice, ValueType, did_you_mean


class Option(NamedTuple):
    """The declaration of one option of a filter."""

    attribute: str  # its name in Python
    names: tuple[str, ...]  # its names in a chain, which are FFmpeg's; the first is the usual one
    default: Any
    kind: ValueType
    help: str

    def checked(self, value: Any) -> Any:
        """The value in its standard form. Raises SettingsError if it is not allowed."""
        try:
            return self.kind.accept(value)
        except SettingsError:
            raise
        except (ValueError, TypeError):
            hint = f"; {did_you_mean(str(value), self.kind.names)}" if isinstance(self.kind, Choice) else ""
            raise SettingsError(f"{self.names[0]} must be {self.kind.allowed}, not {value!r}{hint}") from None

    @property
    def help_row(self) -> tuple[str, str, str, str]:
        """Its names, default, allowed values and meaning, for a table."""
        default = "" if self.default is None else self.default
        default_text = f"{default:g}" if isinstance(default, float) else str(default)
        return ", ".join(self.names), default_text, self.kind.allowed, self.help


def option(default: Any, kind: ValueType, help: str, names: str = "") -> Any:
    """Declare a dataclass field as an option. `names` are FFmpeg's, spaced, if not just the field's own."""
    return field(default=default, metadata={"option": (tuple(names.split()), kind, help)})


def declared_options(dataclass_type: type) -> tuple[Option, ...]:
    """The options of a dataclass whose fields were made with `option`, in order."""
    options = []
    for each in fields(dataclass_type):
        names, kind, help = each.metadata["option"]
        options.append(Option(each.name, names or (each.name,), each.default, kind, help))
    return tuple(options)


def quoted(value: object) -> str:
    """A value as it is written in a chain, in quotes if it needs them."""
    text = str(value).removesuffix(".0") if isinstance(value, float) else str(value)
    is_words = re.fullmatch(r"[\w.+*/@#-]+( [\w.+-]+)*", text)
    is_simple_expression = re.fullmatch(r"[\w.+*/-]*\([\w.+*/-]+\)[\w.+*/-]*", text)
    if is_words or is_simple_expression:
        return text
    # The empty quotes keep a name's own `\:` from being read as a drive's escaped colon.
    return "'" + text.replace("'", "'\\''").replace("\\:", "\\'':") + "'"
