"""Short ways to build the labels, buttons and layouts that every panel uses."""

import html
from collections.abc import Callable
from typing import Literal, TypeVar

from PyQt6.QtCore import QSize, Qt
from PyQt6.QtGui import QAction, QFont, QIcon, QImage, QKeySequence, QShortcut
from PyQt6.QtWidgets import (
    QAbstractButton,
    QBoxLayout,
    QHBoxLayout,
    QLabel,
    QLayout,
    QListWidget,
    QListWidgetItem,
    QMenu,
    QPushButton,
    QSizePolicy,
    QToolButton,
    QVBoxLayout,
    QWidget,
)
from superqt import QElidingLabel

from stabilizer.preview import PreviewImage

from .icons import icon

ICON_SIZE = 18  # pixels
# Pixels: between buttons that belong together, between controls, inside a pane's edge, and between groups.
TIGHT, SPACING, MARGIN, GAP = 2, 6, 8, 16
STRETCH = None  # in a row or a column, room that stretches
LayoutItem = QWidget | QLayout | None
# "primary" is for a button, "card" and "line" for a QFrame, and the rest for a label.
Role = Literal["", "primary", "card", "line", "heading", "muted", "error", "warning", "success"]
W = TypeVar("W", bound=QWidget)


def with_role(widget: W, role: Role) -> W:
    """The widget, with the look that style.qss has for this role. It may be changed at any time."""
    if role != (widget.property("role") or ""):
        widget.setProperty("role", role)
        if widget.testAttribute(Qt.WidgetAttribute.WA_WState_Polished) and (style := widget.style()):
            style.unpolish(widget)
            style.polish(widget)
            widget.update()
    return widget


def keeping_room(widget: W) -> W:
    """The widget, which now keeps its room while it is hidden, so that its neighbours stay still."""
    policy = widget.sizePolicy()
    policy.setRetainSizeWhenHidden(True)
    widget.setSizePolicy(policy)
    return widget


def scaled_font(widget: QWidget, factor: float = 1, *, bold: bool = False) -> QFont:
    """A copy of a widget's font, larger by a factor, or bold."""
    font = widget.font()
    if factor != 1:
        font.setPointSizeF(font.pointSizeF() * factor)
    if bold:
        font.setBold(True)
    return font


def label(text: str = "", *, wrap: bool = False, bold: bool = False, role: Role = "") -> QLabel:
    """A label for plain text. It never reads markup, which a file's name could hold."""
    widget = QLabel()
    widget.setTextFormat(Qt.TextFormat.PlainText)
    widget.setText(text)
    widget.setWordWrap(wrap)
    if bold:
        widget.setFont(scaled_font(widget, bold=True))
    return with_role(widget, role)


def eliding_label(text: str = "", role: Role = "") -> QElidingLabel:
    """A line of plain text that takes the room which is left, and is cut short if that is too little."""
    widget = QElidingLabel()
    widget.setTextFormat(Qt.TextFormat.PlainText)
    widget.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
    widget.setText(text)
    return with_role(widget, role)


def tooltip(text: str) -> str:
    """Plain text as a tooltip. It is made markup, so that Qt need not guess, and so that it wraps."""
    return f"<p>{html.escape(text)}</p>"


def button(text: str, on_click: Callable[[], object], help: str = "", name: str = "") -> QPushButton:
    """A push button. `help` is its tooltip, and `name` is for screen readers if the text will not do."""
    widget = QPushButton(text)
    widget.setAccessibleName(name or text.rstrip("…"))
    widget.setToolTip(help and tooltip(help))
    widget.clicked.connect(lambda: on_click())
    return widget


def icon_button(icon_name: str, name: str, on_click: Callable[[], object], help: str = "") -> QToolButton:
    """A flat button with only an icon. `name` is for screen readers, and is the tooltip without a `help`."""
    widget = _flat_button(name)
    widget.setIcon(icon(icon_name))
    widget.setToolTip(tooltip(help or name))
    widget.clicked.connect(lambda: on_click())
    return widget


def action_button(action: QAction, *, with_text: bool = False) -> QToolButton:
    """A flat button for a command of the menus. It shows the action's icon, its icon text, or both."""
    widget = _flat_button(action.text().rstrip("…"))
    widget.setDefaultAction(action)
    if with_text:
        widget.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    return widget


def menu_button(menu: QMenu, name: str, picture: QIcon) -> QToolButton:
    """A flat button that opens a menu. `name` is for screen readers, and is its tooltip."""
    widget = _flat_button(name)
    widget.setIcon(picture)
    widget.setToolTip(tooltip(name))
    widget.setMenu(menu)
    widget.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
    return widget


def popup_menu(parent: QWidget) -> QMenu:
    """An empty menu for one use. It is deleted when it closes."""
    menu = QMenu(parent)
    menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    return menu


def bind_delete_key(widget: QWidget, remove_button: QAbstractButton) -> None:
    """Make the Delete key press the button while the widget has the focus."""
    shortcut = QShortcut(QKeySequence.StandardKey.Delete, widget)
    shortcut.setContext(Qt.ShortcutContext.WidgetShortcut)
    shortcut.activated.connect(remove_button.click)


def list_items(widget: QListWidget, count: int) -> list[QListWidgetItem]:
    """A list's items, after adding or removing some at its end to leave `count`. The rest are kept."""
    while widget.count() > count:
        widget.takeItem(count)
    return [widget.item(index) or QListWidgetItem(widget) for index in range(count)]


def row(*items: LayoutItem) -> QBoxLayout:
    return _filled(QHBoxLayout(), items)


def column(*items: LayoutItem) -> QBoxLayout:
    return _filled(QVBoxLayout(), items)


def container(layout: QLayout, margin: int = 0) -> QWidget:
    """A plain widget that holds a layout."""
    widget = QWidget()
    layout.setContentsMargins(margin, margin, margin, margin)
    widget.setLayout(layout)
    return widget


def to_qimage(image: PreviewImage) -> QImage:
    """A QImage that shares the image's memory, and so must not outlive it."""
    height, width, _ = image.bgra.shape
    return QImage(image.bgra.data, width, height, 4 * width, QImage.Format.Format_ARGB32)  # type: ignore[call-overload,no-any-return]


def _flat_button(name: str) -> QToolButton:
    widget = QToolButton()
    widget.setAccessibleName(name)
    widget.setIconSize(QSize(ICON_SIZE, ICON_SIZE))
    return widget


def _filled(layout: QBoxLayout, items: tuple[LayoutItem, ...]) -> QBoxLayout:
    layout.setSpacing(SPACING)
    for item in items:
        if item is None:
            layout.addStretch(1)
        elif isinstance(item, QLayout):
            layout.addLayout(item)
        else:
            layout.addWidget(item)
    return layout
