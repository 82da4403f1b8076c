"""The tabs beside the viewer, over the figures."""

from collections.abc import Sequence
from functools import partial

from PyQt6.QtCore import QSize, Qt
from PyQt6.QtGui import QResizeEvent
from PyQt6.QtWidgets import QFrame, QScrollArea, QSizePolicy, QTabWidget, QWidget

from ...models.session import Session
from ..controls.form import ClipForm, Control
from ..controls.large_button import LargeButton
from ..exporting.panel import ExportPanel
from ..kit.builders import TIGHT, column, container, row
from ..kit.icons import icon
from ..kit.menu_bar import Menus
from .camera import CameraPanel
from .filters import FiltersPanel
from .findings import Findings
from .frame import FramePanel
from .revealing import Revealer
from .scope import EditScope, ExportScope
from .stabilize import StabilizePanel
from .subjects import SubjectsPanel
from .tab_bar import IconTabBar
from .time import TimePanel

LEAST_WIDTH, USUAL_WIDTH = 20, 22.5  # in lines of text
FULL_HEIGHT = 33  # lines. In less, the styles would push the slider out of view


class PanelsPane(ClipForm):
    """Every setting of the current clip, by its purpose."""

    def __init__(self, session: Session, menus: Menus) -> None:
        super().__init__(session)
        self._tabs, self._bar = QTabWidget(), IconTabBar()
        self._tabs.setAccessibleName("Panels")
        self._tabs.setTabBar(self._bar)
        self._tabs.setDocumentMode(True)  # or the bar would not span the pane
        commands = menus.section("View").submenu("Go to a panel")
        for number, (title, icon_name, panel) in enumerate(
            [
                ("Stabilize", "video-stabilization", StabilizePanel(session)),
                ("Frame", "crop", FramePanel(session)),
                ("Subject", "target-account", SubjectsPanel(session)),
                ("Time", "clock-outline", TimePanel(session)),
                ("Camera", "camera-outline", CameraPanel(session)),
                ("Filters", "auto-fix", FiltersPanel(session)),
                ("Export", "export-variant", ExportPanel(session, menus)),
            ],
            1,
        ):
            action = commands.add(
                f"{title} panel", partial(session.reveal, title), f"Ctrl+{number}", icon_name
            )
            self._bar.setTabToolTip(self._add_tab(title, icon_name, panel), action.toolTip())
        edit_scope, export_scope = EditScope(session), ExportScope(session)
        export_scope.hide()

        def show_whose(index: int) -> None:
            """The Export tab, which is the last, edits all the selected clips."""
            is_export = index == self._tabs.count() - 1
            edit_scope.setVisible(not is_export)
            export_scope.setVisible(is_export)

        self._tabs.currentChanged.connect(show_whose)
        layout = column(container(row(edit_scope, export_scope)), self._tabs, Findings(session))
        layout.setStretch(1, 1)
        layout.setSpacing(TIGHT)
        layout.setContentsMargins(0, 0, 0, 0)
        self.setLayout(layout)
        revealer = Revealer(self._tabs)
        session.events.subscribe(lambda: revealer.reveal(session.revealed), "reveal")

    def resizeEvent(self, event: QResizeEvent | None) -> None:  # noqa: N802
        for button in self.findChildren(LargeButton):
            button.set_compact(self.height() < FULL_HEIGHT * self.fontMetrics().height())

    def sizeHint(self) -> QSize:  # noqa: N802
        return QSize(round(USUAL_WIDTH * self.fontMetrics().height()), super().sizeHint().height())

    def minimumSizeHint(self) -> QSize:  # noqa: N802
        width = max(LEAST_WIDTH * self.fontMetrics().height(), self._bar.minimumSizeHint().width())
        return QSize(width, super().minimumSizeHint().height())

    def _add_tab(self, title: str, icon_name: str, panel: QWidget) -> int:
        page = QScrollArea()
        page.setObjectName(title)
        page.setWidget(panel)
        page.setWidgetResizable(True)
        page.setFrameShape(QFrame.Shape.NoFrame)
        page.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        page.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        page.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        if bar := page.verticalScrollBar():  # it keeps its room, but shows only when there is more
            bar.setEnabled(False)
            bar.rangeChanged.connect(lambda _, most: bar.setEnabled(most > 0))
        panel.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        if layout := panel.layout():
            layout.setContentsMargins(TIGHT, 3 * TIGHT, 0, TIGHT)
        index = self._tabs.addTab(page, icon(icon_name), title)
        parts: Sequence[Control | ExportPanel] = (
            [panel] if isinstance(panel, ExportPanel) else panel.findChildren(Control)
        )
        self.session.events.subscribe(  # after the panel's controls, so they are up to date
            lambda: self._bar.show_sign(index, not all(part.is_default for part in parts)), "project"
        )
        return index
