"""What tells the scene from the other motion layers of a picture.

Each sign is noisy in one picture, and counts by its sum over many. In an array (pictures, layers, layers),
the first layer is the one that is judged, and the second is the one that it is compared with.
"""

import numpy as np

from ...core.geometry import Array
from .background import CENTRE_WEIGHT
from .layers import CELLS, MAX_LAYERS, Layers
from .linking import EVEN_DEPTH, LinkedLayers

MAX_COVERAGE = 1.2
CREDIBLE_SHARE = 0.2  # of the tracks; a smaller layer is often only the outline between two others
# The share of its score that a layer loses if each sign is plain.
RESTLESS_WEIGHT, QUICKER_WEIGHT, FIXED_WEIGHT, PASSING_WEIGHT = 0.6, 0.1, 3.0, 0.6
MIN_NOISE, NOISE_PER_SCATTER = 0.05, 0.5  # of a layer's motion, in units
FIXED_RATIO = 0.35  # of another layer's acceleration; at half of this a layer is wholly fixed
SHAKE_RATIO = 0.4  # of acceleration to speed, from which motion is wholly shake
MAX_SHAKE_SPEED = 3.0  # units a picture; shake is no less shake in a quicker pan
PASSING_SPEED = 8.0  # units a picture
# A pair gives the values from which a sign begins to count, and at which it is plain.
VIEW_WIDTHS = 0.55, 0.8  # of the frame's
VIEW_SHARES = 0.18, 0.35  # of the tracks
UNDER_SHARES = 0.12, 0.3  # of the still layer's tracks
CAPTION_COVERAGES = 0.075, 0.15  # the other way round: the less, the plainer
MIN_COLUMN_SHARE, MIN_EDGE_SHARE = 0.03, 0.06  # of a layer's tracks: in a column of cells; in the outer cells
VEHICLE_DEPTH = 1.5  # a skyline moves with such a view, so it counts as in front only if it passes fast
RIVER_WEIGHT = 2.0


def scene_scores(linked: LinkedLayers) -> Array:
    """How much each layer looks like the scene: (pictures, layers), about 1 for one that is alone."""
    layers = linked.layers
    backward, forward = np.moveaxis(layers.moves, 2, 0)
    acceleration, speed = np.abs(backward + forward), (np.abs(backward) + np.abs(forward)) / 2
    noise = MIN_NOISE + NOISE_PER_SCATTER * layers.scatter
    credibility = np.minimum(layers.share / CREDIBLE_SHARE, 1)
    fast = np.square(np.minimum(speed / PASSING_SPEED, 1))

    # The scene is large, and lies around the rest.
    around = (
        np.minimum(layers.coverage, MAX_COVERAGE) * (CENTRE_WEIGHT + layers.outwardness) / (CENTRE_WEIGHT + 1)
    )
    size = np.sqrt(layers.share * around) * credibility

    # Of two objects that shake together, a subject has its own motion on top. What is far away moves slowly.
    direction = (backward + forward) / (acceleration + noise)
    shake_ratios = ratios_between(acceleration, noise)
    together = (direction[..., None] * direction[:, None].conj()).real
    restless = together * np.tanh(np.log(shake_ratios))
    quicker = np.tanh(np.log(ratios_between(speed, noise)))

    # A layer with none of another's shake is fixed to the camera, if that other is the view.
    shaking = np.minimum(acceleration / (SHAKE_RATIO * np.minimum(speed, MAX_SHAKE_SPEED) + noise), 1)
    fixed = np.clip(2 - 2 * shake_ratios / FIXED_RATIO, 0, 1) * shaking[:, None] * _is_view(linked, fast)

    # An object that takes its outline across the frame is in front.
    passing = linked.in_front * fast * layers.separate.any(2)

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


def ratios_between(values: Array, noise: Array) -> Array:
    """Each layer's value over each other's, (pictures, layers, layers). Noise draws a ratio toward 1."""
    shared_noise = np.maximum(noise[..., None], noise[:, None])
    ratios: Array = (values[..., None] + shared_noise) / (values[:, None] + shared_noise)
    return ratios


def _is_view(linked: LinkedLayers, fast: Array) -> Array:
    """Whether a moving layer is the view from behind a still one: (pictures, still, moving), up to 1.

    It is below 0 for a subject in front, which speaks for the still layer. `fast` is (pictures, layers).
    """
    layers = linked.layers
    cells = layers.occupancy.reshape(-1, MAX_LAYERS, CELLS, CELLS)
    cells = cells / np.maximum(cells.sum((2, 3), keepdims=True), 1)
    rows, columns = cells.sum(3), cells.sum(2)
    wide = np.interp((columns > MIN_COLUMN_SHARE).mean(2), VIEW_WIDTHS, [0, 1])[:, None]

    # The view from a vehicle is wide, and has the still layer under it. Frozen sky may put some above too.
    under = rows @ np.square(np.cumsum(rows, 2) - rows).swapaxes(1, 2)
    from_vehicle = wide * np.interp(under, UNDER_SHARES, [0, 1])
    behind = 1 - linked.in_front[:, None] / (EVEN_DEPTH + VEHICLE_DEPTH * from_vehicle * (1 - fast[:, None]))
    # Any other view goes to and fro, where a river runs one way.
    no_river = np.clip(1 + RIVER_WEIGHT * (from_vehicle - linked.one_way[:, None]), 0, 1)
    # A screen in the picture is small, or has the room all round it.
    large = np.maximum(np.interp(layers.share, VIEW_SHARES, [0, 1])[:, None], wide)
    at_edge = np.minimum((1 - cells[..., 1:-1, 1:-1].sum((2, 3))) / MIN_EDGE_SHARE, 1)[:, None]
    signs = behind * no_river * large * at_edge

    # A still layer that is itself small is a caption, whatever moves.
    is_caption = np.interp(layers.coverage, CAPTION_COVERAGES, [1, 0])[..., None]
    is_view: Array = signs + is_caption * (1 - signs)
    return is_view
