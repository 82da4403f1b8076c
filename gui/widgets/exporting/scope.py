"""Which clips the Export tab is for."""

from PyQt6.QtWidgets import QWidget

from ...models.session import Session
from ..controls.labels import one_line
from ..kit.builders import TIGHT, button, row


class ExportScope(QWidget):
    """Counts the selected clips, and offers to select the rest."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._text = one_line(muted=True)
        self._select_all = button("Select all", session.bin.select_all, name="Select all clips to export")
        layout = row(self._text, self._select_all)
        layout.setStretch(0, 1)
        layout.setContentsMargins(TIGHT, 0, 0, 0)
        self.setLayout(layout)
        self.setFixedHeight(self._select_all.sizeHint().height())
        session.events.subscribe(self._refresh, "project", "selection")

    def _refresh(self) -> None:
        selected, total = self._session.bin.selected, len(self._session.project.clips)
        if len(selected) == 1:
            self._text.setText(f"{'Only for' if total > 1 else 'For'} {selected[0].name}")
        else:
            some = f"{len(selected)} of" if len(selected) < total else "all"
            self._text.setText(f"For {some} {total} clips")
        self._select_all.setVisible(len(selected) < total)
