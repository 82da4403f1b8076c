"""The light and dark colours, as the application's palette and its one style sheet, style.qss."""

from importlib import resources
from string import Template
from typing import NamedTuple

from PyQt6.QtCore import Qt
from PyQt6.QtGui import QColor, QPalette
from PyQt6.QtWidgets import QApplication

from . import icons

THEMES = ("System", "Light", "Dark")
# For icons and marks, in both themes. Text takes its colour from `colours()`, or from its role.
ACCENT = "#1f6fd6"
MUTED = "#858a92"
ERROR, WARNING, SUCCESS = "#e5484d", "#c27c00", "#2a9662"
TEXT_COLOUR = icons.COLOUR
KEYFRAME_COLOUR = "#f0752b"
MASK_COLOURS = {"ignore": "#ff5d5d", "hold": "#39d0ff", "follow": "#7ddc4a", "scene": "#ffd23f"}  # by setting


class Colours(NamedTuple):
    """A theme. Each colour for text can be read on each of the backgrounds."""

    window: str
    base: str  # behind inputs, lists and plots
    bar: str  # behind the menus, the header and the status bar
    button: str
    hover: str
    selection: str
    line: str  # between areas
    outline: str  # of inputs and buttons
    text: str
    muted: str
    disabled: str
    link: str  # and the ring that shows the focus
    error: str
    warning: str
    success: str


LIGHT = Colours(
    window="#f4f5f7", base="#ffffff", bar="#e9ebef", button="#ffffff", hover="#dfe3e9", selection="#d3e4fb",
    line="#d5d8de", outline="#b4b9c2", text="#1b1d21", muted="#565c66", disabled="#989da6", link="#155bb5",
    error="#b9222a", warning="#855400", success="#166c43",
)  # fmt: skip
DARK = Colours(
    window="#24262b", base="#191a1e", bar="#1c1d21", button="#33363d", hover="#3b3f47", selection="#22406a",
    line="#363940", outline="#4c515a", text="#e6e8eb", muted="#aab0b9", disabled="#6c717a", link="#7fb8ff",
    error="#ff9592", warning="#f0b849", success="#5fd39a",
)  # fmt: skip
_IMAGES = {
    "tick": "check", "back": "arrow-left", "forward": "arrow-right", "parent": "arrow-up",
    "new_folder": "folder-plus-outline", "list": "view-grid-outline", "details": "view-list-outline",
}  # fmt: skip


def colours() -> Colours:
    """Those of the theme that is in use, for a widget that paints itself."""
    return DARK if TEXT_COLOUR.name() == DARK.text else LIGHT


def apply_theme(name: str) -> None:
    """Give the whole application one of THEMES."""
    application: object = QApplication.instance()
    assert isinstance(application, QApplication)
    hints = QApplication.styleHints()
    system = LIGHT if hints and hints.colorScheme() == Qt.ColorScheme.Light else DARK
    theme = {"Light": LIGHT, "Dark": DARK}.get(name, system)
    sheet = _style_sheet(theme)
    if sheet != application.styleSheet():  # setting one polishes every widget again
        TEXT_COLOUR.setRgba(QColor(theme.text).rgba())
        icons.DISABLED_COLOUR.setRgba(QColor(theme.disabled).rgba())
        application.setAttribute(Qt.ApplicationAttribute.AA_UseStyleSheetPropagationInWidgetStyles)
        application.setStyleSheet("")  # under a style sheet, widgets would keep the earlier palette
        application.setPalette(_palette(theme))
        application.setStyleSheet(sheet)


def _palette(theme: Colours) -> QPalette:
    palette, role = QPalette(QColor(theme.button), QColor(theme.window)), QPalette.ColorRole
    texts = role.Text, role.WindowText, role.ButtonText, role.ToolTipText
    for each, colour in {
        role.Base: theme.base,
        role.AlternateBase: theme.window,
        role.ToolTipBase: theme.base,
        role.Mid: theme.outline,
        role.Midlight: theme.line,
        role.Highlight: ACCENT,
        role.Accent: ACCENT,
        role.HighlightedText: "white",
        role.PlaceholderText: theme.muted,
        role.Link: theme.link,
        role.LinkVisited: theme.link,
        **dict.fromkeys(texts, theme.text),
    }.items():
        palette.setColor(each, QColor(colour))
    for each in texts:
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(theme.disabled))
    return palette


def _style_sheet(theme: Colours) -> str:
    images = {way: icons.image_file(f"chevron-{way}", theme.muted) for way in ("up", "down", "right")}
    images |= {name: icons.image_file(name, "white") for name in ("check", "minus")}
    images |= {key: icons.image_file(name, theme.text) for key, name in _IMAGES.items()}
    template = Template((resources.files(__package__) / "style.qss").read_text())
    return template.substitute(theme._asdict() | images, accent=ACCENT)
