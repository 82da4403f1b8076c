"""The tabs beside the viewer, over the figures."""

from PyQt6.QtCore import Qt
from PyQt6.QtWidgets import QFrame, QScrollArea, QTabWidget

from ...models.session import Session
from ..controls.form import ClipForm
from ..exporting.panel import ExportPanel
from ..kit.builders import column
from ..kit.menu_bar import Menus
from ..kit.theme import TAB_STYLE
from .filters import FiltersPanel
from .findings import Findings
from .frame import FramePanel
from .gyro import GyroPanel
from .masks import MasksPanel
from .stabilize import SettingsPanel
from .time import TimePanel


class PanelsPane(ClipForm):
    """Every setting of the current clip, by its purpose."""

    def __init__(self, session: Session, menus: Menus) -> None:
        super().__init__(session)
        tabs = QTabWidget()
        tabs.setAccessibleName("Panels")
        tabs.setStyleSheet(TAB_STYLE)
        panels = {
            "&Stabilize": SettingsPanel(session),
            "F&rame": FramePanel(session),
            "&Gyro": GyroPanel(session),
            "&Masks": MasksPanel(session),
            "T&ime": TimePanel(session),
            "Fi&lters": FiltersPanel(session),
            "Expor&t": ExportPanel(session, menus),
        }
        for title, panel in panels.items():
            scroll_area = QScrollArea()
            scroll_area.setWidget(panel)
            scroll_area.setWidgetResizable(True)
            scroll_area.setFrameShape(QFrame.Shape.NoFrame)
            scroll_area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            tabs.addTab(scroll_area, title)
        layout = column(tabs, Findings(session))
        layout.setContentsMargins(0, 0, 0, 0)
        self.setLayout(layout)
        self.setFixedWidth(max(self.fontMetrics().horizontalAdvance("0") * 48, 365))
