"""How the models tell the widgets of a change."""

from collections import defaultdict
from collections.abc import Callable
from typing import Literal

EventName = Literal[
    "project",  # the clips, their settings, or which is the current one
    "clip",  # the current clip's summary
    "thumbnails",
    "bin",  # the order of its rows, or its filter
    "sources",  # any clip's poster, or whether its files can be read
    "looks",  # the saved ones
    "selection",  # the clips that are selected in the bin
    "analysis",  # that of the current clip began, advanced or ended
    "analyses",  # any clip's AnalysisStatus
    "plan",  # the camera path
    "shake",  # the figure for the shake removed
    "frame",  # the one for the viewer
    "playhead",
    "view",  # the timeline's zoom or scroll
    "tool",  # the one in hand, or the mark that is selected
    "masks",  # the mask images that have been read
    "reveal",  # a setting is to be brought into view
    "queue",
    "export",  # the names that one would get, or whether the plug-ins are installed
    "notice",
    "devices",
    "closing",  # nothing of the user's is left to be written
]


class EventBus:
    """Calls listeners by the name of what changed. They get no arguments, and read the models themselves."""

    def __init__(self) -> None:
        self._listeners: dict[EventName, list[Callable[[], object]]] = defaultdict(list)

    def subscribe(self, listener: Callable[[], object], *events: EventName) -> None:
        for event in events:
            self._listeners[event].append(listener)

    def emit(self, *events: EventName) -> None:
        """One that listens for several of these is called once, for the last."""
        listeners = [listener for event in events for listener in self._listeners[event]]
        for listener in reversed(dict.fromkeys(reversed(listeners))):
            listener()

    def unsubscribe_all(self) -> None:
        self._listeners.clear()
