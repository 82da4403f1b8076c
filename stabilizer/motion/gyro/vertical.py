"""The vertical in a gyro's steady frame, told from the camera's own accelerations by robust least squares.

It is a slow random walk, as the gyro errs. What is left of the gyro's bias turns it evenly, and the
accelerometer's bias adds to the readings. A smoother looks both ways in time, so it has no lag.
"""

import numpy as np
from scipy.linalg import solveh_banded

from ...core.geometry import DEGREE, Array
from .steady_frame import BLOCK, SteadyFrame

# Standard deviations. A small force, in g, is also the angle in radians by which it misleads.
DRIFT = 0.2 * DEGREE  # of the walk in a second
TURN_DRIFT = 0.01  # and as a share of a second's turn
LOST_DRIFT = 60 * DEGREE  # and in a second of a gap in the gyro's record
GYRO_BIAS = 0.005  # radians a second
ACCELEROMETER_BIAS = 0.02
FIRST_FORCES = 0.2, 0.1, 0.05, 0.03, 0.02, 0.01, 0.01  # the least that is expected in each round of the fit
FIRST_CORNERING = 0.5  # sideways force for each radian a second of turning, as at 5 metres a second
LEAST_TURNING = 0.01  # radians a second
MEMORY = 1.0  # seconds for which the error of a smoothed reading lasts
OUTLIER = 2.0  # times the expected force: a reading's weight is a quarter there
MAX_FORCE = 0.25  # the median that is left, beyond which the readings are not gravity's
MAX_DRIFT = 1.0 * DEGREE  # since the nearest reading
SOUND_WEIGHT = 0.05
LENGTHS = 0.5, 1.5  # of the vertical that is found, in usual forces


def vertical(frame: SteadyFrame, readings: Array) -> tuple[Array, Array]:
    """Gravity (m, 3) in each block, from the `readings` (m, 3) in the frame, and whether it is known (m,)."""
    rates = np.linalg.norm(frame.rates, axis=1)
    walk = BLOCK * (DRIFT**2 + (TURN_DRIFT * rates) ** 2 + LOST_DRIFT**2 * frame.lost)
    weights = frame.weights * BLOCK / MEMORY
    up = _smoothed(readings, weights / FIRST_FORCES[0] ** 2, walk)
    turning = np.abs(np.sum(frame.rates * up, 1)) + LEAST_TURNING
    errors, cornering = np.zeros(len(up)), FIRST_CORNERING
    for least in FIRST_FORCES:
        # A corner may last for most of a clip, but the gyro tells of it.
        expected = np.maximum(max(least, _median(errors, weights)), cornering * turning)
        trust = 1 / (1 + (errors / (OUTLIER * expected)) ** 2) ** 2
        up, offsets = _fitted(frame, readings, up, weights * trust / expected**2, walk)
        errors = np.linalg.norm(readings - up - offsets, axis=1)
        cornering = _median(errors / turning, weights * turning**2)

    is_sound = (frame.weights > SOUND_WEIGHT) & (errors < MAX_FORCE)
    if _median(errors, weights) > MAX_FORCE or not is_sound.any():
        return up, np.zeros(len(up), bool)
    drift = np.cumsum(walk)
    at_readings = np.pad(drift[is_sound], 1, constant_values=(-np.inf, np.inf))
    later = np.searchsorted(at_readings, drift)
    since = np.minimum(at_readings[later] - drift, drift - at_readings[later - 1])
    lengths = np.linalg.norm(up, axis=1)
    return up, (since < MAX_DRIFT**2) & (lengths > LENGTHS[0]) & (lengths < LENGTHS[1])


def _fitted(
    frame: SteadyFrame, readings: Array, up: Array, weights: Array, walk: Array
) -> tuple[Array, Array]:
    """Gravity (m, 3), near `up`, and what the accelerometer's bias adds to it."""
    # What each of the six biases does to the readings, when it has its usual size.
    turned = np.cumsum(np.cross(frame.block_poses, up[..., None], axis=1), 0) * BLOCK * GYRO_BIAS
    shifted = frame.axes * ACCELEROMETER_BIAS
    columns = np.dstack([turned, shifted, readings])
    slow = _smoothed(columns, weights, walk)
    left = ((columns - slow) * weights[:, None, None]).reshape(-1, 7)
    products = columns.reshape(-1, 7).T @ left
    biases = np.linalg.solve(products[:6, :6] + np.eye(6), products[:6, 6])
    return slow @ np.append(-biases, 1) + turned @ biases[:3], shifted @ biases[3:]


def _smoothed(values: Array, weights: Array, walk: Array) -> Array:
    """The likeliest random walk through `values` (m, ...), whose steps have the variances `walk` (m,)."""
    stiffness = np.append(2 / (walk[1:] + walk[:-1]), 0)
    weights = weights + 1e-6
    bands = np.array([weights + stiffness + np.roll(stiffness, 1), -stiffness])
    sums = weights[:, None] * values.reshape(len(values), -1)
    smoothed: Array = solveh_banded(bands, sums, lower=True, check_finite=False).reshape(values.shape)
    return smoothed


def _median(values: Array, weights: Array) -> float:
    return float(np.quantile(values, 0.5, weights=weights, method="inverted_cdf"))
