"""Steps that say too little of the scene: it was not tracked, or was hidden, or its choice is unsure."""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.ndimage import gaussian_filter1d, median_filter

from ..core.geometry import Array
from ..core.overlap import stitched, windows_for
from .objective import MAX_SPAN, difference, least_squares
from .solver import minimise

TREND_SECONDS = 0.3  # the Gaussian's sigma for the motion around a gap
ALIGN_SECONDS = 1.0  # the smoothness of the path that runs through a gap
MIN_MEMORY = 0.5  # intervals that shake takes to forget where it was, if it turns round at every picture
UNSURE_SECONDS = 0.25  # for which the scene must be unsure before less is corrected
MAX_GAP_INTERVALS = 4  # the most intervals that a filled step may move for


class SceneSteps(NamedTuple):
    """What n fitted steps say of the scene."""

    steps: Array  # (n, 2) with gaps filled, and drawn toward their trend where the scene is unsure
    # (n + 1, 2) the acceleration of what hides the scene. As a residual, only its quick part is corrected.
    occluder: Array
    corrected_share: Array  # (n + 1,) of each picture's shake


def scene_steps(
    steps: Array, intervals: Array, tracked: Array, hidden: Array, sureness: Array, rate: float
) -> SceneSteps:
    """Allow for the steps (n, 2) that are unknown, hidden or unsure. The other arrays are (n,)."""
    filled = filled_steps(steps, intervals, tracked & ~hidden, rate)
    occluder = np.zeros((len(steps) + 1, 2), complex)
    occluder[1:-1] = np.diff(steps - filled, axis=0) * (tracked[:-1] & tracked[1:])[:, None]
    if (sureness == 1).all():
        return SceneSteps(filled, occluder, np.ones(len(occluder)))

    share = sure_share(sureness, rate)
    trend = gaussian_filter1d(filled / intervals[:, None], TREND_SECONDS * rate, axis=0) * intervals[:, None]
    return SceneSteps(trend + share[:, None] * (filled - trend), occluder, np.append(share, share[-1]))


def sure_share(sureness: Array, rate: float) -> Array:
    """How much of each step's shake to correct, given the `sureness` (n,) of the scene."""
    # One step that is corrected less than its neighbours would be a jerk, so only a lasting drop counts.
    lasting = median_filter(1 - sureness, 2 * round(UNSURE_SECONDS * rate) + 1, mode="mirror")
    share: Array = 1 - gaussian_filter1d(lasting, UNSURE_SECONDS * rate / 2)
    return share


def filled_steps(steps: Array, intervals: Array, tracked: Array, rate: float) -> Array:
    """`steps` (n, 2), with each untracked one interpolated from the motion around it.

    The smoothed velocity alone would take the shake at a gap's two ends for a drift. So the filled steps also
    bring the paths on either side into line, the more so the quicker the shake forgets where it was.
    """
    if tracked.all() or not tracked.any():
        return steps
    index = np.arange(len(steps))
    lengths = np.where(tracked, intervals, np.minimum(intervals, MAX_GAP_INTERVALS))
    trend = gaussian_filter1d((steps / lengths[:, None])[tracked], TREND_SECONDS * rate, axis=0)
    velocity = np.stack([np.interp(index, index[tracked], column) for column in trend.T], 1)
    filled: Array = np.where(tracked[:, None], steps, velocity * lengths[:, None])

    shake = (steps - velocity * lengths[:, None])[tracked, 1]
    memory = max(np.cumsum(shake).std() / (shake.std() + 1e-9), MIN_MEMORY)  # in intervals
    span = min(ALIGN_SECONDS * rate, MAX_SPAN)
    windows = windows_for(len(steps), span)
    [changes] = stitched(windows, lambda at: [_aligning(filled[at], lengths[at], tracked[at], memory, span)])
    # Spread evenly over each gap, so that the correction glides through it.
    change = changes[~tracked]
    starts = np.flatnonzero(np.diff(index[~tracked], prepend=-2) > 1)
    counts = np.diff(starts, append=len(change))
    filled[~tracked] += np.repeat(np.add.reduceat(change, starts) / counts[:, None], counts, axis=0)
    return filled


def _aligning(steps: Array, lengths: Array, tracked: Array, memory: float, span: float) -> Array:
    """The changes (n, 2) to the filled ones among `steps` that bring the paths on either side into line."""
    if tracked.all():
        return np.zeros_like(steps)
    # The unknowns are each picture's shake and the change to each filled step, in time order to stay banded.
    order = np.argsort(np.append(np.arange(len(steps) + 1), np.flatnonzero(~tracked) + 0.5))
    changes = sparse.eye_array(len(steps), format="csr")[:, ~tracked] / memory**1.5
    to_steps = sparse.hstack([-difference(len(steps) + 1), changes], format="csr")[:, order]
    to_acceleration = difference(len(steps)) @ sparse.diags_array(1 / lengths)
    solved = minimise(*least_squares(to_acceleration @ to_steps, to_acceleration @ steps, span**4))
    return np.asarray(changes @ solved[order > len(steps)])
