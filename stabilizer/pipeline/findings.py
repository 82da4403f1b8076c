"""What a plan could not do as it was asked to, in words."""

from collections.abc import Iterator

from ..core.files import holding_files
from ..core.timing import spans_where
from ..motion.data import FILL_REACH
from ..path.data import PlanData
from ..rendering.config import RenderConfig
from ..settings.values import OFF
from .measurements.completing import warnings_of_missing

BRIEF_SECONDS = 0.5  # a marked scene that is lost for less is not worth a warning


def plan_warnings(plan: PlanData) -> tuple[str, ...]:
    """A warning for each measurement that is missing, and for each setting that found nothing to act on."""
    start, end = plan.span
    with holding_files(plan.files):
        missing = warnings_of_missing(plan.motion.analysed, plan.settings)
    return (
        *missing,
        *camera_warnings(plan),
        *scene_warnings(plan),
        *(removal_warning(time) for time in plan.unmatched_removals if start <= time <= end),
    )


def removal_warning(time: float) -> str:
    return f"no cut was found near {time:g} s, so none is removed there"


def scene_warnings(plan: PlanData) -> Iterator[str]:
    """Those about the marks of the `scene` setting."""
    if not (marked := plan.analysed_fit.marked):
        return
    for time in marked.empty:
        yield f"too few points are tracked in the scene's mark at {time:.2f} s, so it has no effect"
    if lost := lost_scene_spans(plan):
        more = f", the first of {len(lost)} such stretches" if lost[1:] else ""
        yield (
            f"the marked scene is not seen from {lost[0][0]:.2f} to {lost[0][1]:.2f} s{more}, "
            "so the scene is chosen automatically there"
        )


def lost_scene_spans(plan: PlanData) -> list[tuple[float, float]]:
    """Start and end of each stretch in which a marked scene is not seen, but for the brief ones."""
    if not (marked := plan.analysed_fit.marked):
        return []
    own, edges = plan.analysed_range, plan.motion.analysed.edges
    spans = spans_where(marked.lost[own], edges[own.start :])
    return [(start, end) for start, end in spans if end - start > BRIEF_SECONDS]


def reach_warnings(config: RenderConfig, pictures_per_frame: int) -> tuple[str, ...]:
    """A warning if a border is filled from fewer pictures than usual."""
    if not config.fills or config.reach * pictures_per_frame >= FILL_REACH:
        return ()
    return (
        f"these frames are so large that the border is filled from only {config.reach} on each side, "
        "so more of it may be smeared",
    )


def camera_warnings(plan: PlanData) -> Iterator[str]:
    """Those about the gyro and the lens."""
    settings, guide = plan.settings, plan.analysed_fit.guide
    if settings.gyro_offset and settings.gyro != OFF and not guide.gyro:
        yield "the gyro offset has no effect, as no gyro is in use"
    lens = guide.lens
    if settings.straighten and not (lens and lens.bends_lines):
        cause = "the lens shows no distortion" if lens else "the lens is not known"
        yield f"nothing is straightened, as {cause}; give its profile with --lens"
