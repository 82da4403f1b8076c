"""The drawings that can be switched on over the pictures: the crop, tracked points, the mesh and grids."""

from collections.abc import Collection
from enum import StrEnum

import numpy as np
from PyQt6.QtCore import QLineF, Qt
from PyQt6.QtGui import QColor, QPainter, QPainterPath, QPen, QPolygonF

from stabilizer.core.geometry import Array
from stabilizer.preview import CROP_COLOUR, LABEL_COLOURS, dot_size

from .viewport import Picture

MAX_MESH_LINES = 16  # each way
FINE_CELLS = 24  # along the picture's long side
DIMMING = QColor(0, 0, 0, 150)


class ViewerOverlay(StrEnum):
    """A drawing that the user can switch on. The value is its label."""

    CROP_OUTLINE = "Crop outline"
    POINTS = "Tracked points"
    MESH = "Mesh"
    THIRDS = "Grid of thirds"
    FINE_GRID = "Fine grid"


GRIDS = ViewerOverlay.THIRDS, ViewerOverlay.FINE_GRID
ON_ORIGINAL = tuple(overlay for overlay in ViewerOverlay if overlay not in GRIDS)


def paint_mesh(painter: QPainter, original: Picture) -> None:
    if (mesh := original.frame.mesh) is not None:
        painter.setPen(QColor(255, 255, 255, 170))
        for lines in (mesh, mesh.swapaxes(0, 1)):
            for line in lines[:: max((len(lines) - 1) // MAX_MESH_LINES, 1)]:
                painter.drawPolyline(original.polygon(line))


def paint_crop(painter: QPainter, original: Picture, move: Array, *, dimmed: bool) -> None:
    """Draw the outline of what the result shows, after a `move` that its plan does not know of yet."""
    if (outline := original.frame.crop_outline) is None:
        return
    polygon = original.polygon(outline + move)
    if dimmed:
        outside = QPainterPath()
        outside.addRect(original.rect)
        outside.addPolygon(polygon.intersected(QPolygonF(original.rect)))
        painter.fillPath(outside, DIMMING)
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(QPen(QColor.fromRgbF(*CROP_COLOUR), 2))
    painter.drawPolyline(polygon)
    painter.restore()


def paint_points(painter: QPainter, original: Picture) -> None:
    if original.frame.points:
        positions, labels = original.frame.points
        for label, colour in enumerate(LABEL_COLOURS):
            painter.setPen(QPen(QColor.fromRgbF(*colour), dot_size(label)))
            painter.drawPoints(original.polygon(positions[labels == label]))


def paint_grids(painter: QPainter, picture: Picture, overlays: Collection[ViewerOverlay]) -> None:
    if ViewerOverlay.FINE_GRID in overlays:
        steps = np.arange(-FINE_CELLS // 2, FINE_CELLS // 2) * picture.size.max() / FINE_CELLS
        across, down = 0.5 + steps / picture.size[:, None]
        paint_guides(painter, picture, across, down, opacity=0.35)
    if ViewerOverlay.THIRDS in overlays:
        paint_guides(painter, picture, (1 / 3, 2 / 3), (1 / 3, 2 / 3))


def paint_guides(
    painter: QPainter,
    picture: Picture,
    across: Collection[float],
    down: Collection[float],
    opacity: float = 0.8,
) -> None:
    """Draw upright and level lines at these fractions. Each has a shadow, so that it shows on a white sky."""
    rect = picture.rect
    columns = (round(rect.x() + x * rect.width()) for x in across if 0 < x < 1)
    rows = (round(rect.y() + y * rect.height()) for y in down if 0 < y < 1)
    lines = [QLineF(x, rect.top(), x, rect.bottom() - 2) for x in columns]
    lines += [QLineF(rect.left(), y, rect.right() - 2, y) for y in rows]
    for colour, offset in (QColor(Qt.GlobalColor.black), 1), (QColor(Qt.GlobalColor.white), 0):
        colour.setAlphaF(opacity / (1 + offset))
        painter.setPen(colour)
        for line in lines:
            painter.drawLine(line.translated(offset, offset))
