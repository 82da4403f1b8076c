"""The tilt of every picture of a shot, from sparse evidence and the tracked roll."""

import numpy as np

from ...core.geometry import Array
from ..data import CameraFit, MotionData


def shot_tilt(motion: MotionData, fit: CameraFit, shot: range) -> Array | None:
    """The angle (len(shot),) of the world's horizontal in each upright picture, quick shake included.

    It is in radians, and positive is clockwise on screen. None if it was not measured, or the evidence is
    too little.
    """
    if motion.tilt_evidence is None:
        return None
    tilts, weights = motion.tilt_evidence[shot.start : shot.stop].T
    if not weights.any():
        return None
    between = slice(shot.start, shot.stop - 1)
    roll: Array = np.append(0, np.cumsum(np.angle(1 + fit.steps[between, 0]) * fit.tracked[between]))
    return roll + float(np.median((tilts - roll)[weights > 0]))
