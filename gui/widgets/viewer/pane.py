"""The viewer with its toolbar, and its commands in the menus."""

from PyQt6.QtGui import QHideEvent
from PyQt6.QtWidgets import QWidget

from ..kit.builders import column, container
from ..kit.menu_bar import Menus
from .actions import add_tool_actions, add_view_actions
from .full_screen import FullScreen
from .toolbar import ViewerToolbar
from .viewer import Viewer


class ViewerPane(QWidget):
    """The viewer, under the buttons that choose its tool and what it shows."""

    def __init__(self, viewer: Viewer, menus: Menus) -> None:
        super().__init__()
        home = container(column(viewer))
        self._full_screen = FullScreen(viewer.session, menus, viewer, home)
        add_tool_actions(menus, viewer.session)
        add_view_actions(menus, viewer, self._full_screen.toggle)
        viewer.double_clicked.connect(self._full_screen.toggle)
        layout = column(ViewerToolbar(viewer, menus), home)
        layout.setStretch(1, 1)
        layout.setContentsMargins(0, 0, 0, 0)
        self.setLayout(layout)

    def hideEvent(self, event: QHideEvent | None) -> None:  # noqa: N802
        if event and not event.spontaneous():  # the last clip has gone, or the window closes
            self._full_screen.leave()
