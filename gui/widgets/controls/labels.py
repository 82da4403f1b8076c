"""The texts and the small buttons around the inputs."""

from collections.abc import Callable

from PyQt6.QtCore import QSize
from PyQt6.QtWidgets import QLabel, QToolButton

from ..kit.builders import icon_button, keeping_room, label


def hint(text: str = "") -> QLabel:
    """A muted sentence or two."""
    widget = label(text, wrap=True, role="muted")
    widget.setMinimumWidth(1)  # a long name must not widen the panel
    return widget


def small_button(icon_name: str, name: str, on_click: Callable[[], object], help: str = "") -> QToolButton:
    """An icon that keeps its room while it is hidden, so that rows line up and nothing jumps."""
    widget = icon_button(icon_name, name, on_click, help)
    side = widget.fontMetrics().height() + 1
    widget.setIconSize(QSize(side, side))
    widget.setFixedSize(side + 8, side + 8)
    return keeping_room(widget)
