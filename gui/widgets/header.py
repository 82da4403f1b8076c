"""The bar over the panes."""

from PyQt6.QtWidgets import QFrame, QSizePolicy

from ..models.session import Session
from .exporting.actions import export_button
from .kit.builders import MARGIN, SPACING, TIGHT, action_button, eliding_label, row, tooltip
from .kit.menu_bar import Menus

MAX_NAME_LENGTH = 40  # characters, at about their usual width


class Header(QFrame):
    """The buttons for the panes, undo and export, around the current clip's name and description."""

    def __init__(self, session: Session, menus: Menus) -> None:
        super().__init__()
        self.setObjectName("header")
        self._session = session
        self._name, self._description = eliding_label(role="heading"), eliding_label(role="muted")
        self._name.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Preferred)
        actions = menus.actions
        history = row(action_button(actions["Undo"]), action_button(actions["Redo"]))
        history.setSpacing(TIGHT)
        history.setContentsMargins(SPACING, 0, MARGIN, 0)
        layout = row(
            action_button(actions["Show the bin"]),
            history,
            self._name,
            self._description,
            action_button(actions["Queue"], with_text=True),
            export_button(menus, session),
            action_button(actions["Show the panels"]),
        )
        layout.setStretchFactor(self._description, 1)
        layout.setContentsMargins(MARGIN, TIGHT, MARGIN, SPACING)
        self.setLayout(layout)
        session.events.subscribe(self._refresh, "project", "clip")

    def _refresh(self) -> None:
        clip, summary = self._session.clip, self._session.preview.clip_summary
        name = self._session.bin.listing.name(clip) if clip else ""
        self._name.ensurePolished()
        metrics = self._name.fontMetrics()
        width = min(metrics.horizontalAdvance(name), MAX_NAME_LENGTH * metrics.averageCharWidth())
        self._name.setFixedWidth(width + MARGIN)
        self._name.setText(name)
        self._name.setToolTip(tooltip(str(clip.source)) if clip else "")
        self._description.setText(summary.description if summary else "")
