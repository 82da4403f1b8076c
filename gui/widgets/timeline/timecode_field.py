"""The field that shows the playhead's timecode, and takes one to go to."""

from PyQt6.QtCore import Qt, QTimer
from PyQt6.QtGui import QFocusEvent, QKeyEvent
from PyQt6.QtWidgets import QLineEdit, QWidget

from stabilizer import SettingsError

from ...models.session import Session
from ..kit.builders import GAP, scaled_font, tooltip
from ..kit.keys import ENTER_KEYS


class TimecodeField(QLineEdit):
    """The playhead's timecode, to be typed over. After Enter or Escape it gives the keys to `timeline`."""

    def __init__(self, session: Session, timeline: QWidget) -> None:
        super().__init__()
        self._session = session
        self._timeline = timeline
        self._refusal = ""
        self.setFont(scaled_font(self, bold=True))
        self.setFixedWidth(self.fontMetrics().horizontalAdvance("00:00:00:000") + GAP)
        self.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.setAccessibleName("Timecode")
        self.setToolTip(
            tooltip("Type where to go (Ctrl+G): a timecode, a time such as 2.5s, or +10 for frames")
        )
        self.returnPressed.connect(self._go)
        session.events.subscribe(self._show_time, "playhead", "clip")

    def focusInEvent(self, event: QFocusEvent | None) -> None:  # noqa: N802
        super().focusInEvent(event)
        self.selectAll()
        if event and event.reason() == Qt.FocusReason.MouseFocusReason:
            QTimer.singleShot(0, self.selectAll)  # the click itself would undo it

    def focusOutEvent(self, event: QFocusEvent | None) -> None:  # noqa: N802
        super().focusOutEvent(event)
        if event and event.reason() != Qt.FocusReason.PopupFocusReason:
            self.setModified(False)
            self._show_time()

    def keyPressEvent(self, event: QKeyEvent | None) -> None:  # noqa: N802
        super().keyPressEvent(event)
        if event and event.key() in (*ENTER_KEYS, Qt.Key.Key_Escape):
            self._timeline.setFocus()
            event.accept()

    def _go(self) -> None:
        playhead, notices = self._session.playhead, self._session.notices
        if not self.isModified():
            return
        self.setModified(False)
        if notices.current and notices.current.text == self._refusal:
            notices.clear()
        try:
            time = self._session.timecode.parse(self.text(), playhead.time, playhead.duration)
        except SettingsError as error:
            self._refusal = str(error)
            notices.show_error(self._refusal)
        else:
            playhead.pause_in_frame(playhead.nearest_frame(time))

    def _show_time(self) -> None:
        self.setEnabled(bool(self._session.playhead.duration))
        if not self.isModified():
            self.setText(self._session.timecode.format(self._session.playhead.time))
            if self.hasFocus():
                self.selectAll()
