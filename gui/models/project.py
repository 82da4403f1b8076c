"""The clips being worked on, their history, and their file. See docs/gui.md."""

import os
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import tomli_w

from stabilizer.api.settings_file import (
    from_table,
    relative,
    to_table,
)
from stabilizer.core.errors import OutputError, SettingsError
from stabilizer.core.files import write_text
from stabilizer.filters.syntax import with_files
from stabilizer.settings.schema import accept
from stabilizer.settings.tables import known_keys, plain_keys, read_toml, versioned
from stabilizer.settings.values import EXPORTS, Choice, Number, Rate

from .entry import DECLARED, VIDEO, Entry

SUFFIX = ".stabilizer"
VERSION = 1
LARGEST_FILE = 16  # MiB
ONE_GESTURE = 1.0  # seconds within which changes to one control are undone together
CLIP_KEYS = ("source", "format", "destination", "timeline_fps", "off", "settings")
OFF_KEYS = ("chain", "place", "filter")
Entries = tuple[Entry, ...]


class Project:
    def __init__(self, entries: Entries = (), path: Path | None = None) -> None:
        self.entries, self.path = entries, path
        self.saved = entries if path else ()
        self.past: list[Entries] = []
        self.future: list[Entries] = []
        self._gesture, self._edited_at = "", 0.0

    @property
    def unsaved(self) -> bool:
        """Clips that were only opened are no work to lose."""
        if self.path:
            return self.entries != self.saved
        return any(each != Entry(each.source) for each in self.entries)

    def edit(self, entries: Sequence[Entry], gesture: str = "") -> None:
        if [(each, each.key) for each in entries] == [(each, each.key) for each in self.entries]:
            return
        if not (gesture and gesture == self._gesture and time.monotonic() < self._edited_at + ONE_GESTURE):
            self.past.append(self.entries)
        self.entries, self.future, self._gesture, self._edited_at = (
            tuple(entries),
            [],
            gesture,
            time.monotonic(),
        )

    def travel(self, *, back: bool) -> None:
        source, target = (self.past, self.future) if back else (self.future, self.past)
        if source:
            target.append(self.entries)
            self.entries, self._gesture = source.pop(), ""

    def save(self, path: Path) -> None:
        write_project(self.entries, path)
        self.path, self.saved = path, self.entries


def write_project(entries: Entries, path: Path) -> None:
    text = tomli_w.dumps({"version": VERSION, "clips": [_table(each, path.parent) for each in entries]})
    try:
        text.encode()
    except UnicodeEncodeError:
        raise OutputError(f"{path}: cannot hold a file's name that is not UTF-8; rename that file") from None
    write_text(path, text, overwrite=True, inputs=[each.source for each in entries])


def read_project(path: Path) -> Entries:
    table = read_toml(path, "the project", LARGEST_FILE)
    try:
        clips = known_keys(versioned(table, VERSION), ("version", "clips"), "a project has no key")["clips"]
        return tuple(_entry(each, path.parent) for each in clips)
    except SettingsError as error:
        raise SettingsError(f"{path}: {error}") from None
    except (KeyError, TypeError, AttributeError, ValueError) as error:
        raise SettingsError(f"{path}: is not a project, or is damaged") from error


def found_in(folder: Path, entry: Entry) -> Entry:
    """A clip that has moved, if it has its old name in this folder."""
    moved = folder / entry.source.name
    return replace(entry, source=moved) if not entry.source.exists() and moved.exists() else entry


def _table(entry: Entry, folder: Path) -> dict[str, Any]:
    off = [
        {"chain": chain, "place": place, "filter": with_files(text, lambda path: relative(path, folder))}
        for chain, place, text in entry.off
    ]
    table = {
        "source": relative(entry.source, folder).as_posix(),
        "format": entry.format != VIDEO and entry.format,
        "destination": entry.destination and relative(entry.destination, folder).as_posix(),
        "timeline_fps": entry.timeline_fps,
        "off": off,
        "settings": to_table(entry.settings, folder),
    }
    return {key: value for key, value in table.items() if value}


def _entry(table: dict[str, Any], folder: Path) -> Entry:
    def whole(name: str | Path) -> Path:
        return Path(os.path.normpath(folder.absolute() / name))

    if misplaced := plain_keys(table).keys() & DECLARED.keys():
        raise SettingsError(f"{min(misplaced)} is a setting, and belongs under [clips.settings]")
    table = known_keys(table, CLIP_KEYS, "a clip has no key")
    switched_off = (
        known_keys(each, OFF_KEYS, "a filter under off has no key") for each in table.get("off", ())
    )
    off = tuple(
        (
            accept("chain", Choice(("pre", "post")), each["chain"]),
            accept("place", Number(0, 10_000, whole=True), each["place"]),
            with_files(each["filter"], whole),
        )
        for each in switched_off
    )
    entry = Entry(
        whole(table["source"]),
        from_table(table.get("settings", {}), folder.absolute()),
        off,
        accept("format", Choice((VIDEO, *EXPORTS)), table.get("format", VIDEO)),
        whole(table["destination"]) if "destination" in table else None,
        accept("timeline_fps", Rate(), table["timeline_fps"]) if "timeline_fps" in table else None,
    )
    return found_in(folder.absolute(), entry)
