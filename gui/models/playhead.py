"""The viewer's position in the clip, and playback."""

import math
import time
from collections.abc import Callable, Iterable

import numpy as np

from stabilizer.core.geometry import Array
from stabilizer.core.timing import count_before, index_at

MAX_SPEED = 8


class Playhead:
    """The frame that the viewer is at, and the speed at which that moves.

    Times are in seconds from the clip's first frame. Playback follows `clock`, and skips frames to keep up.
    """

    def __init__(self, on_move: Callable[[], object], clock: Callable[[], float] = time.monotonic) -> None:
        self._on_move = on_move
        self.clock = clock
        self.frame_times: Array = np.zeros(1)
        self.duration = 0.0
        self.time = 0.0  # always one of `frame_times`
        self.speed = 0  # 1 is normal, 0 is paused, and a negative one plays backwards
        self.rate = 1.0  # seconds of the clip in each of playback at normal speed: more for a hyperlapse
        self.looping = True
        self.scrubbing = False  # whether it is being dragged
        self.in_point = 0.0
        self.out_point: float | None = None  # where the last frame of the range ends
        self.anchor = 0.0, 0.0  # the time of the latest seek, and the clock's reading then
        self._awaited: float | None = None  # the time to resume at, once the clip's frames are known

    @property
    def index(self) -> int:
        return index_at(self.frame_times, self.time)

    @property
    def moment(self) -> float:
        """`time`, as it is written into a setting."""
        return round(self.time, 4)

    @property
    def frame_end(self) -> float:
        """The moment of the next frame, or infinity in the last."""
        return self.moment_of(self.index + 1)

    @property
    def first_time(self) -> float:
        """When the range's first frame begins."""
        return self._first_and_last_times()[0]

    @property
    def is_in_range(self) -> bool:
        first, last = self._first_and_last_times()
        return first <= self.time <= last

    @property
    def running_time(self) -> float:
        """The time that playback has reached by the clock, not rounded to a frame."""
        seek_time, clock_then = self.anchor
        return seek_time + (self.clock() - clock_then) * self.speed * self.rate

    @property
    def range_end(self) -> float:
        """The out point, or the clip's end if that comes first."""
        return min(self.out_point or self.duration, self.duration)

    def set_rate(self, rate: float) -> None:
        if rate != self.rate:
            self.rate = rate
            self.seek(self.time)  # or the new rate would count from the last seek

    def is_at(self, time: float) -> bool:
        """Whether a time lies in its frame."""
        return index_at(self.frame_times, time) == self.index

    def moment_of(self, index: int) -> float:
        """When a frame begins, as that is written into a setting, or infinity after the last."""
        return round(float(self.frame_times[index]), 4) if index < len(self.frame_times) else math.inf

    def nearest_edge(self, time: float) -> int:
        """The index of the frame that begins nearest to a time. The clip's end counts as one more."""
        index = index_at(self.frame_times, time)
        end = min(self.moment_of(index + 1), self.duration)
        return index + bool(time > (self.frame_times[index] + end) / 2)

    def nearest_frame(self, time: float) -> int:
        return min(self.nearest_edge(time), len(self.frame_times) - 1)

    def enter_range(self) -> None:
        """Pause, at the nearest frame between the in and out points."""
        self.pause_at(float(np.clip(self.time, *self._first_and_last_times())))

    def reset(self) -> None:
        """Stop, and forget the clip's frames. With the next ones it resumes, inside the range."""
        self._awaited = self.time if self.duration else self._awaited or 0.0
        self.speed, self.scrubbing = 0, False
        self.frame_times, self.duration = np.zeros(1), 0.0
        self.seek(0)

    def resume(self, time: float) -> None:
        """Pause at a time if that is in the range, or else at its start. It waits for the clip's frames."""
        self._awaited = None if self.duration else time
        self.speed = 0
        first, last = self._first_and_last_times()
        time = self.frame_times[self.nearest_frame(time)]
        self.seek(time if first <= time <= last else first)

    def set_frame_times(self, frame_times: Array, interval: float) -> None:
        """Take the start of each frame (frames,). The last frame lasts for `interval`."""
        was_in_range = self.is_in_range
        self.frame_times = frame_times
        self.duration = float(frame_times[-1] + interval)
        if self._awaited is not None:
            self.resume(self._awaited)
            return
        self.time = float(frame_times[self.nearest_frame(self.time)])
        if was_in_range:  # the real frames may lie a little off those that the header promised
            self.time = float(np.clip(self.time, *self._first_and_last_times()))
        self._on_move()

    def seek(self, time: float) -> None:
        self.time = self._frame_start(time)
        self.anchor = self.time, self.clock()
        self._on_move()

    def set_scrubbing(self, scrubbing: bool) -> None:
        """Begin or end a drag."""
        self.scrubbing = scrubbing
        self._on_move()

    def seek_nearest(self, times: Iterable[float], direction: int) -> None:
        """Go to the nearest of `times` that lies in a later frame (1) or an earlier one (-1), if any does."""
        here = self.index
        ahead = [time for time in times if (index_at(self.frame_times, time) - here) * direction > 0]
        if ahead:
            self.seek(min(ahead) if direction > 0 else max(ahead))

    def seek_by(self, seconds: float) -> None:
        """Move to the nearest frame: at 29.97 a second, the one before would lose a frame each time."""
        self.seek(self.frame_times[self.nearest_frame(self.time + seconds)])

    def seek_end(self, direction: int) -> None:
        """Go to the range's last frame (1) or its first (-1), and from there to the clip's."""
        end = self._first_and_last_times()[direction > 0]
        self.seek(end if end != self.time else self.duration * (direction > 0))

    def step(self, frames: int) -> None:
        """Pause, and move by some frames."""
        self.pause_in_frame(self.index + frames)

    def pause_in_frame(self, index: int) -> None:
        """Pause, in the frame with this index or the nearest that the clip has."""
        self.pause_at(self.frame_times[np.clip(index, 0, len(self.frame_times) - 1)])

    def pause_at(self, time: float) -> None:
        self.speed = 0
        self.seek(time)

    def play(self, speed: int) -> None:
        """Play at this speed. From outside the range, or from its far end, it begins again."""
        self.speed = speed
        first, last = self._first_and_last_times()
        start, finish = (first, last) if speed > 0 else (last, first)
        restarts = speed and (not self.is_in_range or self.time == finish)
        self.seek(start if restarts else self.time)

    def pause(self) -> None:
        self.play(0)

    def shuttle(self, direction: int) -> None:
        """Play forwards (1) or backwards (-1). Each further call the same way doubles the speed."""
        same_way = self.speed * direction > 0
        self.play(direction * min(2 * abs(self.speed), MAX_SPEED) if same_way else direction)

    def tick(self) -> None:
        """Catch up with the clock. At the end of the range it loops or stops."""
        if not self.speed:
            return
        now = self.running_time
        first, last = self._first_and_last_times()
        start, finish = (first, last) if self.speed > 0 else (last, first)
        finished = now >= self.range_end if self.speed > 0 else now < first
        if finished and self.looping:
            self.seek(start)
        elif finished:
            self.pause_at(finish)
        elif (frame_start := self._frame_start(now)) != self.time:
            self.time = frame_start
            self._on_move()

    def range_starting_here(self) -> tuple[float, float | None]:
        """In and out points that make this frame the first. An out point that it has passed is cleared."""
        keeps_out_point = self.index < self._stop_index()
        return self.moment, self.out_point if keeps_out_point else None

    def range_ending_here(self) -> tuple[float, float | None]:
        """In and out points that make this frame the last. An in point that lies ahead is cleared."""
        out_point = self.frame_end if self.frame_end < math.inf else None
        keeps_in_point = self.index >= count_before(self.frame_times, self.in_point)
        return self.in_point if keeps_in_point else 0, out_point

    def _frame_start(self, time: float) -> float:
        return float(self.frame_times[index_at(self.frame_times, time)])

    def _stop_index(self) -> int:
        """The index of the first frame after the range."""
        return count_before(self.frame_times, self.out_point or np.inf)

    def _first_and_last_times(self) -> tuple[float, float]:
        """When the range's first and last frames begin."""
        last = max(self._stop_index() - 1, 0)
        first = min(count_before(self.frame_times, self.in_point), last)  # a range may lie within one frame
        return float(self.frame_times[first]), float(self.frame_times[last])
