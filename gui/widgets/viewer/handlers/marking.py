"""The tools that mark a region: to ignore, to hold or to follow."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PyQt6.QtCore import QPointF
from PyQt6.QtGui import QPainter

from stabilizer.settings.regions import Rectangle

from ....models.editors.boxes import MIN_SIDE, Grip, box_between, dragged
from ....models.session import Session
from ....models.viewer.tools import Tool
from ..marks import paint_box
from ..viewport import Picture, Viewport
from .base import Cursor, Drag, Handler

MIDDLE_BOX = 0.4, 0.4, 0.2, 0.2
_HINTS = {
    Tool.IGNORE: "Drag over what to ignore, or press Enter for a box",
    Tool.HOLD: "Click a subject to hold it steady, or drag a box around it",
    Tool.FOLLOW: "Click a subject to follow it, or drag a box around it",
}


class MarkHandler(Handler):
    """A drag draws a box, a click finds a subject's, and Enter puts one in the middle."""

    ends_with_a_mark = True

    def __init__(self, session: Session, viewport: Viewport, tool: Tool) -> None:
        super().__init__(session, viewport)
        self._tool, self._kind = tool, str(tool)

    @property
    def hint(self) -> str:
        if (
            self.pointer is not None
            and self._viewport.at(self.pointer)
            and not self._original_at(self.pointer)
        ):
            return "Mark it in the original, on the left"
        if self._tool == Tool.FOLLOW and (aspect := self._session.marks.aspect_to_follow):
            return f"Click or drag around a subject. The result becomes {aspect} to follow it"
        if self._tool == Tool.FOLLOW and self._session.framing.has_no_room:
            return self._session.framing.why_fixed
        return _HINTS[self._tool]

    def cursor(self, point: QPointF) -> Cursor:
        return Cursor.CrossCursor if self._original_at(point) else Cursor.ArrowCursor

    def drag(self, start: QPointF) -> Drag | None:
        if not (original := self._original_at(start)):
            return None
        self._session.playhead.pause()
        return _DrawDrag(original, self._kind, start, partial(self._session.marks.add, self._kind))

    def click(self, point: QPointF) -> None:
        original = self._original_at(point)
        if self._tool != Tool.IGNORE and original and original.rect.contains(point):
            self._session.playhead.pause()
            self._session.picker.pick(self._kind, *original.fractions(point).tolist())

    def confirm(self) -> None:
        self._session.playhead.pause()
        self._session.marks.add(self._kind, MIDDLE_BOX)


class _BoxDrag(Drag):
    """It edits only at its end, as each new mark of a subject takes a pass over the clip."""

    def __init__(
        self, original: Picture, kind: str, start: QPointF, keep: Callable[[Rectangle], object]
    ) -> None:
        self._original, self._kind, self._keep = original, kind, keep
        self._start = original.fractions(start)
        self._box: Rectangle | None = None

    def finish(self) -> None:
        if self._box:
            self._keep(self._box)

    def paint(self, painter: QPainter) -> None:
        if self._box:
            painter.setClipRect(self._original.clip)
            paint_box(painter, self._original, self._kind, self._box, handles=self.hidden is not None)


class _DrawDrag(_BoxDrag):
    def move(self, point: QPointF) -> None:
        corners = np.clip([self._start, self._original.fractions(point)], 0, 1)
        self._box = box_between(corners) if np.ptp(corners, axis=0).min() >= MIN_SIDE else None


class ReshapeDrag(_BoxDrag):
    """Moves or resizes a `box` that is held at a `grip`, and gives the new one to `keep`."""

    def __init__(
        self,
        original: Picture,
        kind: str,
        start: QPointF,
        keep: Callable[[Rectangle], object],
        box: Rectangle,
        grip: Grip,
        hidden: object,
    ) -> None:
        super().__init__(original, kind, start, keep)
        self._before, self._grip = box, grip
        self.cursor, self.hidden = grip_cursor(grip), hidden

    def move(self, point: QPointF) -> None:
        self._box = dragged(self._before, self._grip, self._original.fractions(point) - self._start)


def grip_cursor(grip: Grip) -> Cursor:
    across, down = grip
    if across and down:
        return Cursor.SizeFDiagCursor if across == down else Cursor.SizeBDiagCursor
    return Cursor.SizeHorCursor if across else Cursor.SizeVerCursor if down else Cursor.SizeAllCursor
