"""Thumbnails, marks and the camera's path, under one playhead."""

import numpy as np
import pyqtgraph
from PyQt6.QtCore import QPointF, QRectF, Qt
from PyQt6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QResizeEvent
from PyQt6.QtWidgets import QGraphicsItem, QWidget

from stabilizer.api.planning import plan_data

from ..models.playhead import clock_text
from ..models.preview import THUMBNAILS
from ..models.session import Session
from ..models.study import AXES, CUT, HELD, UNTRACKED, Mark
from .parts import image_of, tip

MARK_COLOURS = {HELD: "#e8a020", UNTRACKED: "#e5484d", CUT: "#b478f0"}
SHOT, SMOOTHED = "#8d929b", "#2f8cff"
LEFT, STRIP, BAND, LANE, RULER, LEGEND, GRIP = 46, 40, 10, 24, 15, 20, 6  # pixels
LEAST_SPAN = 0.5  # of a lane, in percent or degrees, so that noise does not fill it
MOST_POINTS = 2000
TICKS = (0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 1800, 3600)  # seconds


class Curve(pyqtgraph.PlotCurveItem):  # type: ignore[misc]
    def dataBounds(self, ax: int, *_: object, **__: object) -> tuple[float, float]:  # noqa: N802
        """The inherited one swaps the process's warning filters, under the feet of other threads."""
        values = self.getData()[ax]
        return (0, 0) if values is None or not len(values) else (float(values.min()), float(values.max()))


class Timeline(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._dragging = session, ""
        self._plot, self._cursor = (
            pyqtgraph.PlotWidget(self, background=None, enableMenu=False),
            QWidget(self),
        )
        for side in ("left", "bottom"):
            self._plot.hideAxis(side)
        self._plot.hideButtons()
        self._plot.setStyleSheet("background: transparent")
        self._plot.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.curves = [
            [Curve(pen=pyqtgraph.mkPen(colour, width=width), antialias=True) for _ in AXES]
            for colour, width in ((SHOT, 1), (SMOOTHED, 1.5))
        ]
        for curve in (*self.curves[0], *self.curves[1]):
            curve.setCacheMode(QGraphicsItem.CacheMode.DeviceCoordinateCache)  # the playhead passes over it
            self._plot.addItem(curve)
        self._cursor.setStyleSheet("background: #ff5d5d")
        for each in (self._plot, self._cursor):
            each.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.setFixedHeight(STRIP + BAND + len(AXES) * LANE + RULER + LEGEND)
        self.setAccessibleName("Timeline")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMouseTracking(True)
        session.on(self._show_paths, "study")
        session.on(self._show_playhead, "playhead")
        session.on(self.update, "clip", "thumbnails", "project")

    def x_of(self, time: float) -> float:
        return LEFT + time / (self._session.playhead.duration or 1) * (self.width() - LEFT - GRIP)

    def _time_of(self, x: float) -> float:
        return (x - LEFT) / (self.width() - LEFT - GRIP) * self._session.playhead.duration

    def _ends(self) -> dict[str, float]:
        head = self._session.playhead
        return {"in": self.x_of(head.range[0]), "out": self.x_of(min(head.range[1] or np.inf, head.duration))}

    def _marks(self) -> list[Mark]:
        return self._session.study.marks if self._session.study else []

    def _mark_at(self, point: QPointF) -> Mark | None:
        near = [each for each in self._marks() if self._box(each).adjusted(-3, 0, 3, 0).contains(point)]
        return min(near, key=lambda each: each.end - each.start, default=None)

    def _end_at(self, point: QPointF) -> str:
        return next(
            (name for name, x in self._ends().items() if abs(point.x() - x) <= GRIP and point.y() < STRIP), ""
        )

    def _box(self, mark: Mark) -> QRectF:
        return QRectF(
            self.x_of(mark.start), STRIP + 1, max(self.x_of(mark.end) - self.x_of(mark.start), 3), BAND - 1
        )

    def _show_playhead(self) -> None:
        self._cursor.setGeometry(
            round(self.x_of(self._session.playhead.time)), 0, 2, self.height() - RULER - LEGEND
        )

    def _show_paths(self) -> None:
        study = self._session.study
        self._plot.setVisible(study is not None)
        if study:
            some = np.s_[:: len(study.plan) // MOST_POINTS + 1]
            for lane, pair in enumerate(zip(study.shot, study.smoothed, strict=True)):
                middle, span = (np.max(pair) + np.min(pair)) / 2, max(np.ptp(pair), LEAST_SPAN)
                for curves, values in zip(self.curves, pair, strict=True):
                    curves[lane].setData(
                        plan_data(study.plan).times[some], 0.88 * (values[some] - middle) / span - lane - 0.5
                    )
            self._plot.setRange(
                xRange=(0, self._session.playhead.duration), yRange=(-len(AXES), 0), padding=0
            )
        self.update()

    def resizeEvent(self, event: QResizeEvent | None) -> None:  # noqa: N802
        self._plot.setGeometry(LEFT, STRIP + BAND, self.width() - LEFT - GRIP, len(AXES) * LANE)
        self._show_playhead()

    def mousePressEvent(self, event: QMouseEvent | None) -> None:  # noqa: N802
        if event and (mark := self._mark_at(event.position())):
            self._session.playhead.seek(mark.start)
        elif event:
            self._dragging = self._end_at(event.position()) or "playhead"
            self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent | None) -> None:  # noqa: N802
        if event and self._dragging:
            self._session.playhead.seek(self._time_of(event.position().x()))
        elif event:
            mark, end = self._mark_at(event.position()), self._end_at(event.position())
            self.setToolTip(
                tip(f"{mark.kind}, at {clock_text(mark.start)}") if mark else end and f"Drag the {end} point"
            )
            self.setCursor(Qt.CursorShape.SizeHorCursor if end else Qt.CursorShape.PointingHandCursor)

    def mouseReleaseEvent(self, event: QMouseEvent | None) -> None:  # noqa: N802
        dragged, self._dragging = self._dragging, ""
        if dragged in ("in", "out"):
            self._session.set_in() if dragged == "in" else self._session.set_out()

    def paintEvent(self, event: QPaintEvent | None) -> None:  # noqa: N802
        with QPainter(self) as painter:
            width, top = self.width() - LEFT - GRIP, STRIP + BAND
            painter.fillRect(LEFT, 0, width, top + len(AXES) * LANE, self.palette().base())
            self._paint_thumbnails(painter, QRectF(LEFT, 0, width, STRIP))
            for lane, name in enumerate(AXES):
                painter.drawText(
                    QRectF(2, top + lane * LANE, LEFT, LANE), Qt.AlignmentFlag.AlignVCenter, name
                )
                painter.fillRect(LEFT, top + lane * LANE, width, 1, self.palette().window())
            self._paint_ruler(painter, top + len(AXES) * LANE)
            for kind, colour in MARK_COLOURS.items():
                for mark in (each for each in self._marks() if each.kind == kind):
                    painter.fillRect(self._box(mark), QColor(colour))
            start, end = self._ends().values() if self._session.facts else (LEFT, LEFT + width)
            for shaded in (QRectF(LEFT, 0, start - LEFT, STRIP), QRectF(end, 0, LEFT + width - end, STRIP)):
                painter.fillRect(shaded, QColor(0, 0, 0, 180))
            for x in (start - 4, end):
                painter.fillRect(QRectF(x, 0, 4, STRIP), QColor(SMOOTHED))
            x, y = LEFT, self.height() - LEGEND
            for name, colour in ({"As shot": SHOT, "Smoothed": SMOOTHED} | MARK_COLOURS).items():
                painter.fillRect(x, y + 7, 9, 9, QColor(colour))
                painter.drawText(x + 14, y + 16, name)
                x += self.fontMetrics().horizontalAdvance(name) + 30

    def _paint_ruler(self, painter: QPainter, y: int) -> None:
        duration, room = self._session.playhead.duration, self.fontMetrics().horizontalAdvance("00:00.0")
        step = next((each for each in TICKS if self.x_of(each) - LEFT > 2 * room), duration)
        painter.save()
        painter.setPen(self.palette().placeholderText().color())
        for time in np.arange(0, duration, step or 1):
            x = round(self.x_of(time))
            painter.fillRect(x, STRIP + BAND, 1, len(AXES) * LANE, self.palette().window())
            if x + room < self.width():
                painter.drawText(x, y + RULER - 2, clock_text(time, int(step < 1)))
        painter.restore()

    def _paint_thumbnails(self, painter: QPainter, strip: QRectF) -> None:
        if thumbnails := self._session.thumbnails:
            count = max(round(strip.width() / (STRIP * thumbnails[0].size[0] / thumbnails[0].size[1])), 1)
            width = strip.width() / count
            for number in range(count):
                if (at := int((number + 0.5) / count * THUMBNAILS)) >= len(thumbnails):
                    break
                pixels = thumbnails[at]
                painter.drawImage(QRectF(strip.x() + number * width, 0, width - 1, STRIP), image_of(pixels))
