"""The tool that levels by a line."""

import numpy as np
from PyQt6.QtCore import QLineF, QPointF
from PyQt6.QtGui import QColor, QPainter, QPen

from stabilizer.core.geometry import Array
from stabilizer.preview import ViewOptions, off_square

from ....models.editors.framing import FramingEditor
from ...kit.theme import DARK
from ..captions import BACKING, paint_caption_near
from ..viewport import Picture, ViewMode, Viewport
from .base import Cursor, Drag, Handler

MIN_LENGTH = 20  # pixels: the angle of a shorter line is chance
NUDGE, LARGE_NUDGE = 0.1, 1.0  # degrees


class HorizonHandler(Handler):
    """A line that is drawn on the original or on the result becomes level, or upright, in the result."""

    @property
    def modes(self) -> tuple[ViewMode, ...]:
        return super().modes if self._session.framing.result_is_reshaped else (*ViewMode,)

    @property
    def hint(self) -> str:
        if not self._is_planned:
            return "The horizon can be drawn on a frame that has been stabilized"
        if roll := self._session.keyframes.value("roll"):
            return f"Turned by {roll:+.1f}°. Draw again, or press Alt+Left or Right"
        return "Draw a line along the horizon, or along something upright"

    @property
    def can_nudge(self) -> bool:
        return True

    def view(self, view: ViewOptions) -> ViewOptions:
        return view._replace(mesh=True)

    def cursor(self, point: QPointF) -> Cursor:
        return Cursor.CrossCursor if self._is_planned and self._picture_at(point) else Cursor.ForbiddenCursor

    def drag(self, start: QPointF) -> Drag | None:
        if not (self._is_planned and (picture := self._picture_at(start))):
            return None
        self._session.playhead.pause()
        return _LineDrag(self._session.framing, self._viewport, picture, start)

    def nudge(self, direction: Array, *, shift: bool) -> None:
        if direction[0]:
            self._session.framing.turn(float(direction[0]) * (LARGE_NUDGE if shift else NUDGE))

    @property
    def _is_planned(self) -> bool:
        frame = self._session.preview.frame
        return frame is not None and (frame.result is not None or frame.mesh is not None)


class _LineDrag(Drag):
    def __init__(self, framing: FramingEditor, viewport: Viewport, picture: Picture, start: QPointF) -> None:
        self._framing, self._viewport, self._picture = framing, viewport, picture
        self._line = QLineF(start, start)

    @property
    def _tilt(self) -> float:
        """In degrees, clockwise."""
        return off_square(-self._line.angle())

    def move(self, point: QPointF) -> None:
        self._line.setP2(point)
        way = "level" if abs(self._line.dx()) >= abs(self._line.dy()) else "upright"
        self.hint = f"Let go to make this line {way}. Esc cancels"

    def finish(self) -> None:
        # A newer frame may have come since the drag began, and that is the one the user has lined up with.
        picture = self._viewport.at(self._line.p1())
        if picture and (picture.is_result or picture.frame.mesh is not None):
            self._picture = picture
        if self._line.length() >= MIN_LENGTH:
            ends = np.array([self._picture.fractions(end) for end in (self._line.p1(), self._line.p2())])
            self._framing.level(self._picture.frame, ends, in_result=self._picture.is_result)

    def paint(self, painter: QPainter) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for colour, width in (BACKING, 4), (QColor("white"), 2):
            painter.setPen(QPen(colour, width))
            painter.drawLine(self._line)
            for end in self._line.p1(), self._line.p2():
                painter.drawEllipse(end, 3, 3)
        if self._line.length() >= MIN_LENGTH:
            place = self._line.p2() + QPointF(10, -10)
            paint_caption_near(painter, f"{self._tilt:+z.1f}°", place, self._picture.pane, DARK.text)
