"""The tool that chooses which layer is the scene."""

from functools import cache

import numpy as np
from PyQt6.QtCore import QPointF, Qt
from PyQt6.QtGui import QColor, QImage, QPainter, QPen

from stabilizer.core.geometry import Array, as_complex
from stabilizer.preview import LABEL_COLOURS, LAYER_REACH, SCENE, UNLABELLED, ViewOptions

from ..captions import BACKING
from ..viewport import Picture, ViewMode
from .base import Cursor, Handler

DOT, LIT_DOT, GLOW = 4, 5, 20  # pixels across


class SceneHandler(Handler):
    """Shows the tracked points in their layers' colours, and lights up the one that a click would choose."""

    @property
    def hint(self) -> str:
        original = self._viewport.left
        if not (original and original.frame.points):
            return "The layers show once this frame is analysed"
        if not (layers := self._layers()):
            return "No layers were found in this frame: go to another"
        if layers == [SCENE]:
            return "All that is tracked here moves as one layer, which is the scene"
        if (layer := self._layer_at(self.pointer)) == SCENE:
            return "This layer is the scene now. Click to keep it so"
        if layer is not None:
            return "Click, or press Enter, to make this layer stand still"
        return "Click the layer that is to stand still, or press Alt+arrows"

    @property
    def can_nudge(self) -> bool:
        return bool(self._layers())

    def begin(self, mode: ViewMode) -> ViewMode:
        playhead = self._session.playhead
        if playhead.time == playhead.first_time:  # nothing is tracked into the first frame
            playhead.step(1)
        return super().begin(mode)

    def view(self, view: ViewOptions) -> ViewOptions:
        return view._replace(points=True)

    def cursor(self, point: QPointF) -> Cursor:
        return Cursor.CrossCursor if self._layer_at(point) is None else Cursor.PointingHandCursor

    def click(self, point: QPointF) -> None:
        if (original := self._original_at(point)) and original.rect.contains(point):
            self._session.playhead.pause()
            self._session.picker.pick("scene", *original.fractions(point).tolist())

    def nudge(self, direction: Array, *, shift: bool) -> None:
        """Light up the next layer, by pointing at it where it is farthest from the others."""
        original, layers, lit = self._viewport.left, self._layers(), self._layer_at(self.pointer)
        assert original
        layer = layers[(layers.index(lit) + int(direction.sum())) % len(layers) if lit in layers else 0]
        positions, labels = _labelled(original)
        own, others = (
            as_complex(positions[each] * original.size) for each in (labels == layer, labels != layer)
        )
        room = np.abs(own[:, None] - others).min(axis=1, initial=np.inf)
        self.pointer = original.points(positions[labels == layer])[int(room.argmax())]

    def confirm(self) -> None:
        if self.pointer is not None:
            self.click(self.pointer)

    def paint(self, painter: QPainter) -> None:
        if not (original := self._viewport.left):
            return
        (positions, labels), lit = _labelled(original), self._layer_at(self.pointer)
        painter.setClipRect(original.clip)
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, on=False)
        device = painter.device()
        for layer in self._layers():
            dot = _dot(layer, layer == lit, device.devicePixelRatioF() if device else 1)
            painter.setOpacity(1 if lit in (None, layer) else 0.45)
            for corner in original.points(positions[labels == layer] - GLOW / 2 / original.size):
                painter.drawImage(corner, dot)

    def _layers(self) -> list[int]:
        original = self._viewport.left
        return sorted({*_labelled(original)[1].tolist()}) if original else []

    def _layer_at(self, point: QPointF | None) -> int | None:
        if point is None or not (original := self._original_at(point)):
            return None
        positions, labels = _labelled(original)
        distances = np.abs(as_complex((positions - original.fractions(point)) * original.size))
        is_near = distances.min(initial=np.inf) < LAYER_REACH * original.size.max()
        return int(labels[distances.argmin()]) if is_near else None


def _labelled(original: Picture) -> tuple[Array, Array]:
    """The positions (n, 2) and the labels (n,) of the points that are in a layer."""
    positions, labels = original.frame.points or (np.zeros((0, 2)), np.zeros(0, int))
    return positions[labels != UNLABELLED], labels[labels != UNLABELLED]


@cache
def _dot(layer: int, is_lit: bool, ratio: float) -> QImage:
    """A point of a layer. Copying this is several times as quick as drawing each."""
    image = QImage(round(GLOW * ratio), round(GLOW * ratio), QImage.Format.Format_ARGB32_Premultiplied)
    image.setDevicePixelRatio(ratio)
    image.fill(0)
    rgb, size = LABEL_COLOURS[layer], LIT_DOT if is_lit else DOT
    colours: list[QColor] = [QColor.fromRgbF(*rgb, 0.2 * is_lit), BACKING, QColor.fromRgbF(*rgb)]
    with QPainter(image) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for colour, width in zip(colours, (GLOW, size + 2, size), strict=True):
            painter.setPen(QPen(colour, width, cap=Qt.PenCapStyle.RoundCap))
            painter.drawPoint(QPointF(GLOW / 2, GLOW / 2))
    return image
