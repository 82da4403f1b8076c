"""The page that shows while the project has clips: a header, and the panes."""

from collections.abc import Callable
from functools import partial

from PyQt6.QtCore import QSize, Qt
from PyQt6.QtGui import QResizeEvent, QShowEvent
from PyQt6.QtWidgets import QSplitter, QStackedWidget, QWidget

from ..models.session import Session
from .bin.pane import BinPane
from .exporting.actions import add_export_actions
from .header import Header
from .kit.builders import SPACING, column, container
from .kit.menu_bar import Menus
from .kit.preferences import Preferences
from .panels.pane import PanelsPane
from .queue.pane import QueuePane
from .timeline.pane import TimelinePane
from .viewer.pane import ViewerPane
from .viewer.viewer import Viewer

# Until a splitter is dragged, a pane has this share of the workspace, between a least and a most in lines.
FIRST_SIZES = {"bin": (0.195, 15, 25), "panels": (0.26, 23, 31), "timeline": (0.37, 11, 28)}
MIN_MIDDLE = 33  # lines. A pane at the side folds away sooner than leave the viewer narrower.
MIN_VIEWER = 21  # lines. The timeline grows with its lanes until the viewer's pane is as low as this,
TIMELINE_SHARE = 0.46  # or on a small screen to this share of the height.


class Workspace(QWidget):
    """A header, and under it the bin, the viewer over the timeline or the queue, and the panels."""

    def __init__(
        self,
        session: Session,
        menus: Menus,
        preferences: Preferences,
        viewer: Viewer,
        set_muted: Callable[[bool], object],
    ) -> None:
        super().__init__()
        self._preferences = preferences
        self._hidden = preferences.hidden_panes  # by the user
        self._sides = ["panels", "bin"]  # the second folds away if both do not fit
        add_export_actions(menus, session)
        self.bin = BinPane(session, menus)
        viewer_pane = _padded(ViewerPane(viewer, menus))
        self._lower = QStackedWidget()
        self._timeline = TimelinePane(session, menus, preferences, set_muted)
        self._timeline.outgrown.connect(self._arrange)
        self._timeline.scrubbed.connect(viewer.resume_tool)
        self._lower.addWidget(_padded(self._timeline))
        self._lower.addWidget(_padded(QueuePane(session)))
        panels = _padded(PanelsPane(session, menus))
        self._panes = {"bin": self.bin, "panels": panels, "timeline": self._lower}
        self._rows = self._splitter(Qt.Orientation.Vertical, viewer_pane, self._lower)
        self._columns = self._splitter(Qt.Orientation.Horizontal, self.bin, self._rows, panels)

        section = menus.section("View")
        self._queue = section.toggle("Queue", lambda _: self._arrange(), "Ctrl+U", "tray-full")
        self.layout_commands = view = section.submenu("Layout")
        self._toggles = {
            "bin": view.toggle("Show the bin", lambda _: None, "Ctrl+B", "dock-left"),
            "panels": view.toggle("Show the panels", lambda _: None, "F9", "dock-right"),
            "timeline": view.toggle("Show the timeline", lambda _: None),
        }
        for name, toggle in self._toggles.items():
            toggle.triggered.connect(partial(self.show_pane, name))
        view.add("Reset the layout", self._reset)
        session.events.subscribe(partial(self.show_pane, "panels"), "reveal")
        menus.actions["Filter clips by name"].triggered.connect(lambda: self.show_pane("bin"))

        header = Header(session, menus)
        self.areas = header, self.bin, viewer_pane, self._lower, panels  # in the order that F6 takes
        layout = column(header, self._columns)
        layout.setStretch(1, 1)
        layout.setSpacing(0)
        layout.setContentsMargins(0, 0, 0, 0)
        self.setLayout(layout)

    def show_pane(self, name: str, shown: bool = True) -> None:
        """Show or hide the "bin", the "panels" or the "timeline"."""
        self._hidden = self._hidden - {name} if shown else self._hidden | {name}
        self._preferences.hidden_panes = self._hidden
        if shown and name == "timeline":
            self._queue.setChecked(False)
        elif shown:
            self._sides.sort(key=lambda side: side != name)
        self._arrange()

    def minimumSizeHint(self) -> QSize:  # noqa: N802
        """It needs room for only one of the panes at the sides."""
        side = max(self._panes[name].minimumSizeHint().width() for name in self._sides)
        return QSize(self._least_middle() + side + 2, super().minimumSizeHint().height())

    def resizeEvent(self, event: QResizeEvent | None) -> None:  # noqa: N802
        self._arrange()

    def showEvent(self, event: QShowEvent | None) -> None:  # noqa: N802
        self._arrange()

    def _splitter(self, orientation: Qt.Orientation, *panes: QWidget) -> QSplitter:
        splitter = QSplitter(orientation)
        splitter.setChildrenCollapsible(False)
        splitter.setHandleWidth(1)  # Qt then lets it be grabbed from a little way off
        for pane in panes:
            splitter.addWidget(pane)
        splitter.splitterMoved.connect(lambda _, handle: self._remember_sizes(panes[handle - 1 : handle + 1]))
        return splitter

    def _remember_sizes(self, moved: tuple[QWidget, ...]) -> None:
        for name, pane in self._panes.items():
            if pane in moved:
                self._preferences.set_pane_size(name, pane.width() if name in self._sides else pane.height())

    def _reset(self) -> None:
        self._preferences.forget_panes()
        self._hidden, self._sides = set(), ["panels", "bin"]
        self.show_pane("timeline")

    def _least_middle(self) -> int:
        return max(self._rows.minimumSizeHint().width(), MIN_MIDDLE * self.fontMetrics().height())

    def _size_of(self, name: str, whole: int) -> int:
        share, least, most = FIRST_SIZES[name]
        line = self.fontMetrics().height()
        size = min(max(round(share * whole), least * line), most * line)
        if name == "timeline":
            room = max(whole - MIN_VIEWER * line, round(TIMELINE_SHARE * whole))
            size = max(size, min(self._timeline.wanted_height + 2 * SPACING, room))
        return self._preferences.pane_size(name) or size

    def _arrange(self) -> None:
        """Show the panes that are wanted and fit, at their sizes. The viewer has the rest."""
        room, widths = self.width() - self._least_middle() - 2, dict.fromkeys(self._sides, 0)
        for name in self._sides:
            least = self._panes[name].minimumSizeHint().width()
            if name not in self._hidden and least <= room:
                widths[name], room = least, room - least
        for name in filter(widths.get, self._sides):
            extra = min(max(self._size_of(name, self.width()) - widths[name], 0), room)
            widths[name], room = widths[name] + extra, room - extra
        for name, width in widths.items():
            self._panes[name].setVisible(bool(width))
            self._toggles[name].setChecked(bool(width))
        middle = self.width() - sum(width + 1 for width in widths.values() if width)
        self._columns.setSizes([widths["bin"], middle, widths["panels"]])

        shows_queue, shows_timeline = self._queue.isChecked(), "timeline" not in self._hidden
        self._lower.setCurrentIndex(shows_queue)
        self._lower.setVisible(shows_queue or shows_timeline)
        self._toggles["timeline"].setChecked(shows_timeline and not shows_queue)
        height = self._size_of("timeline", self._columns.height())
        self._rows.setSizes([max(self._columns.height() - height - 1, 1), height])


def _padded(pane: QWidget) -> QWidget:
    return container(column(pane), SPACING)
