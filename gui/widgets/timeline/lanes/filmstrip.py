"""The filmstrip, with the handles of the in and out points."""

import math
from functools import partial

from PyQt6.QtCore import QPointF, QRectF, Qt
from PyQt6.QtGui import QColor, QPainter

from ....models.session import Session
from ...kit.builders import to_qimage
from ...kit.theme import ACCENT
from ..axis import TimeAxis
from ..painting import draw_box
from .lane import GRAB, Target
from .stretch import StretchLane

HANDLE_WIDTH = 7  # pixels
MOST_LINES = 4.5  # of text, for its height


class FilmstripLane(StretchLane):
    """Small frames, dimmed outside the range. Beside them is the range's length."""

    def __init__(self, session: Session, axis: TimeAxis) -> None:
        super().__init__(session, axis, "Filmstrip", 2.15)
        self._arrivals = 0
        self._aspect = 16 / 9  # of the latest thumbnail
        session.events.subscribe(self._on_thumbnails, "thumbnails", "clip")
        session.events.subscribe(self._describe, "project", "clip")

    def allow_extra(self, pixels: int) -> None:
        """Let it be higher than its least by so much."""
        self.setMaximumHeight(min(self.minimumHeight() + max(pixels, 0), round(MOST_LINES * self._line)))

    def state(self) -> object:
        return self._arrivals, self._dragged

    def paint_picture(self, painter: QPainter) -> None:
        if not self._playhead.duration:
            return
        start, end = self._range()
        self._paint_name(painter, "Length", self._length())
        painter.setClipRect(self.track)
        self._paint_tiles(painter)
        self._dim_outside(painter, start, end, 0.8)
        for top in 0, self.track.bottom() - 2:
            painter.fillRect(self._axis.rect(start, end, top, 2), QColor(ACCENT))
        painter.setClipping(False)
        for rect in self._handles().values():
            draw_box(painter, rect, QColor(ACCENT))
            grip = QRectF(rect.left() + HANDLE_WIDTH // 2, rect.center().y() - GRAB, 1, 2 * GRAB)
            painter.fillRect(grip, QColor("white"))

    def target_at(self, point: QPointF) -> Target | None:
        distances = {name: abs(rect.center().x() - point.x()) for name, rect in self._handles().items()}
        name = min(distances, key=distances.__getitem__, default=None)
        if name is None or distances[name] > GRAB + 1:
            return None
        edit = self._session.range.start_here if name == "in" else self._session.range.end_here
        press = partial(self._drag_end, *self._range(), is_start=name == "in", edit=edit)
        return Target(f"Drag the {name} point", Qt.CursorShape.SizeHorCursor, press)

    def _range(self) -> tuple[float, float]:
        return self._dragged or (
            min(self._playhead.in_point, self._playhead.range_end),
            self._playhead.range_end,
        )

    def _length(self) -> str:
        start, end = self._range()
        return self._session.timecode.format_length(end - start)

    def _handles(self) -> dict[str, QRectF]:
        """Those in view. They lie outside the range, so that both can be taken however short it is."""
        return {
            name: QRectF(round(self._axis.x_of(time)) + shift, 0, HANDLE_WIDTH, self.track.height())
            for name, time, shift in zip(("in", "out"), self._range(), (-HANDLE_WIDTH, 0), strict=True)
            if self._axis.shows(time)
        }

    def _paint_tiles(self, painter: QPainter) -> None:
        """Tiles count from the clip's start, so that each keeps its frame while the view scrolls."""
        view, frames, height = self._session.view, self._session.preview.frames, self.track.height()
        if known := frames.thumbnail_at(view.start) or frames.thumbnail_at(0):
            self._aspect = known.full_size[0] / known.full_size[1]
        width = max(height * self._aspect, GRAB)
        seconds, last = width / self._axis.scale, float(self._playhead.frame_times[-1])
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        for tile in range(math.floor(view.start / seconds), math.ceil(view.end / seconds)):
            if image := frames.thumbnail_at(min((tile + 0.5) * seconds, last)):
                painter.drawImage(
                    QRectF(self._axis.x_of(tile * seconds), 0, width - 1, height), to_qimage(image)
                )

    def _on_thumbnails(self) -> None:
        self._arrivals += 1
        self.update()

    def _describe(self) -> None:
        self.setAccessibleDescription(f"The range is {self._length()} long")
