"""Measuring the fill's trust: during analysis, or afterwards in a further pass with no tracking."""

from collections import deque
from collections.abc import Iterator
from concurrent.futures import Executor, Future
from functools import partial
from itertools import repeat

from ..backends.base import Backend
from ..core import profiling
from ..core.frame import Frame
from ..core.geometry import FULL_FRAME, Area, Array, Geometry
from ..core.threads import batched, prefetch
from ..core.video_info import VideoInfo
from ..fill.flow_cache import BATCH
from ..fill.greys import small_grey
from ..fill.trust import CAPACITY, TrustRecorder
from ..motion.data import MotionData
from ..motion.file import with_fill_trust
from ..motion.tracks import Tracks
from ..settings.schema import Settings
from ..video.clip import Clip, TimedFrame
from .fields import pictures_of
from .pairing import analysed_frames, pictures_per_frame
from .report import ProgressCallback, with_progress

FRAMES_AHEAD = 4


def lacks_fill_trust(motion: MotionData, settings: Settings) -> bool:
    """Whether the settings ask for the measurement, and the motion does not have it."""
    return settings.full_frame and motion.fill_trust is None


def complete_motion(
    motion: MotionData, clip: Clip, settings: Settings, backend: Backend, progress: ProgressCallback | None
) -> MotionData:
    """The motion itself if it has all that the settings ask for, or else a copy with that measured."""
    if not lacks_fill_trust(motion, settings):
        return motion
    return with_fill_trust(motion, measure_fill_trust(clip, motion, backend, progress))


def measure_fill_trust(
    clip: Clip, motion: MotionData, backend: Backend, progress: ProgressCallback | None
) -> Array:
    """`MotionData.fill_trust`, from the motion's range of its clip, at any size.

    Raises MotionError if it is another clip.
    """
    clip.check_single_view()
    stride = pictures_per_frame(clip, motion)
    frames = analysed_frames(clip, motion, range(len(motion)))
    with (
        backend.reporting_failure(),
        prefetch("decode", frames, FRAMES_AHEAD) as decoded,
        profiling.stage("trust"),
    ):
        counted = with_progress(decoded, "analyze", len(motion) // stride, progress)
        pictures = _each_picture(counted, clip.info, stride, len(motion))
        prober = backend.prober(motion.geometry.extent, motion.active_area, CAPACITY)
        greys = (small_grey(picture, clip.info.geometry, prober.size) for picture in pictures)
        recorder, tracks = TrustRecorder(prober), motion.tracks(range(len(motion)))
        for batch in zip(batched(greys, BATCH), batched(tracks, BATCH), strict=True):
            recorder.add(*batch, motion.active_area)
        return recorder.finish(motion.active_area)


def _each_picture(
    frames: Iterator[tuple[int, TimedFrame]], info: VideoInfo, stride: int, count: int
) -> Iterator[Frame]:
    """Exactly `count` pictures. Where only a proxy has one, the picture before it stands in."""
    done = 0
    latest: list[Frame] = []
    for index, timed in frames:
        yield from latest[-1:] * (index - done)
        latest = (pictures_of(timed.frame, info) if stride == 2 else [timed.frame])[: count - index]
        yield from latest
        done = index + len(latest)
    yield from repeat(latest[-1], count - done)


class TrustDuringAnalysis:
    """Measures the trust of each picture that analysis sees. The pictures run ahead of their tracks."""

    def __init__(self, geometry: Geometry, backend: Backend, helpers: Executor) -> None:
        prober = backend.prober(geometry.extent, FULL_FRAME, CAPACITY)
        self._recorder, self._helpers = TrustRecorder(prober), helpers
        self._shrink = partial(small_grey, geometry=geometry, size=prober.size)
        self._waiting: deque[tuple[Future[Array], Area]] = deque()
        self._measuring: Future[None] | None = None

    def add_picture(self, picture: Frame, active_area: Area) -> None:
        """Take the next picture, and the active area as it is known by then."""
        self._waiting.append((self._helpers.submit(self._shrink, picture), active_area))

    def measuring(self, tracks: Iterator[Tracks]) -> Iterator[Tracks]:
        """Pass on the pictures' tracks, and measure each batch meanwhile."""
        for batch in batched(tracks, BATCH):
            greys, areas = zip(*(self._waiting.popleft() for _ in batch), strict=True)
            self._wait()
            self._measuring = self._helpers.submit(
                self._recorder.add, [each.result() for each in greys], batch, areas[-1]
            )
            yield from batch

    def finish(self, active_area: Area) -> Array:
        self._wait()
        return self._recorder.finish(active_area)

    def _wait(self) -> None:
        with profiling.stage("trust"):
            if self._measuring:
                self._measuring.result()
