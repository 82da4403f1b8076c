"""The tool that reframes."""

import numpy as np
from PyQt6.QtCore import QPointF
from PyQt6.QtGui import QPainter

from stabilizer.core.geometry import Array
from stabilizer.preview import ViewOptions, output_matrix

from ....models.editors.framing import MIDDLE
from ....models.session import Session
from ..overlays import paint_guides
from ..viewport import Picture, ViewMode, as_array
from .base import Cursor, Drag, Handler

SNAP = 6  # pixels
NUDGE, LARGE_NUDGE = 0.005, 0.05  # of the original


class CropHandler(Handler):
    """A drag moves the crop over the original, or the picture under the crop in the result."""

    dims_crop = True

    @property
    def modes(self) -> tuple[ViewMode, ...]:
        return ViewMode.SIDE_BY_SIDE, ViewMode.ORIGINAL, ViewMode.RESULT

    @property
    def hint(self) -> str:
        what = "the picture" if self._viewport.mode == ViewMode.RESULT else "the crop"
        return self._session.framing.why_fixed or f"Drag {what} to reframe, or press Alt+arrows"

    @property
    def can_nudge(self) -> bool:
        return not self._session.framing.why_fixed

    def begin(self, mode: ViewMode) -> ViewMode:
        if self._session.marks.aspect_to_follow or self._session.framing.has_no_room:
            self._session.reveal("aspect")
        return mode if mode == ViewMode.ORIGINAL else ViewMode.SIDE_BY_SIDE

    def view(self, view: ViewOptions) -> ViewOptions:
        return view._replace(original=True, mesh=True)

    def cursor(self, point: QPointF) -> Cursor:
        return Cursor.OpenHandCursor if self.can_nudge and self._picture_at(point) else Cursor.ForbiddenCursor

    def drag(self, start: QPointF) -> Drag | None:
        picture = self._picture_at(start)
        return CropDrag(self._session, picture, start) if picture and self.can_nudge else None

    def nudge(self, direction: Array, *, shift: bool) -> None:
        framing = self._session.framing
        framing.place(framing.position, direction * (LARGE_NUDGE if shift else NUDGE))


class CropDrag(Drag):
    """It edits as it goes, so that the result follows."""

    cursor = Cursor.ClosedHandCursor

    def __init__(self, session: Session, picture: Picture, start: QPointF) -> None:
        self._editor, self._framing = session.editor, session.framing
        self._picture, self._start, self._before = picture, start, session.framing.position
        self._scale = 1 / picture.size  # the crop's move for each pixel of the pointer's
        if picture.is_result and (plan := picture.frame.request.plan):
            self._scale *= -np.diag(output_matrix(plan, picture.frame.time))
        self._editor.begin_drag()

    def move(self, point: QPointF) -> None:
        move = as_array(point - self._start) * self._scale
        self._framing.place(self._before, move, SNAP * np.abs(self._scale))
        self.hint = self._framing.describe_position()

    def finish(self) -> None:
        self._editor.end_drag()

    def cancel(self) -> None:
        self._editor.end_drag(cancel=True)

    def paint(self, painter: QPainter) -> None:
        across, down = (self._framing.position == MIDDLE) & (self._framing.travel > 0)
        painter.setClipRect(self._picture.clip)
        paint_guides(painter, self._picture, [MIDDLE] if across else [], [MIDDLE] if down else [])
