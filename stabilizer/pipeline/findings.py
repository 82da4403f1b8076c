"""What a plan could not do as it was asked to, in words."""

from collections.abc import Iterator

from ..path.data import PlanData
from ..settings.values import OFF
from .measurements.completing import warnings_of_missing


def plan_warnings(plan: PlanData) -> tuple[str, ...]:
    """A warning for each measurement that is missing, and for each setting that found nothing to act on."""
    start, end = plan.span
    return (
        *warnings_of_missing(plan.motion.analysed, plan.settings),
        *camera_warnings(plan),
        *(
            f"no cut was found near {time:g} s, so none is removed there"
            for time in plan.unmatched_removals
            if start <= time <= end
        ),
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
