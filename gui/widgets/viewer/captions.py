"""Text in the viewer. It lies on pictures, so it is light on dark in both themes."""

from PyQt6.QtCore import QPointF, QRectF, Qt
from PyQt6.QtGui import QColor, QPainter

from ..kit.builders import MARGIN, SPACING, TIGHT
from ..kit.icons import icon
from ..kit.theme import DARK

Align = Qt.AlignmentFlag
TOP_LEFT, TOP_RIGHT = Align.AlignTop | Align.AlignLeft, Align.AlignTop | Align.AlignRight
BOTTOM = Align.AlignBottom | Align.AlignHCenter
BACKING = QColor(16, 17, 19, 205)


def caption_rect(painter: QPainter, text: str, area: QRectF, place: Align = TOP_LEFT) -> QRectF:
    """Where a caption goes, inside the margin of an `area`."""
    metrics, room = painter.fontMetrics(), area.adjusted(MARGIN, MARGIN, -MARGIN, -MARGIN)
    width = min(metrics.horizontalAdvance(text) + 2 * SPACING + 2, max(room.width(), 0))
    height, spare = metrics.height() + 3 * TIGHT, room.width() - width
    left = spare if place & Align.AlignRight else spare // 2 if place & Align.AlignHCenter else 0
    top = room.height() - height if place & Align.AlignBottom else 0
    return QRectF(room.x() + left, room.y() + top, width, height)


def paint_caption(painter: QPainter, text: str, rect: QRectF, colour: str = DARK.text) -> None:
    """Draw one line on a dark backing. It is shortened to fit, and left out if nothing would."""
    room = int(rect.width()) - 2 * SPACING
    if not (text and (text := painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, room))):
        return
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(BACKING)
    painter.drawRoundedRect(rect, 4, 4)
    painter.setPen(QColor(colour))
    painter.drawText(rect, Align.AlignCenter, text)
    painter.restore()


def paint_caption_near(painter: QPainter, text: str, point: QPointF, area: QRectF, colour: str) -> None:
    """Draw a caption whose bottom left is at a point, or as near as it can be inside an `area`."""
    rect = caption_rect(painter, text, area)
    left = min(max(point.x(), area.left()), area.right() - rect.width())
    top = min(max(point.y() - rect.height(), area.top()), area.bottom() - rect.height())
    rect.moveTo(left, top)
    paint_caption(painter, text, rect, colour)


def paint_placeholder(painter: QPainter, area: QRectF, icon_name: str, title: str, detail: str) -> None:
    """Draw an icon, a title and some sentences in the middle of an area that has no picture."""
    line = painter.fontMetrics().height()
    top, width = area.center().y() - 3.5 * line, min(area.width() - 2 * line, 32 * line)
    column = QRectF(area.center().x() - width / 2, top + 3.5 * line, width, area.height() / 2)
    square = QRectF(area.center().x() - 1.5 * line, top, 3 * line, 3 * line)
    icon(icon_name, DARK.disabled).paint(painter, square.toRect())
    wrapped = Align.AlignHCenter.value | Qt.TextFlag.TextWordWrap.value
    painter.setPen(QColor(DARK.text))
    painter.drawText(column, wrapped, title)
    painter.setPen(QColor(DARK.muted))
    painter.drawText(column.adjusted(0, 1.5 * line, 0, 0), wrapped, detail)
