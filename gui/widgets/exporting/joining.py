"""Writing the selected clips as one video."""

from PyQt6.QtWidgets import QWidget

from stabilizer.settings.values import TRANSITIONS, Choice, Number

from ...models.session import Session
from ...models.wording.formatting import count_clips
from ...models.wording.settings import TRANSITION_LABELS
from ...models.wording.words import Words
from ..controls.labels import hint
from ..controls.value import ValueControl
from ..kit.builders import button, column


class Joining(QWidget):
    """The transition, its length, and the button."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._transition, self._seconds = TRANSITIONS[0], 1.0
        words = Words("Transition", "How one clip gives way to the next.", TRANSITION_LABELS)
        self._transitions = ValueControl(words, Choice(TRANSITIONS), self._transition, self._set_transition)
        words = Words("Its length", "How long two clips overlap. 0 is a plain cut.", span=(0, 3), step=0.1)
        self._length = ValueControl(words, Number(0, 60, "seconds"), self._seconds, self._set_seconds)
        self._join = button("", self._export, name="Join the selected clips")
        about = hint(
            "The selected clips become one video, in the project's order and with the first one's preset."
        )
        layout = column(about, self._transitions, self._length, self._join)
        layout.setContentsMargins(0, 0, 0, 0)
        self.setLayout(layout)

    def refresh(self) -> None:
        count = len(self._session.bin.selected)
        self._join.setEnabled(count > 1)
        self._join.setText(f"Join {count_clips(count)}" if count > 1 else "Select several clips to join")

    def _set_transition(self, name: str) -> None:
        self._transition = name
        self._transitions.show_value(name)

    def _set_seconds(self, seconds: float) -> None:
        self._seconds = seconds
        self._length.show_value(seconds)

    def _export(self) -> None:
        self._session.exports.export_joined(self._transition, self._seconds)
