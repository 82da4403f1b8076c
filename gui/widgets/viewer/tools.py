"""How each tool is named and shown, and the button that takes one up in a panel."""

from typing import NamedTuple

from PyQt6.QtWidgets import QPushButton

from ...models.session import Session
from ...models.viewer.tools import Tool
from ..kit.builders import button
from ..kit.icons import icon


class ToolInfo(NamedTuple):
    """A tool's words, icon and key."""

    name: str  # in the menu and the toolbar
    command: str  # on a panel's button
    icon: str
    key: str
    help: str


TOOLS = {
    None: ToolInfo("Select tool", "Select", "cursor-default-outline", "V", "Move, resize or delete a mark."),
    Tool.IGNORE: ToolInfo(
        "Ignore tool", "Ignore this", "selection-remove", "X", "Drag over a logo, a bonnet or water."
    ),
    Tool.HOLD: ToolInfo(
        "Hold tool",
        "Hold this",
        "pin-outline",
        "H",
        "Click a subject to steady it. Mark it in other frames to correct its track.",
    ),
    Tool.FOLLOW: ToolInfo(
        "Follow tool", "Follow this", "target-account", "T", "Click a subject for a narrower crop to follow."
    ),
    Tool.SCENE: ToolInfo(
        "Scene tool", "Choose the scene", "image-filter-hdr", "S", "Click the layer that is to stand still."
    ),
    Tool.CROP: ToolInfo("Crop tool", "Place the crop", "crop", "R", "Drag the crop to reframe."),
    Tool.HORIZON: ToolInfo(
        "Horizon tool", "Draw the horizon", "angle-acute", "N", "Drag a line along what should be level."
    ),
}


def tool_button(session: Session, tool: Tool) -> QPushButton:
    """A button that is down while the viewer has this tool."""
    info, tools = TOOLS[tool], session.tools
    help = f"{info.help} ({info.key})"
    widget = button(info.command, lambda: tools.take(None if tools.current == tool else tool), help)
    widget.setIcon(icon(info.icon))
    widget.setCheckable(True)
    session.events.subscribe(lambda: widget.setChecked(tools.current == tool), "tool")
    return widget
