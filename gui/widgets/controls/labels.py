"""The texts and the small buttons around the inputs."""

from collections.abc import Callable

from PyQt6.QtCore import QSize, Qt
from PyQt6.QtWidgets import QLabel, QSizePolicy, QToolButton, QWidget
from superqt import QElidingLabel

from ..kit.builders import icon_button, label, with_role


def one_line(text: str = "", *, muted: bool = False) -> QLabel:
    """Plain text that takes the width there is, and ends in an ellipsis if that is too little."""
    widget = QElidingLabel()
    widget.setTextFormat(Qt.TextFormat.PlainText)
    widget.setText(text)
    widget.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
    return with_role(widget, "muted" if muted else "")


def hint(text: str = "") -> QLabel:
    """A muted sentence or two."""
    widget = label(text, wrap=True, role="muted")
    widget.setMinimumWidth(1)  # a long name must not widen the panel
    return widget


def scale_font(widget: QWidget, factor: float, *, bold: bool = False) -> None:
    font = widget.font()
    font.setPointSizeF(font.pointSizeF() * factor)
    font.setBold(bold)
    widget.setFont(font)


def small_button(icon_name: str, name: str, on_click: Callable[[], object], help: str = "") -> QToolButton:
    """An icon that keeps its room while it is hidden, so that rows line up and nothing jumps."""
    widget = icon_button(icon_name, name, on_click, help)
    side = widget.fontMetrics().height() + 1
    widget.setIconSize(QSize(side, side))
    widget.setFixedSize(side + 8, side + 8)
    policy = widget.sizePolicy()
    policy.setRetainSizeWhenHidden(True)
    widget.setSizePolicy(policy)
    return widget
