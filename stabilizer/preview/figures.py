"""What a list of clips shows of each one's plan."""

from typing import NamedTuple, Self

from ..api.motion import motion_data
from .plan_summary import PlanSummary, SpanKind


class ClipFigures(NamedTuple):
    """The gain and the cost of a plan, and its troubles."""

    shake_removed: float  # from 0 to 0.99
    share_kept: float  # of the source's area, at the most zoom
    span_shares: dict[SpanKind, float]  # of the range, for each kind that it has; 0 for cuts and drops
    warnings: tuple[str, ...]  # about the clip, its gyro, its lens and its marked scene

    @classmethod
    def of(cls, summary: PlanSummary, shake_removed: float) -> Self:
        motion = motion_data(summary.plan.motion)
        start, end = summary.times[0], summary.times[-1] + motion.interval
        shares: dict[SpanKind, float] = {}
        for span in summary.spans:
            if (length := min(span.end, end) - max(span.start, start)) >= 0:
                shares[span.kind] = shares.get(span.kind, 0) + float(length / (end - start))
        warnings = motion.warnings + summary.camera_warnings + summary.scene_warnings
        return cls(shake_removed, summary.share_kept, shares, warnings)
