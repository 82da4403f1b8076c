"""The buttons that choose what a drag in the viewer does."""

from PyQt6.QtWidgets import QPushButton

from ..builders import button
from ..theme import PRESSED_STYLE
from ..viewer import Viewer, ViewerTool

_TEXTS = {
    ViewerTool.IGNORE: ("Ignore this", "Drag over a logo, a bonnet or water."),
    ViewerTool.HOLD: (
        "Hold this",
        "Drag over a subject to steady. Mark it in other frames to correct its track.",
    ),
    ViewerTool.FOLLOW: ("Follow this", "Drag over a subject for a crop of another shape to follow."),
    ViewerTool.PLACE: ("Place the crop", "Drag the crop over the original."),
}


def tool_button(viewer: Viewer, tool: ViewerTool) -> QPushButton:
    """A button that is down while the viewer has this tool."""
    text, help = _TEXTS[tool]
    widget = button(text, lambda: viewer.set_tool(None if viewer.tool == tool else tool), help)
    widget.setCheckable(True)
    widget.setStyleSheet(PRESSED_STYLE)
    viewer.changed.connect(lambda: widget.setChecked(viewer.tool == tool))
    return widget
