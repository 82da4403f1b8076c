"""Where the pictures lie in the viewer: the view, the split, the zoom and the pan."""

from enum import StrEnum
from typing import NamedTuple

import numpy as np
from PyQt6.QtCore import QPointF, QRectF
from PyQt6.QtGui import QPolygonF
from PyQt6.QtWidgets import QWidget

from stabilizer.core.geometry import Array
from stabilizer.preview import PreviewFrame, PreviewImage
from stabilizer.settings.regions import Rectangle

from ...models.editors.boxes import corners_of
from ...models.preview.pipeline import PreviewPipeline

MAX_ZOOM = 16
PANE_GAP = 4  # pixels


class ViewMode(StrEnum):
    """Which images the viewer shows. Of two, the original is on the left. The value is its label."""

    RESULT = "Result"
    ORIGINAL = "Original"
    SIDE_BY_SIDE = "Side by side"
    SPLIT = "Split"


class Picture(NamedTuple):
    """An image of a frame, as it lies in the viewer. It converts between pixels and its own fractions."""

    frame: PreviewFrame
    image: PreviewImage
    rect: QRectF  # when it is zoomed, it overflows its pane
    pane: QRectF  # the room that it is placed in
    clip: QRectF  # the part of that pane which the split leaves it

    @property
    def is_result(self) -> bool:
        return self.image is self.frame.result

    @property
    def size(self) -> Array:
        return _size(self.rect)

    @property
    def visible(self) -> QRectF:
        return self.rect & self.clip

    def fractions(self, point: QPointF) -> Array:
        return np.asarray(as_array(point - self.rect.topLeft()) / self.size)

    def points(self, fractions: Array) -> list[QPointF]:
        return [QPointF(x, y) for x, y in (fractions * self.size + as_array(self.rect.topLeft())).tolist()]

    def polygon(self, fractions: Array) -> QPolygonF:
        """A point that is taken out of it is only a reference, which must not outlive it."""
        return QPolygonF(self.points(fractions))

    def rectangle(self, box: Rectangle) -> QRectF:
        return self.polygon(corners_of(box)).boundingRect()


class Viewport:
    """Places the preview's frame in a widget. Both pictures share the zoom and the pan."""

    def __init__(self, widget: QWidget, preview: PreviewPipeline) -> None:
        self._widget = widget
        self._preview = preview
        self.mode = ViewMode.RESULT
        self.split = 0.5  # as a fraction of the width
        self.zoom: float | None = None  # pixels of the screen for each of the picture; None to fit
        self.shows_outline = False  # whether a crop outline that leaves the original is to stay in view
        self._centre = np.full(2, 0.5)  # the point of the picture that is in the middle of its pane
        # The full sizes of the original and the result. They outlast a frame that lacks either.
        self._sizes: list[tuple[float, float] | None] = [None, None]

    @property
    def left(self) -> Picture | None:
        """The original, if the view has it."""
        frame = self._preview.frame
        if self.mode == ViewMode.RESULT or not (frame and frame.original):
            return None
        return self._picture(frame, frame.original, right=False)

    @property
    def right(self) -> Picture | None:
        """The result, if the view has it. Where there is none, the original stands in."""
        frame = self._preview.frame
        image = frame and (frame.result or frame.original)
        if self.mode == ViewMode.ORIGINAL or not (frame and image):
            return None
        return self._picture(frame, image, right=True)

    @property
    def max_size(self) -> tuple[int, int] | None:
        """The size that frames are needed at, in pixels of the screen. None is their full size."""
        sizes = [size for size in self._sizes if size]
        if self.zoom and (self.zoom >= 1 or not sizes):
            return None
        if self.zoom:
            needed = np.max(sizes, axis=0) * self.zoom
        else:
            panes = [_size(self._pane(right=right)) for right in (False, True)]
            needed = np.max(panes, axis=0) * self._widget.devicePixelRatioF()
        width, height = np.maximum(np.round(needed), 1).astype(int).tolist()
        return width, height

    def at(self, point: QPointF) -> Picture | None:
        """The picture whose pane a point is in."""
        return next((each for each in (self.left, self.right) if each and each.clip.contains(point)), None)

    def follow_frame(self) -> None:
        """Note the sizes of the preview's frame. With none, another clip is opening, and that is fitted."""
        if not (frame := self._preview.frame):
            self._sizes, self.zoom, self._centre = [None, None], None, np.full(2, 0.5)
            return
        for side, image in enumerate((frame.original, frame.result)):
            if image:
                self._sizes[side] = image.full_size

    def set_split(self, fraction: float) -> None:
        self.split = min(max(fraction, 0), 1)

    def zoom_by(self, factor: float, about: QPointF | None = None) -> None:
        """Zoom so that what is at a point stays there. Zooming out ends where the picture fits."""
        if not (picture := (about is not None and self.at(about)) or self.right or self.left):
            return
        about = picture.pane.center() if about is None else about
        fit = self._fitting_zoom(picture.image, picture.pane)
        zoom = min((self.zoom or fit) * factor, max(MAX_ZOOM, fit))
        self.zoom = None if zoom <= fit * 1.001 and factor < 1 else zoom
        size = np.multiply(picture.image.full_size, zoom / self._widget.devicePixelRatioF())
        self._centre = picture.fractions(about) + as_array(picture.pane.center() - about) / size

    def pan(self, picture: Picture, offset: QPointF) -> None:
        """Move the view so that a picture lies `offset` away from where it did."""
        self._centre = picture.fractions(picture.pane.center() - offset)

    def _image_rect(self, image: PreviewImage, *, right: bool) -> QRectF:
        """Where an image is drawn in the left or the right pane, on whole pixels of the screen."""
        pane, ratio = self._pane(right=right), self._widget.devicePixelRatioF()
        size = np.round(np.multiply(image.full_size, self.zoom or self._fitting_zoom(image, pane)))
        own_size = np.array(image.bgra.shape[1::-1])
        if np.abs(size - own_size).max() <= 1:  # copying is much quicker than scaling
            size = own_size
        size = np.maximum(size, 1)
        overflow = np.maximum(size - _size(pane) * ratio, 0) / 2
        shift = np.clip((0.5 - self._centre) * size, -overflow, overflow)
        corner = np.round(as_array(pane.center()) * ratio + shift - size / 2)
        return QRectF(*(corner / ratio).tolist(), *(size / ratio).tolist())

    def _picture(self, frame: PreviewFrame, image: PreviewImage, *, right: bool) -> Picture:
        pane = self._pane(right=right)
        clip = QRectF(pane)
        if self.mode == ViewMode.SPLIT:
            (clip.setLeft if right else clip.setRight)(round(self.split * pane.width()))
        return Picture(frame, image, self._image_rect(image, right=right), pane, clip)

    def _fitting_zoom(self, image: PreviewImage, pane: QRectF) -> float:
        summary = self._preview.plan_summary
        margin = summary.outline_scale if summary and self.shows_outline else 1
        return float(np.min(_size(pane) * self._widget.devicePixelRatioF() / image.full_size)) / margin

    def _pane(self, *, right: bool) -> QRectF:
        """The whole widget or, side by side, the share of it that makes the pictures equally tall."""
        pane = self._widget.rect().toRectF()
        if self.mode == ViewMode.SIDE_BY_SIDE:
            shapes = [size[0] / size[1] for size in self._sizes if size]
            share = round(shapes[0] / sum(shapes), 2) if len(shapes) == 2 else 0.5
            edge = round(share * (pane.width() - PANE_GAP))
            if right:
                pane.setLeft(edge + PANE_GAP)
            else:
                pane.setRight(edge)
        return pane


def as_array(point: QPointF) -> Array:
    return np.array([point.x(), point.y()])


def _size(rect: QRectF) -> Array:
    return np.array([rect.width(), rect.height()])
