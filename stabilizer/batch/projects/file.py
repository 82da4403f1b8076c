"""Reading and writing project files, which are TOML. See docs/gui.md."""

import os
import re
from collections.abc import Sequence
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import tomli_w

from ...api.settings_file import from_table, relative, to_table
from ...core.errors import SettingsError
from ...core.files import write_text
from ...filters.syntax import with_files
from ...settings.export_formats import EXPORTS
from ...settings.schema import accept
from ...settings.tables import known_keys, plain_keys, read_toml, versioned
from ...settings.values import Choice, Number, Rate
from ..exports import VIDEO
from .clip import DECLARATIONS, DisabledFilter, ProjectClip

VERSION = 1
MAX_MEGABYTES = 16
CLIP_KEYS = ("source", "later_parts", "format", "destination", "timeline_fps", "off", "settings")
DISABLED_FILTER_KEYS = ("chain", "place", "filter")
# A file's name that is not UTF-8 has surrogates, which TOML cannot hold. Each is written as a null, which no
# name has, and its code.
_SURROGATE, _ESCAPED = re.compile("[\ud800-\udfff]"), re.compile("\0(d[89a-f][0-9a-f]{2})")


def write_project(clips: Sequence[ProjectClip], path: Path) -> None:
    """Write a project file, with paths relative to it. It replaces any file there but one of the clips."""
    inputs = [part for clip in clips for part in clip.parts]
    write_text(path, project_text(clips, path), overwrite=True, inputs=inputs)


def project_text(clips: Sequence[ProjectClip], path: Path) -> str:
    """What a project file at this path would hold."""
    tables = [_clip_text(clip, path.parent.absolute()) for clip in clips]
    text = "\n".join([f"version = {VERSION}\n", *(tables or ["clips = []\n"])])
    return _SURROGATE.sub(lambda found: f"\\u0000{ord(found[0]):x}", text)


def read_project(path: Path) -> tuple[ProjectClip, ...]:
    """The clips of a project file. One that has moved is looked for beside it. Raises SettingsError."""
    table = read_toml(path, "the project", MAX_MEGABYTES)
    try:
        table = known_keys(versioned(table, VERSION), ("version", "clips"), "a project has no key")
        return tuple(_read_clip(_unescaped(each), path.parent.absolute()) for each in table["clips"])
    except SettingsError as error:
        raise SettingsError(f"{path}: {error}") from None
    except (KeyError, TypeError, AttributeError, ValueError) as error:
        raise SettingsError(f"{path}: is not a project, or is damaged") from error


@lru_cache(maxsize=4096)  # the window writes all the clips after an edit of one
def _clip_text(clip: ProjectClip, folder: Path) -> str:
    return tomli_w.dumps({"clips": [_clip_table(clip, folder)]})  # too long ever to be an inline table


def _clip_table(clip: ProjectClip, folder: Path) -> dict[str, Any]:
    """A clip as a TOML table, without the keys that it has no value for."""
    disabled_filters = [
        {"chain": chain, "place": position, "filter": with_files(text, lambda path: relative(path, folder))}
        for chain, position, text in clip.disabled_filters
    ]
    table = {
        "source": relative(clip.source, folder).as_posix(),
        "later_parts": [relative(part, folder).as_posix() for part in clip.later_parts],
        "format": None if clip.format == VIDEO else clip.format,
        "destination": relative(clip.destination, folder).as_posix() if clip.destination else None,
        "timeline_fps": clip.timeline_fps,
        "off": disabled_filters,
        "settings": to_table(clip.settings, folder),
    }
    return {key: value for key, value in table.items() if value}


def _unescaped(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _unescaped(each) for key, each in value.items()}
    if isinstance(value, list):
        return [*map(_unescaped, value)]
    return _ESCAPED.sub(lambda found: chr(int(found[1], 16)), value) if isinstance(value, str) else value


def _read_clip(table: dict[str, Any], folder: Path) -> ProjectClip:
    if misplaced := plain_keys(table).keys() & DECLARATIONS.keys():
        raise SettingsError(f"{min(misplaced)} is a setting, and belongs under [clips.settings]")
    table = known_keys(table, CLIP_KEYS, "a clip has no key")
    disabled_filters = tuple(_read_disabled_filter(each, folder) for each in table.get("off", ()))
    if not isinstance(later_parts := table.get("later_parts", []), list):
        raise SettingsError("later_parts must be a list of files")
    clip = ProjectClip(
        source=_path_from(folder, table["source"]),
        later_parts=tuple(_path_from(folder, name) for name in later_parts),
        settings=from_table(table.get("settings", {}), folder),
        disabled_filters=disabled_filters,
        format=accept("format", Choice((VIDEO, *EXPORTS)), table.get("format", VIDEO)),
        destination=_path_from(folder, table["destination"]) if "destination" in table else None,
        timeline_fps=accept("timeline_fps", Rate(), table["timeline_fps"])
        if "timeline_fps" in table
        else None,
    )
    return clip.relinked_in(folder)


def _read_disabled_filter(table: dict[str, Any], folder: Path) -> DisabledFilter:
    table = known_keys(table, DISABLED_FILTER_KEYS, "a filter under off has no key")
    return DisabledFilter(
        chain=accept("chain", Choice(("pre", "post")), table["chain"]),
        position=accept("place", Number(0, 10_000, whole=True), table["place"]),
        text=with_files(table["filter"], partial(_path_from, folder)),
    )


def _path_from(folder: Path, name: str | Path) -> Path:
    if "\0" in str(name):
        raise ValueError("no file has a null in its name")
    return Path(os.path.normpath(folder / name))
