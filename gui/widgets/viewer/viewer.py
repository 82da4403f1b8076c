"""The viewer, which shows the frame at the playhead."""

from enum import StrEnum
from pathlib import Path

import numpy as np
from PyQt6.QtCore import QLineF, QPointF, QRectF, QSizeF, Qt, pyqtSignal
from PyQt6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPen, QResizeEvent
from PyQt6.QtWidgets import QWidget

from stabilizer.preview import PreviewFrame, PreviewImage, ViewOptions

from ...models.session import Session
from ...models.tools import Tool
from ..kit.builders import to_qimage
from .overlays import (
    ViewerOverlay,
    mask_rect,
    paint_caption,
    paint_mask,
    paint_overlays,
    paint_subject,
)

MIN_MASK_SIDE = 0.01  # as a fraction of the image
SPLIT_GRAB_DISTANCE = 12  # pixels


class ViewMode(StrEnum):
    """Which images the viewer shows. Of two, the original is on the left. The value is its label."""

    RESULT = "Result"
    ORIGINAL = "Original"
    SIDE_BY_SIDE = "Side by side"
    SPLIT = "Split"


class Viewer(QWidget):
    """Shows the original, the result or both. A drag works the tool, or else moves the split or pans."""

    changed = pyqtSignal(arguments=[])  # its mode, overlays, zoom or tool

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._preview = session.preview
        self._notices = session.notices
        self.mode = ViewMode.RESULT
        self.split = 0.5  # as a fraction of the width
        self._overlays: set[ViewerOverlay] = set()
        self._actual_size = False
        self._pan = QPointF()
        self._drag: tuple[QPointF, QPointF] | None = None  # where it began, and where it is
        self._dragging_split = False
        self.setAccessibleName("Viewer")
        self.setMinimumSize(320, 180)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        session.events.subscribe(self.update, "frame", "project", "notice")
        session.events.subscribe(
            lambda: self.set_mode(_mode_for(self.tool) if self.tool else self.mode), "tool"
        )

    @property
    def tool(self) -> Tool | None:
        return self._session.tools.current

    def set_mode(self, mode: ViewMode) -> None:
        self.mode = mode
        if self.tool and mode != _mode_for(self.tool):
            self._session.tools.take(None)
        self._apply_view()

    def set_overlay(self, overlay: ViewerOverlay, shown: bool) -> None:
        """Switch an overlay on or off. They are drawn on the original, so that comes into view."""
        if shown:
            self._overlays.add(overlay)
        else:
            self._overlays.discard(overlay)
        self.set_mode(ViewMode.SIDE_BY_SIDE if shown and self.mode == ViewMode.RESULT else self.mode)

    def set_actual_size(self, actual_size: bool) -> None:
        """Show the images at 100%, or fit them to the widget."""
        self._actual_size = actual_size
        self._pan = QPointF()
        self._apply_view()

    def move_split(self, offset: float) -> None:
        self._set_split(self.split + offset)
        self.set_mode(ViewMode.SPLIT)

    def image_rect(self, image: PreviewImage, *, right: bool = False) -> QRectF:
        """Where an image is drawn in the left or the right pane, on whole pixels. At 100% it may overflow."""
        pane = self._pane(right=right)
        size = QSizeF(*image.full_size) / self.devicePixelRatioF()
        if not self._actual_size:
            size = size.scaled(pane.size() / self._outline_scale(), Qt.AspectRatioMode.KeepAspectRatio)
        rect = QRectF(0, 0, round(size.width()), round(size.height()))
        max_pan = np.maximum([rect.width() - pane.width(), rect.height() - pane.height()], 0) / 2
        rect.moveCenter(pane.center() + QPointF(*np.clip([self._pan.x(), self._pan.y()], -max_pan, max_pan)))
        rect.moveTopLeft(rect.topLeft().toPoint().toPointF())
        return rect

    @property
    def _shown_overlays(self) -> set[ViewerOverlay]:
        return self._overlays | {ViewerOverlay.CROP_OUTLINE} if self.tool == Tool.PLACE else self._overlays

    @property
    def _draws(self) -> bool:
        """Whether a drag draws a rectangle."""
        return self.tool not in (None, Tool.PLACE)

    def _outline_scale(self) -> float:
        """By how much the images shrink, so that an outline that leaves the original stays in view."""
        summary, view = self._preview.plan_summary, self._preview.frames.view
        return summary.outline_scale if summary and view.mesh and view.original else 1

    def _pane(self, *, right: bool = False) -> QRectF:
        """The room for an image. Unless they are side by side, either pane is the whole widget."""
        width = self.width() // 2 - 1 if self.mode == ViewMode.SIDE_BY_SIDE else self.width()
        return QRectF(self.width() - width if right else 0, 0, width, self.height())

    def _set_split(self, fraction: float) -> None:
        self.split = min(max(fraction, 0), 1)

    def _apply_view(self) -> None:
        """Ask the preview for what the viewer now needs, and show the change."""
        size = (self._pane().size() * self.devicePixelRatioF()).toSize()
        view = ViewOptions(
            max_size=None if self._actual_size else (size.width(), size.height()),
            original=self.mode != ViewMode.RESULT,
            result=self.mode != ViewMode.ORIGINAL,
            mesh=bool(self._shown_overlays & {ViewerOverlay.MESH, ViewerOverlay.CROP_OUTLINE}),
            points=ViewerOverlay.POINTS in self._overlays,
        )
        self._preview.frames.set_view(view)
        self.setCursor(self._cursor_shape())
        self.changed.emit()
        self.update()

    def _cursor_shape(self) -> Qt.CursorShape:
        if self.tool:
            return Qt.CursorShape.CrossCursor if self._draws else Qt.CursorShape.SizeAllCursor
        if self._actual_size:
            return Qt.CursorShape.OpenHandCursor
        return Qt.CursorShape.SplitHCursor if self.mode == ViewMode.SPLIT else Qt.CursorShape.ArrowCursor

    def resizeEvent(self, event: QResizeEvent | None) -> None:  # noqa: N802
        self._apply_view()

    # The mouse

    def mousePressEvent(self, event: QMouseEvent | None) -> None:  # noqa: N802
        if event and event.button() == Qt.MouseButton.LeftButton:
            near_split = abs(event.position().x() - self.split * self.width()) < SPLIT_GRAB_DISTANCE
            self._drag = event.position(), event.position()
            self._dragging_split = self.mode == ViewMode.SPLIT and (near_split or not self._actual_size)
            self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent | None) -> None:  # noqa: N802
        if event and self._drag:
            start, previous = self._drag
            if self._dragging_split:
                self._set_split(event.position().x() / self.width())
            elif self.tool == Tool.PLACE:
                self._move_crop(event.position() - previous)
            elif self._actual_size and not self.tool:
                self._pan += event.position() - previous
            self._drag = start, event.position()
            self.update()

    def mouseReleaseEvent(self, event: QMouseEvent | None) -> None:  # noqa: N802
        drag, self._drag = self._drag, None
        if event and drag and self.tool and self._draws:
            self._finish_mask(self.tool, drag[0], event.position())
        self.update()

    def _move_crop(self, offset: QPointF) -> None:
        if (frame := self._preview.frame) and frame.original:
            rect = self.image_rect(frame.original)
            move = np.array([offset.x() / rect.width(), offset.y() / rect.height()])
            self._session.framing.place(self._session.framing.position, move)

    def _finish_mask(self, kind: str, start: QPointF, end: QPointF) -> None:
        frame = self._preview.frame
        if not (frame and frame.original):
            return
        rect = self.image_rect(frame.original)
        corners = [point - rect.topLeft() for point in (start, end)]
        fractions = [(corner.x() / rect.width(), corner.y() / rect.height()) for corner in corners]
        top_left, bottom_right = np.sort(np.clip(fractions, 0, 1).round(3), axis=0)
        size = bottom_right - top_left
        if size.min() >= MIN_MASK_SIDE:
            self.set_mode(ViewMode.SIDE_BY_SIDE)  # the mask, and what it does
            self._session.marks.add(str(kind), (*top_left.tolist(), *size.round(3).tolist()))

    # Painting

    def paintEvent(self, event: QPaintEvent | None) -> None:  # noqa: N802
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor("#101113"))
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            if frame := self._preview.frame:
                self._paint_frame(painter, frame)
            else:
                text = "This clip cannot be shown." if self._notices.has_error else "Opening…"
                painter.setPen(QColor("#b4b8bf"))
                painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, text)

    def _paint_frame(self, painter: QPainter, frame: PreviewFrame) -> None:
        left, right = self._pane(), self._pane(right=True)
        split_x = self.split * self.width()
        if self.mode == ViewMode.SPLIT:
            left.setRight(split_x)
            right.setLeft(split_x)
        if self.mode != ViewMode.RESULT:
            self._paint_original(painter, frame, left)
        if self.mode != ViewMode.ORIGINAL:
            self._paint_result(painter, frame, right)
        if self.mode == ViewMode.SPLIT:
            self._paint_split_handle(painter, split_x)

    def _paint_original(self, painter: QPainter, frame: PreviewFrame, visible: QRectF) -> None:
        if not frame.original:
            return
        rect = self.image_rect(frame.original)
        painter.setClipRect(visible)
        painter.drawImage(rect, to_qimage(frame.original))
        paint_overlays(painter, frame, self._shown_overlays, rect)
        self._paint_masks(painter, frame, rect)
        task = f"over what to {self.tool}" if self._draws else "the crop"
        paint_caption(painter, f"Drag {task}; Esc stops" if self.tool else ViewMode.ORIGINAL, rect & visible)

    def _paint_masks(self, painter: QPainter, frame: PreviewFrame, image_rect: QRectF) -> None:
        boxes = dict(frame.subjects)
        for mark in self._session.marks.shown_at(frame.time):
            if not isinstance(mark.shape, Path):  # a mask image is not drawn
                paint_mask(painter, mark.kind, mask_rect(mark.shape, image_rect))
                boxes.pop(mark.kind, None)
        for kind, box in boxes.items():
            paint_subject(painter, kind, mask_rect(box, image_rect))
        if self._drag and self.tool and self._draws:
            paint_mask(painter, self.tool, QRectF(*self._drag).normalized())

    def _paint_result(self, painter: QPainter, frame: PreviewFrame, visible: QRectF) -> None:
        """Draw the result or, where there is none, the original with the reason."""
        image = frame.result or frame.original
        if not image:
            return
        rect = self.image_rect(image, right=True)
        painter.setClipRect(visible)
        painter.drawImage(rect, to_qimage(image))
        if not frame.result:
            outside = frame.request.plan and frame.request.view.result and not frame.error
            paint_caption(painter, "Outside the range" if outside else "Not stabilized yet", rect & visible)
        elif self.mode != ViewMode.RESULT:
            paint_caption(painter, ViewMode.RESULT, rect & visible)

    def _paint_split_handle(self, painter: QPainter, x: float) -> None:
        painter.setClipping(False)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(QColor("white"), 2))
        painter.setBrush(QColor("white"))
        painter.drawLine(QLineF(x, 0, x, self.height()))
        painter.drawEllipse(QPointF(x, self.height() / 2), 7, 7)


def _mode_for(tool: Tool | None) -> ViewMode:
    return ViewMode.SIDE_BY_SIDE if tool == Tool.PLACE else ViewMode.ORIGINAL
