"""Where in the clip the viewer is, and how that moves."""

import time
from collections.abc import Callable

import numpy as np

from stabilizer.core.geometry import Array
from stabilizer.core.timing import TIME_TOLERANCE, count_before, index_at

FASTEST = 8


class Playhead:
    def __init__(self, moved: Callable[[], object], clock: Callable[[], float] = time.monotonic) -> None:
        self._moved, self._clock = moved, clock
        self.times: Array = np.zeros(1)  # of every frame
        self.duration, self.time, self.speed, self.loops = 0.0, 0.0, 0, True
        self.range: tuple[float, float | None] = 0.0, None
        self.anchor = 0.0, 0.0  # a time in the clip and the clock's reading then; it changes at each jump

    @property
    def index(self) -> int:
        return index_at(self.times, self.time)

    @property
    def running_time(self) -> float:
        return self.anchor[0] + (self._clock() - self.anchor[1]) * self.speed

    def measure(self, times: Array, interval: float) -> None:
        self.times, self.duration = times, float(times[-1] + interval)
        self.time = float(times[self.index])
        self._moved()

    def seek(self, moment: float) -> None:
        self.time = float(self.times[index_at(self.times, moment)])
        self.anchor = self.time, self._clock()
        self._moved()

    def step(self, frames: int) -> None:
        self.speed = 0
        self.seek(self.times[np.clip(self.index + frames, 0, len(self.times) - 1)])

    def play(self, speed: int) -> None:
        self.speed, (first, last) = speed, self._ends()
        spent = speed and (not first <= self.time <= last or self.time == (last if speed > 0 else first))
        self.seek((first if speed > 0 else last) if spent else self.time)

    def shuttle(self, direction: int) -> None:
        """Each press the same way doubles the speed."""
        self.play(direction * min(2 * abs(self.speed), FASTEST) if self.speed * direction > 0 else direction)

    def tick(self) -> None:
        if not self.speed:
            return
        now, (first, last) = self.running_time, self._ends()
        if now >= min(self.range[1] or self.duration, self.duration) if self.speed > 0 else now < first:
            at_first = (self.speed > 0) == self.loops
            self.speed *= self.loops
            self.seek(first if at_first else last)
        elif (moment := float(self.times[index_at(self.times, now)])) != self.time:
            self.time = moment
            self._moved()

    def _ends(self) -> tuple[float, float]:
        first = min(count_before(self.times, self.range[0]), len(self.times) - 1)
        last = index_at(self.times, (self.range[1] or np.inf) - 2 * TIME_TOLERANCE)
        return float(self.times[min(first, last)]), float(self.times[last])  # a range may lie within a frame


def clock_text(seconds: float, decimals: int = 2) -> str:
    minutes, rest = divmod(round(seconds, decimals), 60)
    return f"{minutes:.0f}:{rest:0{2 + decimals + bool(decimals)}.{decimals}f}"
