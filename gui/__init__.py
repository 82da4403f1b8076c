"""The desktop application. Qt is imported only when the window opens."""

import ctypes
import os
import re
import sys
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

from stabilizer import StabilizerError

# The package of each library, on Debian and Ubuntu, where its name does not follow from the library's.
_DEBIAN_PACKAGES = {"libglib-2.0": "libglib2.0-0", "libgthread-2.0": "libglib2.0-0", "libz": "zlib1g"}


def launch(paths: Sequence[Path]) -> int:
    """Open the window on these clips or this project. Returns the exit status once it has closed."""
    _check_qt()
    from .widgets.application import run

    return run(paths)


def _check_qt() -> None:
    """Raise StabilizerError if Qt could not start.

    Left to itself, Qt aborts the process, and often blames the wrong library.
    """
    try:
        for name in "PyQt6.QtWidgets", "qtawesome", "superqt":  # the rest use the first's Qt
            import_module(name)
        if sys.platform == "linux":
            _check_display()
    except ModuleNotFoundError as error:
        raise StabilizerError(
            f"the window needs {error.name}; install this package with its [gui] extra"
        ) from error
    except (ImportError, OSError) as error:
        raise StabilizerError(_installation_advice(str(error))) from error


def _check_display() -> None:
    """Under X11, check that there is a display and that Qt's plug-in for it loads."""
    from PyQt6.QtCore import QLibraryInfo

    platform = os.environ.get("QT_QPA_PLATFORM") or (
        "wayland" if os.environ.get("WAYLAND_DISPLAY") else "xcb"
    )
    if platform != "xcb":
        return
    if not os.environ.get("DISPLAY"):
        raise StabilizerError("there is no display for the window; without one, use `stabilizer run`")
    plugin = Path(QLibraryInfo.path(QLibraryInfo.LibraryPath.PluginsPath), "platforms", "libqxcb.so")
    if plugin.exists():
        ctypes.CDLL(str(plugin))


def _installation_advice(error: str) -> str:
    """The loader's error as advice on what to install."""
    if not (found := re.match(r"(lib[\w.+-]+?)\.so\.(\d+): cannot open", error)):
        return f"Qt cannot be loaded: {error}"
    name, version = found.groups()
    separator = "-" if name[-1].isdigit() else ""
    package = _DEBIAN_PACKAGES.get(name) or f"{name.lower()}{separator}{version}"
    return f"Qt needs {name}.so.{version}; install it ({package} on Debian and Ubuntu)"
