"""The line over the tabs, which says which clips they edit."""

from PyQt6.QtWidgets import QPushButton, QWidget

from ...models.session import Session
from ..kit.builders import TIGHT, button, eliding_label, row, tooltip

HELP = "Give the other selected clips these settings. Each keeps its own range, marks, keyframes and framing."


class _Scope(QWidget):
    """A text, and a button that widens the scope."""

    def __init__(self, session: Session, widen: QPushButton) -> None:
        super().__init__()
        self._session = session
        self._text, self._button = eliding_label(role="muted"), widen
        layout = row(self._text, widen)
        layout.setStretch(0, 1)
        layout.setContentsMargins(TIGHT, 0, 0, 0)
        self.setLayout(layout)
        self.setFixedHeight(widen.sizeHint().height())
        session.events.subscribe(self._refresh, "project", "selection")

    def _refresh(self) -> None:
        raise NotImplementedError


class EditScope(_Scope):
    """Names the current clip. If others are selected too, one click gives them its settings."""

    def __init__(self, session: Session) -> None:
        super().__init__(
            session, button("Apply", session.sharing.apply_to_selected, HELP, "Apply to the selected clips")
        )
        self._text.setAccessibleName("Clip being edited")

    def _refresh(self) -> None:
        if clip := self._session.clip:
            others, name = len(self._session.bin.selected) - 1, self._session.bin.listing.name(clip)
            self._text.setText(f"Editing only {name}" if others else f"Editing {name}")
            self._text.setToolTip(tooltip(self._text.text()))
            self._button.setText(f"Apply to {others} more")
            self._button.setVisible(others > 0)


class ExportScope(_Scope):
    """Counts the selected clips, and offers to select the rest."""

    def __init__(self, session: Session) -> None:
        super().__init__(
            session, button("Select all", session.bin.select_all, name="Select all clips to export")
        )

    def _refresh(self) -> None:
        selected, total = self._session.bin.selected, len(self._session.project.clips)
        if len(selected) == 1:
            self._text.setText(f"{'Only for' if total > 1 else 'For'} {selected[0].name}")
        else:
            some = f"{len(selected)} of" if len(selected) < total else "all"
            self._text.setText(f"For {some} {total} clips")
        self._button.setVisible(len(selected) < total)
