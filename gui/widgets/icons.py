"""The buttons' icons. They are drawn, so that they follow the theme and need no font."""

from PyQt6.QtCore import QPointF, Qt
from PyQt6.QtGui import QColor, QIcon, QPainter, QPen, QPixmap, QPolygonF

from .theme import KEYFRAME_COLOUR, MUTED

GRID = 16  # the side of the square that the shapes are given in
SCALE = 6  # pixels to a unit of that
Corners = list[tuple[float, float]]


def _bar(left: float, right: float) -> Corners:
    return [(left, 3), (right, 3), (right, 13), (left, 13)]


_DIAMOND: Corners = [(8, 2.5), (13.5, 8), (8, 13.5), (2.5, 8)]
_SHAPES: dict[str, list[Corners]] = {
    "play": [[(4, 2), (14, 8), (4, 14)]],
    "pause": [_bar(4, 7), _bar(9, 12)],
    "previous": [[(9, 4), (3, 8), (9, 12)], _bar(11, 13)],
    "next": [_bar(3, 5), [(7, 4), (13, 8), (7, 12)]],
}


def transport_icons(colour: QColor) -> dict[str, QIcon]:
    """The icons "play", "pause", "previous" and "next" in a colour."""
    return {name: _icon(polygons, colour) for name, polygons in _SHAPES.items()}


def keyframe_icon(*, is_keyed: bool, is_here: bool) -> QIcon:
    """A diamond: in colour if its setting has keyframes, and filled if one is at the playhead."""
    colour = QColor(KEYFRAME_COLOUR if is_keyed else MUTED)
    return _icon([_DIAMOND], colour if is_here else None, colour)


def _icon(polygons: list[Corners], fill: QColor | None, outline: QColor | None = None) -> QIcon:
    pixmap = QPixmap(GRID * SCALE, GRID * SCALE)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(outline, 1.5 * SCALE) if outline else QPen(Qt.PenStyle.NoPen))
        if fill:
            painter.setBrush(fill)
        for corners in polygons:
            painter.drawPolygon(QPolygonF([QPointF(*corner) * SCALE for corner in corners]))
    return QIcon(pixmap)
