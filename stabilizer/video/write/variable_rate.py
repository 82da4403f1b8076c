"""Noticing a variable frame rate, for the outputs that can only count frames."""

from collections.abc import Iterable, Iterator

from ..clip import Clip, TimedFrame


class VariableRateDetector:
    def __init__(self, clip: Clip) -> None:
        self._rate = float(clip.rate)
        self.warnings: list[str] = []

    def watch(self, frames: Iterable[TimedFrame]) -> Iterator[TimedFrame]:
        start = 0.0
        for count, timed in enumerate(frames):
            start = start if count else timed.time
            if abs((timed.time - start) * self._rate - count) > 0.5:
                self.warnings = ["the frame rate varies, and this kind of file cannot keep each frame's time"]
            yield timed
