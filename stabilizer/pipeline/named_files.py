"""Listing all the files that settings name, and changing their paths."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..settings.regions import with_image
from ..settings.schema import REGIONS, Settings, named_files

CHAINS = ("track_pre", "pre", "post")


def with_files(settings: Settings, change: Callable[[Path], Path]) -> Settings:
    """The settings with `change` applied to each file that they name.

    This checks the filters' syntax too.
    """
    changes: dict[str, Any] = {
        name: [with_image(each, change) for each in getattr(settings, name)] for name in REGIONS
    }
    changes |= {name: change(file) for name, file in named_files(settings).items()}
    for name in CHAINS:
        if chain := getattr(settings, name):
            from ..filters import syntax
            from ..filters.stages import labelled

            with labelled("--" + name.replace("_", "-")):
                changes[name] = syntax.with_files(chain, change)
    return replace(settings, **changes)


def files_in(settings: Settings) -> list[Path]:
    """Each file that the settings name, in regions and filter chains too."""
    files: list[Path] = []

    def note(file: Path) -> Path:
        files.append(file)
        return file

    with_files(settings, note)
    return files
