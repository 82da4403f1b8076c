"""How well the shake that a calibrated sensor predicts agrees with the picture's."""

from typing import NamedTuple

import numpy as np
from scipy.ndimage import binary_dilation, binary_opening, uniform_filter1d

from ...core.geometry import Array
from .sampling import Sample, closeness_of, robust_weights, shake_of

WINDOW = 1.0  # seconds over which the two are compared
MIN_WINDOW = 9  # pictures
MIN_SHAKE = 0.1  # units a picture squared
LEAST_SCENE = 0.1  # of the sampled tracks, beside a large subject with much more texture
PLAIN = 3.0  # standard errors


class Agreement(NamedTuple):
    """The shake (groups, n, 3) of n pictures, as each group shows it and as the sensor predicts it there."""

    shown: Array
    predicted: Array
    tracked: Array  # (groups, n) bool
    window: int  # pictures

    @classmethod
    def of(cls, sample: Sample, moves: Array, interval: float) -> "Agreement":
        """From the `moves` that the sensor predicts for a sample."""
        both, tracked = (sample.accelerations(), sample.accelerations(moves)), sample.tracked.T
        weights = [robust_weights(both[0], 1.0 * sample.members(group)) for group in range(len(tracked))]
        # The labels may miss the scene, so the layer that is nearest to the sensor is one more group.
        weights.append(np.zeros_like(weights[0]))
        weights[-1][tracked[0]] = closeness_of(np.abs(both[0] - both[1])[tracked[0]], LEAST_SCENE)[0] ** 2
        shown, predicted = (
            np.stack([shake_of(sample.positions[1], one, each) for each in weights]) for one in both
        )
        return cls(shown, predicted, np.vstack([tracked, tracked[0]]), window_of(interval))

    def contradicted(self) -> Array:
        """The pictures (n,) of stretches in which the sensor plainly has a shake that no group shows."""
        shown, product, sensed = self._powers()
        gains = product / sensed
        count = np.abs(self._mean(self.tracked)) * self.window + 1e-9
        errors = np.sqrt(np.abs(shown - gains * product) / (sensed * count))
        lacks = (gains < 0.5) & (1 - gains > PLAIN * errors) & (sensed > MIN_SHAKE**2)
        shows = (gains >= 0.5) & (gains > PLAIN * errors)
        judges = count > self.window / 2
        flags = (lacks & judges).any(0) & ~(shows & judges).any(0)
        lasting = binary_opening(flags, np.ones(self.window // 2 | 1, bool))
        sound = np.logical_not(binary_dilation(lasting, np.ones(self.window // 3 | 1, bool)))
        # A shorter agreement beside a contradiction is chance.
        return np.logical_not(sound if sound.all() else binary_opening(sound, np.ones(self.window, bool)))

    def drowned(self) -> Array:
        """The pictures (n,) in which every group has more motion of its own than the sensor has shake."""
        shown, _, sensed = self._powers()
        return np.asarray((~self.tracked | (shown > 2 * sensed)).all(0))

    def best(self) -> tuple[Array, Array]:
        """What is shown and what is predicted (n, 3), in the group that agrees best around each picture."""
        shown, product, sensed = self._powers()
        is_lasting = self._mean(self.tracked) >= self._mean(self.tracked[:1]) / 2
        groups = np.where(self.tracked & is_lasting, product / (shown + sensed), -1).argmax(0)
        pictures = np.arange(len(groups))
        return self.shown[groups, pictures], self.predicted[groups, pictures]

    def _powers(self) -> tuple[Array, Array, Array]:
        pairs = (self.shown, self.shown), (self.shown, self.predicted), (self.predicted, self.predicted)
        shown, product, sensed = (self._mean((one * other).sum(2)) for one, other in pairs)
        return np.abs(shown), product, np.abs(sensed) + 1e-9

    def _mean(self, values: Array) -> Array:
        return uniform_filter1d(values.astype(float), self.window, mode="constant")


def window_of(interval: float) -> int:
    """The pictures in a WINDOW: an odd number."""
    return max(round(WINDOW / max(interval, 1e-3)), MIN_WINDOW) | 1
