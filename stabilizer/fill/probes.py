"""Judging a fill without the truth, at probes that lie in rings around the picture.

Each probe is looked up in the nearest earlier and the nearest later picture that holds it, as the fill does.
Its risk is the share of its pixels that would look wrong: more than 16 levels from the truth.
"""

from collections.abc import Sequence

import numpy as np
from scipy.ndimage import uniform_filter1d

from ..core.geometry import Array
from ..motion.data import RIM_SHAPE
from .flow import CELL, Flow
from .greys import PIXEL, RecentGreys
from .neighbours import Carrier

RINGS, RING_WIDTH = 8, 6.0  # units
CARRIED_RINGS = 0, 3, 7  # the flow is smooth out there, so the others are interpolated
OUTWARDS = 1, -1, 1j, -1j  # of the right, left, bottom and top side
# A patch's samples, in units: along its side, and across it for a probe and for the strip inside the edge.
ALONG, ACROSS_PROBE, ACROSS_STRIP = (-8, -4, 0, 4, 8), (-1.5, 1.5), (-4, 0, 4)
MIN_WEIGHT = 0.3  # a neighbour with less has little say in the fill
# The odds of a wrong pixel are these times powers of the signs below. The powers and the factors are those
# of a logistic regression on real clips with their rim hidden. Signs are in squared 8-bit levels.
UNSEEN_ODDS, SEEN_ODDS = 1.8e-3, 2.3e-4
NOISE, LEAST_SURPRISE = 3.0, 10.0

_DEPTHS = RING_WIDTH * (np.arange(RINGS, dtype=np.float32)[:, None] + 0.5)
_TO_ALL_RINGS = np.float32(
    np.transpose([np.interp(range(RINGS), CARRIED_RINGS, row) for row in np.eye(len(CARRIED_RINGS))])
)


class Probes:
    """The n probes of each ring around a carrier's active area, side after side. The rings have no gaps."""

    def __init__(self, carrier: Carrier, greys: RecentGreys) -> None:
        self._carrier, self._greys = carrier, greys
        half, parts = (carrier.high - carrier.low) / 2, RIM_SHAPE[1]
        widths, lengths = half[[0, 0, 1, 1]], half[[1, 1, 0, 0]]  # across and along each side, halved
        counts = parts * np.maximum(np.round(2 * lengths / parts / CELL), 1).astype(int)
        side = np.repeat(range(4), counts)
        spread = np.concatenate([(2 * np.arange(count) + 1) / count - 1 for count in counts])
        outwards, along = np.take(OUTWARDS, side), np.where(side < 2, 1j, 1)
        places = outwards * (widths[side] + _DEPTHS) + along * spread * (lengths[side] + _DEPTHS)
        self._places = (places + complex(*(carrier.low + half))).astype(np.complex64)  # (RINGS, n)
        self._probe, self._strip = (
            (np.add.outer(across, 1j * np.array(ALONG)).reshape(-1, 1) * outwards).astype(np.complex64)
            for across in (ACROSS_PROBE, ACROSS_STRIP)
        )  # (samples, n)
        self._areas = (RING_WIDTH * 2 * lengths / counts)[side]
        self._part_starts = np.cumsum([0, *np.repeat(counts // parts, parts)[:-1]])

    def wrong_areas(self, index: int, earlier: Sequence[Flow | None], later: Sequence[Flow | None]) -> Array:
        """The square units that would look wrong in each ring of each part of each side: (RINGS, 4, parts).

        The flows before and after picture `index` come nearest first.
        """
        odds = self._odds(index, earlier, later)
        areas = np.add.reduceat(self._areas * odds / (1 + odds), self._part_starts, axis=1)
        return areas.reshape(RINGS, *RIM_SHAPE)

    def _odds(self, index: int, earlier: Sequence[Flow | None], later: Sequence[Flow | None]) -> Array:
        carried = self._carrier.carry(self._places[CARRIED_RINGS,].ravel(), earlier, later)
        count = self._places.shape[1]

        # What no picture saw is the edge drawn out, which is right only where nothing changes outwards.
        strips = self._patches(index, carried.own_anchors[:count], self._strip)
        change = uniform_filter1d(strips.reshape(len(ACROSS_STRIP), -1, count).var(0).mean(0), 3)
        unseen: Array = UNSEEN_ODDS * _DEPTHS * np.sqrt(change + NOISE) * (strips.var(0) + NOISE) ** 0.2
        if not len(carried.distances):
            return unseen

        places, weights = (
            _TO_ALL_RINGS @ each.reshape(-1, len(CARRIED_RINGS), count).view(np.float32)
            for each in (carried.points, carried.weights)
        )
        places = places.view(np.complex64)
        usable = (self._carrier.depths(places) > PIXEL / 2) & (weights > MIN_WEIGHT)
        # For each side in time, (2, RINGS, n): whether it saw the probe, and its first neighbour to do so.
        ranks = np.where(usable, np.arange(len(usable), dtype=np.uint8)[:, None, None], np.uint8(255))
        split = np.count_nonzero(carried.distances < 0)
        first = np.array([each.min(0, initial=255) for each in (ranks[:split], ranks[split:])])
        seen = first < 255
        nearest, (rings, columns) = first * seen, np.indices((RINGS, count), sparse=True)
        pictures = index + carried.distances[nearest]

        # How well that neighbour foretells the strip inside the edge, where the truth is known.
        differences = strips[:, None, None] - self._patches(
            pictures, carried.anchors[nearest, columns], self._strip
        )
        exposure = differences.mean(0)
        errors = np.square(differences).mean(0) - exposure**2 / 2 + NOISE
        errors /= np.maximum(weights[nearest, rings, columns], MIN_WEIGHT)
        error = np.where(seen, errors, np.inf).min(0)

        # How far what it shows outside is from what the other side shows or, failing that, from the edge.
        views = self._patches(pictures, places[nearest, rings, columns], self._probe) + exposure
        views = np.where(seen, views, self._patches(index, self._places[0], self._probe)[:, None, None])
        surprise = np.square(views[:, 0] - views[:, 1]).mean(0) + LEAST_SURPRISE
        return np.where(seen.any(0), SEEN_ODDS * np.sqrt(_DEPTHS * error * surprise), unseen)

    def _patches(self, pictures: Array | int, places: Array, pattern: Array) -> Array:
        """The levels (samples, ..., n) around `places` (..., n), kept inside the active area."""
        pattern = pattern.reshape(len(pattern), *[1] * (places.ndim - 1), -1)
        x, y = (np.add(part(places), part(pattern), dtype=np.float32) for part in (np.real, np.imag))
        (left, top), (right, bottom) = self._carrier.low + PIXEL / 2, self._carrier.high - PIXEL / 2
        return self._greys.sample(
            pictures, x.clip(float(left), float(right)), y.clip(float(top), float(bottom))
        )
