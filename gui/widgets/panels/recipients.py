"""Which clip the panels edit."""

from PyQt6.QtWidgets import QWidget

from ...models.session import Session
from ..controls.labels import one_line
from ..kit.builders import TIGHT, button, row, tooltip

HELP = "Give the other selected clips these settings. Each keeps its own range, marks, keyframes and framing."


class Recipients(QWidget):
    """Names the current clip. If others are selected too, one click gives them its settings."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._name = one_line(muted=True)
        self._name.setAccessibleName("Clip being edited")
        self._apply = button("Apply", session.sharing.apply_to_selected, HELP, "Apply to the selected clips")
        layout = row(self._name, self._apply)
        layout.setStretch(0, 1)
        layout.setContentsMargins(TIGHT, 0, 0, 0)
        self.setLayout(layout)
        self.setFixedHeight(self._apply.sizeHint().height())
        session.events.subscribe(self._refresh, "project", "selection")

    def _refresh(self) -> None:
        if clip := self._session.clip:
            others = len(self._session.bin.selected) - 1
            self._name.setText(f"Editing only {clip.name}" if others else f"Editing {clip.name}")
            self._name.setToolTip(tooltip(self._name.text()))
            self._apply.setText(f"Apply to {others} more")
            self._apply.setVisible(others > 0)
