"""The bin: the list of clips, and its buttons."""

from PyQt6.QtCore import QSignalBlocker
from PyQt6.QtWidgets import QListWidget, QWidget

from ...models.session import Session
from ..kit.builders import STRETCH, action_button, column, list_items, row
from ..kit.menu_bar import Menus
from .actions import add_clip_actions


class BinPane(QWidget):
    """The project's clips."""

    def __init__(self, session: Session, menus: Menus) -> None:
        super().__init__()
        self._session = session
        add_clip_actions(menus, session, self)
        self._list = QListWidget()
        self._list.setAccessibleName("Clips")
        self._list.currentRowChanged.connect(lambda index: session.bin.show(session.bin.clips[index]))
        buttons = (action_button(menus.actions[name]) for name in ("Open", "Apply to all"))
        layout = column(row(*buttons, STRETCH), self._list)
        layout.setContentsMargins(0, 0, 0, 0)
        self.setLayout(layout)
        session.events.subscribe(self._refresh, "project")

    def _refresh(self) -> None:
        clips = self._session.bin.clips
        with QSignalBlocker(self._list):
            for item, clip in zip(list_items(self._list, len(clips)), clips, strict=True):
                item.setText(clip.name)
                if clip is self._session.clip:
                    self._list.setCurrentItem(item)
