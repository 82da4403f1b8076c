"""Telling a click from a drag."""

from PyQt6.QtCore import QPointF, Qt

from .handlers.base import Drag, Handler
from .handlers.looking import PanDrag
from .viewport import Viewport

Button = Qt.MouseButton
DRAG_DISTANCE = 4  # pixels


class Gesture:
    """What a mouse button does between its press and its release. The middle one pans, with any tool."""

    def __init__(self, viewport: Viewport) -> None:
        self._viewport = viewport
        self.handler: Handler | None = None  # that of the latest press
        self.drag: Drag | None = None
        self._button = Button.NoButton
        self._start: QPointF | None = None  # until the pointer has left it

    @property
    def is_pressed(self) -> bool:
        return self._button != Button.NoButton

    def press(self, handler: Handler, button: Button, point: QPointF) -> None:
        if not self.is_pressed and button in (Button.LeftButton, Button.MiddleButton):
            self.handler, self._button, self._start = handler, button, point

    def move(self, point: QPointF) -> None:
        start = self._start
        if self.handler and start is not None and (point - start).manhattanLength() >= DRAG_DISTANCE:
            self._start = None
            if self._button == Button.LeftButton:
                self.drag = self.handler.drag(start)
            elif picture := self._viewport.at(start):
                self.drag = PanDrag(self._viewport, picture, start)
        if self.drag:
            self.drag.move(point)

    def release(self, button: Button, point: QPointF) -> None:
        if button != self._button:
            return
        self.move(point)
        is_click = self._start is not None and button == Button.LeftButton
        if drag := self._end():
            drag.finish()
        elif is_click and self.handler:
            self.handler.click(point)

    def cancel(self) -> None:
        if drag := self._end():
            drag.cancel()

    def _end(self) -> Drag | None:
        drag, self.drag, self._button, self._start = self.drag, None, Button.NoButton, None
        return drag
