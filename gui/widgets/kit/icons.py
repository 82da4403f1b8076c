"""The one set of icons: Material Design Icons, from QtAwesome."""

from functools import cache
from pathlib import Path

import qtawesome
from PyQt6.QtGui import QIcon

from .theme import MUTED, TEXT_COLOUR

_FONT = "materialdesignicons6-webfont"


@cache
def icon(name: str, colour: str | None = None) -> QIcon:
    """The icon of this name, such as "play". With no colour it has that of the theme's text, at any time."""
    made: QIcon = _font().icon(f"mdi6.{name}", color=colour or TEXT_COLOUR, color_disabled=MUTED)
    return made


@cache
def _font() -> qtawesome.IconicFont:
    """Left to itself QtAwesome loads all its fonts, and on Windows it installs them for the user."""
    folder = Path(qtawesome.__file__).with_name("fonts")
    font, charmap = (next(folder.glob(f"{_FONT}*.{suffix}")).name for suffix in ("ttf", "json"))
    return qtawesome.IconicFont(("mdi6", font, charmap, str(folder)))
