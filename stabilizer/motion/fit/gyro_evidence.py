"""What a gyro tells of the motion layers: the scene is the one that moves as it predicts."""

from collections import deque

import numpy as np
from scipy.ndimage import uniform_filter1d

from ...core.geometry import Array
from ..gyro.prediction import Prediction
from ..similarity import SimilarityDelta, step_sizes
from ..tracks import Tracks
from .evidence import CREDIBLE_SHARE, MIN_NOISE, NOISE_PER_SCATTER, ratios_between
from .layers import MAX_LAYERS, MIN_LAYER_POINTS, MIN_TOLERANCE, Layers
from .linking import LayerLinker, LinkedLayers

FAVOURED_SHARE = 0.15  # of the tracks: those nearest to the prediction, among which a layer is sought first
# What a layer loses if another plainly has the gyro's acceleration, which outweighs all else, and its speed.
WEIGHTS = np.array([4.0, 1.0])
# A gyro that is nearly still agrees as well with frozen noise or a caption, so it has no say. These are the
# acceleration and the speed, in units a picture, at which it has half of it, as means over so many pictures.
TELLING, TELLING_PICTURES = np.array([0.25, 1.0]), 25
ERROR = 0.1  # of what the gyro predicts: so much of a difference says nothing
NEAR_PER_SCATTER, FAR_PER_NEAR = 2.5, 3.0  # the errors of a layer's own tracks, and of those far from it
MAX_MIDWAY_SHARE = 0.35  # of its own; where more lie between the two, the rest is parallax
ISOLATION_RATE = 0.1  # of the moving average of that


class GyroEvidence:
    """Takes batches of pictures in order: `link` and `penalties` for each, and later `other_objects`."""

    def __init__(self, prediction: Prediction) -> None:
        self._prediction, self._say = prediction, _say(prediction)
        self._latest = range(0)  # the pictures of the latest batch
        self._waiting: deque[tuple[Array, Array]] = deque()  # each picture's far tracks and isolated layers
        self._isolation = 0.5

    def link(self, batch: Tracks, linker: LayerLinker) -> LinkedLayers:
        """The batch's layers, one of which is nearest to the gyro. The lens's bending splits none."""
        self._latest = range(self._latest.stop, self._latest.stop + len(batch.now))
        expected = self._prediction.around(np.array(self._latest))
        bending = self._prediction.bending
        bends = bending.slight(batch.now, np.nan_to_num(expected.shift)) if bending else 0
        before, after = np.stack([batch.before, batch.after]) - bends
        moves = np.stack([before, after]) - batch.now

        has_say = self._say[self._latest].max(1, keepdims=True) > 0.5
        errors = np.where(has_say, np.fmax(*expected.errors(batch.now, moves)), np.nan)
        ranks = np.maximum(FAVOURED_SHARE * np.isfinite(errors).sum(1), 2 * MIN_LAYER_POINTS).astype(int)
        limits = np.take_along_axis(np.sort(errors), ranks.clip(max=errors.shape[1] - 1)[:, None], 1)
        linked = linker.link(Tracks(before, batch.now, after), ~(errors > limits))

        layers = linked.layers
        fits = SimilarityDelta(layers.slopes.T[..., None], layers.shifts.T[..., None])
        tolerances = np.maximum(NEAR_PER_SCATTER * layers.scatter.T, MIN_TOLERANCE)[..., None]
        distances = np.fmax(*fits.errors(batch.now, moves[:, None])) / tolerances  # of tracks from layers
        far = (distances > FAR_PER_NEAR) & np.isfinite(errors).any(1, keepdims=True)
        own, midway = (distances <= 1).sum(2), ((distances > 1) & (distances <= FAR_PER_NEAR)).sum(2)
        self._waiting.extend(zip(far.swapaxes(0, 1), (midway < MAX_MIDWAY_SHARE * own).T, strict=True))
        return linked

    def penalties(self, layers: Layers) -> Array:
        """How much further each of the latest layers is from the prediction than another: (pictures, layers).

        A layer that is alone loses nothing, since a gyro does not see the camera's travel.
        """
        expected = np.moveaxis(
            self._prediction.around(np.array(self._latest)).moves_at(layers.centroid), 0, 2
        )
        credibility = np.minimum(layers.share / CREDIBLE_SHARE, 1)
        penalties = np.zeros(layers.share.shape)
        for weight, terms in zip((WEIGHTS * self._say[self._latest]).T, ([1, 1], [-0.5, 0.5]), strict=True):
            noise = MIN_NOISE + NOISE_PER_SCATTER * layers.scatter + ERROR * np.abs(expected @ terms)
            further = np.tanh(np.log(ratios_between(np.abs((layers.moves - expected) @ terms), noise)))
            penalties += weight[:, None] * np.nan_to_num(further * credibility[:, None]).max(2)
        # A plain sign soon outweighs the cost of a change, as after a picture that hardly shows the scene.
        return penalties * np.maximum(penalties, 1)

    def other_objects(self, state: int) -> Array:
        """Which tracks of the next picture are far from its scene, if hardly any lie between: (points,) bool.

        They need not be in a layer, so a subject that is not rigid is left out too. `state` is the scene's.
        """
        far, isolated = self._waiting.popleft()
        hidden, layer = divmod(state, MAX_LAYERS)
        self._isolation += ISOLATION_RATE * (isolated[layer] - self._isolation)
        return np.asarray(far[layer] & (self._isolation > 0.5 and not hidden))


def _say(prediction: Prediction) -> Array:
    """How far its acceleration and its speed tell the layers apart in each picture: (n, 2) from 0 to 1."""
    steps = np.pad(prediction.steps * prediction.known[:, None], ((1, 1), (0, 0)))
    sizes = step_sizes(np.array([np.diff(steps, axis=0), steps[1:]]))
    return np.asarray(np.clip(uniform_filter1d(sizes, TELLING_PICTURES).T / TELLING - 0.5, 0, 1))
