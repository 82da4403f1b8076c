"""The fill's trust as the planner takes it: a limit at some points along each side."""

import numpy as np
from scipy.ndimage import distance_transform_edt

from ..core.geometry import Array
from ..motion.data import FILL_REACH, MotionData
from .camera_path import CameraPath
from .crop import SIDE_AXES, CropLimits


def trust_along_sides(motion: MotionData, pictures: range, crop: CropLimits) -> Array | None:
    """`CropLimits.trust` for all of a motion's pictures, if it was measured, in a plan of these `pictures`.

    The measurement did not know that the fill stops at a transition, at an unknown step and at the ends of
    the plan. So the trust falls to nothing toward those.
    """
    if motion.fill_trust is None:
        return None
    stops = ~motion.fit.linked
    stops[np.setdiff1d(motion.fit.cuts, [each.cut for each in motion.fit.transitions]).astype(int) - 1] = (
        False
    )
    stops[[step for step in (pictures.start - 1, pictures.stop - 1) if 0 <= step < len(stops)]] = True
    clear = ~np.append(stops, False) & ~np.append(False, stops)
    share = np.minimum(distance_transform_edt(clear) / FILL_REACH, 1) if stops.any() else clear
    return at_points(motion.fill_trust * share[:, None, None], crop)


def at_points(parts: Array, crop: CropLimits) -> Array:
    """The trust where the `parts` (pictures, 4, parts) of each side meet and end: the lesser of theirs."""
    padded = np.pad(parts, ((0, 0), (0, 0), (1, 1)), mode="edge")
    points = np.minimum(padded[..., :-1], padded[..., 1:])
    slides = (crop.view < crop.active)[1 - SIDE_AXES, None]  # a narrower view may lie along any part
    return np.asarray(np.where(slides, points.min(2, keepdims=True), points))


def of_distinct(trust: Array, shot: range, camera: CameraPath) -> Array:
    """The rows for a shot's distinct pictures, each the least among its repeats."""
    firsts = np.flatnonzero(np.diff(camera.distinct_index, prepend=-1))
    least: Array = np.minimum.reduceat(trust[shot.start : shot.stop], firsts)
    return least
