"""What a timeline shows of a plan: the camera path, the troubled spans, and the gain and cost."""

from dataclasses import dataclass, replace
from enum import StrEnum
from typing import NamedTuple

import numpy as np

from ..api.motion import Motion, motion_data
from ..api.planning import Plan, plan, plan_data
from ..core.geometry import LONG_SIDE, Array, as_complex, as_pairs
from ..core.timing import TIME_TOLERANCE, runs_where, spans_where
from ..motion.drops import dropped_frames
from ..motion.refit import fitted_excerpt
from ..path.curves import curve
from ..path.data import PlanData
from ..path.finishing.filled import measure_share_filled
from ..path.finishing.shake import measure_shake
from ..path.framing.crop import CropLimits
from ..path.gaps import sure_share
from ..path.planning import REPORTED_SHARE, pictures_in_range
from ..pipeline.findings import camera_warnings, lost_scene_spans, scene_warnings
from ..pipeline.gyro.reports import CameraReport
from ..pipeline.report import share_removed
from ..pipeline.selection.blurred import blurred_pictures
from ..settings.schema import Settings
from .gyro_curves import GyroCurves
from .stages import give_same_fit, give_same_plan, narrowed

# The rows of a camera path. Pan and tilt are in percent of the long side, roll in degrees, zoom in percent.
AXES = ("Pan", "Tilt", "Roll", "Zoom")
POSITIONS = "position_x", "position_y"
LEAST_TRAVEL = 1e-3  # of the source's side; any less is rounding


class SpanKind(StrEnum):
    """Why a span of the timeline deserves a look. The value is its label."""

    UNLEVELLED = "Not levelled"
    CROP_LIMITED = "Held back by the zoom limit"
    REDUCED = "Corrected less"
    UNSURE = "Scene unsure"
    UNTRACKED = "Not tracked"
    LOST = "Subject lost"
    SCENE_LOST = "Scene lost"
    BLURRED = "Left out as blurred"
    DROPPED = "Dropped frames"
    CUT = "Cut"


class TimelineSpan(NamedTuple):
    """A stretch of the clip, in seconds from its first frame. A cut or a drop has no length."""

    start: float
    end: float
    kind: SpanKind


@dataclass(frozen=True)
class PlanSummary:
    """A plan of n pictures, with the curves and figures that describe it."""

    plan: Plan
    times: Array  # (n,) in seconds from the clip's first frame
    original_path: Array  # (AXES, n) the camera as shot
    smoothed_path: Array  # (AXES, n)
    spans: list[TimelineSpan]  # in order of their starts
    share_kept: float  # of the source's area, at the most zoom
    mean_kept: float  # the same as a mean over pictures
    share_filled: float  # of the output, as a mean over pictures
    share_skipped: float  # of the frames, for their blur
    length: float  # of the output, in seconds
    outline_scale: float  # how many times the source's size would hold every picture's outline; 1 or more
    shake_zoom: float  # the most that any picture has for its shake
    level_zoom: float  # and for its roll, on top
    travel: dict[str, float]  # for each of the POSITIONS that has an effect: how far from 0.5 it does
    found_cuts: tuple[float, ...]  # the times of those in the whole clip that were not added by hand
    camera: CameraReport
    camera_warnings: tuple[str, ...]  # each names a setting of the gyro or the lens that has no effect
    scene_warnings: tuple[str, ...]  # about a mark of the scene that is not followed
    gyro_curves: GyroCurves | None  # if the motion holds a gyro, even one that is off

    def has_same_path(self, other: "PlanSummary") -> bool:
        """Whether one was reused for the other, so that they differ only in their render settings."""
        return self.original_path is other.original_path


def summarise_plan(motion: Motion, settings: Settings, previous: PlanSummary | None = None) -> PlanSummary:
    """Plan a motion for previewing. The `previous` plan is reused if only render settings have changed."""
    settings = _for_viewer(settings)
    previous = previous if previous and previous.plan.motion is motion else None
    if previous and give_same_plan(previous.plan.settings, settings):
        data = replace(plan_data(previous.plan), settings=settings)
        return replace(previous, plan=Plan(data=data, motion=motion))
    new_plan = plan(motion, settings)
    data = plan_data(new_plan)
    skipped = _skipped(data)
    return PlanSummary(
        new_plan,
        data.times,
        *_camera_paths(data),
        spans=_spans(data, skipped),
        share_kept=data.share_kept,
        mean_kept=float(data.shares_kept.mean()),
        share_filled=measure_share_filled(data),
        share_skipped=float(skipped.mean()),
        length=len(data) * data.motion.interval if data.motion.selection else data.end - float(data.times[0]),
        outline_scale=_outline_scale(data),
        shake_zoom=data.shake_zoom,
        level_zoom=data.level_zoom,
        travel=_travel(data),
        found_cuts=_found_cuts(data),
        camera=CameraReport.of_plan(data),
        camera_warnings=(*camera_warnings(data),),
        scene_warnings=(*scene_warnings(data),),
        gyro_curves=previous.gyro_curves if previous else GyroCurves.of(data.motion.analysed),
    )


def plan_near(
    motion: Motion, fitted_for: Settings, settings: Settings, start: float, end: float
) -> Plan | None:
    """A quick plan of only what lies between two times, if anything does. Its zoom is its own.

    The motion's fit is at hand for the settings that it was `fitted_for`. If these take another, only this
    part gets one.
    """
    near = narrowed(_for_viewer(settings), motion, start, end)
    if near and not give_same_fit(fitted_for, near):
        data = motion_data(motion)
        motion = Motion(fitted_excerpt(data, pictures_in_range(data, near), near))
        near = narrowed(replace(near, ignore=()), motion)
    return plan(motion, near) if near else None


def value_at(settings: Settings, name: str, time: float) -> float:
    """The value that a setting's keyframes give it at a time, in seconds from the clip's first frame."""
    return float(curve(settings, name, np.array([time]))[0])


def measure_shake_removed(plan: Plan) -> float:
    """The share of the shake that a plan removes, from 0 to 0.99. It reads the tracks, so it is slow."""
    return share_removed(*measure_shake(plan_data(plan)))


def _for_viewer(settings: Settings) -> Settings:
    return replace(settings, compare=False, debug_view=False)  # a viewer draws these itself


def _camera_paths(plan: PlanData) -> tuple[Array, Array]:
    """The camera path as shot and as smoothed, each (AXES, pictures)."""
    # The logarithm of a complex scale holds zoom and roll, and lets the steps be summed.
    steps = np.stack([plan.steps[:, 1], np.log(1 + plan.steps[:, 0])])
    shift, log_scale = (np.cumsum(steps, axis=1) - steps)[:, plan.distinct_index]
    correction_scale = plan.corrections.a[plan.distinct_index] * plan.zooms + 0j
    correction_shift = plan.corrections.b[plan.distinct_index]
    original = _along_axes(shift, log_scale)
    smoothed = _along_axes(shift - correction_shift, log_scale - np.log(correction_scale))
    return original, smoothed


def _along_axes(shift: Array, log_scale: Array) -> Array:
    """The scene's complex shift (n,) in units and its log scale (n,), as the camera's path (AXES, n)."""
    percent = shift * 100 / LONG_SIDE
    return np.array([-percent.real, percent.imag, -np.degrees(log_scale.imag), 100 * log_scale.real])


def _outline_scale(plan: PlanData) -> float:
    corrections = plan.corrections
    size, centre = corrections.output_frame
    corners = as_complex(size / 2 * [(-1, -1), (1, -1), (1, 1), (-1, 1)]) + centre
    in_source = as_pairs(corrections.to_source(np.arange(len(corrections.a)), corners))
    return max(float(np.max(2 * np.abs(in_source) / corrections.grid.extent)), 1.0)


def _travel(plan: PlanData) -> dict[str, float]:
    crop = CropLimits.of(plan.motion.geometry.extent, plan.motion.active_area, plan.settings)
    travels = zip(POSITIONS, ((1 - crop.view / crop.active) / 2).tolist(), strict=True)
    return {name: far for name, far in travels if far > LEAST_TRAVEL}


def _found_cuts(plan: PlanData) -> tuple[float, ...]:
    motion, added = plan.motion.analysed, np.array(plan.settings.add_cut)
    reach = motion.frame_interval / 2 + TIME_TOLERANCE  # a cut is added at the nearest frame
    cuts = plan.analysed_fit.cut_times(motion.times)
    return tuple(time for time in cuts if (np.abs(added - time) > reach).all())


def _skipped(plan: PlanData) -> Array:
    """Whether each picture's frame is left out as blurred: (n,). Of two fields, the first decides."""
    if not plan.settings.skip_blurred:
        return np.zeros(len(plan), bool)
    stride = plan.motion.analysed.pictures_per_frame
    return np.repeat(blurred_pictures(plan)[::stride], stride)[: len(plan)]


def _unsure(plan: PlanData) -> Array:
    """Whether each picture is in a stretch that is corrected less since the scene is unsure: (n,)."""
    unsure, sureness = np.zeros(len(plan), bool), plan.fit.sureness[plan.pictures.start :][: len(plan)]
    if plan.reduced.any():
        is_low = sure_share(sureness, 1 / plan.motion.interval) < REPORTED_SHARE
        for run in runs_where(plan.reduced):
            unsure[run] = is_low[run].any()
    return unsure


def _spans(plan: PlanData, skipped: Array) -> list[TimelineSpan]:
    edges, unsure = plan.edges, _unsure(plan)
    bounds = {
        SpanKind.CUT: [(float(edges[cut]), float(edges[cut])) for cut in plan.cuts],
        SpanKind.DROPPED: [(time, time) for time, _ in dropped_frames(plan.motion.analysed)],
        SpanKind.UNTRACKED: plan.fit.untracked_spans(plan.motion.times),
        SpanKind.BLURRED: spans_where(skipped, edges),
        SpanKind.LOST: plan.lost_spans,
        SpanKind.SCENE_LOST: lost_scene_spans(plan),
        SpanKind.UNLEVELLED: plan.unlevelled_spans,
        SpanKind.REDUCED: spans_where(plan.reduced & ~unsure, edges),
        SpanKind.UNSURE: spans_where(unsure, edges),
        SpanKind.CROP_LIMITED: spans_where(plan.crop_limited, edges),
    }
    return sorted(TimelineSpan(start, end, kind) for kind, pairs in bounds.items() for start, end in pairs)
