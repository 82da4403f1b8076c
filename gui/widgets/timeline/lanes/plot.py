"""The lanes that plot the camera path."""

from PyQt6.QtCore import QPointF, QRectF, Qt, pyqtSignal
from PyQt6.QtGui import QBrush, QColor, QMouseEvent, QPainter

from ....models.session import Session
from ....models.timeline.plots import UNITS, PathCurves, unplanned
from ...kit.theme import MUTED, colours
from ..axis import TimeAxis
from ..painting import CENTRE, PADDING, RIGHT, draw_band, draw_box, draw_curve, draw_readout, draw_text, faded
from .lane import GRAB, Lane

CURVES = "As shot", "Steadied"
SMALL = 0.82  # of the font's size, for the scale and the legend
INSET = 3  # pixels above and below the curves
WANTED_LINES = 3.6  # of text, for its height
BAND_COLUMN = 3  # pixels over which a band has one height


class PlotLane(Lane):
    """One axis, as shot and as steadied, scaled to what is in view."""

    double_clicked = pyqtSignal(arguments=[])

    def __init__(self, session: Session, axis: TimeAxis, name: str) -> None:
        super().__init__(session, axis, f"Plot of {name}", 2.3)
        self.name = name
        self.only_shake = True
        self.has_legend = False
        self._curves: PathCurves | None = None
        self._basis: tuple[object, bool] = None, False  # the plan's path that they were made from, and how
        session.events.subscribe(self.update, "analysis")

    @property
    def wanted_height(self) -> int:
        return round(WANTED_LINES * self._line)

    def state(self) -> object:
        summary = self._session.preview.plan_summary
        path = summary.smoothed_path if summary else None
        if path is not self._basis[0] or self.only_shake != self._basis[1]:
            self._basis = path, self.only_shake
            self._curves = PathCurves(summary, self.name, only_shake=self.only_shake) if summary else None
        return self._curves, self.has_legend, unplanned(self._session.preview)

    def paint_picture(self, painter: QPainter) -> None:
        view = self._session.view
        reach = self._curves.scale(view.start, view.end)[1] if self._curves and self.only_shake else 0
        self._paint_name(painter, self.name, f"\N{PLUS-MINUS SIGN}{self._text(reach)}" if reach else "")
        font = painter.font()
        font.setPointSizeF(SMALL * self.fontInfo().pointSizeF())
        painter.setFont(font)
        if self._curves:
            self._paint_curves(painter, self._curves)
        if pending := unplanned(self._session.preview):
            self._paint_pending(painter, *pending)
        self._dim_outside(painter, self._playhead.in_point, self._playhead.range_end)
        if self._curves and self.has_legend:
            self._paint_legend(painter)

    def paint_overlay(self, painter: QPainter) -> None:
        if not (self._curves and self._pointer and self.track.contains(self._pointer)):
            return
        x = self._pointer.x()
        if (values := self._curves.at(self._axis.time_at(x))) is not None:
            painter.fillRect(QRectF(round(x), 0, 1, self.height()), faded(colours().text, 0.4))
            texts = (f"{name} {self._text(value, '.2f')}" for name, value in zip(CURVES, values, strict=True))
            draw_readout(painter, x, self.track, "   ".join(texts))

    def mouseDoubleClickEvent(self, event: QMouseEvent | None) -> None:  # noqa: N802
        if event and event.button() == Qt.MouseButton.LeftButton and self._is_on_track(event.position()):
            self.double_clicked.emit()

    def _text(self, value: float, style: str = "g") -> str:
        return f"{value:z{style}}".replace("-", "\N{MINUS SIGN}") + UNITS[self.name]

    def _paint_curves(self, painter: QPainter, curves: PathCurves) -> None:
        view, axis, track = self._session.view, self._axis, self.track
        low, high = curves.scale(view.start, view.end)
        per_unit, line = (track.height() - 2 * INSET) / (high - low), painter.fontMetrics().height()
        for value, top in () if self.only_shake else ((high, 0), (low, track.height() - line)):
            rect = QRectF(0, top, axis.left - PADDING, line)
            draw_text(painter, rect, self._text(value), colours().muted, RIGHT)
        painter.setClipRect(track)
        if low < 0 < high:
            painter.fillRect(
                QRectF(axis.left, round(INSET + high * per_unit), axis.width, 1), QColor(colours().line)
            )
        is_dense = curves.count(view.start, view.end) > 2 * axis.width
        if is_dense:
            shots = curves.bands(view.start, view.end, max(axis.width // BAND_COLUMN, 1))
        else:
            shots = curves.lines(view.start, view.end)
        for index, (times, values) in enumerate(shots):
            xs, ys = axis.x_of(times), INSET + (high - values) * per_unit
            if index:
                painter.fillRect(QRectF(round(xs[0]), 0, 1, track.height()), QColor(colours().outline))
            for each, colour, width in zip(ys, _colours(), (1, 1.5), strict=True):
                if is_dense:
                    draw_band(painter, xs, each, colour)
                else:
                    draw_curve(painter, xs, each, colour, width)

    def _paint_pending(self, painter: QPainter, start: float, text: str) -> None:
        rect = self._axis.rect(start, self._playhead.range_end, 0, self.height()).intersected(self.track)
        painter.fillRect(rect, QBrush(QColor(colours().line), Qt.BrushStyle.BDiagPattern))
        width = self.fontMetrics().horizontalAdvance(text) + 4 * PADDING
        if self.has_legend and width < rect.width():
            painter.save()
            painter.setFont(self.font())
            box = QRectF(0, 0, width, self._line + PADDING)
            box.moveCenter(QPointF(rect.center().toPoint()))
            draw_box(painter, box, QColor(colours().base))
            draw_text(painter, box, text, colours().muted, CENTRE)
            painter.restore()

    def _paint_legend(self, painter: QPainter) -> None:
        metrics, x = painter.fontMetrics(), self._axis.left + GRAB
        for name, colour in zip(CURVES, _colours(), strict=True):
            rect = QRectF(x, 1, metrics.horizontalAdvance(name) + 2 * GRAB + 2 * PADDING, metrics.height())
            painter.fillRect(rect, faded(colours().base, 0.8))
            painter.fillRect(QRectF(x + PADDING, round(rect.center().y()) - 1, 2 * GRAB, 2), QColor(colour))
            draw_text(painter, rect, name, colours().muted, RIGHT)
            x = round(rect.right()) + GRAB


def _colours() -> tuple[str, str]:
    return MUTED, colours().link
