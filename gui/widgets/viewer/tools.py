"""The buttons that choose what a drag in the viewer does."""

from PyQt6.QtWidgets import QPushButton

from ...models.session import Session
from ...models.tools import Tool
from ..kit.builders import button
from ..kit.theme import PRESSED_STYLE

_TEXTS = {
    Tool.IGNORE: ("Ignore this", "Drag over a logo, a bonnet or water."),
    Tool.HOLD: (
        "Hold this",
        "Drag over a subject to steady. Mark it in other frames to correct its track.",
    ),
    Tool.FOLLOW: ("Follow this", "Drag over a subject for a crop of another shape to follow."),
    Tool.PLACE: ("Place the crop", "Drag the crop over the original."),
    Tool.SCENE: ("Choose the scene", "Click the layer that is to stand still."),
    Tool.HORIZON: ("Draw the horizon", "Drag a line along what should be level."),
}


def tool_button(session: Session, tool: Tool) -> QPushButton:
    """A button that is down while the viewer has this tool."""
    text, help = _TEXTS[tool]
    widget = button(text, lambda: session.tools.take(None if session.tools.current == tool else tool), help)
    widget.setCheckable(True)
    widget.setStyleSheet(PRESSED_STYLE)
    session.events.subscribe(lambda: widget.setChecked(session.tools.current == tool), "tool")
    return widget
