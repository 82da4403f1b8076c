"""Finding hard cuts."""

import numpy as np
from scipy.ndimage import median_filter

from ..core.geometry import Array

COLLAPSE = 0.25  # of the support on both sides
SOUND = 120  # points
CALM = 25.0  # units a picture; any faster, and a lost step is more likely blur
PRINTED = 0.5  # units; a logo moves less
LEAP = 40.0  # units
RARE = 6.0  # times the usual change of speed


def find_cuts(shifts: Array, support: Array) -> Array:
    """The pictures that begin a new shot.

    A cut is one step, between two sound and calm ones, in which tracking collapses. A logo may survive
    it. So may the scene, in a jump cut; then the step is a leap that its neighbours know nothing of.
    """
    around = np.minimum(support[:-2], support[2:])
    calm = np.maximum(np.abs(shifts[:-2]), np.abs(shifts[2:])) < CALM
    collapse = (support[1:-1] < COLLAPSE * around) & (np.abs(shifts[1:-1]) < PRINTED)
    changes = np.abs(np.diff(shifts))
    leap = np.minimum(changes[:-1], changes[1:]) > np.maximum(LEAP, RARE * median_filter(changes, 15)[1:])
    return np.flatnonzero((around > SOUND) & calm & (leap | collapse)) + 2
