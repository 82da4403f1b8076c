"""The tool in hand, which says what the mouse does in the viewer."""

from enum import StrEnum

from ..events import EventBus
from ..playhead import Playhead


class Tool(StrEnum):
    """The value of one that marks a region is the name of the setting that gets it."""

    IGNORE = "ignore"
    HOLD = "hold"
    FOLLOW = "follow"
    SCENE = "scene"  # it chooses the layer that is the scene
    CROP = "crop"  # it moves the crop
    HORIZON = "horizon"  # it sets the roll by a line


class ToolChoice:
    """The Tool that the user has taken up, if any."""

    def __init__(self, events: EventBus, playhead: Playhead) -> None:
        self.current: Tool | None = None
        self._events = events
        self._playhead = playhead

    def take(self, tool: Tool | None) -> None:
        """Take up a tool, at a frame that it can work on, or put it down."""
        self.current = tool
        if tool and tool != Tool.IGNORE:
            self._playhead.enter_range()
        self._events.emit("tool")
