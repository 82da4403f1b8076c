"""Small pieces that every panel uses."""

import html
from collections.abc import Callable

from PyQt6.QtCore import Qt
from PyQt6.QtGui import QImage, QKeySequence, QShortcut
from PyQt6.QtWidgets import QBoxLayout, QHBoxLayout, QLabel, QLayout, QPushButton, QVBoxLayout, QWidget

from ..models.preview import PreviewImage

Part = QWidget | QLayout | None  # None is room that stretches


def label(text: str = "", *, wrap: bool = False, bold: bool = False) -> QLabel:
    """It never reads its text as markup."""
    made = QLabel()
    made.setTextFormat(Qt.TextFormat.PlainText)
    made.setText(text)
    made.setWordWrap(wrap)
    if bold:
        font = made.font()
        font.setBold(True)
        made.setFont(font)
    return made


def tip(text: str) -> str:
    """Tooltips are always read as markup, which also makes them wrap."""
    return f"<p>{html.escape(text)}</p>"


def button(text: str, act: Callable[[], object], help: str = "", name: str = "") -> QPushButton:
    made = QPushButton(text)
    made.setAccessibleName(name or text.rstrip("…"))
    made.setToolTip(help and tip(help))
    made.clicked.connect(lambda: act())
    return made


def on_delete(widget: QWidget, remover: QPushButton) -> None:
    """The Delete key presses that button while the widget has the focus."""
    shortcut = QShortcut(QKeySequence.StandardKey.Delete, widget)
    shortcut.setContext(Qt.ShortcutContext.WidgetShortcut)
    shortcut.activated.connect(remover.click)


def row(*parts: Part) -> QBoxLayout:
    return _filled(QHBoxLayout(), parts)


def column(*parts: Part) -> QBoxLayout:
    return _filled(QVBoxLayout(), parts)


def boxed(layout: QLayout, margin: int = 0) -> QWidget:
    made = QWidget()
    layout.setContentsMargins(margin, margin, margin, margin)
    made.setLayout(layout)
    return made


def image_of(pixels: PreviewImage) -> QImage:
    """It shares the array's memory, so the array must outlive it."""
    height, width, _ = pixels.bgra.shape
    return QImage(pixels.bgra.data, width, height, 4 * width, QImage.Format.Format_ARGB32)  # type: ignore[call-overload,no-any-return]


def _filled(layout: QBoxLayout, parts: tuple[Part, ...]) -> QBoxLayout:
    layout.setSpacing(6)
    for part in parts:
        if part is None:
            layout.addStretch(1)
        elif isinstance(part, QLayout):
            layout.addLayout(part)
        else:
            layout.addWidget(part)
    return layout
