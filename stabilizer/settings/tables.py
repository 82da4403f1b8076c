"""Reading TOML tables as people type them, for settings files and project files."""

import re
import tomllib
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from ..core.errors import SettingsError
from ..core.files import read_setting_file
from .values import did_you_mean


def read_toml(path: Path, what: str, megabytes: int) -> dict[str, Any]:
    """The table in a file of at most `megabytes`. Errors call the file `what`."""
    try:
        return tomllib.loads(read_setting_file(path, what, megabytes).decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise SettingsError(f"{path}: {what} is not text in UTF-8; save it as that") from None
    except SettingsError:
        raise
    except (ValueError, RecursionError) as error:
        raise SettingsError(f"{path}: {what} is not TOML: {error}") from None


def versioned(table: Mapping[str, Any], latest: int) -> dict[str, Any]:
    """The table with plain keys and without its version. Raises SettingsError for one newer than `latest`."""
    plain = plain_keys(table)
    version = plain.pop("version", latest)
    if type(version) is not int or version < 1:
        raise SettingsError(f"version must be a whole number from 1, not {version!r}")
    if version > latest:
        raise SettingsError(
            f"has format version {version}, but this release reads up to {latest}; upgrade to read it"
        )
    return plain


def plain_name(typed: str) -> str:
    """A name in lower case and with underscores, however it was typed. Raises TypeError if it is no text."""
    return re.sub(r"[-\s]+", "_", str.strip(typed, "- ").lower())


def plain_keys(table: Mapping[str, Any]) -> dict[str, Any]:
    """The table with each key as its `plain_name`."""
    plain: dict[str, Any] = {}
    for key, value in table.items():
        if (name := plain_name(key)) in plain:
            raise SettingsError(f"{name} is given twice")
        plain[name] = value
    return plain


def known_keys(table: Mapping[str, Any], known: Collection[str], refusal: str) -> dict[str, Any]:
    """The table with plain keys. An unknown key is refused in those words, with the nearest match."""
    for key in (plain := plain_keys(table)):
        if key not in known:
            raise SettingsError(f"{refusal} {key!r}; {did_you_mean(key, known)}")
    return plain
