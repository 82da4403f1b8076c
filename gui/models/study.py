"""From a clip to its plan, and what the timeline shows of that."""

import time
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np

from stabilizer.api.motion import Motion
from stabilizer.api.planning import Plan, plan, plan_data
from stabilizer.batch.cache import Cache
from stabilizer.batch.job import analysed
from stabilizer.core.geometry import LONG_SIDE, Array
from stabilizer.motion.file import load_motion
from stabilizer.path.data import PlanData
from stabilizer.path.shake import measure_shake
from stabilizer.pipeline.report import ProgressCallback, share_removed
from stabilizer.settings.schema import Settings

from .entry import read_by
from .tasks import Stale, in_process

CUT, UNTRACKED, HELD = "Cut", "Not tracked", "Held back by the zoom limit"
SETTLING = 0.25  # seconds
AXES = ("Pan", "Tilt", "Roll", "Zoom")


class Mark(NamedTuple):
    start: float
    end: float
    kind: str


@dataclass(frozen=True)
class PlanSummary:
    plan: Plan
    shot: Array  # a row for each of AXES
    smoothed: Array
    marks: list[Mark]
    kept: float  # the share of the picture's area


def for_analysis(settings: Settings) -> Settings:
    """The whole clip is analysed, so that moving the in and out points costs only a new plan."""
    return replace(Settings(**read_by("analyze", settings)), start=0, end=None)


def motion_of(
    source: Path, settings: Settings, device: str | None, stale: Stale, tell: ProgressCallback
) -> Motion:
    if (motion := Cache().motion(source, settings)) is None:
        with TemporaryDirectory() as folder:  # the cache may be full, or not writable
            handed = Path(folder, "clip.motion")
            in_process(_analyse, (source, settings, device, handed), stale, tell)
            motion = load_motion(handed, source)
    return Motion(motion)


def _analyse(
    source: Path, settings: Settings, device: str | None, handed: Path, progress: ProgressCallback
) -> None:
    analysed(source, settings, device, progress).save(handed)


def study_of(motion: Motion, settings: Settings, last: PlanSummary | None) -> PlanSummary:
    settings = replace(settings, compare=False, debug_view=False)  # the viewer has its own
    if (
        last
        and last.plan.motion is motion
        and read_by("plan", last.plan.settings) == read_by("plan", settings)
    ):
        return replace(last, plan=Plan(replace(plan_data(last.plan), settings=settings), motion))
    made = plan(motion, settings)
    data = plan_data(made)
    return PlanSummary(made, *_paths(data), _marks(data), data.share_kept)


def settled_shake(made: Plan, stale: Stale) -> float:
    """The share that is removed. It waits a little, so as not to slow a slider that is still moving."""
    time.sleep(SETTLING)
    return 0 if stale() else share_removed(*measure_shake(plan_data(made)))


def _paths(made: PlanData) -> tuple[Array, Array]:
    """In percent of the long side, degrees, and percent."""

    def axes(shift: Array, log_scale: Array) -> Array:
        shift = shift * 100 / LONG_SIDE
        return np.array([-shift.real, shift.imag, -np.degrees(log_scale.imag), 100 * log_scale.real])

    steps = np.stack([made.steps[:, 1], np.log(1 + made.steps[:, 0])])
    shift, log_scale = (np.cumsum(steps, axis=1) - steps)[:, made.distinct_index]
    a, b = made.corrections.a[made.distinct_index], made.corrections.b[made.distinct_index]
    return axes(shift, log_scale), axes(shift - b, log_scale - np.log(a * made.zooms + 0j))


def _marks(made: PlanData) -> list[Mark]:
    times = np.append(made.times, made.times[-1] + made.motion.interval)
    held = times[np.flatnonzero(np.diff(made.crop_limited.astype(bool), prepend=False, append=False))]
    return sorted(
        [
            *(Mark(float(times[cut]), float(times[cut]), CUT) for cut in made.cuts),
            *(Mark(*ends, UNTRACKED) for ends in made.fit.untracked_spans(made.motion.times)),
            *(Mark(start, end, HELD) for start, end in held.reshape(-1, 2).tolist()),
        ]
    )
