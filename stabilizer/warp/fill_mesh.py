"""What a backend is given to fill one picture's border, and the constants of the method.

Lengths are in units and levels are of 8 bits, unless they are said to be pixels: stored ones, of luma.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..core.frame import PlaneLayout
from ..core.geometry import Array
from ..core.video_info import VideoInfo

# Matching a neighbour's exposure: a gain and a lift, fitted to the levels at the nodes' patches.
EXPOSURE_ITERATIONS, MAX_GAIN = 4, 4.0  # of IRLS, from the median ratio of the levels
DARK = 8.0  # in that ratio, a darker level counts as this
FLAT = 30.0  # a variance: levels with less cannot tell a gain from a lift, and get that ratio as their gain
DOUBT = 3.0  # the fit counts fully if it cuts the median error so many times, and not at all from half that

# Matching a neighbour with the own picture, on a patch at each node.
GRAIN = 1.25  # the size of a pixel of the small copies that are matched, and the step of their gradients
PATCH_ALONG, PATCH_ACROSS = 8, 6  # samples, along the nearest edge and across it
ITERATIONS, MAX_SHIFT = 2, 4.0  # of Lucas-Kanade
DAMPING, DAMPING_FLOOR = 1 / 28, 4.0  # a step is damped by this times the mean square plus the floor
MIN_ANCHOR_DEPTH = 3.5  # nearer to a neighbour's edge, too little of the patch shows to be aligned
NOISE = 20.0  # a variance: a patch with less has nothing to match
MAX_CONTRAST = 10.0  # the most by which a patch's variance counts as exceeding its error's
COLOUR_SHARE = 0.25  # of the squared differences of the other channels' means, that counts as error
MAX_DIFFERENCE = 12.0  # of a patch's mean, that is made up for; more is an object, and not the exposure
OPAQUE_MATCH = 0.5  # a neighbour that matches less lets those behind it show
MAX_OPACITY = 2.0  # at a node. It is over 1, so that it holds half-way to a node that has none

# Checking what a neighbour shows around a node against a second neighbour, its witness.
WITNESS_GAP = 1.0  # the shortfall in cover that is worth a witness one picture nearer in time
MAX_WITNESS_ERROR = 8.0  # at the anchor, over the neighbour's own error and the NOISE
WITNESSES = 3  # are tried, until one is within that
CHECKED_SIZE, MIN_CHECKED = 16.0, 0.15  # to either side; the share of that which both must show
CHANGE_SHARE, CHANGE_FLOOR = 0.5, 150.0  # the least change: this share of the variance, plus this

# Compositing.
FRINGE = 2.0  # samples: see `fringe_of`
MAX_TINT = 8.0  # that is taken out of the fringe; a greater change there is the scene's
MIN_FILLED = 0.02  # a pixel with a smaller share outside its own picture is left as it is
SHARPENING = 0.25  # of the bicubic filter, to make up for what blending blurs. OpenCV's has that much anyway
FEATHER = 2.5  # over which a neighbour fades out at its edge
NEGLIGIBLE = 0.1  # a neighbour with less than this share of the weight so far is not sampled
EXPOSURE_FALLOFF = 25.0  # over which a patch's difference of level falls to 1 / e, outside the own picture
STREAK_FALLOFF = 60.0  # the same for the own picture's repeated edge, which gives way to the patches' means
# That edge competes with the weight EDGE_WEIGHT * (1 + EDGE_FALLOFF / (distance + EDGE_SOFTNESS)).
EDGE_WEIGHT, EDGE_FALLOFF, EDGE_SOFTNESS = 0.09, 4.5, 0.6
OVERRIDING = 1e6  # a weight beside which no other counts
EDGE_BEHIND = 0.5  # the share of that which is left behind each side's neighbours, where they are opaque


class FillMesh(NamedTuple):
    """A mesh over the part of an output picture that may be filled, and where it lies in k neighbours.

    Only the n nodes of the cells that show some border are carried into those.
    """

    own: Array  # (rows, columns, 2) offsets from that part to the own picture, in pixels
    cells: Array  # (rows - 1, columns - 1) bool: whether a cell shows some border
    nodes: Array  # (n,) indices into the flattened mesh
    # (n, 8) in pixels: the centre of each one's patch in the own picture; its half size; the node; two unused
    patches: Array
    distances: Array  # (k,) in pictures: -1, -2 and so on, and then 1, 2 and so on, with any gaps
    # (k, n, 8): the node's offset; the patch's centre; by how much the neighbour falls short of covering the
    # cells around the node, across and down; its weight; and 1 if enough of the patch shows to align it.
    carried: Array

    @property
    def shares(self) -> Array:
        """Each neighbour's weight (k,) for its distance."""
        return np.asarray(np.abs(self.distances) ** -0.5, np.float32)

    def of_neighbours(self, chosen: Sequence[bool]) -> "FillMesh":
        """The same with only these neighbours."""
        mask = np.array(chosen, bool)
        return (
            self if mask.all() else self._replace(distances=self.distances[mask], carried=self.carried[mask])
        )


def fringe_of(plane: PlaneLayout) -> tuple[float, float]:
    """How many of a plane's outermost samples a fill does without, and covers: across and down.

    Scalers and encoders often leave subsampled chroma tinted there, which would show as a line or a band.
    """
    return FRINGE * (plane.subsampling_x > 1), FRINGE * (plane.subsampling_y > 1)


def shrink_factors(pixel: Array, info: VideoInfo) -> list[tuple[int, int]]:
    """By how much each plane is reduced for matching, across and down. `pixel` (2,) is luma's size."""
    factors = []
    for components, *subsampling in info.format.planes:
        grain = 2 * GRAIN if components in "uv" else GRAIN  # of chroma, only means are taken
        across, down = np.maximum(np.round(grain / (pixel * subsampling)), 1).astype(int).tolist()
        factors.append((across, down))
    return factors


def exposure_terms(info: VideoInfo) -> Array:
    """For each of a format's `letters`, (3, channels): its zero level, if it takes a gain, and if a lift."""
    terms = [(info.levels(letter)[0], letter not in "a0", letter in "yrgb") for letter in info.format.letters]
    return np.array(terms, np.float32).T


def matched_channel(info: VideoInfo) -> int:
    """Which of a format's `letters` patches are matched on: luma, or else green."""
    return info.format.letters.index("y" if "y" in info.format.letters else "g")
