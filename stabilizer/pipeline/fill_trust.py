"""Measuring the fill's trust: during analysis, or afterwards in a further pass with no tracking."""

from collections import deque
from collections.abc import Iterator
from concurrent.futures import Executor, Future
from itertools import repeat

from ..core import profiling
from ..core.frame import Frame
from ..core.geometry import FULL_FRAME, Area, Array
from ..core.threads import prefetch
from ..core.video_info import VideoInfo
from ..fill.greys import small_grey
from ..fill.trust import TrustRecorder
from ..motion.data import MotionData
from ..motion.file import with_fill_trust
from ..motion.survey import FrameSurvey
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
    motion: MotionData, clip: Clip, settings: Settings, progress: ProgressCallback | None
) -> MotionData:
    """The motion itself if it has all that the settings ask for, or else a copy with that measured."""
    if not lacks_fill_trust(motion, settings):
        return motion
    return with_fill_trust(motion, measure_fill_trust(clip, motion, progress))


def measure_fill_trust(clip: Clip, motion: MotionData, progress: ProgressCallback | None) -> Array:
    """`MotionData.fill_trust`, from the motion's range of its clip, at any size.

    Raises MotionError if it is another clip.
    """
    clip.check_single_view()
    stride = pictures_per_frame(clip, motion)
    recorder = TrustRecorder(motion.geometry.extent, motion.active_area)
    frames = analysed_frames(clip, motion, range(len(motion)))
    with (
        prefetch("decode", frames, FRAMES_AHEAD) as decoded,
        profiling.stage("trust"),
    ):
        counted = with_progress(decoded, "analyze", len(motion) // stride, progress)
        pictures = _each_picture(counted, clip.info, stride, len(motion))
        for picture, tracks in zip(pictures, motion.tracks(range(len(motion))), strict=True):
            recorder.add(small_grey(picture, clip.info.geometry), tracks, motion.active_area)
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

    def __init__(self, info: VideoInfo, survey: FrameSurvey, helpers: Executor) -> None:
        self._geometry, self._survey, self._helpers = info.geometry, survey, helpers
        self._recorder = TrustRecorder(info.geometry.extent, FULL_FRAME)
        self._waiting: deque[tuple[Future[Array], Area]] = deque()

    def add_picture(self, picture: Frame) -> None:
        """Take the picture that the survey has just taken."""
        grey = self._helpers.submit(small_grey, picture, self._geometry)
        self._waiting.append((grey, self._survey.active_area))

    def add_tracks(self, tracks: Tracks) -> Tracks:
        """Take the next picture's tracks, and pass them on."""
        grey, active_area = self._waiting.popleft()
        with profiling.stage("trust"):
            self._recorder.add(grey.result(), tracks, active_area)
        return tracks

    def finish(self) -> Array:
        return self._recorder.finish(self._survey.active_area)
