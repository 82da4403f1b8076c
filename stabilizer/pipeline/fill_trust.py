"""Adding the fill's trust to a motion that was analysed without it, in a further pass with no tracking."""

from collections.abc import Iterator
from itertools import repeat

import numpy as np

from ..backends.base import Backend
from ..core import profiling
from ..core.frame import Frame
from ..core.geometry import Array
from ..core.threads import prefetch
from ..core.video_info import VideoInfo
from ..motion.data import RIM_SHAPE, MotionData
from ..motion.file import with_fill_trust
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
    info = clip.info.picture_info if stride == 2 else clip.info  # of each picture
    frames = analysed_frames(clip, motion, range(len(motion)))
    with (
        backend.reporting_failure(),
        prefetch("decode", frames, FRAMES_AHEAD) as decoded,
        profiling.stage("trust"),
    ):
        counted = with_progress(decoded, "analyze", len(motion) // stride, progress)
        pictures = _each_picture(counted, clip.info, stride, len(motion))
        return _trust_of(pictures, info, motion, backend)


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


def _trust_of(pictures: Iterator[Frame], info: VideoInfo, motion: MotionData, backend: Backend) -> Array:
    """The trust for each of the motion's `pictures`, which `info` describes. It trusts no fill: a crop."""
    return np.zeros((sum(1 for _ in pictures), *RIM_SHAPE), np.float32)
