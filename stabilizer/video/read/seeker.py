"""Random access to a clip's frames, by time."""

from collections import deque
from collections.abc import Iterator

from ...core.errors import SourceError
from ...core.timing import TIME_TOLERANCE, index_at
from ..clip import TimedFrame
from .image_sequence import ImageSequence
from .reader import VideoReader

# The latest frames are cached, so that a step back needs no seek: this many, as far as they fit.
CACHED_FRAMES, MAX_CACHED_BYTES = 8, 200 << 20
EXACTLY = 1e-7  # seconds; timestamps that were repaired may lie closer than TIME_TOLERANCE
PREROLL = 0.2  # seconds before the wanted frame at which reading starts after a seek


class Seeker:
    """Gives a clip's frame at any time, from a cache of the latest frames, by reading on, or by seeking.

    The cache holds at least `keep` frames, whatever their size. Times are in seconds from the first frame.
    """

    def __init__(self, clip: VideoReader | ImageSequence, keep: int = CACHED_FRAMES) -> None:
        self.clip = clip
        self._cache: deque[TimedFrame] = deque()
        self._unread: Iterator[TimedFrame] | None = None  # what follows the cached frames
        self.is_at_end = False
        self.keep(keep)

    @property
    def held(self) -> list[TimedFrame]:
        """The cached frames, in order. Any thread may ask."""
        return [*self._cache.copy()]

    def keep(self, count: int) -> None:
        """Hold at least so many frames from now on."""
        fitting = min(MAX_CACHED_BYTES // self.clip.info.frame_bytes, CACHED_FRAMES)
        if (size := max(fitting, count, 2)) != self._cache.maxlen:
            self._cache = deque(self._cache, size)

    def at(self, time: float) -> TimedFrame:
        """The frame that shows at `time`. Beyond either end it is the nearest."""
        time = max(time, 0)
        latest_start = time + TIME_TOLERANCE  # of a frame that shows at `time`
        try:
            if self._needs_seek(latest_start):
                self._seek(latest_start)
            while self._unread and not self.is_at_end and self._cache[-1].time < time - EXACTLY:
                if following := next(self._unread, None):
                    self._cache.append(following)
                else:
                    self.is_at_end = True
        except BaseException:  # that has ended the reading, but not the clip
            self._unread, self.is_at_end = None, False
            raise
        exact = (each for each in self._cache if abs(each.time - time) <= EXACTLY)
        return next(exact, self._cache[index_at([each.time for each in self._cache], time)])

    def _needs_seek(self, time: float) -> bool:
        """Whether `time` lies before the cached frames, or so far after them that a seek is quicker."""
        if not self._cache or time < self._cache[0].time:
            return True
        reached = self._cache[-1].time
        if not self._unread:
            return time > reached + 2 * TIME_TOLERANCE
        return not self.is_at_end and time >= reached + 2 * PREROLL and self.clip.seeking_saves(reached, time)

    def _seek(self, time: float) -> None:
        """Start reading again at a frame that begins at or before `time`, backing off until one does."""
        preroll = PREROLL
        while True:
            start = max(time - preroll, 0)
            self._unread = self.clip.whole_frames(start)
            try:
                first = next(self._unread)
                if first.time <= time or not start:
                    break
            except SourceError:  # past the end
                if not start:
                    raise
            preroll *= 4
        self._cache.clear()
        self._cache.append(first)
        self.is_at_end = False
