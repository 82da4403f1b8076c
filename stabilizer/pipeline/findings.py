"""What a plan could not do as it was asked to, in words."""

from ..path.data import PlanData
from .measurements.completing import warnings_of_missing


def plan_warnings(plan: PlanData) -> tuple[str, ...]:
    """A warning for each measurement that is missing, and for each cut to remove that was never found."""
    start, end = plan.span
    return warnings_of_missing(plan.motion.analysed, plan.settings) + tuple(
        f"no cut was found near {time:g} s, so none is removed there"
        for time in plan.unmatched_removals
        if start <= time <= end
    )
