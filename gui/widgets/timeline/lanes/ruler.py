"""The ruler, in timecode."""

from PyQt6.QtCore import QPointF, QRectF, Qt
from PyQt6.QtGui import QColor, QPainter, QPolygonF

from ....models.session import Session
from ...kit.theme import colours
from ..axis import TimeAxis
from ..painting import PADDING, draw_text, faded
from .lane import GRAB, PLAYHEAD_COLOUR, Lane

SECONDS = 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21_600, 86_400  # between ticks
FRAMES = 1, 2, 5, 10  # the same within a second that has few equal parts
TICK_SPACING, TICK_HEIGHT = 8, 4  # pixels


class Ruler(Lane):
    """Ticks at round timecodes, and the playhead's head."""

    def __init__(self, session: Session, axis: TimeAxis) -> None:
        super().__init__(session, axis, "Ruler", 1.45)

    def state(self) -> object:
        return self._session.preview.clip_summary

    def paint_picture(self, painter: QPainter) -> None:
        painter.fillRect(self.track, QColor(colours().window))
        if not self._playhead.duration:
            return
        axis, view, timecode = self._axis, self._session.view, self._session.timecode
        base, bottom = timecode.base, self.track.bottom()
        parts = [each for each in range(1, base) if not base % each]
        parts = parts if len(parts) > 2 else [each for each in FRAMES if 2 * each <= base]
        steps = [*parts, *(base * each for each in SECONDS)]
        frame_width = axis.scale / timecode.rate
        text_width = self.fontMetrics().horizontalAdvance(timecode.start + "0")
        major = next((step for step in steps if step * frame_width > text_width + 3 * PADDING), steps[-1])
        minor = next(
            (step for step in steps if not major % step and step * frame_width > TICK_SPACING), major
        )
        painter.setClipRect(self.track)
        for time in timecode.ticks(view.start, view.end, minor):
            tick = QRectF(round(axis.x_of(time)), bottom - TICK_HEIGHT, 1, TICK_HEIGHT)
            painter.fillRect(tick, QColor(colours().outline))
        for time in filter(axis.shows, timecode.ticks(view.start, view.end, major)):
            x = round(axis.x_of(time))
            painter.fillRect(QRectF(x, PADDING, 1, bottom), QColor(colours().outline))
            if x + text_width <= axis.right:
                rect = QRectF(x + GRAB + 1, 0, text_width, bottom - TICK_HEIGHT)  # clear of the head
                draw_text(painter, rect, timecode.format(time), colours().muted)

    def paint_overlay(self, painter: QPainter) -> None:
        playhead, axis = self._playhead, self._axis
        if not (playhead.duration and axis.shows(playhead.time)):
            return
        frame = axis.rect(playhead.time, min(playhead.frame_end, playhead.duration), 0, self.height())
        painter.fillRect(frame.intersected(self.track), faded(PLAYHEAD_COLOUR, 0.25))
        tip = QPointF(round(frame.left()), GRAB + 1)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(PLAYHEAD_COLOUR))
        painter.drawPolygon(QPolygonF([QPointF(tip.x() - GRAB, 0), QPointF(tip.x() + GRAB, 0), tip]))
