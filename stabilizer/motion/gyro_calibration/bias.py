"""A gyro's bias: the steady turning that it reports and the picture does not show."""

import numpy as np

from ...core.geometry import Array
from ..lens.model import Lens
from .sampling import LAYERS, Sample

USUAL_BIAS, LARGEST_BIAS = 0.03, 0.12  # radians a second
FLOW_ERROR = 3.0  # what a flow may add to the estimate, in the part of it that no turning explains
MIN_SHARE = 0.1  # of the tracks that shake with the sensor
MIN_SPEED = 0.3  # units a second


def bias_of(sample: Sample, predicted: Array, closeness: Array, lens: Lens) -> Array:
    """The bias (3,) about the camera's axes, in radians a second.

    `predicted` are the sample's moves by the sensor, and `closeness` is how well each track shakes with it.
    A vehicle's or a subject's own flow looks much like a bias. So the calmest layer is taken, and its
    estimate counts for less the more of its flow is left that is no rotation.
    """
    spans = (sample.times[::2] - sample.times[1])[..., None]
    speeds = (predicted - sample.positions[::2] + sample.positions[1]) / spans
    flows = lens.flow(sample.positions[1][..., None], np.eye(3))
    estimates = [(np.inf, np.zeros(3))]
    for group in (0, *LAYERS):
        chosen = sample.members(group) & (closeness > 0.5)
        if chosen.sum() > MIN_SHARE * np.sum(closeness > 0.5):
            estimates.append(_estimate(speeds[:, chosen], flows[chosen]))
    return min(estimates, key=lambda estimate: estimate[0])[1]


def _estimate(speeds: Array, flows: Array) -> tuple[float, Array]:
    """How restless some tracks are, and the bias by their excess `speeds` (2, k) and `flows` (k, 3)."""
    mean, bias, tolerance = speeds.mean(0), np.zeros(3), 0.0
    for _ in range(8):
        errors = np.abs(mean - flows @ bias)
        tolerance = 2 * np.median(errors) + MIN_SPEED
        weights = 1 / (1 + (errors / tolerance) ** 2) ** 2
        weights /= weights.sum()
        normal = (flows.conj().T * weights @ flows).real + np.eye(3)
        bias = np.linalg.solve(normal, (flows.conj().T @ (weights * mean)).real)
    # Tracking noise differs between the two steps, and a flow does not.
    back, onward = speeds - flows @ bias
    unexplained = max(float(weights @ (back * onward.conj()).real), 0)
    variances = FLOW_ERROR**2 * unexplained / normal.diagonal()
    trust = USUAL_BIAS**2 / (USUAL_BIAS**2 + variances) * (np.abs(bias) < LARGEST_BIAS)
    return float(variances.sum() + bias @ bias), bias * trust
