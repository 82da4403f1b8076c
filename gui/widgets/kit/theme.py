"""The light and dark palettes, and the few style sheets."""

from PyQt6.QtCore import Qt
from PyQt6.QtGui import QColor, QPalette
from PyQt6.QtWidgets import QApplication

THEMES = ("System", "Light", "Dark")
ACCENT = "#1f6fd6"
MUTED = "#858a92"
ERROR, WARNING, SUCCESS = "#e5484d", "#d98e04", "#30a46c"  # each can be read in both themes
TEXT_COLOUR = QColor()  # the theme's. It is changed in place, so that the icons which hold it follow
KEYFRAME_COLOUR = "#f0752b"
MASK_COLOURS = {"ignore": "#ff5d5d", "hold": "#39d0ff", "follow": "#7ddc4a", "scene": "#ffd23f"}  # by setting
# The colours of the window, of inputs, and of text.
_COLOURS = {"Light": ("#f1f2f4", "#ffffff", "#1b1d21"), "Dark": ("#26282d", "#1a1b1f", "#e6e8eb")}
PRIMARY_BUTTON_STYLE = f"""
QPushButton {{ background: {ACCENT}; color: white; font-weight: bold; padding: 5px 18px;
               border: 2px solid {ACCENT}; border-radius: 4px }}
QPushButton:hover {{ background: #3a83e3 }}
QPushButton:focus {{ border-color: palette(text) }}
QPushButton:disabled {{ background: gray; border-color: gray }}
"""
# Fusion outlines an empty box in a darker shade, which the dark theme hides.
CHECK_BOX_STYLE = f"""
::indicator:unchecked {{ border: 1px solid {MUTED}; border-radius: 2px; background: palette(base) }}
"""
# Fusion's own tabs are too wide for all to fit.
TAB_STYLE = f"""
QTabBar::tab {{ padding: 5px 7px; border-bottom: 2px solid transparent }}
QTabBar::tab:hover, QTabBar::tab:focus {{ background: rgba(128, 128, 128, 60) }}
QTabBar::tab:selected {{ border-color: {ACCENT} }}
QTabWidget::pane {{ border: 1px solid rgba(128, 128, 128, 70) }}
"""
PRESSED_STYLE = f"QPushButton:checked {{ background: {ACCENT}; color: white }}"
TOOL_BUTTON_STYLE = """
QToolButton { border: 1px solid transparent; border-radius: 4px; padding: 3px 2px; margin: 0 1px }
QToolButton:hover { background: rgba(128, 128, 128, 60) }
QToolButton:checked { background: rgba(47, 140, 255, 90) }
QToolButton:focus { border-color: palette(highlight) }
"""


def apply_theme(name: str) -> None:
    """Give the whole application one of THEMES."""
    if name not in _COLOURS:
        hints = QApplication.styleHints()
        name = "Light" if hints and hints.colorScheme() == Qt.ColorScheme.Light else "Dark"
    window, base, text = map(QColor, _COLOURS[name])
    TEXT_COLOUR.setRgba(text.rgba())
    button = window.lighter(125) if name == "Dark" else window
    palette = QPalette(button, window)
    roles = QPalette.ColorRole
    palette.setColor(roles.Base, base)
    palette.setColor(roles.Highlight, QColor(ACCENT))
    palette.setColor(roles.Accent, QColor(ACCENT))
    palette.setColor(roles.HighlightedText, QColor("white"))
    palette.setColor(roles.PlaceholderText, QColor(MUTED))
    for role in (roles.Text, roles.WindowText, roles.ButtonText):
        palette.setColor(role, text)
        palette.setColor(QPalette.ColorGroup.Disabled, role, QColor(MUTED))
    QApplication.setPalette(palette)
    for widget in QApplication.allWidgets():
        if widget.styleSheet():  # it keeps the colours of the palette that it was set under
            widget.setStyleSheet(widget.styleSheet())
