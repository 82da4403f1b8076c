"""Carrying positions from one picture into its neighbours, step by step along the flow.

Positions move and pixels do not, so each neighbour is sampled once. kernels/carry.cl takes the same steps.
"""

from collections.abc import Sequence
from itertools import takewhile
from typing import NamedTuple

import numpy as np

from ..core.geometry import FULL_FRAME, Area, Array, as_complex, as_pairs
from ..core.opencv import cv2
from ..motion.data import FILL_REACH
from ..motion.similarity import PointMoves
from ..motion.tracks import Tracks
from .flow import CELL, FlowGrid, as_moves, sample

BATCH = 16  # the most steps, or pictures, in one call
MIN_MATCHES = 12  # with fewer, the flow is unknown
BAR_CLEARANCE = 20.0  # units: a track that is nearer to a letterbox sticks to its edge
ANCHOR_INSET = 6.0  # units
MAX_DRIFT = 16.0  # units: the likely error of a position at which its weight is down to about 1 / e
FIXED_STEPS = 3  # a caption's tracks stand still in so many more steps than they move; others do now and then


class Reach(NamedTuple):
    """A picture, and how many pictures before and after it its border may be filled from."""

    picture: int
    earlier: int
    later: int

    @property
    def distances(self) -> Array:
        """To those, in pictures: -1, -2 and so on, and then 1, 2 and so on."""
        return np.concatenate([-1 - np.arange(self.earlier), 1 + np.arange(self.later)])


class Carried(NamedTuple):
    """Where n points of one picture lie in each of k neighbours. Positions are complex, in units.

    A point's anchor is the nearest place just inside its own picture. There that picture and a neighbour
    can be compared.
    """

    distances: Array  # (k,) as in Reach
    points: Array  # (k, n)
    weights: Array  # (k, n) from 0 to 1: that what shows there is where the point's own scene went
    own_anchors: Array  # (n,)
    anchors: Array  # (k, n)


class FlowCache:
    """Holds the flows of `capacity` steps of a clip whose frame has `extent` (2,) units, and carries points.

    Step i leads from picture i to the next, and takes the place of step i - `capacity`.
    """

    def __init__(self, extent: Array, active_area: Area, capacity: int) -> None:
        self.extent, self.active_area, self.capacity = extent, active_area, capacity
        self.grid = FlowGrid(extent)
        self._is_linked = np.zeros(capacity, bool)
        self._flows: dict[int, Array] = {}

    @property
    def corners(self) -> Array:
        """The active area's top left and bottom right corner: (2, 2) in units."""
        corners: Array = (np.reshape(self.active_area, (2, 2)) - 0.5) * self.extent
        return corners

    def store(self, first: int, pictures: Sequence[Tracks], allowed: Array | bool = True) -> None:
        """Make the flows from step `first` on, between consecutive `pictures`, where they are `allowed`."""
        tracks = Tracks.batch(pictures)
        starts = np.hstack([tracks.now[:-1], tracks.before[1:]])
        ends = np.hstack([tracks.after[:-1], tracks.now[1:]])
        is_clear: Array | bool = True
        if self.active_area != FULL_FRAME:
            is_bar = np.not_equal(self.active_area, FULL_FRAME).reshape(2, 2)
            low, high = self.corners + np.where(is_bar, BAR_CLEARANCE, -np.inf) * [[1], [-1]]
            places = as_pairs(np.array([starts, ends]))
            is_clear = ((places > low) & (places < high)).all((0, 3))
        matches = PointMoves.of(starts, ends - starts, is_clear)
        slots = np.arange(first, first + len(starts)) % self.capacity
        self._is_linked[slots] = (matches.valid.sum(1) >= MIN_MATCHES) & allowed
        self._make_flows(slots, matches)

    def reach(self, picture: int, steps: range) -> Reach:
        """How far a picture's fill can go over these `steps`, which must be held, before one is unknown."""
        is_linked = self._is_linked.tolist()
        earlier, later = (
            sum(1 for _ in takewhile(lambda step: step in steps and is_linked[step % self.capacity], each))
            for each in (
                range(picture - 1, picture - 1 - FILL_REACH, -1),
                range(picture, picture + FILL_REACH),
            )
        )
        return Reach(picture, earlier, later)

    def carry(self, points: Array, reach: Reach) -> Carried:
        """Carry complex `points` (n,), in units, from a picture into all the neighbours in its reach."""
        own_anchors = self.anchors_of(points)
        if not reach.earlier + reach.later:
            nothing = np.empty((0, len(points)), np.complex64)
            return Carried(reach.distances, nothing, nothing.real, own_anchors, nothing)
        cells, weights = self._chains(self.grid.to_cells(np.array([points, own_anchors])), reach)
        units = self.grid.to_units(cells)
        return Carried(reach.distances, units[:, 0], weights, own_anchors, units[:, 1])

    def anchors_of(self, points: Array) -> Array:
        low, high = self.corners
        inset = np.minimum(ANCHOR_INSET, (high - low) / 2)
        return as_complex(np.clip(as_pairs(points), low + inset, high - inset))

    def _make_flows(self, slots: Array, matches: PointMoves) -> None:
        for slot, points, moves, valid in zip(slots.tolist(), *matches, strict=True):
            if self._is_linked[slot]:
                self._flows[slot] = self.grid.flow(points[valid], moves[valid])

    def _chains(self, start: Array, reach: Reach) -> tuple[Array, Array]:
        """Points and anchors, `start` (2, n) in cells, in k neighbours: (k, 2, n), and weights (k, n)."""
        picture, earlier, later = reach
        flows = [self._flows[step % self.capacity] for step in range(picture - earlier, picture + later)]
        back = _chain(start, [flow[0] for flow in flows[:earlier][::-1]])
        on = _chain(start, [flow[1] for flow in flows[earlier:]])
        cells, weights = map(np.concatenate, zip(back, on, strict=True))
        return cells, weights * self.clearance(cells[:, 0], reach)

    def clearance(self, cells: Array, reach: Reach) -> Array:
        """At `cells` (m, n), from 1 down to 0 on or beside what is fixed to the frame around a picture."""
        picture, earlier, later = reach
        fixed = [
            self._flows[step % self.capacity][1, ..., 3] for step in range(picture - earlier, picture + later)
        ]
        is_clear = sum(fixed, np.zeros(self.grid.shape)) < np.clip(len(fixed), 1, FIXED_STEPS)
        return sample(cv2.erode(is_clear.astype(np.float32), np.ones((3, 3), np.uint8)), cells)


def _chain(start: Array, flows: Sequence[Array]) -> tuple[Array, Array]:
    """`FlowCache._chains` through the `flows` of one direction, captions aside.

    A point may land on something that moves by itself, which was elsewhere at the start. Then the tracks
    there scatter, or the point's latest move away from its anchor is unlike its earlier ones.
    """
    cells = np.empty((len(flows) + 1, *start.shape), np.complex64)
    scatter = np.empty((len(flows), start.shape[1]), np.float32)
    cells[0] = start
    for step, flow in enumerate(flows):
        sampled = sample(flow, cells[step])
        np.add(cells[step], as_moves(sampled), out=cells[step + 1])
        scatter[step] = sampled[0, :, 2]
    gaps, steps = cells[:, 0] - cells[:, 1], np.arange(1, len(cells), dtype=np.float32)[:, None]
    unevenness = np.abs(gaps[1:] - gaps[0] - steps * np.diff(gaps, axis=0))
    squared_drift = (unevenness**2 + (steps * scatter) ** 2) * (CELL / MAX_DRIFT) ** 2
    # Nearly exp(-squared_drift), which devices would round differently.
    return cells[1:], (1 + np.minimum(squared_drift, 100) / 8) ** -8
