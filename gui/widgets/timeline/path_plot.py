"""The timeline's plot of the camera path."""

import numpy as np
import pyqtgraph
from PyQt6.QtCore import Qt
from PyQt6.QtWidgets import QGraphicsItem, QWidget

from stabilizer.preview import AXES, PlanSummary

ORIGINAL_COLOUR, SMOOTHED_COLOUR = "#8d929b", "#2f8cff"
ROW_FILL = 0.88  # the share of its row that a pair of curves takes
MIN_ROW_RANGE = 0.5  # in percent or degrees, so that noise does not fill a row
MAX_CURVE_POINTS = 2000


class PathCurve(pyqtgraph.PlotCurveItem):  # type: ignore[misc]
    """One axis of a camera path, as a line."""

    def __init__(self, colour: str, width: float) -> None:
        super().__init__(pen=pyqtgraph.mkPen(colour, width=width), antialias=True)
        self.setCacheMode(QGraphicsItem.CacheMode.DeviceCoordinateCache)  # the playhead passes over it

    def dataBounds(self, ax: int, *_: object, **__: object) -> tuple[float, float]:  # noqa: N802
        """The range of its x (0) or y (1).

        The inherited method swaps the process's warning filters, under the feet of other threads.
        """
        values = self.getData()[ax]
        return (0, 0) if values is None or not len(values) else (float(values.min()), float(values.max()))


class PathPlot(pyqtgraph.PlotWidget):  # type: ignore[misc]
    """The camera path as shot and as smoothed, with each axis scaled to a row of its own."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, background=None, enableMenu=False)
        for side in ("left", "bottom"):
            self.hideAxis(side)
        self.hideButtons()
        self.setStyleSheet("background: transparent")
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._original_curves = [PathCurve(ORIGINAL_COLOUR, 1) for _ in AXES]
        self._smoothed_curves = [PathCurve(SMOOTHED_COLOUR, 1.5) for _ in AXES]
        for curve in (*self._original_curves, *self._smoothed_curves):
            self.addItem(curve)

    def show_paths(self, summary: PlanSummary, duration: float) -> None:
        stride = len(summary.times) // MAX_CURVE_POINTS + 1
        for row in range(len(AXES)):
            paths = summary.original_path[row], summary.smoothed_path[row]
            curves = self._original_curves[row], self._smoothed_curves[row]
            middle = (np.max(paths) + np.min(paths)) / 2
            extent = max(np.ptp(paths), MIN_ROW_RANGE)
            for curve, path in zip(curves, paths, strict=True):
                heights = ROW_FILL * (path[::stride] - middle) / extent
                curve.setData(summary.times[::stride], heights - row - 0.5)
        self.setRange(xRange=(0, duration), yRange=(-len(AXES), 0), padding=0)
