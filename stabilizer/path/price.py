"""The price of zoom: giving a shot only as much as pays for itself in steadiness.

Shake is scored by its logarithm, so zoom must take away a share of what is left. What is left includes
a floor that no zoom removes: shake too small to notice, and the scene's own motion.
"""

import math
from collections.abc import Callable

import numpy as np
from scipy.ndimage import gaussian_filter1d

from ..core.geometry import Array
from .camera_path import CameraPath

PRICE = (
    2.0  # 1% more zoom must take away about 2% of the jitter. Half of that only makes up for magnifying it.
)
SWAY_WEIGHT = 0.17  # against jitter's 1
SWAY_SECONDS = 0.5  # the Gaussian's sigma for the path that sway is measured from
UNNOTICED_JITTER = 90.0  # units a second squared
UNNOTICED_SWAY = 0.5  # units RMS
JITTER_PER_DOUBT, SWAY_PER_DOUBT = 1.25, 8.0  # what real clips keep at any zoom, for each unit of doubt
MAX_TRIALS = 7
FREE_MARGIN = 0.027  # too little to be missed, so no shot is denied it
TRIAL_SPACING = 0.017  # of margin


def margins_that_pay(
    least: float,
    most: Array,
    trial: Callable[[Array], tuple[Array, Array]],
    camera: CameraPath,
    meshes: Array | None,
) -> Array:
    """The margins (pictures,), up to `most`, with the lowest shake plus price. A fixed roll needs `least`.

    `trial` is `Smoother.try_margins`, and `meshes` (pictures, nodes) are the wanted mesh corrections.
    """
    fewest = np.minimum(least + FREE_MARGIN, most)
    trials = min(1 + math.ceil((most - fewest).max() / TRIAL_SPACING), MAX_TRIALS)
    if trials < 2 or len(camera) < 3:
        return most
    wobble = 0 if meshes is None else np.abs(np.diff(meshes, 2, axis=0)).mean(1)
    best, lowest, shake = most, np.inf, -np.inf
    for margins in np.linspace(most, fewest, trials):
        price = PRICE * margins.mean()
        if shake + price < lowest:  # less margin never leaves less shake, so most trials need no solving
            moves, mesh_share = trial(margins)
            shake = _shake(moves, wobble * (1 - mesh_share[1:-1]), camera)
            if shake + price < lowest:
                best, lowest = margins, shake + price
    return best


def _shake(moves: Array, wobble: Array, camera: CameraPath) -> float:
    """How shaky the output looks, from its rigid `moves` and the mesh's leftover acceleration `wobble`."""
    intervals = camera.intervals[:, None]
    velocity = moves / intervals
    acceleration = np.hypot(np.linalg.norm(np.diff(velocity, axis=0), axis=1), wobble)
    jitter = np.hypot(
        acceleration, UNNOTICED_JITTER / camera.rate**2 + JITTER_PER_DOUBT * camera.doubt
    ).mean()
    trend = gaussian_filter1d(velocity, min(SWAY_SECONDS * camera.rate, len(camera)), axis=0)
    wander = np.cumsum(moves - trend * intervals, axis=0)
    sway = np.hypot(np.sqrt(wander.var(0).sum()), UNNOTICED_SWAY + SWAY_PER_DOUBT * np.mean(camera.doubt))
    return float(np.log(jitter) + SWAY_WEIGHT * np.log(sway))
