"""Painting the queue's progress bars and buttons."""

from PyQt6.QtCore import QModelIndex, QRectF, Qt
from PyQt6.QtGui import QColor, QIcon, QPainter
from PyQt6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem

from ...models.exporting.items import ExportState
from ..kit.builders import ICON_SIZE, SPACING, TIGHT
from ..kit.icons import icon
from ..kit.theme import ACCENT, colours
from .table_model import BUTTONS, RIGHT, Column, QueueModel, is_offered


class QueueDelegate(QStyledItemDelegate):
    """Paints the progress bar and the buttons, since a widget for each would be slow in a long queue."""

    def __init__(self, model: QueueModel) -> None:
        super().__init__(model)
        self._model = model

    def initStyleOption(self, option: QStyleOptionViewItem | None, index: QModelIndex) -> None:  # noqa: N802
        super().initStyleOption(option, index)
        if option:
            option.state &= ~(QStyle.StateFlag.State_HasFocus | QStyle.StateFlag.State_MouseOver)
            if index.column() == Column.CLIP:
                option.textElideMode = Qt.TextElideMode.ElideMiddle
            if self._has_bar(index) or index.column() == Column.TIME:
                option.displayAlignment = RIGHT

    def paint(self, painter: QPainter | None, option: QStyleOptionViewItem, index: QModelIndex) -> None:
        super().paint(painter, option, index)
        assert painter
        item, cell = self._model.items[index.row()], QRectF(option.rect)
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        if self._has_bar(index):
            width = cell.width() - option.fontMetrics.horizontalAdvance("Starting") - 3 * SPACING
            for colour, share in (colours().outline, 1), (ACCENT, item.share or 0):
                painter.setBrush(QColor(colour))
                bar = QRectF(cell.left() + SPACING, cell.center().y() - SPACING / 2, width * share, SPACING)
                painter.drawRoundedRect(bar, SPACING / 2, SPACING / 2)
        elif index.column() in BUTTONS:
            self._paint_button(painter, option, Column(index.column()), is_offered(index.column(), item))
        if QStyle.StateFlag.State_HasFocus | QStyle.StateFlag.State_KeyboardFocusChange in option.state:
            painter.setPen(QColor(colours().link))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRoundedRect(cell.adjusted(1.5, 1.5, -1.5, -1.5), 2 * TIGHT, 2 * TIGHT)
        painter.restore()

    def _has_bar(self, index: QModelIndex) -> bool:
        return index.column() == Column.STATE and self._model.items[index.row()].state == ExportState.RUNNING

    def _paint_button(
        self, painter: QPainter, option: QStyleOptionViewItem, column: Column, offered: bool
    ) -> None:
        if not offered:
            return
        if QStyle.StateFlag.State_MouseOver in option.state:
            painter.setBrush(QColor(colours().hover))
            painter.drawRoundedRect(QRectF(option.rect).adjusted(1, 1, -1, -1), 2 * TIGHT, 2 * TIGHT)
        place = QRectF(0, 0, ICON_SIZE, ICON_SIZE)
        place.moveCenter(QRectF(option.rect).center())
        icon(BUTTONS[column].icon).paint(painter, place.toRect(), mode=QIcon.Mode.Normal)
