"""Where times lie across the timeline."""

from typing import TypeVar

from PyQt6.QtCore import QRectF
from PyQt6.QtWidgets import QStyle, QWidget

from stabilizer.core.geometry import Array

from ...models.timeline.view import TimelineView
from ..kit.builders import MARGIN

Times = TypeVar("Times", float, Array)


class TimeAxis:
    """Turns seconds into the x of any lane, and back. The lanes' names lie to the left of it."""

    def __init__(self, timeline: QWidget, view: TimelineView) -> None:
        self._timeline = timeline
        self._view = view
        self.left = timeline.fontMetrics().horizontalAdvance("00:00:00:000") + 3 * MARGIN
        style = timeline.style()
        self.right_margin = max(
            style.pixelMetric(QStyle.PixelMetric.PM_ScrollBarExtent) if style else 0, MARGIN
        )

    @property
    def width(self) -> int:
        return max(self._timeline.width() - self.left - self.right_margin, 1)

    @property
    def right(self) -> int:
        return self.left + self.width

    @property
    def scale(self) -> float:
        """Pixels in a second."""
        return self.width / self._view.length

    def x_of(self, time: Times) -> Times:
        return self.left + (time - self._view.start) * self.scale

    def time_at(self, x: float) -> float:
        return self._view.start + (x - self.left) / self.scale

    def shows(self, time: float) -> bool:
        return self.left - 1 <= self.x_of(time) <= self.right + 1

    def rect(self, start: float, end: float, top: float, height: float) -> QRectF:
        """A stretch of time. It is cut off just outside the view, as Qt cannot paint what is far out."""
        left, right = (min(max(self.x_of(time), 0), self.right + self.left) for time in (start, end))
        return QRectF(left, top, right - left, height)
