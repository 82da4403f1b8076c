"""Finding the measurements that a motion lacks, and adding them in a further pass."""

from collections.abc import Iterator
from contextlib import ExitStack, closing
from itertools import repeat

from ...backends.base import Backend
from ...core.errors import SettingsError
from ...core.frame import Frame
from ...core.threads import prefetch
from ...core.video_info import VideoInfo
from ...motion.data import MotionData
from ...settings.schema import Settings
from ...video.clip import Clip, TimedFrame
from ..fields import pictures_of
from ..pairing import analysed_frames, pictures_per_frame
from ..report import ProgressCallback, with_progress
from .fill_trust import FILL_TRUST
from .horizon import HORIZON
from .hyperlapse import DIRECT_TRACKS
from .meter import Measurement
from .sharpness import SHARPNESS
from .subjects import SUBJECT_TRACKS

FRAMES_AHEAD = 4
MEASUREMENTS = (FILL_TRUST, SHARPNESS, HORIZON, SUBJECT_TRACKS, DIRECT_TRACKS)


def missing(motion: MotionData, settings: Settings) -> list[Measurement]:
    """The measurements that the settings ask for, and the motion does not have."""

    def is_lacking(measurement: Measurement) -> bool:
        try:
            return measurement.is_asked_for(settings) and not measurement.is_in(motion, settings)
        except SettingsError:  # no pass would help, and planning names the cause
            return False

    return [*filter(is_lacking, MEASUREMENTS)]


def warnings_of_missing(motion: MotionData, settings: Settings) -> tuple[str, ...]:
    """A warning for each of the `missing` measurements."""
    return tuple(
        f"the motion was not analysed for {each.name}, so {each.without_it}; "
        "analyze the clip with the same settings"
        for each in missing(motion, settings)
    )


def complete_motion(
    motion: MotionData, clip: Clip, settings: Settings, backend: Backend, progress: ProgressCallback | None
) -> MotionData:
    """The motion itself if it has all that the settings ask for, or else a copy with that measured.

    The clip may have any size. Raises MotionError if it is another clip.
    """
    for last in False, True:
        if wanted := [each for each in missing(motion, settings) if each.comes_last == last]:
            motion = _measured(wanted, motion, clip, settings, backend, progress)
    return motion


def _measured(
    wanted: list[Measurement],
    motion: MotionData,
    clip: Clip,
    settings: Settings,
    backend: Backend,
    progress: ProgressCallback | None,
) -> MotionData:
    """A copy of the motion with these measurements, from one pass over its pictures."""
    clip.check_single_view()
    stride = pictures_per_frame(clip, motion)
    frames = analysed_frames(clip, motion, range(len(motion)))
    with backend.reporting_failure(), ExitStack() as stack:
        meters = [
            stack.enter_context(closing(each.meter(clip.info, settings, backend, motion))) for each in wanted
        ]
        decoded = stack.enter_context(prefetch("decode", frames, FRAMES_AHEAD))
        counted = with_progress(decoded, "analyze", len(motion) // stride, progress)
        pictures = _each_picture(counted, clip.info, stride, len(motion))
        for picture, time in zip(pictures, motion.times.tolist(), strict=True):
            for meter in meters:
                meter.add(picture, time)
        for meter in meters:
            motion = meter.finish(motion)
    return motion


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
