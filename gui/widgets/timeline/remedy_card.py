"""The card that says what a flag means, and offers its remedies."""

from functools import partial

from PyQt6.QtCore import Qt, pyqtSignal
from PyQt6.QtGui import QKeyEvent
from PyQt6.QtWidgets import QFrame, QWidget

from ...models.remedies import Remedy, explanation, remedies
from ...models.session import Session
from ...models.timeline.flags import Flag
from ..kit.builders import (
    ICON_SIZE,
    MARGIN,
    STRETCH,
    TIGHT,
    button,
    column,
    eliding_label,
    icon_button,
    label,
    row,
    with_role,
)
from ..kit.icons import icon
from ..kit.keys import ENTER_KEYS
from .lanes.flags import FLAG_ICONS

MOST_REMEDIES = 3


class RemedyCard(QFrame):
    """A flag's explanation and remedies. It lies over the lanes and is no dialog, so all keys still work."""

    changed = pyqtSignal(arguments=[])

    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(parent)
        self._session = session
        self.flag: Flag | None = None
        self._remedies: list[Remedy] = []
        self._icon, self._title, self._times = label(), label(bold=True), eliding_label(role="muted")
        self._sentence = label(wrap=True)
        self._buttons = [
            button("", partial(self._apply, index), name="Remedy") for index in range(MOST_REMEDIES)
        ]
        self._previous = icon_button("chevron-left", "Previous to check", partial(self._step, -1))
        self._next = icon_button("chevron-right", "Next to check", partial(self._step, 1))
        close = icon_button("close", "Close the remedies", partial(self.show_flag, None))
        heading = row(self._icon, self._title, self._times, self._previous, self._next, close)
        heading.setStretch(2, 1)
        layout = column(heading, self._sentence, row(*self._buttons, STRETCH))
        layout.setSpacing(TIGHT)
        layout.setContentsMargins(MARGIN, TIGHT, TIGHT, MARGIN - TIGHT)
        self.setLayout(layout)
        self.setAccessibleName("Remedies")
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # on a button, Space would not play
        self.setStyleSheet(
            "RemedyCard[role] { background: palette(window); border-color: palette(mid) }"
            "RemedyCard[role]:focus { border-color: palette(link) }"
        )
        with_role(self, "card").hide()
        session.events.subscribe(partial(self.show_flag, None), "clip")
        session.events.subscribe(self._follow_plan, "plan", "project")

    def show_flag(self, flag: Flag | None) -> None:
        self.flag = flag
        if flag:
            self._fill(flag)
        elif self.isAncestorOf(self.focusWidget()) and (timeline := self.parentWidget()):
            timeline.setFocus()
        self.setVisible(flag is not None)
        self.changed.emit()

    def keyPressEvent(self, event: QKeyEvent | None) -> None:  # noqa: N802
        """Enter leads on to the first button."""
        if event and event.key() in ENTER_KEYS and self.hasFocus() and self._remedies:
            self._buttons[0].setFocus()
        else:
            super().keyPressEvent(event)

    def _fill(self, flag: Flag) -> None:
        timecode, flags = self._session.timecode, self._session.flags.all
        self._icon.setPixmap(icon(*FLAG_ICONS[flag.kind]).pixmap(ICON_SIZE))
        self._title.setText(flag.title)
        self._times.setText(" to ".join(dict.fromkeys(map(timecode.format, (flag.start, flag.end)))))
        self._sentence.setText(explanation(flag))
        self.setAccessibleDescription(f"{flag.title}. {explanation(flag)}")
        self._remedies = remedies(self._session, flag)
        for index, each in enumerate(self._buttons):
            text = self._remedies[index].text if index < len(self._remedies) else ""
            each.setText(text)
            each.setAccessibleName(text or "Remedy")
            each.setVisible(bool(text))
        for arrow in self._previous, self._next:
            arrow.setEnabled(len(flags) > 1)

    def _apply(self, index: int) -> None:
        remedy = self._remedies[index]
        self.show_flag(None)
        remedy.apply()

    def _step(self, direction: int) -> None:
        flags = self._session.flags.all
        if self.flag in flags:
            flag = flags[(flags.index(self.flag) + direction) % len(flags)]
            self._session.playhead.pause_at(flag.start)
            self.show_flag(flag)

    def _follow_plan(self) -> None:
        if self.flag:
            self.show_flag(self._session.flags.like(self.flag))
