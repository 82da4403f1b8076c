"""Tracks of a known flow, with no pictures."""

import numpy as np

from stabilizer.motion.tracks import Tracks

EXTENT = np.array([640.0, 360.0])
CORNERS = (np.arange(-300, 301, 20) + 1j * np.arange(-160, 161, 20)[:, None]).ravel()


def pair(moves, corners=CORNERS):
    """The tracks of two pictures between which the `corners` make these `moves`."""
    nowhere = np.full(len(corners), np.nan, complex)
    return Tracks(nowhere, corners, corners + moves), Tracks(corners, corners + moves, nowhere)


def inside(left, top, right, bottom, points=CORNERS):
    return (left <= points.real) & (points.real <= right) & (top <= points.imag) & (points.imag <= bottom)
