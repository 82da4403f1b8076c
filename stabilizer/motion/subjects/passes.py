"""What a tracker gives, forward and backward from each mark, and how the two passes are joined.

Passes are an array (2, n, 3), complex: for the forward and the backward pass, a `Sighting` in each picture.
Each pass runs from a mark up to the next, whatever cuts lie between, since the user may change those.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ...core.geometry import Array, as_pairs


class Sighting(NamedTuple):
    """A subject in one picture, in units."""

    centre: complex
    size: complex  # half the width + i * half the height
    move: complex = 0j  # from the pass's previous picture. It is finer than the centres, but drifts


UNSEEN = Sighting(0j, 0j)


def joined(passes: Array, marked: Sequence[int], shots: Array) -> tuple[Array, Array, Array]:
    """One centre and size (n,) for each picture, and the move (n - 1,) to the next. A lost size is 0.

    `marked` are the pictures with a mark, and `shots` (n,) numbers each picture's shot.
    """
    index = np.arange(len(shots))
    is_marked = np.isin(index, marked)
    centres, sizes, moves = np.moveaxis(passes.astype(complex), 2, 0)
    origins = np.searchsorted(marked, index, "right") - 1, np.searchsorted(marked, index)
    found = (sizes != 0) & (shots[np.take(marked, origins, mode="clip")] == shots)
    agreed = found.all(0) & _within(centres[0] - centres[1], sizes.mean(0))

    backward = np.zeros(len(shots))
    for start, stop in pairwise(marked):
        between = slice(start + 1, stop)
        backward[between] = _backward_share(found[:, between].all(0), agreed[between])
    backward = np.where(agreed, backward, np.where(found.all(0), backward.round(), found[1]))
    weights = np.stack([1 - backward, backward]) * found
    centre, size = (weights * centres).sum(0), (weights * sizes).sum(0)

    # A pass has no move into a mark: it ends before it.
    measured = found[:, :-1] & found[:, 1:] & ~np.stack([is_marked[1:], is_marked[:-1]])
    weights[:, is_marked] = 0
    weights = (weights[:, :-1] + weights[:, 1:]) * measured
    total, change = weights.sum(0), np.diff(centre)
    blended = (weights[0] * moves[0, 1:] - weights[1] * moves[1, :-1]) / np.maximum(total, 1e-9)
    move = np.where(total > 0, blended, change)

    # Where the track goes over to another object, one picture counts as lost, so that no move spans both.
    leaps = ~_within(change - np.where(total > 0, move, 0), size[:-1] + size[1:])
    leaps = np.flatnonzero(leaps & (size[:-1] != 0) & (size[1:] != 0) & (np.diff(shots) == 0))
    size[leaps + ~is_marked[leaps + 1]] = 0
    return centre, size, move


def _within(offsets: Array, sizes: Array) -> Array:
    """Whether each offset stays inside a box of that half size."""
    return np.asarray((np.abs(as_pairs(offsets)) <= as_pairs(sizes)).all(-1))


def _backward_share(both: Array, agreed: Array) -> Array:
    """How far to trust the backward pass between two marks, given where `both` found something."""
    index = np.arange(len(both))
    if agreed.any():  # before that, the backward pass has gone astray, and after it the forward one
        return np.interp(index, index[agreed][[0, -1]] + [-1, 1], [0, 1])
    if both.any() and both[0] != both[-1]:  # one pass arrives at the other's mark, and is not on the subject
        return np.full(len(both), float(both[-1]))
    return (index > np.median(index[both])).astype(float) if both.any() else np.zeros(len(both))
