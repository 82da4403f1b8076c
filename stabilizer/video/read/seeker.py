"""Frames of a clip by their time, in any order."""

from collections import deque
from collections.abc import Iterator

from ...core.errors import SourceError
from ...core.timing import TIME_TOLERANCE
from ..clip import TimedFrame
from .image_sequence import ImageSequence
from .reader import VideoReader

KEPT_BYTES = 200 << 20  # of the latest frames, so that a step back needs no seek
BEHIND = 0.2  # seconds


class Seeker:
    def __init__(self, clip: VideoReader | ImageSequence, keep: int = 8) -> None:
        self.clip = clip
        size = sum(plane.nbytes for plane in clip.info.blank().planes)
        self._recent: deque[TimedFrame] = deque(maxlen=max(min(KEPT_BYTES // size, 8), keep, 2))
        self._frames: Iterator[TimedFrame] = iter(())
        self._ended = False

    def at(self, time: float) -> TimedFrame:
        """The frame that shows at `time` from the first. Beyond either end it is the nearest."""
        time, recent = max(time, 0) + TIME_TOLERANCE, self._recent
        if not recent or time < recent[0].time or (not self._ended and self._is_far(recent[-1].time, time)):
            self._jump(time)
        while not self._ended and recent[-1].time < time - 2 * TIME_TOLERANCE:
            following = next(self._frames, None)
            self._ended = following is None
            recent.extend([following] if following else [])
        return next((each for each in reversed(recent) if each.time <= time), recent[0])

    def _is_far(self, after: float, until: float) -> bool:
        if until < after + 2 * BEHIND:
            return False
        return not isinstance(self.clip, VideoReader) or self.clip.keyframe_between(after, until)

    def _jump(self, time: float) -> None:
        early = BEHIND
        while True:
            self._frames = self.clip.whole_frames(start := max(time - early, 0))
            try:
                first = next(self._frames)
                if first.time <= time or not start:
                    break
            except SourceError:  # past the end
                if not start:
                    raise
            early *= 4
        self._recent.clear()
        self._recent.append(first)
        self._ended = False
