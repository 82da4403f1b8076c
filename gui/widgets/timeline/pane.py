"""The transport bar and the timeline, with their commands in the menus."""

from collections.abc import Callable

from PyQt6.QtWidgets import QWidget

from ...models.session import Session
from ..kit.builders import column
from ..kit.menu_bar import Menus
from .actions import add_edit_actions, add_playback_actions
from .timeline import Timeline
from .transport import TransportBar


class TimelinePane(QWidget):
    """All that lies under the viewer."""

    def __init__(self, session: Session, menus: Menus, set_muted: Callable[[bool], object]) -> None:
        super().__init__()
        add_playback_actions(menus, session, set_muted)
        add_edit_actions(menus, session)
        layout = column(TransportBar(session, menus), Timeline(session))
        layout.setContentsMargins(0, 0, 0, 0)
        self.setLayout(layout)
