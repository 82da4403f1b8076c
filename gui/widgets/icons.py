"""The playback buttons' icons. They are drawn, so that they follow the theme and need no font."""

from PyQt6.QtCore import QPointF, Qt
from PyQt6.QtGui import QColor, QIcon, QPainter, QPixmap, QPolygonF

GRID = 16  # the side of the square that the shapes are given in
SCALE = 6  # pixels to a unit of that


def _bar(left: float, right: float) -> list[tuple[float, float]]:
    return [(left, 3), (right, 3), (right, 13), (left, 13)]


_SHAPES: dict[str, list[list[tuple[float, float]]]] = {
    "play": [[(4, 2), (14, 8), (4, 14)]],
    "pause": [_bar(4, 7), _bar(9, 12)],
    "previous": [[(9, 4), (3, 8), (9, 12)], _bar(11, 13)],
    "next": [_bar(3, 5), [(7, 4), (13, 8), (7, 12)]],
}


def transport_icons(colour: QColor) -> dict[str, QIcon]:
    """The icons "play", "pause", "previous" and "next" in a colour."""
    icons = {}
    for name, polygons in _SHAPES.items():
        pixmap = QPixmap(GRID * SCALE, GRID * SCALE)
        pixmap.fill(Qt.GlobalColor.transparent)
        with QPainter(pixmap) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(colour)
            for corners in polygons:
                painter.drawPolygon(QPolygonF([QPointF(*corner) * SCALE for corner in corners]))
        icons[name] = QIcon(pixmap)
    return icons
