"""The plot of the gyro's rates over the tracked ones, around the playhead."""

from collections.abc import Callable

import numpy as np
from PyQt6.QtCore import QPointF, QRectF, Qt
from PyQt6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPen, QPolygonF, QWheelEvent
from PyQt6.QtWidgets import QWidget

from stabilizer.core.geometry import Array
from stabilizer.preview import RATE_AXES, GyroCurves

from ...models.session import Session
from ..kit.keys import NOTCH
from ..kit.theme import KEYFRAME_COLOUR, MUTED

GYRO_COLOUR = "#2f8cff"
SPANS = 20, 10, 5, 2, 1, 0.5, 0.2, 0.1  # the seconds in view, at each zoom
FIRST_ZOOM = 3
ROW_FILL = 0.86  # the share of its row that a pair of curves takes
MIN_ROW_RANGE = 1.0  # degrees a second, so that noise does not fill a row
MIN_HEIGHT = 160  # pixels


class GyroPlot(QWidget):
    """A row for each axis, with a line for the gyro and a dot for each tracked step. A click seeks."""

    def __init__(self, session: Session, on_wheel: Callable[[int], object]) -> None:
        super().__init__()
        self._session, self._on_wheel = session, on_wheel
        self.span: float = SPANS[FIRST_ZOOM]
        self._wheel = 0  # eighths of a degree that have not yet made a step
        self.setAccessibleName("Gyro plot")
        self.setMinimumHeight(MIN_HEIGHT)
        session.events.subscribe(self.update, "playhead", "plan", "project")

    @property
    def start(self) -> float:
        """The time at the left edge. The playhead is in the middle, but near the clip's ends."""
        playhead = self._session.playhead
        return max(min(playhead.time - self.span / 2, playhead.duration - self.span), 0)

    def set_zoom(self, zoom: int) -> None:
        self.span = SPANS[zoom]
        self.update()

    def wheelEvent(self, event: QWheelEvent | None) -> None:  # noqa: N802
        if event and not event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            event.ignore()  # so that it scrolls the panel
        elif event:
            self._wheel += event.angleDelta().y()
            steps = int(self._wheel / NOTCH)
            self._wheel -= NOTCH * steps
            self._on_wheel(steps)

    def mousePressEvent(self, event: QMouseEvent | None) -> None:  # noqa: N802
        if event:
            self._session.playhead.seek(self.start + self.span * event.position().x() / self.width())

    def paintEvent(self, _: QPaintEvent | None) -> None:  # noqa: N802
        summary = self._session.preview.plan_summary
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), self.palette().base())
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if summary and summary.gyro_curves:
                self._paint_rows(painter, summary.gyro_curves)
                x = float(self._xs(np.array(self._session.playhead.time)))
                painter.setPen(self.palette().text().color())
                painter.drawLine(QPointF(x, 0), QPointF(x, self.height()))

    def _paint_rows(self, painter: QPainter, curves: GyroCurves) -> None:
        # The offset is the clip's and not the plan's, so that a nudge shows before its plan is ready.
        offset = clip.settings.gyro_offset if (clip := self._session.clip) else 0
        times = self.start + np.linspace(0, self.span, self.width())
        steps = slice(*np.searchsorted(curves.times, times[[0, -1]]))
        line = QPen(QColor(GYRO_COLOUR if self._session.camera.uses_gyro else MUTED), 1.2)
        size = np.clip(0.7 * self.width() * curves.interval / self.span, 2, 6)
        dot = QPen(QColor(KEYFRAME_COLOUR), size, cap=Qt.PenCapStyle.RoundCap)
        height = self.height() / len(RATE_AXES)
        sensed, tracked = curves.sensed(times, offset), curves.tracked[:, steps]
        lows, highs = np.transpose([_range_of(*pair) for pair in zip(sensed, tracked, strict=True)])
        extent = max((highs - lows).max(), MIN_ROW_RANGE)  # one scale, or a quiet axis would look all noise
        for row, (name, middle) in enumerate(zip(RATE_AXES, (lows + highs) / 2, strict=True)):
            line_ys, dot_ys = (
                height * (row + 0.5 - np.clip(ROW_FILL * (each[row] - middle) / extent, -0.49, 0.49))
                for each in (sensed, tracked)
            )
            painter.setPen(line)
            for run in _runs(self._xs(times), line_ys):
                painter.drawPolyline(run)
            painter.setPen(dot)
            for run in _runs(self._xs(curves.times[steps]), dot_ys):
                painter.drawPoints(run)
            painter.setPen(QColor(MUTED))
            area = QRectF(0, row * height, self.width(), height).adjusted(4, 1, -4, 0)
            painter.drawText(area, Qt.AlignmentFlag.AlignLeft, name)
            if row:
                painter.drawLine(QPointF(0, row * height), QPointF(self.width(), row * height))
            else:
                painter.drawText(area, Qt.AlignmentFlag.AlignRight, f"{extent / ROW_FILL:.0f} °/s a row")

    def _xs(self, times: Array) -> Array:
        return (times - self.start) / self.span * self.width()


def _range_of(sensed: Array, tracked: Array) -> tuple[float, float]:
    """The least and the most that a row must show. A few wild steps do not count."""
    steps = np.sort(tracked[np.isfinite(tracked)])
    wild = len(steps) // 20
    shown = np.append(sensed[np.isfinite(sensed)], steps[wild : len(steps) - wild])
    return (shown.min(), shown.max()) if len(shown) else (0, 0)


def _runs(xs: Array, ys: Array) -> list[QPolygonF]:
    """The points, split wherever a y is NaN."""
    edges = np.flatnonzero(np.diff(np.isfinite(ys), prepend=False, append=False)).reshape(-1, 2)
    return [QPolygonF(map(QPointF, xs[first:stop], ys[first:stop])) for first, stop in edges]
