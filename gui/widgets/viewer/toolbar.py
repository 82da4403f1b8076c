"""The row of buttons over the viewer."""

from collections.abc import Iterable

from PyQt6.QtCore import Qt
from PyQt6.QtGui import QResizeEvent
from PyQt6.QtWidgets import QFrame, QMenu, QToolButton, QWidget

from ..kit.builders import (
    ICON_SIZE,
    STRETCH,
    TIGHT,
    action_button,
    container,
    menu_button,
    row,
    with_role,
)
from ..kit.icons import icon
from ..kit.menu_bar import Menus
from .actions import FULL_SCREEN, ZOOMS
from .overlays import GRIDS, ON_ORIGINAL
from .tools import TOOLS
from .viewer import Viewer
from .viewport import ViewMode


class ViewerToolbar(QWidget):
    """The tools on the left, and on the right the views and the ways to look at them."""

    def __init__(self, viewer: Viewer, menus: Menus) -> None:
        super().__init__()
        self._viewer, self._actions = viewer, menus.actions
        self._overlays = {
            ON_ORIGINAL: self._menu_button("layers-outline", "Overlays", ON_ORIGINAL),
            GRIDS: self._menu_button("grid", "Grid", GRIDS),
        }
        for widget in self._overlays.values():
            widget.setCheckable(True)
        views = {mode: action_button(self._actions[mode]) for mode in ViewMode}
        self._worded = views[ViewMode.RESULT], views[ViewMode.ORIGINAL]  # no icon tells these apart well
        self._zoom = self._menu_button("magnify", "Zoom of the picture", ZOOMS)
        self._zoom.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextOnly)
        self._zoom.setFixedWidth(self.fontMetrics().horizontalAdvance("1600%") + 5 * TIGHT)
        for widget in *self._worded, self._zoom:
            widget.setFixedHeight(self._overlays[GRIDS].sizeHint().height())
        layout = row(
            *(action_button(self._actions[info.name]) for info in TOOLS.values()),
            _separator(),
            STRETCH,
            *views.values(),
            _separator(),
            *self._overlays.values(),
            self._zoom,
            action_button(self._actions[FULL_SCREEN]),
        )
        layout.setSpacing(1)
        layout.setContentsMargins(0, 0, 0, 0)
        self.setLayout(layout)
        self.setMinimumWidth(layout.minimumSize().width())
        self.setAccessibleName("Viewer's toolbar")
        viewer.changed.connect(self._refresh)
        self._refresh()

    def resizeEvent(self, event: QResizeEvent | None) -> None:  # noqa: N802
        """Use words for the two main views, where there is room."""
        words = sum(self.fontMetrics().horizontalAdvance(widget.text()) for widget in self._worded)
        fits, style = self.width() >= self.minimumWidth() + words, Qt.ToolButtonStyle
        for widget in self._worded:
            widget.setToolButtonStyle(style.ToolButtonTextOnly if fits else style.ToolButtonIconOnly)

    def _menu_button(self, icon_name: str, name: str, commands: Iterable[str]) -> QToolButton:
        menu = QMenu(self)
        menu.addActions(self._actions[command] for command in commands)
        widget = menu_button(menu, name, icon(icon_name))
        widget.clicked.connect(self._refresh)  # only its overlays may tick it
        return widget

    def _refresh(self) -> None:
        zoom = self._viewer.viewport.zoom
        self._zoom.setText(f"{zoom:.0%}" if zoom else "Fit")
        for overlays, widget in self._overlays.items():
            widget.setChecked(not self._viewer.overlays.isdisjoint(overlays))


def _separator() -> QWidget:
    line = with_role(QFrame(), "line")
    line.setFixedSize(1, ICON_SIZE)
    return container(row(line), TIGHT)
