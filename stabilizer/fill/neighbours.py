"""Carrying positions from one picture into its neighbours, step by step along the flow.

Positions move and pixels do not, so each neighbour is sampled once.
"""

from collections.abc import Sequence
from itertools import takewhile
from typing import NamedTuple

import numpy as np

from ..core.geometry import Area, Array, as_complex, as_pairs
from ..core.opencv import cv2
from ..motion.data import FILL_REACH
from .flow import CELL, Flow, FlowGrid, as_moves, sample

REACH = FILL_REACH
ANCHOR_INSET = 6.0  # units
MAX_DRIFT = 16.0  # units: the likely error of a position at which its weight is down to 1 / e
FIXED_STEPS = 3  # in so many steps a track must stand still to be a caption's, and not just by chance


class Carried(NamedTuple):
    """Where n points of one picture lie in each of k neighbours. Positions are complex, in units.

    A point's anchor is the nearest place just inside its own picture. There that picture and a neighbour
    can be compared.
    """

    distances: Array  # (k,) in pictures: -1, -2 and so on, and then 1, 2 and so on
    points: Array  # (k, n)
    weights: Array  # (k, n) from 0 to 1: that what shows there is where the point's own scene went
    own_anchors: Array  # (n,)
    anchors: Array  # (k, n)


class Carrier:
    """Carries points through the pictures of a clip whose frame has `extent` (2,) units."""

    def __init__(self, extent: Array, active_area: Area) -> None:
        self.grid = FlowGrid(extent, active_area)
        self.low, self.high = (np.reshape(active_area, (2, 2)) - 0.5) * extent  # (2,) each, in units

    def depths(self, points: Array) -> Array:
        """How far inside the active area complex `points` lie, in units. Negative is outside."""
        (left, top), (right, bottom) = self.low.tolist(), self.high.tolist()
        x, y = points.real, points.imag
        depths: Array = np.minimum(np.minimum(x - left, right - x), np.minimum(y - top, bottom - y))
        return depths

    def carry(self, points: Array, earlier: Sequence[Flow | None], later: Sequence[Flow | None]) -> Carried:
        """Carry `points` (n,) through the flows before and after their picture, each given nearest first.

        It stops at the first None, which stands for a cut or an unknown step.
        """
        earlier, later = ([*takewhile(bool, flows[:REACH])] for flows in (earlier, later))
        inset = np.minimum(ANCHOR_INSET, (self.high - self.low) / 2)
        anchors = as_complex(np.clip(as_pairs(points), self.low + inset, self.high - inset))
        start = self.grid.to_cells(np.array([points, anchors]))
        (back, back_weights), (on, on_weights) = (
            _chain(start, [flow.backward for flow in earlier if flow]),
            _chain(start, [flow.forward for flow in later if flow]),
        )
        cells, weights = np.concatenate([back, on]), np.concatenate([back_weights, on_weights])
        if len(cells):
            weights *= sample(_away_from_captions([*filter(None, earlier + later)]), cells[:, 0])
        distances = np.concatenate([-1 - np.arange(len(back)), 1 + np.arange(len(on))])
        units = self.grid.to_units(cells)
        return Carried(distances, units[:, 0], weights, anchors, units[:, 1])


def _chain(start: Array, flows: Sequence[Array]) -> tuple[Array, Array]:
    """Points and their anchors, `start` (2, n), after each of k steps: (k, 2, n), and weights (k, n).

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
    return cells[1:], np.exp(-np.minimum(squared_drift, 20))


def _away_from_captions(flows: Sequence[Flow]) -> Array:
    """At each node, 0 on or beside what is fixed to the frame in these flows, and otherwise 1."""
    fixed = np.sum([flow.fixed for flow in flows], axis=0) >= min(FIXED_STEPS, len(flows))
    return cv2.erode((~fixed).astype(np.float32), np.ones((3, 3), np.uint8))
