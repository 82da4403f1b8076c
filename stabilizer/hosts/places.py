"""Where the hosts on this machine look for each component. docs/editors.md has the table."""

import os
import shlex
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from platformdirs import user_data_path

from .layout import KDENLIVE, OPENFX, SHOTCUT, Component, frei0r_components, openfx_library

_FLATPAKS = {"Kdenlive": "org.kde.kdenlive", "Shotcut": "org.shotcut.Shotcut"}
_MLT_VARIABLES = ("FREI0R_PATH", "MLT_FREI0R_PLUGIN_PATH")  # the first that is set replaces MLT's folders
_MLT_PREFIXES = ("/usr/lib", "/usr/lib64", "/opt/local/lib", "/usr/local/lib")


class Place(NamedTuple):
    """A folder in which some hosts look for a component."""

    component: Component
    folder: Path
    hosts: str

    @property
    def path(self) -> Path:
        return self.folder / self.component.path.name


def find_places() -> list[Place]:
    """The user's own folders, and those of each editor that looks only in itself."""
    hosts = "FFmpeg" if sys.platform == "win32" else "FFmpeg, melt, Kdenlive and Shotcut"
    places = [Place(component, _user_frei0r_folder(), hosts) for component in frei0r_components()]
    places += [Place(frei0r_components()[0], folder, editor) for editor, folder in _own_frei0r_folders()]
    places.append(Place(OPENFX, _openfx_folder(), "Resolve, Natron and Nuke"))
    places.append(Place(KDENLIVE, user_data_path("kdenlive", False, roaming=True) / "effects", "Kdenlive"))
    if (flatpak := _flatpak_home("Kdenlive")).is_dir():
        places.append(Place(KDENLIVE, flatpak / "data/kdenlive/effects", "Kdenlive's Flatpak"))
    return places + [Place(SHOTCUT, folder, "Shotcut") for folder in _shotcut_filter_folders()]


def steps_left() -> Iterator[str]:
    """What the user must still do for the hosts that are set to look elsewhere."""
    folder = _user_frei0r_folder()
    if (variable := _mlt_variable()) and folder not in _folders_in(variable):
        yield f"For melt, Kdenlive and Shotcut, add {folder} to {variable}, since they look nowhere else."
    if sys.platform == "win32" and folder not in _folders_in("FREI0R_PATH"):
        yield f"For FFmpeg, add {folder} to FREI0R_PATH."
    for editor, name in _FLATPAKS.items():
        if _flatpak_home(editor).is_dir():
            setting = shlex.quote(f"--env=FREI0R_PATH=/app/lib/frei0r-1:{folder}")
            yield f"For {editor}'s Flatpak, run once: flatpak override --user {setting} {name}"
        if (Path.home() / "snap" / editor.lower()).is_dir():
            yield f"{editor}'s Snap takes no plug-ins: use another build of it, or edit what `run` writes."


def mlt_finds_plugin() -> bool:
    """Whether the frei0r plug-in is in a folder in which melt, Kdenlive or Shotcut looks."""
    usual = [*(Path(prefix, "frei0r-1") for prefix in _MLT_PREFIXES), _user_frei0r_folder()]
    folders = _folders_in(variable) if (variable := _mlt_variable()) else usual
    folders += [folder for _, folder in _own_frei0r_folders()]
    return any(os.access(folder / frei0r_components()[0].path, os.R_OK) for folder in folders)


def openfx_finds_plugin() -> bool:
    """Whether the OpenFX plug-in is in a folder in which its hosts look."""
    folders = *_folders_in("OFX_PLUGIN_PATH"), _system_openfx_folder()
    return any(os.access(folder / openfx_library(), os.R_OK) for folder in folders)


def can_write(folder: Path) -> bool:
    """Whether this user may make a folder, if need be, and files in it."""
    nearest = next(each for each in (folder, *folder.parents) if os.access(each, os.F_OK))
    if sys.platform != "win32":
        return os.access(nearest, os.W_OK | os.X_OK)
    try:  # there, `access` knows nothing of permissions
        (trial := nearest / f".stabilizer-{os.getpid()}").mkdir()
        trial.rmdir()
    except OSError:
        return False
    return True


def _user_frei0r_folder() -> Path:
    return Path.home() / ".frei0r-1" / "lib"


def _flatpak_home(editor: str) -> Path:
    return Path.home() / ".var" / "app" / _FLATPAKS[editor]


def _mlt_variable() -> str | None:
    return next((name for name in _MLT_VARIABLES if name in os.environ), None)


def _folders_in(variable: str) -> list[Path]:
    return [Path(each).absolute() for each in os.environ.get(variable, "").split(os.pathsep) if each]


def _openfx_folder() -> Path:
    """The first folder of OFX_PLUGIN_PATH that can be written, or else the system's."""
    return next(filter(can_write, _folders_in("OFX_PLUGIN_PATH")), _system_openfx_folder())


def _system_openfx_folder() -> Path:
    windows = Path(os.environ.get("COMMONPROGRAMFILES", "C:/Program Files/Common Files"))
    system = {"win32": windows, "darwin": Path("/Library")}.get(sys.platform, Path("/usr"))
    return system / "OFX" / "Plugins"


def _homes(editor: str) -> list[Path]:
    """The folders in which an editor may be installed: that of its program, and the system's usual one."""
    homes = [Path(program).resolve().parent] if (program := shutil.which(editor.lower())) else []
    if sys.platform == "win32":
        homes.append(Path(os.environ.get("PROGRAMFILES", "C:/Program Files"), editor))
    if sys.platform == "darwin":
        homes.append(Path("/Applications", f"{editor}.app", "Contents"))
    return list(dict.fromkeys(home.parent if home.name in ("bin", "MacOS") else home for home in homes))


def _own_frei0r_folders() -> Iterator[tuple[str, Path]]:
    """Those of the editors that bring their own MLT, which looks nowhere else."""
    for editor in _FLATPAKS:
        for home in _homes(editor):
            # On Linux, such a build has a launcher at its top.
            if sys.platform in ("win32", "darwin") or (home / editor.lower()).is_file():
                folders = home / "lib/frei0r-1", home / "PlugIns/frei0r-1"
                yield from ((editor, folder) for folder in folders if folder.is_dir())


def _shotcut_filter_folders() -> list[Path]:
    """Shotcut reads descriptions only from beside its program."""
    folders = (
        home / data / "shotcut/qml/filters" for home in _homes("Shotcut") for data in ("share", "Resources")
    )
    return [folder for folder in folders if folder.is_dir()]
