"""How long each step really took, and which pictures only repeat the one before."""

import numpy as np
from scipy.ndimage import gaussian_filter1d, maximum_filter1d, median_filter

from ..core.geometry import LONG_SIDE, Array

UNEVEN = 0.25  # of the usual interval
STILL = 0.1  # units
MOVING = 0.4
TRACE = 0.04
MOST_PADDING = 2  # usual intervals; a longer hold is a freeze


def intervals(times: Array, shifts: Array) -> tuple[Array, float]:
    """Each step's length in usual intervals, and the number of those in a second.

    Stamps are often rounded, or jitter though the sensor does not. Small differences between them count
    only if the motion is smoother for it.
    """
    if len(times) < 2:
        return np.ones(0), 1.0
    usual = float(np.median(np.diff(times)))
    stamped = np.diff(times) / usual
    # Frames stamped almost alike show that the stamps around them are wrong.
    crowded = stamped < UNEVEN * median_filter(stamped, 15, mode="reflect")
    stamped[maximum_filter1d(crowded, 9)] = 1
    whole = np.maximum(np.round(stamped), 1)
    regular = np.where(np.abs(stamped - whole) < UNEVEN, whole, stamped)
    return _smoother(regular, stamped, shifts), 1 / usual


def without_repeats(lengths: Array, firsts: Array, shifts: Array) -> Array:
    """The lengths of the steps between the distinct pictures `firsts`.

    A repeat either stands for a lost picture, or pads an even but slower rate. The motion tells which.
    """
    held = np.add.reduceat(lengths[: firsts[-1]], firsts[:-1])
    padding = np.minimum(held - lengths[firsts[1:] - 1], MOST_PADDING)
    return _smoother(held, held - padding + gaussian_filter1d(padding, 8), shifts) if padding.any() else held


def _smoother(lengths: Array, others: Array, shifts: Array) -> Array:
    return min(lengths, others, key=lambda each: np.abs(np.diff(shifts / each)).sum())


def still_steps(steps: Array, known: Array) -> Array:
    """Those in which nothing moved. A coarse encode leaves a trace of the motion around them."""
    sizes = step_sizes(steps)
    still: Array = known & (sizes < np.clip(TRACE * maximum_filter1d(sizes, 3), STILL, MOVING / 2))
    return still


def repeats(steps: Array, known: Array) -> Array:
    """The still steps before and after which the camera was moving."""
    still, index = still_steps(steps, known), np.arange(len(steps))
    beside = np.concatenate([step_sizes(steps), [np.inf]])  # beyond either end
    before = beside[np.maximum.accumulate(np.where(still, -1, index))]
    after = beside[np.minimum.accumulate(np.where(still, len(steps), index)[::-1])[::-1]]
    repeated: Array = still & (np.minimum(before, after) > MOVING) & np.isfinite(np.minimum(before, after))
    return repeated


def step_sizes(steps: Array) -> Array:
    """About how far each moves a typical point."""
    sizes: Array = np.abs(steps) @ [LONG_SIDE / 3, 1]
    return sizes
