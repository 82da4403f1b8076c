"""What the viewer draws over the original: the mesh, the crop, tracked points, masks and captions."""

from collections.abc import Collection
from enum import StrEnum

import numpy as np
from PyQt6.QtCore import QPointF, QRectF, Qt
from PyQt6.QtGui import QColor, QPainter, QPen, QPolygonF

from stabilizer.core.geometry import Array
from stabilizer.preview import CROP_COLOUR, LABEL_COLOURS, PreviewFrame, dot_size

from ..kit.theme import MASK_COLOURS

MAX_MESH_LINES = 16  # each way


class ViewerOverlay(StrEnum):
    """A drawing that the user can switch on. The value is its label."""

    CROP_OUTLINE = "Crop outline"
    POINTS = "Tracked points"
    MESH = "Mesh"


def paint_overlays(
    painter: QPainter, frame: PreviewFrame, overlays: Collection[ViewerOverlay], image_rect: QRectF
) -> None:
    """Draw those of the overlays that the frame has the data for, over an original at `image_rect`."""

    def polygon(fractions: Array) -> QPolygonF:
        return QPolygonF(_to_widget(fractions, image_rect))

    if ViewerOverlay.MESH in overlays and frame.mesh is not None:
        painter.setPen(QColor(255, 255, 255, 170))
        for lines in (frame.mesh, frame.mesh.swapaxes(0, 1)):
            stride = max((len(lines) - 1) // MAX_MESH_LINES, 1)
            for line in lines[::stride]:
                painter.drawPolyline(polygon(line))
    if ViewerOverlay.CROP_OUTLINE in overlays and (outline := frame.crop_outline) is not None:
        painter.setPen(QPen(QColor.fromRgbF(*CROP_COLOUR), 2))
        painter.drawPolyline(polygon(outline))
    if ViewerOverlay.POINTS in overlays and frame.points:
        positions, labels = frame.points
        for label, colour in enumerate(LABEL_COLOURS):
            painter.setPen(QPen(QColor.fromRgbF(*colour), dot_size(label)))
            painter.drawPoints(polygon(positions[labels == label]))


def mask_rect(region: tuple[float, ...], image_rect: QRectF) -> QRectF:
    """Where a region (left, top, width and height, in fractions) lies on an original at `image_rect`."""
    left, top, width, height = region
    return QRectF(*_to_widget(np.array([(left, top), (left + width, top + height)]), image_rect))


def paint_mask(painter: QPainter, kind: str, rect: QRectF) -> None:
    tint = QColor(MASK_COLOURS[kind])
    tint.setAlpha(60)
    painter.fillRect(rect, tint)
    painter.setPen(QPen(QColor(MASK_COLOURS[kind]), 2))
    painter.drawRect(rect)
    paint_caption(painter, kind.capitalize(), rect.translated(-6, -6))


def paint_subject(painter: QPainter, kind: str, rect: QRectF) -> None:
    """Draw the box that a subject is tracked in. Unlike a mark it is dashed, and not tinted."""
    painter.setPen(QPen(QColor(MASK_COLOURS[kind]), 2, Qt.PenStyle.DashLine))
    painter.drawRect(rect)


def paint_caption(painter: QPainter, text: str, area: QRectF) -> None:
    """Draw white text on a dark box, inside the top left corner of `area`."""
    metrics = painter.fontMetrics()
    box = QRectF(area.x() + 8, area.y() + 8, metrics.horizontalAdvance(text) + 14, metrics.height() + 6)
    painter.fillRect(box, QColor(0, 0, 0, 160))
    painter.setPen(QColor("white"))
    painter.drawText(box, Qt.AlignmentFlag.AlignCenter, text)


def _to_widget(fractions: Array, image_rect: QRectF) -> list[QPointF]:
    """Points (n, 2) in fractions of the image, in the widget's coordinates."""
    points = fractions * (image_rect.width(), image_rect.height()) + (image_rect.x(), image_rect.y())
    return [QPointF(x, y) for x, y in points.tolist()]
