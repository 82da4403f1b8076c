"""Finding black bars and dead edges, which are not part of the picture."""

import numpy as np

from ..core.frame import Frame
from ..core.geometry import FULL_FRAME, Area, Array
from ..core.video_info import VideoInfo

ABOVE_BLACK = 10 / 255
SOFTNESS = 0.004  # of the picture's side: how gradual a bar's edge may be
LEAST_PICTURE = 0.25
LEAST_SAMPLES = 90  # along each row and column


class LetterboxDetector:
    """A bar is dark in every frame, a caption aside, and ends in a sharp, straight edge."""

    def __init__(self, info: VideoInfo) -> None:
        self._geometry, self._black = info.geometry, 0 if info.full_range else 16 / 255
        self._lit: list[Array] = []  # for each column, then each row: the most of it that was ever lit

    def add(self, frame: Frame) -> None:
        if self._lit and all(min(lit[0], lit[-1]) > 0.5 for lit in self._lit):
            return  # no side can have a bar
        across, down = (max(side // LEAST_SAMPLES, 1) for side in frame.size)
        whole_rows, whole_columns = (
            self._geometry.upright(frame.brightness(*steps) > ABOVE_BLACK + self._black)
            for steps in ((1, down), (across, 1))
        )
        if self._geometry.sideways:
            whole_rows, whole_columns = whole_columns, whole_rows
        shares = [whole_rows.mean(0), whole_columns.mean(1)]
        self._lit = [*map(np.maximum, shares, self._lit or shares)]

    @property
    def picture(self) -> Area:
        if not self._lit:
            return FULL_FRAME
        (left, right), (top, bottom) = ((_bar(lit), 1 - _bar(lit[::-1])) for lit in self._lit)
        return (left, top, right, bottom) if min(right - left, bottom - top) > LEAST_PICTURE else FULL_FRAME


def _bar(lit: Array) -> float:
    """The share of the side that the bar at its start takes."""
    edge, soft = int(np.argmax(lit > 0.6 * lit.max())), 1 + round(SOFTNESS * len(lit))
    sharp = lit.max() > LEAST_PICTURE and lit[max(edge - soft, 0)] < 0.1 * lit.max()
    return edge / len(lit) if sharp else 0.0
