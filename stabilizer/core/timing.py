"""The rule that turns a time into a frame index, and frame rates as exact fractions.

A frame shows from its timestamp until the next frame's. Containers round timestamps, so a time within
TIME_TOLERANCE of one counts as equal to it. All times are in seconds, on either clock: the
source's own, or from the clip's first frame.
"""

from collections.abc import Sequence
from fractions import Fraction
from itertools import pairwise

import numpy as np

from .geometry import Array

TIME_TOLERANCE = 1e-3


def index_at(times: Array | Sequence[float], time: float) -> int:
    """Index of the frame that shows at `time`, given rising `times` (frames,). Before the first, it is 0."""
    return max(int(np.searchsorted(times, time + TIME_TOLERANCE, "right")) - 1, 0)


def count_before(times: Array | Sequence[float], time: float) -> int:
    """Number of frames that begin before `time`: the index at which a range starts or stops."""
    return int(np.searchsorted(times, time - TIME_TOLERANCE))


def spans_where(flags: Array, edges: Array) -> tuple[tuple[float, float], ...]:
    """Start and end of each run of true `flags` (n,). Flag i lasts from `edges[i]` to `edges[i + 1]`."""
    changes = np.flatnonzero(np.diff(flags, prepend=False, append=False))
    return tuple((start, end) for start, end in edges[changes].reshape(-1, 2).tolist())


def runs_where(flags: Array, groups: Array | None = None) -> list[slice]:
    """Each run of true `flags` (n,). One also ends where the number in `groups` (n,) changes."""
    states = np.where(flags, 0 if groups is None else groups, -1)
    changes = np.flatnonzero(np.diff(states, prepend=-1, append=-1)).tolist()
    return [slice(start, stop) for start, stop in pairwise(changes) if flags[start]]


def within(edges: Array, start: float, end: float) -> Array:
    """Which of n frames show at some time from `start` up to `end`, given their `edges` (n + 1,)."""
    return np.asarray((edges[1:] > start + TIME_TOLERANCE) & (edges[:-1] < end - TIME_TOLERANCE))


def is_long_frame(duration: float, interval: float) -> bool:
    """Whether a frame outlasts the usual `interval` by so much that a range should cut into it.

    Other frames stay whole, so that a constant frame rate stays constant.
    """
    return duration > min(1.5 * interval, 0.1) + TIME_TOLERANCE


def exact_rate(rate: float) -> Fraction:
    """A frame rate as a fraction. 23.976, 29.97 and the like stand for a whole number times 1000/1001."""
    ntsc = Fraction(round(rate * 1.001) * 1000, 1001)
    return ntsc if abs(ntsc - rate) < rate * 2e-4 else Fraction(rate).limit_denominator(1001)
