"""Ripple: a vibration so quick that a rolling shutter shows each band of rows at another phase of it.

No similarity fits such a picture. A robust fit hops from band to band, and the hops add up to a false sway.
So the ripple is measured first and taken out of the tracks, and goes straight into the mesh residual.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...core.geometry import Array, as_complex, as_pairs
from ..grid import Grid
from ..tracks import Tracks

KNOTS_PER_CELL = 2  # of the grid
PROBE_EVERY = 15  # pictures, while there is no ripple
MIN_POINTS = 100
ITERATIONS = 3
STIFFNESS, TAUTNESS = 0.02, 0.01  # the weights of a profile's second and first differences
MIN_BEND = 0.05  # units RMS from a straight profile
MAX_SCATTER = 0.6  # of the bend
MIN_CHANGE = 0.15  # of the bend, from one step to the next. That of parallax lasts
MIN_EVENNESS = 0.15  # a profile's median gradient over its largest. An object's edge has all of it


class Flattened(NamedTuple):
    """One picture's tracks, with their ripple and without it."""

    flat: Tracks
    ripple: Array | int  # its acceleration, (nodes,) complex on the frame's `Grid`, or 0


class _Profile(NamedTuple):
    """The part of some moves that depends on the row alone. It is complex, in units, and its mean is zero."""

    at_knots: Array
    at_points: Array
    knot_weights: Array  # (knots,): the sum of the points' weights at each
    scatter: float  # the error that three points in four are within


class RippleFitter:
    """Fits a smooth profile of moves along the short side, as a sensor's rows follow one another.

    It takes the pictures in order.
    """

    def __init__(self, extent: Array) -> None:
        grid = Grid(extent)
        self._direction = 1j if extent[0] >= extent[1] else 1 + 0j
        self._length = float(extent.min())
        cells = min(grid.rows, grid.columns) - 1
        self._knots = np.linspace(-0.5, 0.5, KNOTS_PER_CELL * cells + 1) * self._length
        first, second = (np.diff(np.eye(len(self._knots)), order, axis=0) for order in (1, 2))
        self._regulariser = np.pad(STIFFNESS * second.T @ second + TAUTNESS * first.T @ first, (0, 1))
        self._regulariser[-1, -1] = 1e-6
        # From the knots to the nodes, by least squares, since the grid is the coarser.
        rows = np.linspace(-0.5, 0.5, 8 * cells + 1) * self._length
        levels = self._knots[::KNOTS_PER_CELL]
        to_levels = np.linalg.lstsq(_hats(rows, levels), _hats(rows, self._knots))[0]
        self._to_nodes = _hats((grid.nodes / self._direction).real, levels) @ to_levels
        self._since_ripple = PROBE_EVERY  # pictures

    def flatten(self, tracks: Tracks) -> Flattened:
        """Take any ripple out of the next picture's tracks."""
        since, self._since_ripple = self._since_ripple, self._since_ripple + 1
        if since < PROBE_EVERY or (since % PROBE_EVERY == 0 and self._may_ripple(tracks)):
            backward, forward = (self._profile(tracks.now, each) for each in (tracks.before, tracks.after))
            if self._is_ripple([each for each in (backward, forward) if each]):
                self._since_ripple = 0
                before = tracks.before - (backward.at_points if backward else 0)
                after = tracks.after - (forward.at_points if forward else 0)
                flat = replace(tracks, before=before, after=after, reference=self._flat_reference(tracks))
                at_knots = backward.at_knots + forward.at_knots if backward and forward else 0 * self._knots
                return Flattened(flat, (self._to_nodes @ at_knots).astype(np.complex64))
        return Flattened(tracks, 0)

    def flatten_latest(self, tracks: Tracks) -> Tracks:
        """The flat tracks of a picture that has no successor yet, and will come again to `flatten`."""
        backward = None if self._since_ripple else self._profile(tracks.now, tracks.before)
        if not backward:
            return tracks
        before = tracks.before - backward.at_points
        return replace(tracks, before=before, reference=self._flat_reference(tracks))

    def _may_ripple(self, tracks: Tracks) -> bool:
        """Whether the forward moves alone show a ripple. It takes half the time of the full test."""
        forward = self._profile(tracks.now, tracks.after)
        return forward is not None and self._is_ripple([forward])

    def _flat_reference(self, tracks: Tracks) -> Tracks | None:
        matches = tracks.reference
        profile = matches and self._profile(matches.now, matches.before)
        return replace(matches, before=matches.before - profile.at_points) if matches and profile else matches

    def _profile(self, starts: Array, ends: Array) -> _Profile | None:
        """The profile of the moves between these points, by IRLS, or None if they are too few."""
        found = ~np.isnan(ends - starts)
        if np.count_nonzero(found) < MIN_POINTS:
            return None
        # Midway, so that a step has the same profile forwards and backwards.
        points = (starts + ends)[found] / (2 * self._direction)
        hats = _hats(points.real, self._knots)
        # The last term is for roll and zoom, which show along each row.
        terms = np.column_stack([hats, points.imag / self._length])
        moves = as_pairs((ends - starts)[found])  # complex products would wake BLAS's threads
        weights = np.ones(len(terms))
        for _ in range(ITERATIONS):
            weighted = terms.T * weights
            solved = np.linalg.solve(weighted @ terms + self._regulariser, weighted @ moves)
            errors = np.hypot(*(moves - terms @ solved).T)
            scatter = np.sort(errors)[3 * len(errors) // 4]
            weights = 1 / (1 + np.square(errors / (2 * scatter + 0.01))) ** 2

        fit = as_complex(solved)
        at_knots = fit[:-1] + 1j * fit[-1] * self._knots / self._length  # less roll and zoom
        at_knots -= at_knots.mean()
        at_points = np.zeros(len(starts), np.complex64)
        at_points[found] = as_complex(hats @ as_pairs(at_knots))
        return _Profile(at_knots, at_points, weights @ hats, scatter)

    def _is_ripple(self, profiles: list[_Profile]) -> bool:
        """Whether the profiles of a picture's moves, backward and forward, are those of a ripple."""
        if not profiles:
            return False
        knot_weights = np.min([each.knot_weights for each in profiles], 0)
        seen = knot_weights > 0.2 * knot_weights.mean()
        if seen.sum() < len(seen) / 2:
            return False
        line, moves = np.vander(self._knots[seen], 2), np.stack([each.at_knots[seen] for each in profiles], 1)
        bends = moves - line @ np.linalg.lstsq(line, moves)[0]
        bend, change = (np.sqrt(np.mean(np.abs(each) ** 2)) for each in (bends, bends.sum(1)))
        gradients = np.abs(np.diff(moves, axis=0)).sum(1)
        return bool(
            bend > max(MIN_BEND, *(each.scatter / MAX_SCATTER for each in profiles))
            and change > MIN_CHANGE * bend
            and np.median(gradients) > MIN_EVENNESS * gradients.max()
        )


def _hats(places: Array, knots: Array) -> Array:
    """The weights (places, knots) of linear interpolation between even `knots`."""
    weights: Array = np.maximum(1 - np.abs(places[:, None] - knots) / (knots[1] - knots[0]), 0)
    return weights
