"""The window's two pages: the welcome page, and the workspace."""

from collections.abc import Callable

from PyQt6.QtCore import Qt
from PyQt6.QtGui import QIcon
from PyQt6.QtWidgets import QSizePolicy, QSplitter, QStackedWidget, QWidget

from ..models.session import Session
from .bin.pane import BinPane
from .commands import Commands
from .exporting.actions import add_export_actions, export_button
from .exporting.queue import QueuePane
from .kit.builders import STRETCH, action_button, button, column, container, label, row
from .kit.menu_bar import Menus
from .kit.theme import PRIMARY_BUTTON_STYLE
from .panels.pane import PanelsPane
from .status import ProgressIndicator
from .timeline.pane import TimelinePane
from .viewer.pane import ViewerPane
from .viewer.viewer import Viewer


def welcome_page(commands: Commands, icon: QIcon) -> QWidget:
    """The page that shows while the project has no clips."""
    logo = label()
    logo.setPixmap(icon.pixmap(96))
    title = label("Drop a shaky clip here", bold=True)
    font = title.font()
    font.setPointSizeF(font.pointSizeF() * 2)
    title.setFont(font)
    about = label("It is steadied at once. Then press Export. Your original is never changed.")
    browse = button("Open a clip…", commands.browse)
    browse.setStyleSheet(PRIMARY_BUTTON_STYLE)
    sample = button("Try the sample clip", commands.open_sample)
    sample.setMinimumSize(sample.sizeHint().width() + 24, browse.sizeHint().height())
    centred = (row(STRETCH, widget, STRETCH) for widget in (logo, title, about))
    layout = column(STRETCH, *centred, row(STRETCH, browse, sample, STRETCH), STRETCH)
    layout.setSpacing(16)
    return container(layout)


class Workspace(QWidget):
    """A header, and under it the bin, the viewer over the timeline or the queue, and the panels."""

    def __init__(
        self, session: Session, menus: Menus, viewer: Viewer, set_muted: Callable[[bool], object]
    ) -> None:
        super().__init__()
        self._session = session
        self._description = label()
        self._description.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        add_export_actions(menus, session)
        bin_pane, viewer_pane = BinPane(session, menus), ViewerPane(viewer, menus)
        lower = QStackedWidget()
        lower.addWidget(TimelinePane(session, menus, set_muted))
        lower.addWidget(QueuePane(session))
        queue = menus.section("View").toggle("Queue", lower.setCurrentIndex, "Ctrl+U", "tray-full")

        middle = QSplitter(Qt.Orientation.Vertical)
        middle.addWidget(viewer_pane)
        middle.addWidget(lower)
        middle.setStretchFactor(0, 1)
        panes = QSplitter()
        for pane in bin_pane, middle, PanelsPane(session, menus):
            panes.addWidget(pane)
        panes.setStretchFactor(1, 1)
        header = row(
            self._description,
            ProgressIndicator(session),
            action_button(queue, with_text=True),
            export_button(menus, session),
        )
        header.setStretch(0, 1)
        layout = column(header, panes)
        layout.setStretch(1, 1)
        layout.setContentsMargins(0, 0, 0, 0)
        self.setLayout(layout)
        session.events.subscribe(self._show_clip, "project", "clip")

    def _show_clip(self) -> None:
        clip, summary = self._session.clip, self._session.preview.clip_summary
        self._description.setText(f"{clip.name}: {summary.description}" if clip and summary else "")
