"""The drags that change only the view."""

from PyQt6.QtCore import QPointF

from ..viewport import Picture, Viewport
from .base import Cursor, Drag


class PanDrag(Drag):
    """Moves a zoomed picture."""

    cursor, hint = Cursor.ClosedHandCursor, ""

    def __init__(self, viewport: Viewport, picture: Picture, start: QPointF) -> None:
        self._viewport, self._picture, self._start = viewport, picture, start

    def move(self, point: QPointF) -> None:
        self._viewport.pan(self._picture, point - self._start)

    def cancel(self) -> None:
        self.move(self._start)


class SplitDrag(Drag):
    """Moves the line between the original and the result, across a picture's pane."""

    cursor, hint = Cursor.SplitHCursor, ""

    def __init__(self, viewport: Viewport, picture: Picture) -> None:
        self._viewport, self._width, self._before = viewport, picture.pane.width(), viewport.split

    def move(self, point: QPointF) -> None:
        self._viewport.set_split(point.x() / self._width)

    def cancel(self) -> None:
        self._viewport.set_split(self._before)
