"""Judging a fill without the truth, at probes that lie in rings around the picture.

Each probe is looked up in the nearest earlier and the nearest later picture that holds it, as the fill does.
A pixel counts as wrong if it is more than 16 levels from the truth. kernels/probe.cl takes the same steps.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from scipy.ndimage import uniform_filter1d

from ..core.geometry import Array, as_pairs
from ..core.opencv import cv2
from ..motion.data import RIM_SHAPE
from ..path.framing.crop import SIDE_AXES
from .flow import CELL
from .flow_cache import FlowCache, Reach
from .greys import PIXEL, grey_size

RINGS, RING_WIDTH = 8, 6.0  # units
# A patch has ALONG samples, SPACING units apart, along its side. Across it, a probe has 2 and the strip
# around an anchor has 3, so many units apart.
ALONG, SPACING, ACROSS_PROBE, ACROSS_STRIP = 5, 4.0, 3.0, 4.0
MIN_WEIGHT = 0.3  # a neighbour with less has little say in the fill
# The odds of a wrong pixel are these times roots of some variances, in squared 8-bit levels. Factors and
# powers are rounded from a logistic regression on real clips with their rim hidden.
UNSEEN_ODDS, SEEN_ODDS = 1.45e-3, 2.3e-4
CAPTION_ODDS = 10.0  # beside a caption, which would be drawn out with the edge
NOISE, LEAST_SURPRISE = 3.0, 10.0

_OUTWARDS = 1, -1, 1j, -1j  # of the right, left, bottom and top side
_DEPTHS = RING_WIDTH * (np.arange(RINGS, dtype=np.float32)[:, None] + 0.5)


class Probes(NamedTuple):
    """The n probes of each ring around an area, side after side. The rings have no gaps at the corners."""

    places: Array  # (RINGS, n) complex, in units
    outwards: Array  # (n,) complex: the direction out of the picture
    areas: Array  # (n,) in square units
    part_starts: Array  # the first probe in each part of each side

    @classmethod
    def around(cls, corners: Array) -> Self:
        """`corners` are those of a FlowCache."""
        half, parts = (corners[1] - corners[0]) / 2, RIM_SHAPE[1]
        widths, lengths = half[SIDE_AXES], half[1 - SIDE_AXES]  # across and along each side, halved
        counts = parts * np.maximum(np.round(2 * lengths / parts / CELL), 1).astype(int)
        side = np.repeat(range(4), counts)
        spread = np.concatenate([(2 * np.arange(count) + 1) / count - 1 for count in counts])
        outwards, along = np.take(_OUTWARDS, side), np.where(side < 2, 1j, 1)
        places = outwards * (widths[side] + _DEPTHS) + along * spread * (lengths[side] + _DEPTHS)
        return cls(
            places + complex(*corners.mean(0)),
            outwards,
            (RING_WIDTH * 2 * lengths / counts)[side],
            np.cumsum([0, *np.repeat(counts // parts, parts)[:-1]]),
        )


class Prober:
    """Holds the `small_grey` of the pictures around a flow cache's steps, and probes their fill."""

    def __init__(self, cache: FlowCache) -> None:
        self.cache, self.size, self._layers = cache, grey_size(cache.extent), cache.capacity + 1

    @property
    def bounds(self) -> Array:
        """The least and the greatest place to sample, half a pixel inside the active area: (2, 2) units."""
        bounds: Array = self.cache.corners + np.array([[PIXEL], [-PIXEL]]) / 2
        return bounds

    @cached_property
    def _greys(self) -> Array:
        return np.zeros((self._layers, *self.size[::-1]), np.uint8)

    def store(self, first: int, greys: Sequence[Array]) -> None:
        """Take the pictures from index `first` on."""
        for index, grey in enumerate(greys, first):
            self._greys[index % self._layers] = grey

    def odds(self, probes: Probes, reaches: Sequence[Reach]) -> Array:
        """The odds that a pixel of each probe is wrong, for up to a BATCH: (pictures, RINGS, n)."""
        return np.array([self._odds(probes, reach) for reach in reaches])

    def _odds(self, probes: Probes, reach: Reach) -> Array:
        carried, own = self.cache.carry(probes.places.ravel(), reach), reach.picture
        places, weights, anchors = (
            each.reshape(-1, *probes.places.shape)
            for each in (carried.points, carried.weights, carried.anchors)
        )
        probe, strip = (
            np.add.outer(across, 1j * SPACING * (np.arange(ALONG) - ALONG // 2)).reshape(-1, 1, 1, 1)
            * probes.outwards
            for across in (ACROSS_PROBE * np.array([-0.5, 0.5]), ACROSS_STRIP * np.array([-1, 0, 1]))
        )

        # What no picture saw is the edge drawn out, which is right only where nothing changes outwards.
        strips = self._levels(own, carried.own_anchors.reshape(RINGS, -1) + strip)
        change = uniform_filter1d(strips.reshape(3, ALONG, RINGS, -1).var(0).mean(0), 3)
        unseen: Array = UNSEEN_ODDS * _DEPTHS * np.sqrt((change + NOISE) * np.sqrt(strips.var(0)[0] + NOISE))
        own_cells = self.cache.grid.to_cells(carried.own_anchors.reshape(RINGS, -1))
        unseen += CAPTION_ODDS * (1 - self.cache.clearance(own_cells, reach))
        if not len(places):
            return unseen

        # For the past and the future, (2, RINGS, n): whether it saw the probe, and the first to do so.
        low, high = self.bounds
        usable = ((as_pairs(places) > low) & (as_pairs(places) < high)).all(-1) & (weights > MIN_WEIGHT)
        holders = usable & np.equal.outer([-1, 1], np.sign(carried.distances))[..., None, None]
        seen, nearest = holders.any(1), holders.argmax(1)
        places, weights, anchors = (
            np.take_along_axis(each, nearest, 0) for each in (places, weights, anchors)
        )
        pictures = own + carried.distances[nearest]

        # How well that neighbour foretells the strip inside the edge, where the truth is known.
        differences = strips - self._levels(pictures, anchors + strip)
        exposure = differences.mean(0)
        errors = (np.square(differences).mean(0) - exposure**2 / 2 + NOISE) / np.maximum(weights, MIN_WEIGHT)
        error = np.where(seen, errors, np.inf).min(0)

        # How far what it shows outside is from what the other one shows or, failing that, from the edge.
        views = self._levels(pictures, places + probe) + exposure
        views = np.where(seen, views, self._levels(own, probes.places + probe))
        surprise = np.square(views[:, 0] - views[:, 1]).mean(0) + LEAST_SURPRISE
        return np.where(seen.any(0), SEEN_ODDS * np.sqrt(_DEPTHS * error * surprise), unseen)

    def _levels(self, pictures: Array | int, points: Array) -> Array:
        """The levels of `pictures` at complex `points` (samples, ...), kept inside the active area."""
        low, high = self.bounds
        pixels = (as_pairs(points).clip(low, high) / self.cache.extent + 0.5) * self.size - 0.5
        pixels[..., 1] += pictures % self._layers * self.size[1]
        places = pixels.astype(np.float32).reshape(len(points), -1, 2)
        levels = cv2.remap(self._greys.reshape(-1, self.size[0]), places, None, cv2.INTER_LINEAR)
        return levels.astype(np.float32).reshape(points.shape)
