"""What every source of frames has in common: a file, numbered images, or a caller's own frames."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from fractions import Fraction
from itertools import chain, pairwise
from math import floor, inf
from pathlib import Path
from typing import NamedTuple, Self

from ..core.errors import SourceError
from ..core.frame import Frame
from ..core.timing import TIME_TOLERANCE, is_long_frame
from ..core.video_info import VideoInfo
from ..settings.values import LARGEST_SIDE
from .bitstream.messages import BY_SIDE_DATA, Message, Topic
from .track_header import Crop

DAMAGE = "the source is damaged or cut short"


class TimedFrame(NamedTuple):
    """A frame and when it shows."""

    frame: Frame
    time: float  # in seconds from the first frame
    pts: int  # in the clip's time base, like the duration
    duration: int
    messages: tuple[Message, ...] = ()  # the metadata in its packet, if it was read beside an encoder


class Clip(ABC):
    """Its frames have one form, and rising timestamps."""

    info: VideoInfo
    rate: Fraction
    time_base: Fraction
    codec = "raw"
    decoder = "software"
    has_audio = False
    display_matrix: tuple[int, ...] | None = None
    crop = Crop()  # the container's, which its frames and its form already have
    flagged_fields: tuple[int, ...] = ()  # what its first frame claims `form.fields` to be
    extras: frozenset[str] = frozenset()  # the kinds of side data that its first frame has
    timecode: str | None = None  # of its first frame, if the bitstream has one
    stated_duration = 0.0  # of its longest stream, if a header gives that
    first_messages: tuple[Message, ...] = ()

    def __init__(self, path: Path) -> None:
        self.path = path
        self.first_pts = 0
        self.stopped_early = False
        self.warnings: dict[str, str] = {}  # by topic, so that each stands once

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Release whatever it reads from."""
        return

    @property
    def files(self) -> list[Path]:
        return [self.path]

    @property
    def topics(self) -> list[Topic]:
        """The kinds of metadata about the picture that its first frame has."""
        found = {BY_SIDE_DATA.get(name) for name in self.extras} | {
            each.topic for each in self.first_messages
        }
        return [topic for topic in BY_SIDE_DATA.values() if topic in found]

    @property
    def origin(self) -> float:
        """The first frame's timestamp in seconds."""
        return float(self.first_pts * self.time_base)

    @property
    def interval(self) -> int:
        return max(round(1 / (self.rate * self.time_base)), 1)

    def frames(self, start: float = 0, end: float | None = None) -> Iterator[TimedFrame]:
        """The frames of a range, in seconds from the first frame, shortened where they reach beyond it."""
        trim = self.trimmer(start, end)
        for timed in self.whole_frames(start, end):
            yield trim(timed)

    def whole_frames(self, start: float = 0, end: float | None = None) -> Iterator[TimedFrame]:
        """The frames that begin in a range, with their own times.

        Before them comes the frame that is showing at `start`, if it is a long one or there is no other.
        """
        found, time, tick = False, 0.0, float(self.time_base)
        limit = inf if end is None else end - TIME_TOLERANCE
        for timed, following in pairwise(chain(self._timed(start), [None])):
            assert timed
            time, duration = timed.time, following.pts - timed.pts if following else timed.duration
            self.stopped_early = (following or timed).time >= limit
            # Many containers state only the usual duration.
            if self.stopped_early or abs(duration - timed.duration) > self.interval / 2:
                timed = timed._replace(duration=duration)
            showing = time + duration * tick > start + TIME_TOLERANCE
            needed = self._is_long(timed) or self.stopped_early or not following
            if time < limit and (time >= start - TIME_TOLERANCE or (showing and needed)):
                found = True
                yield timed
            if self.stopped_early:
                break
        if not found:
            last = "" if self.stopped_early else f"; its last is at {time:.2f} s"
            raise SourceError(
                f"{self.path}: has no frame from {start:g} s to {f'{end:g} s' if end else 'its end'}{last}"
            )

    def trimmer(self, start: float, end: float | None) -> Callable[[TimedFrame], TimedFrame]:
        """A function that takes a range's whole frames in order, and shortens those at its ends."""
        tick, uneven = float(self.time_base), False

        def trim(timed: TimedFrame) -> TimedFrame:
            nonlocal uneven
            before = start - timed.time
            after = 0 if end is None else timed.time + timed.duration * tick - end
            # Once the rate is uneven, nothing is gained by keeping the last frame whole.
            uneven = uneven or self._is_long(timed) or min(before, after) > TIME_TOLERANCE
            head, tail = (
                floor(each / tick + 1e-6) if each > TIME_TOLERANCE else 0 for each in (before, after)
            )
            if not uneven:
                return timed
            return timed._replace(
                time=timed.time + head * tick,
                pts=timed.pts + head,
                duration=max(timed.duration - head - tail, 1),
            )

        return trim

    def expected_frames(self, start: float = 0, end: float | None = None) -> int | None:
        """An estimate, good enough for a progress bar."""
        total = min(self._expected_frames(), end * self.rate) if end else self._expected_frames()
        return max(round(total - start * self.rate), 0) or None

    def check_size(self, width: int, height: int) -> None:
        if max(width, height) > LARGEST_SIDE:
            raise SourceError(
                f"{self.path}: is {width}x{height}, over the limit of {LARGEST_SIDE} pixels a side"
            )

    def _timed(self, start: float) -> Iterator[TimedFrame]:
        tick = float(self.time_base)
        for pts, duration, frame in self._read(start):
            time = (pts - self.first_pts) * tick
            yield TimedFrame(frame, time, pts, duration or self.interval, self._messages(frame))

    def _is_long(self, timed: TimedFrame) -> bool:
        return is_long_frame(float(timed.duration * self.time_base), float(1 / self.rate))

    def _messages(self, frame: Frame) -> tuple[Message, ...]:
        """Those of the frame that it has just read."""
        return ()

    @abstractmethod
    def _expected_frames(self) -> float:
        """0 if there is no telling."""

    @abstractmethod
    def _read(self, start: float) -> Iterator[tuple[int, int, Frame]]:
        """The timestamp, duration and pixels of each frame, from the one showing at `start` or earlier."""
