"""Painting the frame: its pictures, and what lies on them."""

from collections.abc import Collection

import numpy as np
from PyQt6.QtCore import QLineF, QPointF, QRectF
from PyQt6.QtGui import QColor, QPainter, QPen, QTransform

from stabilizer.core.geometry import Array
from stabilizer.preview import output_matrix

from ...models.session import Session
from ..kit.builders import MARGIN, to_qimage
from ..kit.icons import icon
from ..kit.theme import DARK
from .captions import BOTTOM, TOP_RIGHT, caption_rect, paint_caption, paint_placeholder
from .handlers.base import Drag, Handler
from .marks import MarkLayer
from .overlays import ViewerOverlay, paint_crop, paint_grids, paint_mesh, paint_points
from .viewport import Picture, ViewMode, Viewport

SURROUND = QColor("#101113")  # in both themes, as a light one would change how the picture looks
SPLIT_KNOB = 11  # its radius, in pixels


class FramePainter:
    """Draws all that the viewer shows, from back to front."""

    def __init__(self, session: Session, viewport: Viewport, marks: MarkLayer) -> None:
        self._session, self._viewport, self._marks = session, viewport, marks
        self._state = session.picture_state

    def paint(
        self,
        painter: QPainter,
        area: QRectF,
        overlays: Collection[ViewerOverlay],
        handler: Handler,
        drag: Drag | None,
    ) -> None:
        """Text stays inside the `area`."""
        painter.fillRect(painter.viewport(), SURROUND)
        if not (frame := self._session.preview.frame):
            name = "alert-circle-outline" if self._state.failure else "filmstrip"
            paint_placeholder(painter, area, name, self._state.title, self._state.failure)
            return
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        left, right = self._viewport.left, self._viewport.right
        move = self._session.framing.pending_move(frame)
        if left:
            _paint_picture(painter, left, overlays)
            if ViewerOverlay.MESH in overlays:
                paint_mesh(painter, left)
            if handler.dims_crop or ViewerOverlay.CROP_OUTLINE in overlays:
                paint_crop(painter, left, move, dimmed=handler.dims_crop)
            if ViewerOverlay.POINTS in overlays:
                paint_points(painter, left)
            self._marks.paint(painter, left, drag and drag.hidden)
        if right:
            is_moved = move.any() and right.is_result and not self._session.framing.result_is_reshaped
            _paint_picture(painter, right, overlays, move if is_moved else None)
        painter.setClipping(False)
        if left and self._viewport.mode == ViewMode.SPLIT:
            _paint_split(painter, left.clip)
        painter.save()
        (drag or handler).paint(painter)
        painter.restore()
        self._paint_captions(painter, area, left, right)
        hint = (drag or handler).hint
        paint_caption(painter, hint, caption_rect(painter, hint, area, BOTTOM))

    def _paint_captions(
        self, painter: QPainter, area: QRectF, left: Picture | None, right: Picture | None
    ) -> None:
        taken = QRectF()
        for picture in (left, right) if left else ():
            if picture:
                name = ViewMode.RESULT if picture.is_result else ViewMode.ORIGINAL
                taken = caption_rect(painter, name, picture.visible)
                paint_caption(painter, name, taken)
        if right and (badge := self._state.badge):
            rect = caption_rect(painter, badge, area, TOP_RIGHT)
            if rect.intersects(taken):
                rect.moveTop(taken.bottom() + MARGIN / 2)
            paint_caption(painter, badge, rect, DARK.warning)


def _paint_picture(
    painter: QPainter, picture: Picture, overlays: Collection[ViewerOverlay], move: Array | None = None
) -> None:
    painter.setClipRect(picture.clip)
    if move is None:
        painter.drawImage(picture.rect, to_qimage(picture.image))
    else:
        _paint_moved_result(painter, picture, move)
    paint_grids(painter, picture, overlays)


def _paint_moved_result(painter: QPainter, result: Picture, move: Array) -> None:
    """Draw about what the result will be after its crop's `move`. Any original fills what comes into view."""
    frame, rect = result.frame, result.rect
    assert frame.request.plan
    linear, origin = np.hsplit(output_matrix(frame.request.plan, frame.time), [2])
    to_output = np.linalg.inv(linear)
    painter.save()
    painter.setClipRect(result.visible)
    painter.translate(rect.topLeft())
    painter.scale(rect.width(), rect.height())
    painter.translate(*(-to_output @ move).tolist())
    if frame.original:
        painter.save()
        painter.setTransform(QTransform(*to_output.T.flat, *(-to_output @ origin).flat), combine=True)
        painter.drawImage(QRectF(0, 0, 1, 1), to_qimage(frame.original))
        painter.restore()
    painter.drawImage(QRectF(0, 0, 1, 1), to_qimage(result.image))
    painter.restore()


def _paint_split(painter: QPainter, left: QRectF) -> None:
    middle = QPointF(left.right(), left.center().y())
    knob = QRectF(0, 0, 1.5 * SPLIT_KNOB, 1.5 * SPLIT_KNOB)
    knob.moveCenter(middle)
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(QPen(QColor("white"), 2))
    painter.setBrush(QColor("white"))
    painter.drawLine(QLineF(left.topRight(), left.bottomRight()))
    painter.drawEllipse(middle, SPLIT_KNOB, SPLIT_KNOB)
    icon("unfold-more-vertical", SURROUND.name()).paint(painter, knob.toRect())
    painter.restore()
