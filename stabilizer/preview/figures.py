"""What a list of clips shows of each one's plan."""

from typing import NamedTuple

from .plan_summary import SpanKind


class ClipFigures(NamedTuple):
    """The gain and the cost of a plan, and its troubles."""

    shake_removed: float  # from 0 to 0.99
    share_kept: float  # of the source's area, at the most zoom
    span_shares: dict[SpanKind, float]  # of the range, for each kind that it has; 0 for cuts and drops
    warnings: tuple[str, ...]  # about the clip, its gyro and its lens
