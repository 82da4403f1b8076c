"""Telling motion blur from other softness: it comes and goes with the camera's speed."""

import numpy as np
from scipy.ndimage import gaussian_filter1d

from ..core.geometry import Array

TREND_SECONDS = 1.0  # slower changes of sharpness are the scene's
MIN_CORRELATION = 0.5  # of softness with speed
MIN_PICTURES = 20  # to judge that by


def motion_blur(sharpness: Array, speeds: Array, rate: float) -> Array:
    """The logarithm of the `sharpness` (n,) that the camera's motion took from each picture.

    `speeds` (n - 1,) are those of the steps, and NaN where unknown. Fog, a plain wall or a soft lens gives 0.
    """
    speed, blur = (np.append(speeds, np.nan) + np.append(np.nan, speeds)) / 2, np.zeros(len(sharpness))
    known = np.isfinite(speed) & (sharpness > 0)
    if known.sum() < MIN_PICTURES:
        return blur
    both = speed, softness = np.array([speed[known], -np.log(sharpness[known])])
    quick_speed, quick_softness = both - gaussian_filter1d(both, TREND_SECONDS * rate)
    covariance = quick_speed @ quick_softness
    if covariance > MIN_CORRELATION * np.linalg.norm(quick_speed) * np.linalg.norm(quick_softness) > 0:
        expected = speed * covariance / (quick_speed @ quick_speed)
        blur[known] = np.minimum(expected, softness - softness.min())
    return blur
