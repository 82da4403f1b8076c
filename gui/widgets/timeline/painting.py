"""Small helpers for painting the lanes."""

import numpy as np
from PyQt6.QtCore import QPointF, QRectF, Qt
from PyQt6.QtGui import QColor, QPainter, QPen, QPolygonF

from stabilizer.core.geometry import Array

from ..kit.theme import colours

LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
CENTRE = Qt.AlignmentFlag.AlignCenter
PADDING = 4  # pixels beside a text
RADIUS = 3  # of corners


def faded(colour: str, opacity: float) -> QColor:
    result = QColor(colour)
    result.setAlphaF(opacity)
    return result


def draw_text(
    painter: QPainter, rect: QRectF, text: str, colour: str, align: Qt.AlignmentFlag = LEFT
) -> None:
    """One line, shortened if it does not fit."""
    painter.setPen(QColor(colour))
    fitted = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, round(rect.width()) + 1)
    painter.drawText(rect, align, fitted)


def draw_box(painter: QPainter, rect: QRectF, fill: QColor, outline: str = "") -> None:
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(QPen(QColor(outline)) if outline else QPen(Qt.PenStyle.NoPen))
    painter.setBrush(fill)
    inset = 0.5 * bool(outline)
    painter.drawRoundedRect(rect.adjusted(inset, inset, -inset, -inset), RADIUS, RADIUS)
    painter.restore()


def draw_readout(painter: QPainter, x: float, within: QRectF, text: str) -> None:
    """A text in a box, on whichever side of `x` has room."""
    metrics, gap = painter.fontMetrics(), 3 * PADDING
    width, height = metrics.horizontalAdvance(text) + 2 * PADDING, metrics.height() + 2
    left = x + gap if x + gap + width <= within.right() else max(x - gap - width, within.left())
    rect = QRectF(round(left), round(within.top()) + 1, width, height)
    draw_box(painter, rect, QColor(colours().window), colours().outline)
    draw_text(painter, rect, text, colours().text, CENTRE)


def draw_curve(painter: QPainter, xs: Array, ys: Array, colour: str, width: float) -> None:
    """A line through points (n,). It is made of hairlines, as Qt is slow with a wide, jagged one."""
    line, device = _polygon(xs, ys), painter.device()
    pixel = 1 / device.devicePixelRatioF() if device else 1
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(QPen(QColor(colour), 0))
    painter.drawPolyline(line)
    if width > pixel and len(xs) <= np.ptp(xs) / pixel + 1:  # a denser one is a band as it is
        for x, y in (-1, 0), (1, 0), (0, -1), (0, 1):
            painter.drawPolyline(line.translated(QPointF(x, y) * (width - pixel) / 2))
    painter.restore()


def draw_band(painter: QPainter, xs: Array, ys: Array, colour: str) -> None:
    """Two lines through `xs` (n,) and `ys` (2, n), with a tint between them."""
    painter.save()
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(faded(colour, 0.25))
    painter.drawPolygon(_polygon(np.append(xs, xs[::-1]), np.append(ys[0], ys[1, ::-1])))
    painter.restore()
    for edge in ys:
        draw_curve(painter, xs, edge, colour, 1)


def _polygon(xs: Array, ys: Array) -> QPolygonF:
    polygon = QPolygonF()
    polygon.resize(len(xs))
    memory = polygon.data()
    assert memory is not None
    memory.setsize(16 * len(xs))
    np.frombuffer(memory, np.float64).reshape(-1, 2)[:] = np.column_stack([xs, ys])  # type: ignore[call-overload]
    return polygon
