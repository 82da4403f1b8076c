"""Viterbi's algorithm on a stream: the cheapest path through a sequence of states, found as it settles."""

from collections import deque
from typing import NamedTuple

import numpy as np

from ...core.geometry import Array

IMPOSSIBLE = 1e4  # a cost that no path pays


class _Stage(NamedTuple):
    costs: Array  # (states, states): of coming from each state of the stage before, and being in each
    totals: Array  # (states,): of the cheapest path up to each state
    origins: list[int]  # the state before on each of those paths, or -1 where the state is impossible


class Viterbi:
    """The stages that have been added and not yet taken. `initial` is the cost (states,) of each start."""

    def __init__(self, initial: Array) -> None:
        self._totals = initial
        self._stages: deque[_Stage] = deque()

    def add(self, costs: Array) -> None:
        """Append stages, by the cost (stages, states, states) of going from each state to each."""
        for stage_costs, possible in zip(costs, costs.min(1) < IMPOSSIBLE, strict=True):
            through = self._totals[:, None] + stage_costs
            totals = through.min(0)
            self._totals = totals - totals.min()
            origins = np.where(possible, through.argmin(0), -1).tolist()
            self._stages.append(_Stage(stage_costs, self._totals, origins))

    def settled(self) -> int:
        """How many of the oldest stages no later one can change, as all surviving paths agree on them."""
        states = set(range(len(self._totals)))
        for later, stage in enumerate(reversed(self._stages), 1):
            states = {stage.origins[state] for state in states} - {-1}
            if len(states) == 1:
                return len(self._stages) - later
        return 0

    def take(self, count: int) -> Array:
        """Remove the oldest stages. Returns the cost (count, states) of the cheapest path through each state.

        The costs count every stage so far, and only their differences within a stage have a meaning.
        """
        onward, marginals = np.zeros(len(self._totals)), []
        for stage in reversed(self._stages):
            marginals.append(stage.totals + onward)
            onward = (stage.costs + onward).min(1)
        for _ in range(count):
            self._stages.popleft()
        return np.array(marginals[::-1][:count])
