"""Drawing masks and subjects' marks over the original, and finding the one at a point."""

from collections.abc import Iterator
from itertools import product
from pathlib import Path

import numpy as np
from PyQt6.QtCore import QPointF, QRectF, Qt
from PyQt6.QtGui import QColor, QImage, QPainter, QPen

from stabilizer.settings.regions import Rectangle

from ...models.editors.boxes import INSIDE, Grip
from ...models.editors.marks import Mark
from ...models.session import Session
from ..kit.theme import MASK_COLOURS
from .captions import paint_caption_near
from .viewport import Picture

HANDLE = 7  # pixels a side
REACH = 6  # pixels from an edge, within which the pointer holds it
TINT, IMAGE_TINT, SELECTED_TINT = 50, 100, 150  # of 255


class MarkLayer:
    """The marks of the frame that is in the viewer."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._tints: dict[tuple[Path, int], QImage] = {}  # by the mask image and the colour
        session.events.subscribe(self._tints.clear, "masks")

    def shown(self, original: Picture) -> list[Mark]:
        return self._session.marks.shown_at(original.frame.time)

    def tracked(self, original: Picture) -> dict[str, Rectangle]:
        """The box of each subject that was tracked into this frame, and is not marked in it, by its kind."""
        marked = {mark.kind for mark in self.shown(original) if not isinstance(mark.shape, Path)}
        return {kind: box for kind, box in original.frame.subjects.items() if kind not in marked}

    def at(self, original: Picture, point: QPointF) -> tuple[Mark, Grip] | None:
        """The mark at a point, and where it is held. Of several it is the smallest, so all can be reached."""
        selected = self._session.marks.selected

        def precedence(hit: tuple[Mark, Grip]) -> tuple[bool, float]:
            mark, grip = hit
            area = 1 if isinstance(mark.shape, Path) else mark.shape[2] * mark.shape[3]
            return not (mark == selected and grip != INSIDE), area

        return min(self._hits(original, point), key=precedence, default=None)

    def paint(self, painter: QPainter, original: Picture, hidden: object = None) -> None:
        """Draw all but the mark, or the kind of track, that is `hidden` while it is dragged."""
        selected = self._session.marks.selected
        for kind, box in self.tracked(original).items():
            if kind != hidden:
                painter.setPen(QPen(QColor(MASK_COLOURS[kind]), 2, Qt.PenStyle.DashLine))
                painter.drawRect(original.rectangle(box))
        for mark in self.shown(original):
            if isinstance(mark.shape, Path):
                colour = _tint(mark.kind, SELECTED_TINT if mark == selected else IMAGE_TINT)
                painter.drawImage(original.rect, self._tinted(mark.shape, colour))
            elif mark != hidden:
                paint_box(painter, original, mark.kind, mark.shape, handles=mark == selected)

    def _hits(self, original: Picture, point: QPointF) -> Iterator[tuple[Mark, Grip]]:
        for mark in self.shown(original):
            if not isinstance(mark.shape, Path):
                if grip := grip_at(original.rectangle(mark.shape), point):
                    yield mark, grip
            elif (bitmap := self._session.mask_images.bitmaps.get(mark.shape)) is not None:
                row, column = np.floor(original.fractions(point)[::-1] * bitmap.shape).astype(int)
                if 0 <= row < bitmap.shape[0] and 0 <= column < bitmap.shape[1] and bitmap[row, column]:
                    yield mark, INSIDE

    def _tinted(self, path: Path, colour: QColor) -> QImage:
        """What a mask image marks, in a colour. It is empty until the file has been read."""
        key = path, colour.rgba()
        if key not in self._tints and (bitmap := self._session.mask_images.bitmaps.get(path)) is not None:
            height, width = bitmap.shape
            pixels = (bitmap * np.uint32(colour.rgba())).tobytes()
            image = QImage(pixels, width, height, QImage.Format.Format_ARGB32)
            self._tints[key] = image.convertToFormat(QImage.Format.Format_ARGB32_Premultiplied)
        return self._tints.get(key, QImage())


def grip_at(rect: QRectF, point: QPointF) -> Grip | None:
    """Where a point holds a rectangle, if it does. The middle of even a small one is left for moving it."""
    if not rect.adjusted(-REACH, -REACH, REACH, REACH).contains(point):
        return None

    def side(offset: float, length: float) -> int:
        return int(np.sign(offset)) if abs(offset) > length / 2 - min(REACH, length / 6) else 0

    offset = point - rect.center()
    return side(offset.x(), rect.width()), side(offset.y(), rect.height())


def paint_box(painter: QPainter, original: Picture, kind: str, box: Rectangle, *, handles: bool) -> None:
    rect, colour = original.rectangle(box).toRect().toRectF(), MASK_COLOURS[kind]
    painter.fillRect(rect, _tint(kind, TINT))
    painter.setPen(QPen(QColor(colour), 2))
    painter.drawRect(rect)
    if rect.intersects(original.clip):
        corner = rect.topLeft() - QPointF(1, HANDLE)
        paint_caption_near(painter, kind.capitalize(), corner, original.clip, colour)
    if handles:
        painter.setPen(QColor("black"))
        for across, down in product(_handle_places(rect.width()), _handle_places(rect.height())):
            if (across, down) != (0.5, 0.5):
                handle = QRectF(0, 0, HANDLE, HANDLE)
                handle.moveCenter(rect.topLeft() + QPointF(across * rect.width(), down * rect.height()))
                painter.fillRect(handle.toRect(), QColor("white"))
                painter.drawRect(handle.toRect())


def _handle_places(length: float) -> tuple[float, ...]:
    return (0, 0.5, 1) if length > 4 * HANDLE else (0, 1)


def _tint(kind: str, alpha: int) -> QColor:
    colour = QColor(MASK_COLOURS[kind])
    colour.setAlpha(alpha)
    return colour
