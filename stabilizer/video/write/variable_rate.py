"""Detecting a variable frame rate, for the outputs that can only count frames."""

from collections.abc import Iterable, Iterator

from ..clip import Clip, TimedFrame


class VariableRateDetector:
    """A pass-through for frames that warns if one is over half a frame from its place at a constant rate."""

    def __init__(self, clip: Clip) -> None:
        self._rate = float(clip.rate)
        self.warnings: list[str] = []

    def watch(self, frames: Iterable[TimedFrame]) -> Iterator[TimedFrame]:
        start = 0.0
        for index, timed in enumerate(frames):
            if index == 0:
                start = timed.time
            if abs((timed.time - start) * self._rate - index) > 0.5:
                self.warnings = ["the frame rate varies, and this kind of file cannot keep each frame's time"]
            yield timed
