"""The base class of every source of frames, and the selection and trimming of a range of them."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from fractions import Fraction
from itertools import chain, pairwise
from math import floor, inf
from pathlib import Path
from typing import NamedTuple, Protocol, Self

from ..core.errors import SourceError
from ..core.frame import Frame
from ..core.sources import Source, source_name
from ..core.timing import TIME_TOLERANCE, is_long_frame
from ..core.video_info import VideoInfo
from ..settings.values import MAX_SIDE
from .bitstream.messages import KIND_BY_SIDE_DATA, BitstreamMessage, MetadataKind
from .track_header import Crop

DAMAGE_WARNING = "the source is damaged or cut short"  # every warning about damage begins with this
CUT_SHORT_WARNING = f"{DAMAGE_WARNING}: it ends at"


class TimedFrame(NamedTuple):
    """A frame of a clip, with when and for how long it shows."""

    frame: Frame
    time: float  # in seconds from the first frame
    pts: int  # in ticks of the clip's time base, like the duration
    duration: int
    messages: tuple[BitstreamMessage, ...] = ()  # its packet's metadata, if read `beside_encoder`


class FrameStore(Protocol):
    """What stands between a clip and its decoder."""

    def frames(self, clip: "Clip", start: float) -> Iterator[TimedFrame]:
        """What `clip.decoded_frames(start)` would give."""


def refuse_stereo(name: object, packing: str | None) -> None:
    """Raise SourceError if the source of this `name` has two eyes' views, packed as `packing` says."""
    if packing:
        raise SourceError(
            f"{name}: is stereo 3D video, with the two eyes' views {packing}, which one warp would pull "
            "apart; export one eye's view first"
        )


class Clip(ABC):
    """An open source of frames: a video file, numbered images, or the caller's own frames.

    All its frames match `info`, and their timestamps rise strictly.
    """

    info: VideoInfo
    rate: Fraction  # nominal, in frames a second
    time_base: Fraction  # seconds a tick
    codec = "raw"  # by FFmpeg's name
    decoder = "software"  # or the name of the hardware
    has_audio = False
    can_seek = False  # whether a range is read without decoding all that comes before it
    stated_duration = 0.0  # seconds of its longest stream, if a header gives that
    crop = Crop()  # the container's, which is already applied to the frames and to `info`
    store: FrameStore | None = None

    # These come from the first frame.
    display_matrix: tuple[int, ...] | None = None  # FFmpeg's 3x3, row by row
    flagged_order: tuple[int, ...] = ()  # the field order of its flag, which `info.field_order` may overrule
    side_data_types: frozenset[str] = frozenset()  # the types of its side data, by FFmpeg's names
    stereo_packing: str | None = None  # where the eyes' views are, in words, if it is tagged as holding both
    timecode: str | None = None  # if the bitstream has one
    first_messages: tuple[BitstreamMessage, ...] = ()

    def __init__(self, path: Path) -> None:
        self.path = path
        self.first_pts = 0
        self.stopped_early = False  # whether frames follow the range that was read last
        self.warnings: dict[str, str] = {}  # by subject, so that each is given once
        self._latest_messages: tuple[BitstreamMessage, ...] = ()  # of the frame that `_read` has just yielded

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Release whatever it reads from."""
        return

    @property
    def source(self) -> Source:
        """What opens it again."""
        return self.path

    @property
    def files(self) -> list[Path]:
        """The files that it reads."""
        return [self.path]

    @property
    def metadata_kinds(self) -> list[MetadataKind]:
        """The kinds of HDR, colour and caption metadata that its first frame has."""
        in_side_data = {KIND_BY_SIDE_DATA.get(name) for name in self.side_data_types}
        in_bitstream = {message.kind for message in self.first_messages}
        return [kind for kind in KIND_BY_SIDE_DATA.values() if kind in in_side_data | in_bitstream]

    @property
    def origin(self) -> float:
        """The first frame's timestamp in seconds."""
        return float(self.first_pts * self.time_base)

    @property
    def interval(self) -> int:
        """The nominal duration of a frame, in ticks."""
        return max(round(1 / (self.rate * self.time_base)), 1)

    def frames(self, start: float = 0, end: float | None = None) -> Iterator[TimedFrame]:
        """The frames of a range, in seconds from the first frame, shortened where they reach beyond it."""
        trim = self.trimmer(start, end)
        for timed in self.whole_frames(start, end):
            yield trim(timed)

    def whole_frames(self, start: float = 0, end: float | None = None) -> Iterator[TimedFrame]:
        """The frames that begin in a range, with their own times and durations.

        This is the streaming form of the rule in `core.timing`, for times that are not known in advance:
        it yields the frames from `count_before(times, start)` up to `count_before(times, end)`.
        Before them comes the frame that is showing at `start`, if it is a long one or there is no other.
        """
        tick = float(self.time_base)
        earliest = start - TIME_TOLERANCE
        limit = inf if end is None else end - TIME_TOLERANCE
        found, time = False, 0.0
        frames = self.decoded_frames(start) if self.store is None else self.store.frames(self, start)
        for timed, following in pairwise(chain(frames, [None])):
            assert timed
            time = timed.time
            duration = following.pts - timed.pts if following else timed.duration
            self.stopped_early = (following or timed).time >= limit
            # Many containers state only the nominal duration.
            if self.stopped_early or abs(duration - timed.duration) > self.interval / 2:
                timed = timed._replace(duration=duration)
            ends_after_start = time + duration * tick > start + TIME_TOLERANCE
            is_last = self.stopped_early or not following
            if time < limit and (
                time >= earliest or (ends_after_start and (is_last or self._is_long(timed)))
            ):
                found = True
                yield timed
            if self.stopped_early:
                break
        if not found:
            until = f"{end:g} s" if end else "its end"
            last = "" if self.stopped_early else f"; its last is at {time:.2f} s"
            raise SourceError(f"{source_name(self.source)}: has no frame from {start:g} s to {until}{last}")

    def decoded_frames(self, start: float) -> Iterator[TimedFrame]:
        """The frames as they are decoded, from the one showing at `start` or earlier, to the end."""
        tick = float(self.time_base)
        for pts, duration, frame in self._read(start):
            time = (pts - self.first_pts) * tick
            yield TimedFrame(frame, time, pts, duration or self.interval, self._latest_messages)

    def sync_frame(self, time: float) -> TimedFrame | None:
        """The frame at or before `time` that takes the least decoding. It ends any other reading."""
        return next(self.decoded_frames(time), None)

    def seeking_saves(self, after: float, until: float) -> bool:
        """Whether a seek to `until` would skip frames that reading on from `after` must decode (seconds)."""
        return self.can_seek and until > after + 2 / self.rate

    def trimmer(self, start: float, end: float | None) -> Callable[[TimedFrame], TimedFrame]:
        """A function that takes a range's whole frames in order, and shortens those at its ends.

        Frames stay whole while that keeps the frame rate constant.
        """
        tick = float(self.time_base)
        variable_rate = False

        def whole_ticks(seconds: float) -> int:
            return floor(seconds / tick + 1e-6) if seconds > TIME_TOLERANCE else 0

        def trim(timed: TimedFrame) -> TimedFrame:
            nonlocal variable_rate
            before_start = start - timed.time
            after_end = 0 if end is None else timed.time + timed.duration * tick - end
            covers_range = min(before_start, after_end) > TIME_TOLERANCE
            # Once the rate is variable, nothing is gained by keeping the last frame whole.
            variable_rate = variable_rate or self._is_long(timed) or covers_range
            if not variable_rate:
                return timed
            head, tail = whole_ticks(before_start), whole_ticks(after_end)
            return timed._replace(
                time=timed.time + head * tick,
                pts=timed.pts + head,
                duration=max(timed.duration - head - tail, 1),
            )

        return trim

    def expected_frames(self, start: float = 0, end: float | None = None) -> int | None:
        """An estimate of the frames in a range, good enough for a progress bar. None if there is none."""
        total = min(self._estimated_count(), end * self.rate) if end else self._estimated_count()
        return max(round(total - start * self.rate), 0) or None

    def duration(self) -> float:
        """The length in seconds, or infinity if that is known only once the frames have been read."""
        return inf

    def check_single_view(self) -> None:
        """Raise SourceError if it is tagged as stereo video, which can be filtered but not stabilized."""
        refuse_stereo(self.path, self.stereo_packing)

    def _check_size(self, width: int, height: int) -> None:
        if max(width, height) > MAX_SIDE:
            raise SourceError(f"{self.path}: is {width}x{height}, over the limit of {MAX_SIDE} pixels a side")

    def _is_long(self, timed: TimedFrame) -> bool:
        return is_long_frame(float(timed.duration * self.time_base), float(1 / self.rate))

    @abstractmethod
    def _estimated_count(self) -> float:
        """About how many frames the whole clip has, or 0 if that is not known."""

    @abstractmethod
    def _read(self, start: float) -> Iterator[tuple[int, int, Frame]]:
        """The timestamp, duration and pixels of each frame, from the one showing at `start` or earlier.

        `start` is in seconds, and the results in ticks. A duration of 0 stands for the nominal one.
        """
