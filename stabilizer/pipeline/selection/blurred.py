"""Finding the frames that are clearly more blurred than those around them."""

import numpy as np
from scipy.ndimage import percentile_filter

from ...core.geometry import Array
from ...path.data import PlanData

SECONDS = 1.0  # on each side of a frame; softness that lasts longer passes for the scene's
MIN_PICTURES = 8  # the same, at a low rate
PERCENTILE = 90  # of the sharpness there: the best frames, but not the one that noise favours most
BLURRED = 0.85  # of that sharpness. The measure's own noise is about 3%
END_PICTURES = 5  # whose median stands for what lies beyond a shot's end


def blurred_pictures(plan: PlanData) -> Array:
    """Whether each of a plan's pictures is blurred: (n,) bool. None is, if the motion has no sharpness."""
    motion = plan.motion.analysed
    if motion.sharpness is None:
        return np.zeros(len(plan), bool)
    reach = min(max(round(SECONDS / motion.interval), MIN_PICTURES), len(motion))
    shots = plan.analysed_fit.shots(range(len(motion)))
    blurred = np.concatenate([is_blurred(motion.sharpness[shot], reach) for shot in shots])
    return np.asarray(blurred[plan.analysed_pictures])


def is_blurred(sharpness: Array, reach: int) -> Array:
    """Whether each picture of one shot is softer than the best of the `reach` before it, and of those after.

    A change to plainer scenery is softer than only one side, and so is no blur.
    """
    padded = np.pad(sharpness, reach, "median", stat_length=END_PICTURES)
    best = percentile_filter(padded, PERCENTILE, reach)[reach // 2 :]  # of the `reach` from each on
    before, after = best[: len(sharpness)], best[reach + 1 :][: len(sharpness)]
    return np.asarray(sharpness < BLURRED * np.minimum(before, after))
