"""The queue's table: its columns, and the commands in a row."""

from collections.abc import Callable
from functools import partial

from PyQt6.QtCore import QModelIndex, QPoint, Qt
from PyQt6.QtGui import QContextMenuEvent, QKeyEvent, QMouseEvent, QResizeEvent
from PyQt6.QtWidgets import (
    QAbstractItemView,
    QHeaderView,
    QPlainTextEdit,
    QTableView,
)

from ...models.exporting.items import QueuedExport
from ...models.session import Session
from ..kit import dialogs
from ..kit.builders import ICON_SIZE, MARGIN, SPACING, popup_menu
from ..kit.icons import icon
from ..kit.keys import ENTER_KEYS
from ..kit.sheet import Sheet
from .delegate import QueueDelegate
from .table_model import BUTTONS, HEADINGS, Column, QueueModel, details, is_offered

MOST_WIDTH = {Column.CLIP: 0.38, Column.PRESET: 0.27}  # as shares of what the times and the buttons leave


class QueueTable(QTableView):
    """The exports, with their buttons.

    A click counts only if it begins and ends on the same export's button. Nothing moves the selection.
    Enter presses the button that has the focus, or shows the row's details. Delete cancels the row.
    """

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.rows = QueueModel(session.queue)
        self._commands: dict[int, Callable[[QueuedExport], object]] = {
            Column.DETAILS: self._show_details,
            Column.FOLDER: lambda item: dialogs.show_in_folder(item.output) if item.output else None,
            Column.RETRY: lambda item: session.exports.retry([item]),
            Column.CANCEL: session.queue.cancel,
        }
        self._pressed: tuple[QueuedExport | None, int] | None = None
        self.setAccessibleName("Export queue")
        self.setModel(self.rows)
        self.setItemDelegate(QueueDelegate(self.rows))
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)  # or the buttons would move
        self.setTabKeyNavigation(False)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setMouseTracking(True)
        self._set_up_headers()

    def refresh(self) -> None:
        current, count = self.rows.item_at(self.currentIndex()), len(self.rows.items)
        self.rows.refresh()
        if count != len(self.rows.items):
            self._fit_columns()
        if current is not self.rows.item_at(self.currentIndex()):  # Qt has moved on to a neighbour
            self.setCurrentIndex(QModelIndex())
        if viewport := self.viewport():
            viewport.update()

    def mousePressEvent(self, event: QMouseEvent | None) -> None:  # noqa: N802
        super().mousePressEvent(event)
        is_left = event is not None and event.button() == Qt.MouseButton.LeftButton
        self._pressed = self._cell_at(event.pos()) if event and is_left else None

    def mouseReleaseEvent(self, event: QMouseEvent | None) -> None:  # noqa: N802
        super().mouseReleaseEvent(event)
        pressed, self._pressed = self._pressed, None
        if event and pressed and pressed == self._cell_at(event.pos()):
            self._press(*pressed)

    def mouseDoubleClickEvent(self, event: QMouseEvent | None) -> None:  # noqa: N802
        """On a button, the first click has done all."""
        if event and (cell := self._cell_at(event.pos()))[1] not in BUTTONS:
            self._press(cell[0], Column.DETAILS)

    def keyPressEvent(self, event: QKeyEvent | None) -> None:  # noqa: N802
        index, key = self.currentIndex(), event and event.key()
        item = self.rows.item_at(index) if self.selectedIndexes() else None
        if key in ENTER_KEYS:
            self._press(item, index.column() if index.column() in BUTTONS else Column.DETAILS)
        elif key == Qt.Key.Key_Delete:
            self._press(item, Column.CANCEL)
        else:
            super().keyPressEvent(event)

    def contextMenuEvent(self, event: QContextMenuEvent | None) -> None:  # noqa: N802
        by_mouse = event is not None and event.reason() == QContextMenuEvent.Reason.Mouse
        item = self.rows.item_at(self.indexAt(event.pos()) if event and by_mouse else self.currentIndex())
        if event and item:
            menu = popup_menu(self)
            for each, (text, icon_name) in BUTTONS.items():
                if action := menu.addAction(icon(icon_name), text, partial(self._press, item, each)):
                    action.setEnabled(is_offered(each, item))
            menu.popup(event.globalPos())

    def resizeEvent(self, event: QResizeEvent | None) -> None:  # noqa: N802
        super().resizeEvent(event)
        self._fit_columns()

    def _fit_columns(self) -> None:
        """The state gets what the names leave, since it may be the cause of a failure."""
        room = self.width() - sum(map(self.columnWidth, (Column.TIME, *BUTTONS)))
        for each, share in MOST_WIDTH.items():
            texts = {HEADINGS[each], *(self.rows.text(item, each) for item in self.rows.items)}
            widest = max(map(self.fontMetrics().horizontalAdvance, texts)) + 3 * SPACING
            self.setColumnWidth(each, min(widest, round(share * room)))

    def _set_up_headers(self) -> None:
        across, down, metrics = self.horizontalHeader(), self.verticalHeader(), self.fontMetrics()
        assert across is not None
        assert down is not None
        side = max(metrics.height(), ICON_SIZE) + MARGIN
        for header in across, down:
            header.setMinimumSectionSize(side)
            header.setDefaultSectionSize(side)
            header.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        down.hide()
        across.setSectionResizeMode(Column.STATE, QHeaderView.ResizeMode.Stretch)
        across.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        across.setSectionsClickable(False)
        across.setHighlightSections(False)
        self.setColumnWidth(Column.TIME, metrics.horizontalAdvance("Time left") + 3 * SPACING)

    def _cell_at(self, point: QPoint) -> tuple[QueuedExport | None, int]:
        index = self.indexAt(point)
        return self.rows.item_at(index), index.column()

    def _press(self, item: QueuedExport | None, column: int) -> None:
        if item and is_offered(column, item):
            self._commands[column](item)

    def _show_details(self, item: QueuedExport) -> None:
        text = QPlainTextEdit()
        text.setAccessibleName("Details of the export")
        text.setPlainText("\n\n".join(details(item)))
        text.setReadOnly(True)
        Sheet(self, item.name, text, size=(72, 16)).show()
