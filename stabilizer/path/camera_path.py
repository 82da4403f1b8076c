"""One shot's measured motion, made ready for smoothing: no repeats, no gaps, and mended."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import gaussian_filter1d

from ..core.geometry import Array
from ..motion.motion import Motion
from .cadence import UNEVEN, intervals, repeats, without_repeats
from .objective import displacement_cost
from .solver import minimise

BRIDGE_SECONDS = 0.3


@dataclass(frozen=True)
class CameraPath:
    """It has only the distinct pictures. `shows` says which of them each of the shot's pictures is."""

    steps: Array  # columns of slope and shift
    intervals: Array  # in usual intervals
    rate: float
    known: Array  # for each step
    wobble: Array | None  # a field of acceleration for each picture
    shows: Array

    def __len__(self) -> int:
        return len(self.steps) + 1


def camera_of(motion: Motion, shot: range, *, locked: bool, with_wobble: bool) -> CameraPath:
    pictures, moves = slice(shot.start, shot.stop), slice(shot.start, shot.stop - 1)
    steps, known = motion._steps[moves], motion.confidence[moves] > 0
    lengths, rate = intervals(motion.times[pictures], steps[:, 1])
    # Over unequal steps, steady parallax does not cancel; nor over the shot's ends.
    even = np.zeros((len(shot), 1), bool)
    even[1:-1, 0] = np.abs(np.diff(lengths)) < UNEVEN

    # Summed over a run of repeats, steps and accelerations are those of the distinct pictures.
    distinct = np.concatenate([[True], ~repeats(steps, known)])
    firsts = np.flatnonzero(distinct)
    excess = np.add.reduceat(motion._excess[pictures] * even, firsts)
    wobble = np.add.reduceat(motion._wobble(shot) * even, firsts) if with_wobble else None
    steps = np.add.reduceat(steps[: firsts[-1]], firsts[:-1])
    lengths = without_repeats(lengths, firsts, steps[:, 1])
    known = known[firsts[1:] - 1]

    if not locked:  # there, a keyframe closes the gap exactly
        steps = bridged(steps, lengths[:, None], known, rate)
    steps = steps + np.diff(minimise(*displacement_cost(excess, rate)), axis=0)
    return CameraPath(steps, lengths, rate, known, wobble, np.cumsum(distinct) - 1)


def bridged(steps: Array, lengths: Array, known: Array, rate: float) -> Array:
    """Where a step is unknown, the camera is taken to carry on as it moved around the gap."""
    if known.all() or not known.any():
        return steps
    trend = gaussian_filter1d((steps / lengths)[known], BRIDGE_SECONDS * rate, axis=0)
    index = np.arange(len(steps))
    filler = np.stack([np.interp(index, index[known], column) for column in trend.T], 1)
    return np.where(known[:, None], steps, filler * np.minimum(lengths, 4))
