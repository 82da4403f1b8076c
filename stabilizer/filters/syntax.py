"""Reading a chain in FFmpeg's syntax: name=value:key=value,name."""

import os
import re
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Any

from ..core.errors import SettingsError
from ..settings.values import Number, nearest
from .base import FILTERS, Filter, FilterSpec, spec_of
from .expression import evaluate
from .options import Option
from .values import File

LONGEST = 10_000
# What a chain brought from FFmpeg often holds, and where the nearest name would mislead.
_ADVICE = {
    r"hw(upload|download|map)|format": "leave it out, since frames are moved and converted as needed",
    r"z?scale|crop": "`stabilizer run` has --size and --aspect",
    r"deshake|vidstab(detect|transform)": "`stabilizer run` does that",
    r".*[\[;].*": "a chain has no labels or branches, and commas separate its filters",
}


def parse(chain: str) -> tuple[Filter, ...]:
    """The filters in a chain. A mistake raises SettingsError, with its place and the nearest valid name."""
    if len(chain) > LONGEST:
        raise SettingsError(f"a chain of filters may have at most {LONGEST} characters")
    return tuple(_filter(text, at) for text, at in _split(chain, 0, ",") if text.strip())


def with_files(chain: str, change: Callable[[Path], Path]) -> str:
    """The chain with each file that it names changed."""

    def changed(each: Filter) -> Filter:
        named = (option.attribute for option in spec_of(each).options if isinstance(option.kind, File))
        files = {name: os.fspath(change(Path(value))) for name in named if (value := getattr(each, name))}
        return replace(each, **files)  # type: ignore[type-var]  # every filter is a dataclass

    filters = parse(chain)
    rewritten = tuple(map(changed, filters))
    return chain if rewritten == filters else ",".join(map(str, rewritten))


def recolours(*texts: str) -> bool:
    """Whether any filter in these chains changes the colours, so that HDR metadata no longer holds."""
    return any(spec_of(each).recolours for text in texts for each in parse(text))


def files_in(*chains: str) -> list[Path]:
    found: list[Path] = []

    def noted(path: Path) -> Path:
        found.append(path)
        return path

    for chain in chains:
        with_files(chain, noted)
    return found


def find(name: str) -> FilterSpec:
    plain = name.strip().lower().removesuffix("_opencl")
    if plain not in FILTERS:
        advice = (text for names, text in _ADVICE.items() if re.fullmatch(names, plain))
        raise SettingsError(f"there is no filter {name.strip()!r}; {next(advice, nearest(plain, FILTERS))}")
    return FILTERS[plain]


def _filter(text: str, start: int) -> Filter:
    name, _, rest = text.partition("=")
    at, label = start + len(name) - len(name.lstrip()), ""
    try:
        spec, values, keyed = find(name), {}, False
        label, options = f"{spec.name}: ", spec.options
        by_name = {key.lower(): option for option in options for key in (*option.names, option.attribute)}
        parts = deque(_split(rest, start + len(name) + 1, ":"))
        for position in count():
            if not parts:
                break
            part, at = parts.popleft()
            if found := re.fullmatch(r"\s*(\w+)\s*=(.*)", part, re.DOTALL):
                if found[1].lower() not in by_name:
                    known = [key for option in options for key in option.names]
                    hint = nearest(found[1], known) if known else "it has none"
                    raise SettingsError(f"there is no option {found[1]!r}; {hint}")
                option, part, keyed = by_name[found[1].lower()], found[2], True
            elif not part.strip():
                continue
            elif keyed or position >= len(options):
                raise SettingsError(
                    f"{part.strip()!r} needs an option's name" if keyed else "has too many values"
                )
            else:
                option = options[position]
            text = _file_name(part, parts) if isinstance(option.kind, File) else _unquoted(part)
            values[option.attribute] = _value(option, text)
        return spec.filter_class(**values)
    except SettingsError as error:
        raise SettingsError(f"at character {at + 1}: {label}{error}") from None


def _value(option: Option, text: str) -> Any:
    if not isinstance(option.kind, Number):
        return option.checked(text)
    try:
        number = int(text, 16) if text.lower().startswith("0x") else evaluate(text, {})
    except (ValueError, IndexError):
        return option.checked(text)
    return option.checked(int(number) if number == int(number) else number)


def _split(text: str, start: int, separator: str) -> Iterator[tuple[str, int]]:
    """The parts and their places. A separator counts only outside quotes and brackets, and unescaped."""
    first = depth = 0
    for found in re.finditer(r"\\.|'[^']*'|.", text, re.DOTALL):
        if found[0] == "'":
            raise SettingsError(f"at character {start + found.start() + 1}: a quote is not closed")
        opens = found[0] == "(" and text.find(")", found.end()) >= 0
        depth = max(depth + opens - (found[0] == ")"), 0)
        if found[0] == separator and not depth:
            yield text[first : found.start()], start + first
            first = found.end()
    yield text[first:], start + first


def _file_name(text: str, following: deque[tuple[str, int]]) -> str:
    """A file option's value. A Windows path may be written as it is, or escaped as FFmpeg needs it.

    If the colon after a drive's letter has split the path, its remainder is taken from `following`.
    """
    text = text.strip()
    drive = re.fullmatch(r"((?:\\\\[?.]\\)?[A-Za-z])(?:\\\\)?", text)  # C, C\\ or \\?\C
    if drive and following and following[0][0].startswith(("\\", "/")):
        text = f"{drive[1]}:{following.popleft()[0]}"
    if escaped := re.fullmatch(r"'([A-Za-z]\\:[\\/][^']*)'", text):  # FFmpeg needs both quotes and escapes
        text = escaped[1]
    is_network_path = re.match(r"\\\\[^\\]+\\[^\\]", text)  # its two backslashes are no escape
    return "\\" * bool(is_network_path) + _unquoted(text)


def _unquoted(text: str) -> str:
    """A backslash before a letter stays, as in a Windows path."""
    return re.sub(r"\\([,:='\\ ])|'([^']*)'", lambda found: found[1] or found[2], text.strip())
