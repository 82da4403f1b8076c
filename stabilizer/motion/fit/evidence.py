"""What tells the scene from the other motion layers of a picture.

Each sign is noisy in one picture, and counts by its sum over many. In an array (pictures, layers, layers),
the first layer is the one that is judged, and the second is the one that it is compared with.
"""

import numpy as np

from ...core.geometry import Array
from .layers import Layers
from .linking import EVEN_DEPTH, LinkedLayers

MAX_EXTENT = 1.2
CENTRE_WEIGHT = 0.25  # of a layer in the centre, beside the 1 more of one that is spread over the frame
CREDIBLE_SHARE = 0.2  # of the tracks; a smaller layer is often only the outline between two others
# The share of its score that a layer loses if each sign is plain.
RESTLESS_WEIGHT, QUICKER_WEIGHT, FIXED_WEIGHT, PASSING_WEIGHT = 0.6, 0.1, 3.0, 0.6
MIN_NOISE, NOISE_PER_SCATTER = 0.05, 0.5  # of a layer's motion, in units
FIXED_RATIO = 0.35  # of another layer's acceleration; at half of this a layer is wholly fixed
SHAKE_RATIO = 0.4  # of acceleration to speed, from which motion is wholly shake
MAX_SHAKE_SPEED = 3.0  # units a picture; shake is no less shake in a quicker pan
PLAIN_HEIGHT = 120.0  # units between two centroids
DEPTH_PER_HEIGHT = 0.3  # what is higher is more likely farther, so it needs more to count as in front
VIEW_SHARE = 0.35  # of the tracks; a layer with half as many is no view at all
CAPTION_EXTENT = 0.15  # of the frame; at half of this a still layer is surely no scene
PASSING_SPEED = 8.0  # units a picture


def scene_scores(linked: LinkedLayers) -> Array:
    """How much each layer looks like the scene: (pictures, layers), about 1 for one that is alone."""
    layers = linked.layers
    backward, forward = np.moveaxis(layers.moves, 2, 0)
    acceleration, speed = np.abs(backward + forward), (np.abs(backward) + np.abs(forward)) / 2
    noise = MIN_NOISE + NOISE_PER_SCATTER * layers.scatter
    credibility = np.minimum(layers.share / CREDIBLE_SHARE, 1)

    # The scene is large, and lies around the rest.
    around = (
        np.minimum(layers.extent, MAX_EXTENT) * (CENTRE_WEIGHT + layers.outwardness) / (CENTRE_WEIGHT + 1)
    )
    size = np.sqrt(layers.share * around) * credibility

    # Of two objects that shake together, a subject has its own motion on top. What is far away moves slowly.
    direction, shake_ratios = (backward + forward) / (acceleration + noise), _ratios(acceleration, noise)
    together = (direction[..., None] * direction[:, None].conj()).real
    restless, quicker = together * np.tanh(np.log(shake_ratios)), np.tanh(np.log(_ratios(speed, noise)))

    # A layer with none of another's shake is fixed to the camera, if that other is the view.
    shaking = np.minimum(acceleration / (SHAKE_RATIO * np.minimum(speed, MAX_SHAKE_SPEED) + noise), 1)
    fixed = np.clip(2 - 2 * shake_ratios / FIXED_RATIO, 0, 1) * shaking[:, None] * _is_view(linked)

    # An object that takes its outline across the frame is in front.
    passing = linked.in_front * np.square(np.minimum(speed / PASSING_SPEED, 1)) * layers.separate.any(2)

    compared = (
        RESTLESS_WEIGHT * restless + QUICKER_WEIGHT * quicker
    ) * layers.separate + FIXED_WEIGHT * fixed
    scores: Array = size * (1 - (compared * credibility[:, None]).sum(2) - PASSING_WEIGHT * passing)
    return scores


def shared_shake(layers: Layers) -> Array:
    """The share of each layer's acceleration that another has too: (pictures, layers, layers), 0 to 1."""
    acceleration = layers.moves.sum(2)
    ratios: Array = (acceleration[:, None] / (acceleration[..., None] + 1e-6)).real
    return ratios.clip(0, 1)


def _ratios(values: Array, noise: Array) -> Array:
    """Each layer's value over each other's, (pictures, layers, layers). Noise draws a ratio toward 1."""
    shared_noise = np.maximum(noise[..., None], noise[:, None])
    ratios: Array = (values[..., None] + shared_noise) / (values[:, None] + shared_noise)
    return ratios


def _is_view(linked: LinkedLayers) -> Array:
    """Whether a moving layer is the view from behind a still one: (pictures, still, moving), up to 1.

    It is below 0 for a subject in front, which speaks for the still layer. A river flows and lies low. The
    view from a vehicle may flow too, but lies high. A screen in the picture is small. A still layer that is
    itself small is a caption, whatever moves.
    """
    height = -linked.layers.centroid.imag
    higher = np.clip((height[:, None] - height[..., None]) / PLAIN_HEIGHT, -1, 1)
    behind = 1 - linked.in_front[:, None] / (EVEN_DEPTH + DEPTH_PER_HEIGHT * np.maximum(higher, 0))
    large = np.clip(2 * linked.layers.share / VIEW_SHARE - 1, 0, 1)
    signs = behind * np.clip(1 + higher - linked.flow[:, None], 0, 1) * large[:, None]
    is_caption = np.clip(2 - 2 * linked.layers.extent / CAPTION_EXTENT, 0, 1)[..., None]
    is_view: Array = signs + is_caption * (1 - signs)
    return is_view
