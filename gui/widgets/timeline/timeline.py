"""The timeline: thumbnails, troubled spans, keyframes, marks and the camera path, under one playhead."""

from typing import NamedTuple

import numpy as np
from PyQt6.QtCore import QPointF, QRectF, Qt
from PyQt6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPolygonF, QResizeEvent
from PyQt6.QtWidgets import QWidget

from stabilizer.preview import AXES, SpanKind, TimelineSpan

from ...models.editors.marks import Mark
from ...models.formatting import format_keyframe, format_time
from ...models.session import Session
from ..kit.builders import to_qimage, tooltip
from ..kit.theme import KEYFRAME_COLOUR, MASK_COLOURS
from .path_plot import ORIGINAL_COLOUR, SMOOTHED_COLOUR, PathPlot

SPAN_COLOURS = {  # in the order of painting, so that what is short lies on top
    SpanKind.UNLEVELLED: "#8a9440",
    SpanKind.CROP_LIMITED: "#e8a020",
    SpanKind.REDUCED: "#5b9bd5",
    SpanKind.BLURRED: "#a87b52",
    SpanKind.LOST: "#ff8ad0",
    SpanKind.UNTRACKED: "#e5484d",
    SpanKind.DROPPED: "#2fbfa0",
    SpanKind.CUT: "#b478f0",
}

# The layout in pixels. From the top: thumbnails, spans, keys, a row for each axis, the ruler and the legend.
LEFT_MARGIN = 46  # it holds the names of the axes
RIGHT_MARGIN = 6
THUMBNAIL_HEIGHT = 40
SPAN_HEIGHT = 10
KEY_HEIGHT = 18
ROW_HEIGHT = 24
RULER_HEIGHT = 15
LEGEND_HEIGHT = 20
KEY_TOP = THUMBNAIL_HEIGHT + SPAN_HEIGHT
PLOT_TOP = KEY_TOP + KEY_HEIGHT
PLOT_HEIGHT = len(AXES) * ROW_HEIGHT
PLOT_BOTTOM = PLOT_TOP + PLOT_HEIGHT
HANDLE_WIDTH = 4  # of the in and out points
GRAB_DISTANCE = 6
KEY_RADIUS = 6

TICK_INTERVALS = (0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 1800, 3600)  # seconds


class _Target(NamedTuple):
    """Something on the timeline that a click goes to."""

    rect: QRectF
    time: float
    text: str


class Timeline(QWidget):
    """The whole clip from left to right. A drag moves the playhead, or the in or out point."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._preview = session.preview
        self._playhead = session.playhead
        self._dragged: str | None = None  # "in", "out" or "playhead"
        self._plot = PathPlot(self)
        self._playhead_line = QWidget(self)
        self._playhead_line.setStyleSheet("background: #ff5d5d")
        for child in (self._plot, self._playhead_line):
            child.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.setFixedHeight(PLOT_BOTTOM + RULER_HEIGHT + LEGEND_HEIGHT)
        self.setAccessibleName("Timeline")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMouseTracking(True)
        session.events.subscribe(self._show_plan, "plan")
        session.events.subscribe(self._show_playhead, "playhead")
        session.events.subscribe(self.update, "clip", "thumbnails", "project")

    def x_of(self, time: float) -> float:
        """Where a time in seconds lies, in the widget's pixels."""
        return LEFT_MARGIN + time / (self._playhead.duration or 1) * self._clip_width()

    def _time_at(self, x: float) -> float:
        return (x - LEFT_MARGIN) / self._clip_width() * self._playhead.duration

    def _clip_width(self) -> int:
        return self.width() - LEFT_MARGIN - RIGHT_MARGIN

    def _handles(self) -> dict[str, float]:
        """The x of the in point and of the out point."""
        return {"in": self.x_of(self._playhead.in_point), "out": self.x_of(self._playhead.range_end)}

    def _handle_at(self, point: QPointF) -> str | None:
        near = (name for name, x in self._handles().items() if abs(point.x() - x) <= GRAB_DISTANCE)
        return next(near, None) if point.y() < THUMBNAIL_HEIGHT else None

    def _span_rect(self, span: TimelineSpan) -> QRectF:
        left = self.x_of(span.start)
        return QRectF(left, THUMBNAIL_HEIGHT + 1, max(self.x_of(span.end) - left, 3), SPAN_HEIGHT - 1)

    def _key_rect(self, time: float) -> QRectF:
        return QRectF(self.x_of(time) - KEY_RADIUS + 1, KEY_TOP + 2, 2 * KEY_RADIUS, 2 * KEY_RADIUS)

    def _range_rect(self, mark: Mark) -> QRectF:
        left, right = self.x_of(mark.start), self.x_of(min(mark.end, self._playhead.duration))
        return QRectF(left, PLOT_TOP - 4, max(right - left, 3), 3)

    def _targets_at(self, point: QPointF) -> list[_Target]:
        """What is under the point, or nearly: the narrowest first, and then the nearest."""
        keys, marks = self._session.keyframes.all, self._session.marks.timed
        targets = [_Target(self._span_rect(span), span.start, span.kind) for span in self._preview.spans]
        targets += [_Target(self._key_rect(key.time), key.time, format_keyframe(key)) for key in keys]
        for mark in marks:
            rect = self._key_rect(mark.start) if mark.is_subject else self._range_rect(mark)
            targets.append(_Target(rect, mark.start, mark.kind.capitalize()))
        near = (each for each in targets if each.rect.adjusted(-3, 0, 3, 0).contains(point))
        return sorted(near, key=lambda each: (each.rect.width(), abs(each.rect.center().x() - point.x())))

    def _show_playhead(self) -> None:
        self._playhead_line.setGeometry(round(self.x_of(self._playhead.time)), 0, 2, PLOT_BOTTOM)

    def _show_plan(self) -> None:
        summary = self._preview.plan_summary
        self._plot.setVisible(summary is not None)
        if summary:
            self._plot.show_paths(summary, self._playhead.duration)
        self.update()

    def resizeEvent(self, event: QResizeEvent | None) -> None:  # noqa: N802
        self._plot.setGeometry(LEFT_MARGIN, PLOT_TOP, self._clip_width(), PLOT_HEIGHT)
        self._show_playhead()

    # The mouse

    def mousePressEvent(self, event: QMouseEvent | None) -> None:  # noqa: N802
        if event and (targets := self._targets_at(event.position())):
            self._playhead.seek(targets[0].time)
        elif event:
            self._dragged = self._handle_at(event.position()) or "playhead"
            self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent | None) -> None:  # noqa: N802
        if event and self._dragged:
            self._playhead.seek(self._time_at(event.position().x()))
        elif event:
            self._show_hint(event.position())

    def mouseReleaseEvent(self, event: QMouseEvent | None) -> None:  # noqa: N802
        dragged, self._dragged = self._dragged, None
        if dragged == "in":
            self._session.range.start_here()
        elif dragged == "out":
            self._session.range.end_here()

    def _show_hint(self, point: QPointF) -> None:
        """Set the tooltip and the cursor for what is under the pointer."""
        handle = self._handle_at(point)
        if targets := self._targets_at(point):
            self.setToolTip("".join(tooltip(f"{each.text}, at {format_time(each.time)}") for each in targets))
        else:
            self.setToolTip(f"Drag the {handle} point" if handle else "")
        self.setCursor(Qt.CursorShape.SizeHorCursor if handle else Qt.CursorShape.PointingHandCursor)

    # Painting

    def paintEvent(self, event: QPaintEvent | None) -> None:  # noqa: N802
        with QPainter(self) as painter:
            painter.fillRect(LEFT_MARGIN, 0, self._clip_width(), PLOT_BOTTOM, self.palette().base())
            self._paint_thumbnails(painter)
            self._paint_rows(painter)
            self._paint_ruler(painter)
            self._paint_spans(painter)
            self._paint_keys(painter)
            self._paint_range(painter)
            self._paint_legend(painter)

    def _paint_thumbnails(self, painter: QPainter) -> None:
        """Tile the strip with as many as fit at about their own aspect, as far as they have arrived."""
        if not (first := self._preview.frames.thumbnail_at(0)):
            return
        width, height = first.full_size
        tile_count = max(round(self._clip_width() / (THUMBNAIL_HEIGHT * width / height)), 1)
        tile_width = self._clip_width() / tile_count
        for tile in range(tile_count):
            if not (
                image := self._preview.frames.thumbnail_at(
                    (tile + 0.5) / tile_count * self._playhead.duration
                )
            ):
                break
            rect = QRectF(LEFT_MARGIN + tile * tile_width, 0, tile_width - 1, THUMBNAIL_HEIGHT)
            painter.drawImage(rect, to_qimage(image))

    def _paint_rows(self, painter: QPainter) -> None:
        rows = [(name, PLOT_TOP + row * ROW_HEIGHT, ROW_HEIGHT) for row, name in enumerate(AXES)]
        for name, top, height in (("Keys", KEY_TOP, KEY_HEIGHT), *rows):
            painter.drawText(QRectF(2, top, LEFT_MARGIN, height), Qt.AlignmentFlag.AlignVCenter, name)
            painter.fillRect(LEFT_MARGIN, top, self._clip_width(), 1, self.palette().window())

    def _paint_ruler(self, painter: QPainter) -> None:
        duration = self._playhead.duration
        text_width = self.fontMetrics().horizontalAdvance("00:00.0")
        wide_enough = (each for each in TICK_INTERVALS if self.x_of(each) - LEFT_MARGIN > 2 * text_width)
        interval = next(wide_enough, duration)
        decimals = 1 if interval < 1 else 0
        painter.save()
        painter.setPen(self.palette().placeholderText().color())
        for time in np.arange(0, duration, interval or 1):
            x = round(self.x_of(time))
            painter.fillRect(x, PLOT_TOP, 1, PLOT_HEIGHT, self.palette().window())
            if x + text_width < self.width():
                painter.drawText(x, PLOT_BOTTOM + RULER_HEIGHT - 2, format_time(time, decimals))
        painter.restore()

    def _paint_spans(self, painter: QPainter) -> None:
        for kind, colour in SPAN_COLOURS.items():
            for span in self._preview.spans:
                if span.kind == kind:
                    painter.fillRect(self._span_rect(span), QColor(colour))
                    if kind == SpanKind.CUT:
                        painter.fillRect(
                            round(self.x_of(span.start)), KEY_TOP, 1, PLOT_BOTTOM - KEY_TOP, QColor(colour)
                        )

    def _paint_keys(self, painter: QPainter) -> None:
        """A line for each range of time, a square for each subject's mark, a diamond for each keyframe."""
        for mark in self._session.marks.timed:
            colour = QColor(MASK_COLOURS[mark.kind])
            if mark.has_range:
                painter.fillRect(self._range_rect(mark), colour)
            if mark.is_subject:
                painter.fillRect(self._key_rect(mark.start).adjusted(1, 1, -1, -1), colour)
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(self.palette().base().color())
        painter.setBrush(QColor(KEYFRAME_COLOUR))
        corners = [QPointF(x, y) * KEY_RADIUS for x, y in ((0, -1), (1, 0), (0, 1), (-1, 0))]
        for key in self._session.keyframes.all:
            painter.drawPolygon(QPolygonF(corners).translated(self._key_rect(key.time).center()))
        painter.restore()

    def _paint_range(self, painter: QPainter) -> None:
        """Shade the thumbnails outside the in and out points, and draw a handle at each."""
        left, right = LEFT_MARGIN, LEFT_MARGIN + self._clip_width()
        in_x, out_x = self._handles().values() if self._preview.clip_summary else (left, right)
        for start, end in ((left, in_x), (out_x, right)):
            painter.fillRect(QRectF(start, 0, end - start, THUMBNAIL_HEIGHT), QColor(0, 0, 0, 180))
        for x in (in_x - HANDLE_WIDTH, out_x):
            painter.fillRect(QRectF(x, 0, HANDLE_WIDTH, THUMBNAIL_HEIGHT), QColor(SMOOTHED_COLOUR))

    def _paint_legend(self, painter: QPainter) -> None:
        x, y = LEFT_MARGIN, self.height() - LEGEND_HEIGHT
        kinds = {span.kind for span in self._preview.spans}
        for name, colour in (
            ("As shot", ORIGINAL_COLOUR),
            ("Smoothed", SMOOTHED_COLOUR),
            *((kind, colour) for kind, colour in SPAN_COLOURS.items() if kind in kinds),
        ):
            painter.fillRect(x, y + 7, 9, 9, QColor(colour))
            painter.drawText(x + 14, y + 16, name)
            x += self.fontMetrics().horizontalAdvance(name) + 30
