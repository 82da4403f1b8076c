"""The one set of icons: Material Design Icons, from QtAwesome."""

import atexit
import shutil
import tempfile
from functools import cache
from pathlib import Path

import qtawesome
from PyQt6.QtGui import QColor, QIcon

# The theme changes these in place, so that the icons which hold them follow.
COLOUR, DISABLED_COLOUR = QColor(), QColor()
IMAGE_SIZE = 48  # pixels, which is enough for a scale of 300%
_FONT = "materialdesignicons6-webfont"


@cache
def icon(name: str, colour: str | None = None) -> QIcon:
    """The icon of this name, such as "play". With no colour it has that of the theme's text, at any time."""
    made: QIcon = _font().icon(f"mdi6.{name}", color=colour or COLOUR, color_disabled=DISABLED_COLOUR)
    return made


@cache
def image_file(name: str, colour: str) -> str:
    """The path of an icon as a file, which is the only way to give one to a style sheet."""
    path = _image_folder() / f"{name}-{colour.lstrip('#')}.png"
    icon(name, colour).pixmap(IMAGE_SIZE).save(str(path))
    return path.as_posix()


@cache
def _image_folder() -> Path:
    folder = tempfile.mkdtemp(prefix="stabilizer-icons-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return Path(folder)


@cache
def _font() -> qtawesome.IconicFont:
    """Left to itself QtAwesome loads all its fonts, and on Windows it installs them for the user."""
    folder = Path(qtawesome.__file__).with_name("fonts")
    font, charmap = (next(folder.glob(f"{_FONT}*.{suffix}")).name for suffix in ("ttf", "json"))
    return qtawesome.IconicFont(("mdi6", font, charmap, str(folder)))
