"""Leaving out the parts of the installed packages that the product never loads."""

import shutil
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from .binaries import binaries, is_vendored, needs
from .programs import output

# Packages of parts that are imported by name. Others, such as NumPy, load some of theirs on first use.
DIVISIBLE = ("scipy", "PyQt6")
UNUSED = (
    *("bin", "*.dist-info/direct_url.json", "**/tests", "**/*.pyi", "**/*.pxd", "**/*.pyx", "**/*.a"),
    "numpy/_core/include",
    "stabilizer/clips/generate.py",  # which alone would bring scipy.interpolate and scipy.optimize
    *("PyQt6/bindings", "PyQt6/Qt6/qml", "PyQt6/Qt6/qsci", "PyQt6/Qt6/translations"),
)
ICON_FONT = "materialdesignicons6-*"  # the only one of QtAwesome's that the window loads
# The window draws without OpenGL, and plays sound without Qt's FFmpeg. GTK's theme would bring all of GTK.
QT_PLUGINS = (
    *("platforms/libqxcb.so", "platforms/libqwayland*.so", "platforms/libqoffscreen.so"),
    *("wayland-decoration-client/*", "wayland-shell-integration/libxdg-shell.so"),
    *("platforminputcontexts/*", "platformthemes/libqxdgdesktopportal.so"),
    *("iconengines/*", "imageformats/libqsvg.so", "imageformats/libqjpeg.so"),
)


def prune(packages: Path, probe: Callable[[], set[str]]) -> None:
    """Remove what is unused. `probe` gives the names of all the modules that the product can load."""
    _remove(path for pattern in UNUSED for path in packages.glob(pattern))
    _remove(font for font in packages.glob("qtawesome/fonts/*") if not font.match(ICON_FONT))
    _remove(_unloaded_parts(packages, probe()))
    plugins = packages.glob("PyQt6/Qt6/plugins/*/*")
    _remove(plugin for plugin in plugins if not any(map(plugin.match, QT_PLUGINS)))
    _remove(_unneeded_libraries(packages))
    for binary in binaries(packages):
        if not is_vendored(binary) and ".debug_info" in output("readelf", "--sections", "--wide", binary):
            output("strip", "--strip-debug", binary)
            output("ldd", binary)  # which fails if that has damaged a file that the wheel's builder patched


def _unloaded_parts(packages: Path, loaded: set[str]) -> Iterator[Path]:
    for package in DIVISIBLE:
        for part in packages.glob(f"{package}/*"):
            is_module = part.suffix == ".so" or (part / "__init__.py").exists()
            if is_module and f"{package}.{part.name.partition('.')[0]}" not in loaded:
                yield part


def _unneeded_libraries(packages: Path) -> list[Path]:
    """The wheels' libraries that no module or plug-in needs, directly or through another."""
    found = binaries(packages)
    unneeded = [binary for binary in found if is_vendored(binary)]
    waiting = [binary for binary in found if not is_vendored(binary)]
    while waiting:
        names = needs(waiting.pop())
        waiting += [library for library in unneeded if library.name in names]
        unneeded = [library for library in unneeded if library.name not in names]
    return unneeded


def _remove(paths: Iterable[Path]) -> None:
    for path in [*paths]:
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)
