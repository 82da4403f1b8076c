"""Where shots begin: at hard cuts, which the fitted steps show, and in dissolves and fades."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.ndimage import median_filter

from ..core.geometry import Array

MIN_NEIGHBOUR_SUPPORT = 120  # inliers, in each of the two steps around a cut
MAX_NEIGHBOUR_SPEED = 25.0  # units a picture; any faster, and a lost step is more likely motion blur
COLLAPSE_RATIO = 0.25  # of the neighbours' support
MAX_LOGO_SHIFT = 0.5  # units
MIN_JUMP = 40.0  # units
JUMP_RATIO = 6.0  # times the median change of speed nearby
MEDIAN_WINDOW = 15  # steps
NEAR_SECONDS = 0.5  # how far from a cut the time may be that names it


class Transition(NamedTuple):
    """A dissolve or a fade. Between the pictures `first` and `last`, neither shot shows by itself."""

    first: int
    cut: int  # the picture that begins the new shot
    last: int


def with_transitions(cuts: Array, transitions: Sequence[Transition]) -> Array:
    """The hard `cuts`, and one for each transition, in order. A transition overrules any that are in it."""
    for first, cut, last in transitions:
        cuts = np.append(cuts[(cuts < first) | (cuts > last + 1)], cut)
    return np.sort(cuts)


def nearest_cut(cuts: Array, times: Array, time: float) -> int | None:
    """The cut that a user means by `time`, given the pictures' `times` (n,), or None if none is near."""
    distances = np.abs(times[cuts] - time)
    return int(cuts[distances.argmin()]) if (distances <= NEAR_SECONDS).any() else None


def find_cuts(shifts: Array, support: Array) -> Array:
    """The indices of the pictures that follow a hard cut.

    `shifts` (complex, in units) and `support` (inlier counts) have a value for each step.

    A cut is one step between two slow, well-tracked ones. Either tracking collapses in it, and at most a
    static logo survives; or, in a jump cut, the scene survives and its shift is far from both neighbours'.
    """
    neighbour_support = np.minimum(support[:-2], support[2:])
    neighbour_speed = np.maximum(np.abs(shifts[:-2]), np.abs(shifts[2:]))
    isolated = (neighbour_support > MIN_NEIGHBOUR_SUPPORT) & (neighbour_speed < MAX_NEIGHBOUR_SPEED)

    collapsed = (support[1:-1] < COLLAPSE_RATIO * neighbour_support) & (np.abs(shifts[1:-1]) < MAX_LOGO_SHIFT)

    changes = np.abs(np.diff(shifts))
    threshold = np.maximum(MIN_JUMP, JUMP_RATIO * median_filter(changes, MEDIAN_WINDOW)[1:])
    jumped = np.minimum(changes[:-1], changes[1:]) > threshold

    return np.flatnonzero(isolated & (jumped | collapsed)) + 2  # entry 0 is step 1, which ends at picture 2
