"""Bending: what a camera's turn does to the picture beyond shifting it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...core.geometry import Array
from ..similarity import PointMoves, SimilarityDelta
from .model import Lens


@dataclass(frozen=True, eq=False)
class Bending:
    """Takes a shift for the turn that moves the frame as far on average, so that a similarity stands for it.

    Shifts and points are complex, in units, and broadcast together.
    """

    lens: Lens
    extent: Array  # the frame's width and height in units

    def shifts(self, turns: Array) -> Array:
        across, down = self._gains
        shifts: Array = across * turns.real + 1j * down * turns.imag
        return shifts

    def turns(self, shifts: Array) -> Array:
        across, down = self._gains
        turns: Array = shifts.real / across + 1j / down * shifts.imag
        return turns

    def at(self, points: Array, shifts: Array) -> Array:
        """How much further than these `shifts` their turns move `points`."""
        shifts = np.asarray(shifts, points.dtype)
        return np.asarray(self.lens.turned(points, self.turns(shifts)) - points - shifts, points.dtype)

    def slight(self, points: Array, shifts: Array) -> Array:
        """`at` for small shifts, in less time if there are several for each point."""
        (a, b), turns = self.lens.gains(points), self.turns(shifts)
        return np.asarray(a * turns + b * turns.conj() - shifts, points.dtype)

    def in_step(self, points: Array, steps: SimilarityDelta) -> Array:
        """How much further than a step its rotation moves `points`: roll and scale first, then the turn."""
        return self.at(np.asarray((1 + steps.slope) * points, points.dtype), steps.shift)

    def flattened(self, matches: PointMoves, steps: SimilarityDelta) -> PointMoves:
        """The moves without the bending of these steps, so that a similarity fits them."""
        return matches._replace(moves=matches.moves - self.in_step(matches.points, steps) * matches.valid)

    @cached_property
    def _gains(self) -> list[float]:
        gains: list[float] = self.lens.mean_gains(self.extent).tolist()
        return gains
