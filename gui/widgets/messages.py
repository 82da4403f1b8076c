"""The list of all notices so far."""

from PyQt6.QtGui import QColor, QIcon, QTextBlockFormat, QTextCharFormat
from PyQt6.QtWidgets import QApplication, QTextEdit, QWidget

from ..models.notices import Notice, NoticeBoard
from .kit.builders import MARGIN, button
from .kit.icons import icon
from .kit.sheet import Sheet
from .kit.theme import ACCENT, ERROR, SUCCESS, colours


def notice_icon(notice: Notice) -> QIcon:
    if notice.is_error:
        return icon("alert-circle", ERROR)
    return icon("check-circle", SUCCESS) if notice.output else icon("information", ACCENT)


class MessageList(Sheet):
    """The notices in full, the latest first, as text that can be selected."""

    def __init__(self, parent: QWidget, notices: NoticeBoard) -> None:
        self._text = text = QTextEdit()
        text.setReadOnly(True)
        text.setAccessibleName("All messages")
        text.setPlaceholderText("There have been no messages.")
        super().__init__(parent, "Messages", text, button("Copy all", self._copy), size=(90, 24))
        cursor, paragraph = text.textCursor(), QTextBlockFormat()
        paragraph.setBottomMargin(MARGIN)
        for time, notice in reversed(notices.history):
            if not cursor.atStart():
                cursor.insertBlock()
            cursor.setBlockFormat(paragraph)
            cursor.insertText(f"{time:%H:%M:%S}  ", _coloured(colours().muted))
            cursor.insertText("Error: " * notice.is_error, _coloured(colours().error))
            cursor.insertText(notice.text, QTextCharFormat())
        text.moveCursor(cursor.MoveOperation.Start)
        notices.mark_all_read()

    def _copy(self) -> None:
        if clipboard := QApplication.clipboard():
            clipboard.setText(self._text.toPlainText())


def _coloured(colour: str) -> QTextCharFormat:
    style = QTextCharFormat()
    style.setForeground(QColor(colour))
    return style
