"""Rates of turning from a series of orientations."""

from typing import TYPE_CHECKING

import numpy as np

from ..core.geometry import Array

if TYPE_CHECKING:
    from scipy.spatial.transform import Rotation

MAX_STEP = 2.5  # usual intervals; a longer step is a gap


def rotations(values: Array) -> tuple["Rotation", Array]:
    """Rotations from vectors (k, 3) or from quaternions (k, 4) with w first, and which (k,) are sound."""
    from scipy.spatial.transform import Rotation  # slow to import

    lengths = np.linalg.norm(values, axis=1)
    if values.shape[1] == 3:
        sound = lengths < 4 * np.pi
        return Rotation.from_rotvec(np.where(sound[:, None], values, 0.0)), sound
    sound = np.abs(lengths - 1) < 0.01
    return Rotation.from_quat(np.where(sound[:, None], values, 0.5), scalar_first=True), sound


def rates_between(times: Array, poses: "Rotation", sound: Array) -> tuple[Array, Array]:
    """The middle time and the mean rate (j, 3) of each step, on the camera's axes. NaN if it is unsound.

    `poses` turn the camera's axes into the world's.
    """
    if len(times) < 2:
        return np.zeros(0), np.zeros((0, 3))
    intervals = np.diff(times)
    is_step = (intervals > 0) & (intervals <= MAX_STEP * np.median(intervals))
    rates = (poses[:-1].inv() * poses[1:]).as_rotvec()[is_step] / intervals[is_step, None]
    rates[~(sound[:-1] & sound[1:])[is_step]] = np.nan
    return (times[:-1] + intervals / 2)[is_step], rates
