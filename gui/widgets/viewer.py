"""The picture, with what is drawn over it."""

from pathlib import Path

import numpy as np
from PyQt6.QtCore import QLineF, QPointF, QRectF, QSizeF, Qt, pyqtSignal
from PyQt6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPen, QPolygonF, QResizeEvent
from PyQt6.QtWidgets import QWidget

from stabilizer.core.geometry import Array
from stabilizer.rendering.overlay import CROP, INLIER, OUTLIER, outline

from ..models.preview import PreviewFrame, PreviewImage, ViewOptions
from ..models.session import Session
from .parts import image_of

RESULT, ORIGINAL, SIDE_BY_SIDE, SPLIT = VIEWS = ("Result", "Original", "Side by side", "Split")
OUTLINE, POINTS, MESH = OVERLAYS = ("Crop outline", "Tracked points", "Mesh")
MASK_COLOURS = {"ignore": "#ff5d5d", "hold": "#39d0ff"}
MESH_LINES = 16  # at most, each way
SMALLEST_MASK = 0.01
GRIP = 12  # pixels


class Viewer(QWidget):
    drawn = pyqtSignal(str, tuple, arguments=["kind", "region"])
    changed = pyqtSignal(arguments=[])

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self.view, self.overlays, self.actual_size = session, RESULT, set[str](), False
        self.tool: str | None = None  # the kind of mask that a drag draws
        self.split, self._pan, self._splitting = 0.5, QPointF(), False
        self._drag: tuple[QPointF, QPointF] | None = None
        self.setAccessibleName("Viewer")
        self.setMinimumSize(320, 180)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        session.on(self.update, "picture", "project", "message")

    def show_view(self, view: str) -> None:
        self.view, self.tool = view, self.tool if view == ORIGINAL else None
        self._ask()

    def show_overlay(self, name: str, on: bool) -> None:
        """They are drawn on the original, so that comes into view."""
        self.overlays = self.overlays | {name} if on else self.overlays - {name}
        self.show_view(SIDE_BY_SIDE if on and self.view == RESULT else self.view)

    def show_actual_size(self, on: bool) -> None:
        self.actual_size, self._pan = on, QPointF()
        self._ask()

    def use_tool(self, kind: str | None) -> None:
        self.tool = kind
        self.show_view(ORIGINAL if kind else self.view)

    def place(self, pixels: PreviewImage, *, right: bool = False) -> QRectF:
        pane, size = self._pane(right), QSizeF(*pixels.size) / self.devicePixelRatioF()
        fitted = size if self.actual_size else size.scaled(pane.size(), Qt.AspectRatioMode.KeepAspectRatio)
        whole = QRectF(0, 0, round(fitted.width()), round(fitted.height()))
        spare = np.maximum([whole.width() - pane.width(), whole.height() - pane.height()], 0) / 2
        whole.moveCenter(pane.center() + QPointF(*np.clip([self._pan.x(), self._pan.y()], -spare, spare)))
        whole.moveTopLeft(whole.topLeft().toPoint().toPointF())
        return whole

    def _pane(self, right: bool) -> QRectF:
        width = self.width() // 2 - 1 if self.view == SIDE_BY_SIDE else self.width()
        return QRectF(right * (self.width() - width), 0, width, self.height())

    def _ask(self) -> None:
        size = (self._pane(False).size() * self.devicePixelRatioF()).toSize()
        box = None if self.actual_size else (size.width(), size.height())
        mesh, points = bool(self.overlays - {POINTS}), POINTS in self.overlays
        self._session.look(ViewOptions(box, self.view != RESULT, self.view != ORIGINAL, mesh, points))
        self.setCursor(
            Qt.CursorShape.CrossCursor if self.tool
            else Qt.CursorShape.OpenHandCursor if self.actual_size
            else Qt.CursorShape.SplitHCursor if self.view == SPLIT
            else Qt.CursorShape.ArrowCursor
        )  # fmt: skip
        self.changed.emit()
        self.update()

    def resizeEvent(self, event: QResizeEvent | None) -> None:  # noqa: N802
        self._ask()

    def mousePressEvent(self, event: QMouseEvent | None) -> None:  # noqa: N802
        if event and event.button() == Qt.MouseButton.LeftButton:
            near = abs(event.position().x() - self.split * self.width()) < GRIP
            self._drag = event.position(), event.position()
            self._splitting = self.view == SPLIT and (near or not self.actual_size)
            self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent | None) -> None:  # noqa: N802
        if event and self._drag:
            if self._splitting:
                self.split = min(max(event.position().x() / self.width(), 0), 1)
            elif self.actual_size and not self.tool:
                self._pan += event.position() - self._drag[1]
            self._drag = self._drag[0], event.position()
            self.update()

    def mouseReleaseEvent(self, event: QMouseEvent | None) -> None:  # noqa: N802
        drag, self._drag, picture = self._drag, None, self._session.picture
        if event and drag and (kind := self.tool) and picture and picture.original:
            whole = self.place(picture.original)
            corners = [each - whole.topLeft() for each in (drag[0], event.position())]
            fractions = [(each.x() / whole.width(), each.y() / whole.height()) for each in corners]
            low, high = np.sort(np.clip(fractions, 0, 1).round(3), axis=0)
            if (high - low).min() >= SMALLEST_MASK:
                self.show_view(SIDE_BY_SIDE)  # the mask, and what it does
                self.drawn.emit(kind, (*low.tolist(), *(high - low).round(3).tolist()))
        self.update()

    def paintEvent(self, event: QPaintEvent | None) -> None:  # noqa: N802
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor("#101113"))
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            if picture := self._session.picture:
                self._paint(painter, picture)
            else:
                painter.setPen(QColor("#b4b8bf"))
                message = self._session.message
                text = "This clip cannot be shown." if message and message.bad else "Opening…"
                painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, text)

    def _paint(self, painter: QPainter, picture: PreviewFrame) -> None:
        left, right, at = self._pane(False), self._pane(True), self.split * self.width()
        if self.view == SPLIT:
            left.setRight(at)
            right.setLeft(at)
        if picture.original and self.view != RESULT:
            painter.setClipRect(left)
            painter.drawImage(whole := self.place(picture.original), image_of(picture.original))
            self._overlay(painter, picture, whole)
            _caption(
                painter, f"Drag over what to {self.tool}; Esc stops" if self.tool else ORIGINAL, whole & left
            )
        if self.view != ORIGINAL and (pixels := picture.result or picture.original):
            painter.setClipRect(right)
            painter.drawImage(whole := self.place(pixels, right=True), image_of(pixels))
            if not picture.result:
                outside = picture.request.plan and picture.request.wish.result and not picture.problem
                _caption(painter, "Outside the range" if outside else "Not stabilized yet", whole & right)
            elif self.view != RESULT:
                _caption(painter, RESULT, whole & right)
        if self.view == SPLIT:
            painter.setClipping(False)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(QColor("white"), 2))
            painter.setBrush(QColor("white"))
            painter.drawLine(QLineF(at, 0, at, self.height()))
            painter.drawEllipse(QPointF(at, self.height() / 2), 7, 7)

    def _overlay(self, painter: QPainter, picture: PreviewFrame, whole: QRectF) -> None:
        def points(fractions: Array) -> list[QPointF]:
            placed = fractions * (whole.width(), whole.height()) + (whole.x(), whole.y())
            return [QPointF(x, y) for x, y in placed.tolist()]

        if (mesh := picture.mesh) is not None:
            if MESH in self.overlays:
                painter.setPen(QColor(255, 255, 255, 170))
                for lines in (mesh, mesh.swapaxes(0, 1)):
                    for line in lines[:: max((len(lines) - 1) // MESH_LINES, 1)]:
                        painter.drawPolyline(QPolygonF(points(line)))
            if OUTLINE in self.overlays:
                painter.setPen(QPen(QColor.fromRgbF(*CROP), 2))
                painter.drawPolyline(QPolygonF(points(outline(mesh))))
        if picture.matches and POINTS in self.overlays:
            _, now, agrees = picture.matches
            for chosen, colour in ((~agrees, OUTLIER), (agrees, INLIER)):
                painter.setPen(QPen(QColor.fromRgbF(*colour), 3))
                painter.drawPoints(QPolygonF(points(now[chosen])))
        for kind, name in MASK_COLOURS.items():
            regions = getattr(self._session.entry.settings, kind) if self._session.entry else ()
            rectangles = (
                np.reshape(each, (2, 2)).cumsum(0) for each in regions if not isinstance(each, Path)
            )
            boxes = [QRectF(*points(each)) for each in rectangles]
            tint = QColor(name)
            tint.setAlpha(60)
            for box in boxes + (
                [QRectF(*self._drag).normalized()] if self._drag and self.tool == kind else []
            ):
                painter.fillRect(box, tint)
                painter.setPen(QPen(QColor(name), 2))
                painter.drawRect(box)
                _caption(painter, kind.capitalize(), box.translated(-6, -6))


def _caption(painter: QPainter, text: str, area: QRectF) -> None:
    metrics = painter.fontMetrics()
    box = QRectF(area.x() + 8, area.y() + 8, metrics.horizontalAdvance(text) + 14, metrics.height() + 6)
    painter.fillRect(box, QColor(0, 0, 0, 160))
    painter.setPen(QColor("white"))
    painter.drawText(box, Qt.AlignmentFlag.AlignCenter, text)
