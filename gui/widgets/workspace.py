"""The window's two pages: the welcome page, and the workspace for a clip."""

from collections.abc import Mapping

from PyQt6.QtCore import QEvent, QSignalBlocker, Qt
from PyQt6.QtGui import QAction, QIcon
from PyQt6.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QFrame,
    QScrollArea,
    QSizePolicy,
    QTabWidget,
    QToolButton,
    QWidget,
)

from ..models.formatting import format_time
from ..models.session import Session
from .builders import STRETCH, button, column, container, label, row, tooltip
from .commands import Commands
from .icons import transport_icons
from .panels.export import ExportPanel
from .panels.filters import FiltersPanel
from .panels.findings import Findings
from .panels.frame import FramePanel
from .panels.gyro import GyroPanel
from .panels.masks import MasksPanel
from .panels.stabilize import SettingsPanel
from .panels.time import TimePanel
from .status import ProgressIndicator
from .theme import PRIMARY_BUTTON_STYLE, TAB_STYLE, TOOL_BUTTON_STYLE
from .timeline import Timeline
from .viewer import Viewer, ViewMode
from .viewer_overlays import ViewerOverlay

TRANSPORT_ACTIONS = ("Previous frame", "Play or pause", "Next frame", "Loop", "Set in point", "Set out point")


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
    """The page for the current clip: a header, the viewer over a toolbar and the timeline, and the panels.

    The toolbar shows some of the menus' `actions`.
    """

    def __init__(
        self, session: Session, commands: Commands, viewer: Viewer, actions: Mapping[str, QAction]
    ) -> None:
        super().__init__()
        self._session = session
        self._actions = actions
        self._playing = False
        self._clip_list = QComboBox()
        self._description = label()
        self._time = label()
        self.export_panel = ExportPanel(session, commands)
        self._draw_icons()

        header = self._build_header(commands)
        player = column(viewer, self._build_toolbar(), Timeline(session))
        player.setStretch(0, 1)
        layout = column(header, row(player, self._build_panels(viewer)))
        layout.setContentsMargins(0, 0, 0, 0)
        self.setLayout(layout)
        session.events.subscribe(self._show_clips, "project", "clip")
        session.events.subscribe(self._show_playhead, "playhead")

    def changeEvent(self, event: QEvent | None) -> None:  # noqa: N802
        if event and event.type() == QEvent.Type.PaletteChange:
            self._draw_icons()

    def _build_header(self, commands: Commands) -> QBoxLayout:
        self._clip_list.setAccessibleName("Clip")
        self._clip_list.setFixedWidth(240)
        self._clip_list.activated.connect(self._session.select_clip)
        self._description.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        export = button("Export", commands.export, "Write the steadied clip. The Export tab has the choices.")
        export.setStyleSheet(PRIMARY_BUTTON_STYLE)
        add_clips = button("Add clips…", commands.browse)
        header = row(self._clip_list, add_clips, self._description, ProgressIndicator(self._session), export)
        header.setStretch(2, 1)
        return header

    def _build_toolbar(self) -> QBoxLayout:
        def buttons(*names: str) -> list[QToolButton]:
            return [_tool_button(self._actions[name]) for name in names]

        self._time.setContentsMargins(8, 0, 8, 0)
        toolbar = row(
            *buttons(*TRANSPORT_ACTIONS),
            self._time,
            STRETCH,
            *buttons(*ViewMode),
            STRETCH,
            *buttons("Zoom to 100%", *ViewerOverlay),
        )
        toolbar.setSpacing(0)
        return toolbar

    def _build_panels(self, viewer: Viewer) -> QWidget:
        tabs = QTabWidget()
        tabs.setAccessibleName("Panels")
        tabs.setStyleSheet(TAB_STYLE)
        panels = {
            "&Stabilize": SettingsPanel(self._session),
            "F&rame": FramePanel(self._session, viewer),
            "&Gyro": GyroPanel(self._session),
            "&Masks": MasksPanel(self._session, viewer),
            "T&ime": TimePanel(self._session),
            "Fi&lters": FiltersPanel(self._session),
            "Expor&t": self.export_panel,
        }
        for title, panel in panels.items():
            scroll_area = QScrollArea()
            scroll_area.setWidget(panel)
            scroll_area.setWidgetResizable(True)
            scroll_area.setFrameShape(QFrame.Shape.NoFrame)
            scroll_area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            tabs.addTab(scroll_area, title)
        side = container(column(tabs, Findings(self._session)))
        side.setFixedWidth(max(self.fontMetrics().horizontalAdvance("0") * 48, 365))
        return side

    def _show_clips(self) -> None:
        clips = self._session.project.clips
        with QSignalBlocker(self._clip_list):
            self._clip_list.clear()
            for index, clip in enumerate(clips):
                self._clip_list.addItem(clip.name)
                if clip is self._session.clip:
                    self._clip_list.setCurrentIndex(index)
                    self._clip_list.setToolTip("".join(tooltip(str(part)) for part in clip.parts))
        phrases = []
        if len(clips) > 1:
            phrases.append(f"Clip {self._clip_list.currentIndex() + 1} of {len(clips)}")
        if summary := self._session.preview.clip_summary:
            phrases.append(summary.description)
        self._description.setText(": ".join(phrases))

    def _show_playhead(self) -> None:
        playhead = self._session.playhead
        self._time.setText(f"{format_time(playhead.time)} / {format_time(playhead.duration)}")
        if self._playing != bool(playhead.speed):
            self._playing = bool(playhead.speed)
            self._draw_icons()

    def _draw_icons(self) -> None:
        icons = transport_icons(self.palette().text().color())
        self._actions["Play or pause"].setIcon(icons["pause" if self._playing else "play"])
        self._actions["Previous frame"].setIcon(icons["previous"])
        self._actions["Next frame"].setIcon(icons["next"])


def _tool_button(action: QAction) -> QToolButton:
    action.setToolTip(f"{action.text()} ({action.shortcut().toString()})")
    widget = QToolButton()
    widget.setDefaultAction(action)
    widget.setAccessibleName(action.text())
    widget.setStyleSheet(TOOL_BUTTON_STYLE)
    return widget
