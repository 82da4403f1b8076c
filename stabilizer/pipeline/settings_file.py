"""Settings as TOML. See docs/batch.md."""

import os
import re
import tomllib
from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import tomli_w

from ..core.errors import SettingsError
from ..core.files import PathLike, read_small, write_text
from ..settings.schema import Settings, declarations
from ..settings.values import nearest

VERSION = 1
LARGEST_FILE = 1  # MiB
CHAINS = ("track_pre", "pre", "post")


def load_settings(path: PathLike) -> Settings:
    """Read a settings file. A mistake in it raises SettingsError."""
    path = Path(path)
    table = read_toml(path, "the settings file", LARGEST_FILE)
    try:
        return from_table(versioned(table, VERSION), path.parent)
    except SettingsError as error:
        raise SettingsError(f"{path}: {error}") from None


def save_settings(settings: Settings, path: PathLike, *, overwrite: bool = False) -> None:
    """Write a settings file."""
    path = Path(path)
    write_text(
        path, tomli_w.dumps({"version": VERSION} | to_table(settings, path.parent)), overwrite=overwrite
    )


def read_toml(path: Path, what: str, megabytes: int) -> dict[str, Any]:
    try:
        return tomllib.loads(read_small(path, what, megabytes).decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise SettingsError(f"{path}: {what} is not text in UTF-8; save it as that") from None
    except SettingsError:
        raise
    except (ValueError, RecursionError) as error:
        raise SettingsError(f"{path}: {what} is not TOML: {error}") from None


def versioned(table: Mapping[str, Any], latest: int) -> dict[str, Any]:
    """With plain keys, and without its version."""
    plain = plain_keys(table)
    version = plain.pop("version", latest)
    if type(version) is not int or version < 1:
        raise SettingsError(f"version must be a whole number from 1, not {version!r}")
    if version > latest:
        raise SettingsError(
            f"has format version {version}, but this release reads up to {latest}; upgrade to read it"
        )
    return plain


def plain_keys(table: Mapping[str, Any]) -> dict[str, Any]:
    plain: dict[str, Any] = {}
    for key, value in table.items():
        if (name := re.sub(r"[-\s]+", "_", key.strip("- ").lower())) in plain:
            raise SettingsError(f"{name} is given twice")
        plain[name] = value
    return plain


def known_keys(table: Mapping[str, Any], known: Collection[str], refusal: str) -> dict[str, Any]:
    """The table with plain keys. An unknown key is refused in those words, with the nearest match."""
    for key in (plain := plain_keys(table)):
        if key not in known:
            raise SettingsError(f"{refusal} {key!r}; {nearest(key, known)}")
    return plain


def from_table(table: Mapping[str, Any], folder: Path) -> Settings:
    """Files that it names are found from `folder`."""
    values = known_keys(table, ["style", *(each.name for each in declarations())], "there is no setting")
    return with_files(Settings.from_style(values.pop("style", "handheld"), **values), folder.joinpath)


def to_table(settings: Settings, folder: Path) -> dict[str, Any]:
    """Defaults are written too, so that a file keeps its meaning if one changes."""

    def plain(value: Any) -> Any:
        if isinstance(value, tuple):
            return [*map(plain, value)]
        return value.as_posix() if isinstance(value, Path) else value

    near = with_files(settings, lambda path: relative(path, folder))
    return {name: plain(value) for name, value in vars(near).items() if value is not None}


def relative(path: Path, folder: Path) -> Path:
    try:
        return Path(os.path.relpath(path, folder))
    except ValueError:  # on another drive
        return path.absolute()


def with_files(settings: Settings, change: Callable[[Path], Path]) -> Settings:
    """With each file that its masks and filters name changed. This checks the filters' syntax too."""
    changes: dict[str, Any] = {
        name: [change(each) if isinstance(each, Path) else each for each in getattr(settings, name)]
        for name in ("ignore", "hold")
    }
    for name in CHAINS:
        if chain := getattr(settings, name):
            from ..filters import syntax
            from ..filters.chain import labelled

            with labelled("--" + name.replace("_", "-")):
                changes[name] = syntax.with_files(chain, change)
    return replace(settings, **changes)
