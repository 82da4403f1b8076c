"""A clip's cadence: how long each step really took, and which pictures only repeat the one before.

Steps are (n, 2) complex, slope and shift in units. Intervals are (n,), where the usual one is 1.
"""

import numpy as np
from scipy.ndimage import gaussian_filter1d, maximum_filter1d, median_filter

from ..core.geometry import Array
from ..motion.similarity import step_sizes

UNEVEN = 0.25  # intervals that differ by more are unequal
STILL = 0.1  # units; a smaller step is no motion
MOVING = 0.4  # units; a larger one clearly is
GHOSTING = 0.04  # the share of the neighbouring steps that a coarse encode leaves in a repeat
MAX_PADDING = 2  # usual intervals; a longer repeat is a freeze


def step_intervals(timestamps: Array, shifts: Array) -> tuple[Array, float]:
    """Each step's interval, and the number of usual intervals in a second, from timestamps (n + 1,).

    Timestamps are often rounded, or jitter though the sensor does not. Small differences between them
    count only if the steps' `shifts` (n,) are smoother for it.
    """
    if len(timestamps) < 2:
        return np.ones(0), 1.0
    usual = float(np.median(np.diff(timestamps)))
    stated = np.diff(timestamps) / usual
    # Pictures with almost the same timestamp show that the timestamps around them are wrong.
    crowded = stated < UNEVEN * median_filter(stated, 15, mode="reflect")
    stated[maximum_filter1d(crowded, 9)] = 1
    whole = np.maximum(np.round(stated), 1)
    rounded = np.where(np.abs(stated - whole) < UNEVEN, whole, stated)
    return _smoothest(shifts, rounded, stated), 1 / usual


def distinct_intervals(intervals: Array, firsts: Array, shifts: Array) -> Array:
    """The intervals between the distinct pictures, whose indices are `firsts` and whose steps have `shifts`.

    A repeat either stands for a dropped picture, or pads an even but slower rate (pulldown). The motion
    tells which.
    """
    as_shown = np.add.reduceat(intervals[: firsts[-1]], firsts[:-1])
    padding = np.minimum(as_shown - intervals[firsts[1:] - 1], MAX_PADDING)
    if not padding.any():
        return as_shown
    return _smoothest(shifts, as_shown, as_shown - padding + gaussian_filter1d(padding, 8))


def still_steps(steps: Array, tracked: Array) -> Array:
    """Whether nothing moved in each step: (n,) bool."""
    sizes = step_sizes(steps)
    still: Array = tracked & (sizes < np.clip(GHOSTING * maximum_filter1d(sizes, 3), STILL, MOVING / 2))
    return still


def repeated_steps(steps: Array, tracked: Array) -> Array:
    """Whether each step leads to a repeat: it is still, and the camera moves before and after. (n,) bool."""
    still, index = still_steps(steps, tracked), np.arange(len(steps))
    sizes = np.concatenate([step_sizes(steps), [np.inf]])  # the last stands for beyond either end
    before = sizes[np.maximum.accumulate(np.where(still, -1, index))]
    after = sizes[np.minimum.accumulate(np.where(still, len(steps), index)[::-1])[::-1]]
    around = np.minimum(before, after)
    repeated: Array = still & (around > MOVING) & np.isfinite(around)
    return repeated


def _smoothest(shifts: Array, *candidates: Array) -> Array:
    """The candidate intervals under which the velocity has the least total variation."""
    return min(candidates, key=lambda intervals: np.abs(np.diff(shifts / intervals)).sum())
