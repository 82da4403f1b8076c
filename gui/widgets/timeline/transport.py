"""The bar under the viewer."""

from PyQt6.QtWidgets import QWidget

from ...models.formatting import format_time
from ...models.session import Session
from ..kit.builders import STRETCH, action_button, label, row
from ..kit.icons import icon
from ..kit.menu_bar import Menus

ACTIONS = "Previous frame", "Play or pause", "Next frame", "Loop", "Mute", "Set in point", "Set out point"


class TransportBar(QWidget):
    """The playhead's time, and the buttons for playback."""

    def __init__(self, session: Session, menus: Menus) -> None:
        super().__init__()
        self._playhead = session.playhead
        self._play = menus.actions["Play or pause"]
        self._time = label()
        layout = row(self._time, STRETCH, *(action_button(menus.actions[name]) for name in ACTIONS), STRETCH)
        layout.setContentsMargins(0, 0, 0, 0)
        self.setLayout(layout)
        session.events.subscribe(self._refresh, "playhead")

    def _refresh(self) -> None:
        self._time.setText(f"{format_time(self._playhead.time)} / {format_time(self._playhead.duration)}")
        self._play.setIcon(icon("pause" if self._playhead.speed else "play"))
