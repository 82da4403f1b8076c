"""Analysing a clip through the cache."""

from collections.abc import Callable
from dataclasses import replace

from ...backends.base import Backend
from ...core.sources import Source
from ...motion.data import MotionData
from ...settings.schema import Settings
from ...video.clip import Clip
from ...video.read.fingerprints import file_states
from ..analysis import Analyser, analyze_clip
from ..drafts import Watcher
from ..gyro.calibrator import Calibrator
from ..measurements.completing import complete_motion
from ..report import ProgressCallback
from .entries import Cache, MotionEntry

Measurer = Callable[..., MotionData]  # `measured_motion`, or what stands in for it


def chosen_analyser(
    source: Source, settings: Settings, cache: Cache | None, *, redo: bool = False
) -> Analyser:
    """The analyser that goes through this cache, or the plain one."""
    return cached_analyser(source, settings, cache, redo=redo) if cache else analyze_clip


def cached_analyser(
    source: Source,
    settings: Settings,
    cache: Cache | None = None,
    *,
    redo: bool = False,
    measure: Measurer | None = None,
) -> Analyser:
    """An analyser that loads the motion from the cache, measures what is missing, and saves that there.

    The cache is by default the user's.
    Make it before the source is opened, so that the motion of a source that changes is not saved.
    """
    entry = MotionEntry(source, settings, cache)

    def analyse(
        clip: Clip, settings: Settings, backend: Backend, progress: ProgressCallback | None
    ) -> MotionData:
        # Not `entry`, since the source may have changed before it was opened.
        cached = None if redo else MotionEntry(source, settings, cache).load()
        if cached is not None:  # it is of these very files, as a new analysis would be
            cached = replace(cached, file_states=file_states(clip.files))
        motion = (measure or measured_motion)(cached, clip, settings, backend, progress, entry.save)
        if motion is not cached:
            entry.save(motion)
        return motion

    return analyse


def measured_motion(
    earlier: MotionData | None,
    clip: Clip,
    settings: Settings,
    backend: Backend,
    progress: ProgressCallback | None,
    keep: Callable[[MotionData], object] | None,
    watcher: Watcher | None = None,
) -> MotionData:
    """Analyse a clip, or complete an `earlier` motion of it. The last two are as for `analyze_clip`."""
    if earlier is None:
        return analyze_clip(clip, settings, backend, progress, keep, watcher=watcher)
    return brought_up_to_date(earlier, clip, settings, backend, progress)


def brought_up_to_date(
    motion: MotionData,
    clip: Clip,
    settings: Settings,
    backend: Backend | None,
    progress: ProgressCallback | None,
) -> MotionData:
    """An earlier motion as a new analysis would give it, whatever log or profile it was made with."""
    calibrator = Calibrator(clip, settings, motion, as_new=True)
    return complete_motion(motion, clip, settings, backend, progress, calibrator)
