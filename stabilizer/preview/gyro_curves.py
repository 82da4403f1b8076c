"""The gyro's rates and the tracked ones, for a plot that lays one over the other."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.ndimage import median_filter

from ..core.geometry import Array
from ..motion.data import MotionData
from ..motion.gyro.data import Gyro
from ..motion.lens.bending import Bending
from ..motion.lens.model import turns_of
from ..motion.refit import fitted_for
from ..pipeline.measurements.completing import PICTURE_ALONE

RATE_AXES = ("Pan", "Tilt", "Roll")  # to the right, upwards and clockwise
TRAVEL_SECONDS = 1.5  # over which the flow from walking or driving is taken as steady


@dataclass(frozen=True, eq=False)
class GyroCurves:
    """How fast the camera turns about RATE_AXES, in degrees a second. A rate that is not known is NaN."""

    times: Array  # (n - 1,) the middle of each step, in seconds from the clip's first frame
    tracked: Array  # (3, n - 1) by the picture alone, so that a wrong offset shows; without travel
    gyro: Gyro
    interval: float  # the usual one between pictures

    @classmethod
    def of(cls, motion: MotionData) -> Self | None:
        """None if the motion holds no gyro."""
        if not motion.gyro:
            return None
        fit = fitted_for(motion, PICTURE_ALONE).fit
        slopes, shifts = fit.steps.T
        turns = Bending(motion.gyro.calibration.lens, motion.geometry.extent).turns(shifts)
        durations = np.diff(motion.times)
        tracked = _along_axes(turns, -np.angle(1 + slopes)) / durations
        tracked[:, ~fit.tracked] = tracked[:, fit.cuts - 1] = np.nan
        curves = cls(motion.times[:-1] + durations / 2, tracked, motion.gyro, motion.interval)
        return replace(curves, tracked=tracked - curves._travel())

    def sensed(self, times: Array, offset: float = 0) -> Array:
        """The gyro's rates (3, k) at `times` (k,), under a `gyro_offset` in milliseconds.

        Each is the mean over one step, as the tracked ones are, so those lie on this curve where it fits.
        """
        starts, ends = (times - offset / 1000 + side * self.interval / 2 for side in (-1, 1))
        before, after = self.gyro.angles(np.stack([starts, ends]))
        rates = _along_axes(turns_of(after - before), (after - before)[:, 2]) / self.interval
        return np.where(self.gyro.covers(starts, ends), rates, np.nan)

    def _travel(self) -> Array:
        """The slow part (3, n - 1) of what the picture shows beyond the gyro. A wrong offset has none."""
        beyond = self.tracked - self.sensed(self.times)
        if not (known := np.isfinite(beyond).all(0)).any():
            return np.zeros_like(beyond)
        size = 2 * round(TRAVEL_SECONDS / self.interval / 2) + 1
        slow = (median_filter(each[known], size, mode="mirror") for each in beyond)
        return np.array([np.interp(self.times, self.times[known], each) for each in slow])


def _along_axes(turns: Array, rolls: Array) -> Array:
    angles: Array = np.degrees([-turns.real, turns.imag, rolls])
    return angles
