"""The timeline: thumbnails, troubled spans and the camera path, under one playhead."""

import numpy as np
import pyqtgraph
from PyQt6.QtCore import QPointF, QRectF, Qt
from PyQt6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QResizeEvent
from PyQt6.QtWidgets import QGraphicsItem, QWidget

from stabilizer.preview import AXES, THUMBNAIL_COUNT, PlanSummary, SpanKind, TimelineSpan

from ..models.formatting import format_time
from ..models.session import Session
from .builders import to_qimage, tooltip

SPAN_COLOURS = {
    SpanKind.CROP_LIMITED: "#e8a020",
    SpanKind.REDUCED: "#5b9bd5",
    SpanKind.UNTRACKED: "#e5484d",
    SpanKind.DROPPED: "#2fbfa0",
    SpanKind.CUT: "#b478f0",
}
ORIGINAL_COLOUR, SMOOTHED_COLOUR = "#8d929b", "#2f8cff"

# The layout in pixels. From the top: thumbnails, spans, a row for each axis, the ruler and the legend.
LEFT_MARGIN = 46  # it holds the names of the axes
RIGHT_MARGIN = 6
THUMBNAIL_HEIGHT = 40
SPAN_HEIGHT = 10
ROW_HEIGHT = 24
RULER_HEIGHT = 15
LEGEND_HEIGHT = 20
PLOT_TOP = THUMBNAIL_HEIGHT + SPAN_HEIGHT
PLOT_HEIGHT = len(AXES) * ROW_HEIGHT
PLOT_BOTTOM = PLOT_TOP + PLOT_HEIGHT
HANDLE_WIDTH = 4  # of the in and out points
GRAB_DISTANCE = 6

ROW_FILL = 0.88  # the share of its row that a pair of curves takes
MIN_ROW_RANGE = 0.5  # in percent or degrees, so that noise does not fill a row
MAX_CURVE_POINTS = 2000
TICK_INTERVALS = (0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 1800, 3600)  # seconds


class PathCurve(pyqtgraph.PlotCurveItem):  # type: ignore[misc]
    """One axis of a camera path, as a line."""

    def __init__(self, colour: str, width: float) -> None:
        super().__init__(pen=pyqtgraph.mkPen(colour, width=width), antialias=True)
        self.setCacheMode(QGraphicsItem.CacheMode.DeviceCoordinateCache)  # the playhead passes over it

    def dataBounds(self, ax: int, *_: object, **__: object) -> tuple[float, float]:  # noqa: N802
        """The range of its x (0) or y (1).

        The inherited method swaps the process's warning filters, under the feet of other threads.
        """
        values = self.getData()[ax]
        return (0, 0) if values is None or not len(values) else (float(values.min()), float(values.max()))


class PathPlot(pyqtgraph.PlotWidget):  # type: ignore[misc]
    """The camera path as shot and as smoothed, with each axis scaled to a row of its own."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, background=None, enableMenu=False)
        for side in ("left", "bottom"):
            self.hideAxis(side)
        self.hideButtons()
        self.setStyleSheet("background: transparent")
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._original_curves = [PathCurve(ORIGINAL_COLOUR, 1) for _ in AXES]
        self._smoothed_curves = [PathCurve(SMOOTHED_COLOUR, 1.5) for _ in AXES]
        for curve in (*self._original_curves, *self._smoothed_curves):
            self.addItem(curve)

    def show_paths(self, summary: PlanSummary, duration: float) -> None:
        stride = len(summary.times) // MAX_CURVE_POINTS + 1
        for row in range(len(AXES)):
            paths = summary.original_path[row], summary.smoothed_path[row]
            curves = self._original_curves[row], self._smoothed_curves[row]
            middle = (np.max(paths) + np.min(paths)) / 2
            extent = max(np.ptp(paths), MIN_ROW_RANGE)
            for curve, path in zip(curves, paths, strict=True):
                heights = ROW_FILL * (path[::stride] - middle) / extent
                curve.setData(summary.times[::stride], heights - row - 0.5)
        self.setRange(xRange=(0, duration), yRange=(-len(AXES), 0), padding=0)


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

    def _span_at(self, point: QPointF) -> TimelineSpan | None:
        """The shortest span that is under the point, or nearly."""
        spans = self._preview.spans
        near = [span for span in spans if self._span_rect(span).adjusted(-3, 0, 3, 0).contains(point)]
        return min(near, key=lambda span: span.end - span.start, default=None)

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
        if event and (span := self._span_at(event.position())):
            self._playhead.seek(span.start)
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
            self._session.set_in_point()
        elif dragged == "out":
            self._session.set_out_point()

    def _show_hint(self, point: QPointF) -> None:
        """Set the tooltip and the cursor for what is under the pointer."""
        handle = self._handle_at(point)
        if span := self._span_at(point):
            self.setToolTip(tooltip(f"{span.kind}, at {format_time(span.start)}"))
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
            self._paint_range(painter)
            self._paint_legend(painter)

    def _paint_thumbnails(self, painter: QPainter) -> None:
        """Tile the strip with as many as fit at about their own aspect, as far as they have arrived."""
        thumbnails = self._preview.thumbnails
        if not thumbnails:
            return
        width, height = thumbnails[0].full_size
        tile_count = max(round(self._clip_width() / (THUMBNAIL_HEIGHT * width / height)), 1)
        tile_width = self._clip_width() / tile_count
        for tile in range(tile_count):
            index = int((tile + 0.5) / tile_count * THUMBNAIL_COUNT)
            if index >= len(thumbnails):
                break
            rect = QRectF(LEFT_MARGIN + tile * tile_width, 0, tile_width - 1, THUMBNAIL_HEIGHT)
            painter.drawImage(rect, to_qimage(thumbnails[index]))

    def _paint_rows(self, painter: QPainter) -> None:
        for row, name in enumerate(AXES):
            top = PLOT_TOP + row * ROW_HEIGHT
            painter.drawText(QRectF(2, top, LEFT_MARGIN, ROW_HEIGHT), Qt.AlignmentFlag.AlignVCenter, name)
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
        for kind, colour in SPAN_COLOURS.items():  # in this order, so that a cut lies on top
            for span in self._preview.spans:
                if span.kind == kind:
                    painter.fillRect(self._span_rect(span), QColor(colour))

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
        for name, colour in (
            ("As shot", ORIGINAL_COLOUR),
            ("Smoothed", SMOOTHED_COLOUR),
            *SPAN_COLOURS.items(),
        ):
            painter.fillRect(x, y + 7, 9, 9, QColor(colour))
            painter.drawText(x + 14, y + 16, name)
            x += self.fontMetrics().horizontalAdvance(name) + 30
