"""Analysing a clip in a worker process, for an editor that may be showing it meanwhile.

Motions are handed over in files, since the cache may be full or not writable.
"""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from enum import Enum, auto
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple, Protocol

from ..api.motion import Motion, motion_data
from ..core.sources import Source
from ..core.spill import folder_on_disk
from ..motion.data import MotionData
from ..motion.file import load_motion, save_motion
from ..pipeline.analysis import analyze_file
from ..pipeline.cache.analysing import brought_up_to_date, cached_analyser, measured_motion
from ..pipeline.cache.entries import MotionEntry
from ..pipeline.report import Progress
from ..settings.schema import Settings
from ..video.clip import Clip, TimedFrame
from .figures import ClipFigures
from .plan_summary import measure_shake_removed, summarise_plan
from .proxies.store import ProxyStore
from .stages import measuring_values, missing_measurements

EARLIER = "earlier.motion"
FIRST_DRAFT = 24  # frames
DRAFT_INTERVAL = 0.7  # seconds, at least
DRAFT_GROWTH = 1.2  # so that all drafts together cost a few times the last, however long the clip is


class Pace(Enum):
    """What the editor tells a running analysis."""

    WATCHED = auto()  # it sends drafts, and hands the motion over
    UNWATCHED = auto()  # it only gives the figures
    PAUSED = auto()


class Channel(Protocol):
    """A worker's line to the editor."""

    def __call__(self, progress: Progress) -> None: ...

    def send(self, message: object) -> None: ...

    def told(self, *, wait: bool = False) -> object: ...


class HandedMotion(NamedTuple):
    """A motion or a draft, on its way from the worker."""

    file: Path

    def take(self, source: Source) -> Motion:
        """Read the motion of this clip, and remove the file."""
        motion = Motion(load_motion(self.file, source))
        self.file.unlink()
        return motion


@contextmanager
def handover_folder(earlier: Motion | None) -> Iterator[Path]:
    """A folder for `analyse_clip`, with any `earlier` motion for it to add to."""
    with TemporaryDirectory(dir=folder_on_disk(), prefix="stabilizer-", ignore_cleanup_errors=True) as folder:
        if earlier:
            save_motion(motion_data(earlier), Path(folder, EARLIER), overwrite=True)
        yield Path(folder)


def motion_at_hand(
    source: Source, settings: Settings, earlier: Motion | None
) -> tuple[Motion | None, dict[str, str]]:
    """The `earlier` motion or else the cache's, whichever is complete, and its `missing_measurements`."""
    lacking = missing_measurements(earlier, settings) if earlier else {}
    if (not earlier or lacking) and (data := MotionEntry(source, settings).load()):
        cached = Motion(data)
        cache_lacks = missing_measurements(cached, settings)
        if not (earlier and cache_lacks):
            return cached, cache_lacks
    return earlier, lacking


def analyse_clip(
    source: Source, settings: Settings, device: str | None, folder: Path, channel: Channel
) -> HandedMotion | ClipFigures:
    """Analyse a clip through the cache, at the Pace that it is told. It sends drafts as HandedMotions."""
    measuring, watcher = Settings(**measuring_values(settings)), _Watcher(channel, folder)
    analyser = cached_analyser(source, measuring, measure=watcher.measure)
    if (folder / EARLIER).exists() and MotionEntry(source, measuring).load() is None:
        # This is not cached, since the clip may have changed.
        analyser = partial(brought_up_to_date, load_motion(folder / EARLIER, source))
    motion = analyze_file(source, measuring, device, watcher.report, analyser)
    if channel.told() == Pace.WATCHED:
        return _handed(motion, folder / "clip.motion")
    summary = summarise_plan(Motion(motion), settings)
    return ClipFigures.of(summary, measure_shake_removed(summary.plan))


class _Watcher:
    """Keeps an analysis to its Pace, and makes proxies of the frames that it decodes."""

    def __init__(self, channel: Channel, folder: Path) -> None:
        self._channel, self._folder = channel, folder
        self._frames = 0  # in the latest draft that the editor holds
        self._sent_at = 0.0
        self._proxies: ProxyStore | None = None

    def measure(self, earlier: MotionData | None, clip: Clip, *more: Any) -> MotionData:
        with ProxyStore(clip) as proxies:
            self._proxies = proxies if proxies.is_shared else None
            return partial(measured_motion, watcher=self)(earlier, clip, *more)

    def report(self, progress: Progress) -> None:
        self._channel(progress)
        pace = self._channel.told()
        if pace != Pace.WATCHED:
            self._frames = 0
        while pace == Pace.PAUSED:
            pace = self._channel.told(wait=True)

    def see(self, frame: TimedFrame) -> None:
        if self._proxies:
            self._proxies.add(frame.time, frame.frame)

    def wants_draft(self, frames: int) -> bool:
        has_grown = frames >= max(FIRST_DRAFT, DRAFT_GROWTH * self._frames)
        is_due = not self._frames or time.monotonic() > self._sent_at + DRAFT_INTERVAL
        return has_grown and is_due and self._channel.told() == Pace.WATCHED

    def take_draft(self, motion: MotionData) -> None:
        self._channel.send(_handed(motion, self._folder / f"draft-{len(motion)}.motion"))
        self._frames, self._sent_at = len(motion.frame_times), time.monotonic()


def _handed(motion: MotionData, file: Path) -> HandedMotion:
    save_motion(motion, file, overwrite=True)
    return HandedMotion(file)
