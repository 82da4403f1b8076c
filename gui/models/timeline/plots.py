"""The camera path, made ready for plotting."""

import math
from itertools import pairwise

import numpy as np
from scipy.ndimage import uniform_filter1d

from stabilizer.core.geometry import Array
from stabilizer.core.timing import count_before, index_at
from stabilizer.preview import AXES, PlanSummary, SpanKind

from ..preview.pipeline import PreviewPipeline

UNITS = dict(zip(AXES, "%%°%", strict=True))
LEAST_EXTENT = 0.2  # of a scale, in those units, so that noise does not fill a plot
TREND_SECONDS = 1.0  # of the output. What is slower is a move, and not shake


class PathCurves:
    """One axis of a plan's camera path: `values` (2, n) as shot and as steadied, at `times` (n,).

    With `only_shake`, each is measured from its own slow trend.
    """

    def __init__(self, summary: PlanSummary, axis: str, *, only_shake: bool) -> None:
        self.times, self._only_shake, row = summary.times, only_shake, AXES.index(axis)
        self.values = np.array([summary.original_path[row], summary.smoothed_path[row]])
        cuts = {count_before(self.times, span.start) for span in summary.spans if span.kind == SpanKind.CUT}
        self._shots = [*pairwise(sorted({0, *cuts, len(self.times)}))]
        if only_shake:
            reach = max(round(TREND_SECONDS * len(self.times) / summary.length / 2), 1)
            for first, stop in self._shots:
                self.values[:, first:stop] -= _trend(self.values[:, first:stop], reach)

    def at(self, time: float) -> Array | None:
        """Both values in the picture that shows at a time, or None outside the plan."""
        index = index_at(self.times, time)
        is_last = index == len(self.times) - 1
        is_after = is_last and time > 2 * self.times[-1] - self.times[max(index - 1, 0)]
        return None if time < self.times[0] or is_after else self.values[:, index]

    def scale(self, start: float, end: float) -> tuple[float, float]:
        """Round limits that hold all that lies between two times."""
        values = self.values[:, self._shown(start, end)]
        low, high = float(values.min()), float(values.max())
        if self._only_shake:
            low, high = min(low, -high), max(high, -low)
        middle, extent = (low + high) / 2, max(high - low, LEAST_EXTENT)
        step = 10 ** math.floor(math.log10(extent / 2))
        below, above = (round((middle + side * extent / 2) / step, 6) for side in (-1, 1))
        return math.floor(below) * step, math.ceil(above) * step

    def count(self, start: float, end: float) -> int:
        """The pictures between two times."""
        return len(self.times[self._shown(start, end)])

    def lines(self, start: float, end: float) -> list[tuple[Array, Array]]:
        """For each shot between two times, its times (k,) and values (2, k)."""
        shown = self._shown(start, end)
        parts = (slice(max(first, shown.start), min(stop, shown.stop)) for first, stop in self._shots)
        return [(self.times[own], self.values[:, own]) for own in parts if own.start < own.stop]

    def bands(self, start: float, end: float, columns: int) -> list[tuple[Array, Array]]:
        """As `lines`, but with each column's least and greatest values (2, 2, k), so no jolt is lost.

        A column of shake is long enough for a whole swing, so that the band shows how large the swings are.
        """
        width, bands = max((end - start) / columns, TREND_SECONDS * self._only_shake), []
        for times, values in self.lines(start, end):
            firsts = np.flatnonzero(np.diff(np.floor(times / width), prepend=-np.inf))
            extremes = np.stack(
                [each.reduceat(values, firsts, axis=1) for each in (np.minimum, np.maximum)], 1
            )
            middles = np.add.reduceat(times, firsts) / np.diff(firsts, append=len(times))
            to_the_ends = np.pad(extremes, ((0, 0), (0, 0), (1, 1)), "edge")
            bands.append((np.concatenate([times[:1], middles, times[-1:]]), to_the_ends))
        return bands

    def _shown(self, start: float, end: float) -> slice:
        """The pictures in view, and the next on either side."""
        return slice(index_at(self.times, start), count_before(self.times, end) + 1)


def unplanned(preview: PreviewPipeline) -> tuple[float, str] | None:
    """The time from which the range has no plan yet, if there is one, and why."""
    playhead, summary = preview.playhead, preview.plan_summary
    if not playhead.duration or preview.is_as_exported:
        return None
    reached = playhead.in_point
    if summary:
        last = playhead.nearest_frame(float(summary.times[-1]))
        if playhead.moment_of(last + 2 * round(playhead.rate)) >= playhead.range_end:
            return None
        reached = max(playhead.moment_of(last + 1), reached)
    if preview.needs_analysis:
        return reached, "Not analysed"
    return reached, "Planning…" if preview.is_analysed else "Analysing…"


def _trend(values: Array, reach: int) -> Array:
    """The slow part of `values` (2, n). Their slope is carried on past both ends, so a pan leaves no rest."""
    pad = 2 * reach
    trend: Array = np.pad(values, ((0, 0), (pad, pad)), "reflect", reflect_type="odd")
    for _ in range(2):
        trend = uniform_filter1d(trend, 2 * reach + 1)
    return trend[:, pad:-pad]
