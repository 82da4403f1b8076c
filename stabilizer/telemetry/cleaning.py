"""Keeping what is sound of a sensor's readings. An hour of them is large, so it works in place, by blocks."""

from itertools import pairwise

import numpy as np

from ..core.geometry import Array
from .data import Samples

BLOCK = 1 << 16  # readings
MIN_READINGS = 8  # fewer in a row say nothing
MAX_VALUE = 200  # radians a second, or g: beyond any camera's sensor
MIN_SPIKE, SPIKE_RATIO = 0.5, 10  # a wild value's leap, in those units, and over the changes around it
MIN_JUMP, JUMP_INTERVALS = 0.05, 8  # a jump of the clock, in seconds and in usual intervals
MAX_GAP = 3600  # seconds; a longer one is a clock that was set
MAX_STRAY_PIECES = 3  # between two that are on one clock
CLOCK_TOLERANCE = 0.05  # of the time that those take
UNSOUND = "too few readings are sound"
ACCELERATION_HERTZ = 100  # gravity needs no more


def possible(times: Array, values: Array) -> Array:
    """Whether each of k readings is a number that a sensor can give: (k,) bool."""
    valid = np.abs(values) < MAX_VALUE
    result: Array = (np.abs(times) < 1e12) & valid[:, 0] & valid[:, 1] & valid[:, 2]
    return result


def averaged(times: Array, values: Array, hertz: float | None) -> tuple[Array, Samples]:
    """The first index and the mean of each run of readings that share a time, or else a period of `hertz`."""
    keys = np.floor(times * hertz + 1e-3) if hertz else times  # rounding must not split even periods unevenly
    firsts = np.flatnonzero(np.diff(keys, prepend=np.nan) != 0)
    if len(firsts) == len(keys):
        return firsts, Samples(times, values.astype(np.float32))
    counts = np.diff(firsts, append=len(keys))
    delays = np.add.reduceat(times - np.repeat(times[firsts], counts), firsts) / counts
    means = np.add.reduceat(values, firsts) / counts[:, None]
    return firsts, Samples(times[firsts] + delays, means.astype(np.float32))


def cleaned(times: Array, values: Array, hertz: float | None = None) -> tuple[Samples | None, int]:
    """The sound readings on one clock, or None if too few are, and how many were not.

    With `hertz`, they are averaged down to that rate.
    """
    valid = possible(times, values)
    times, values = times[valid], values[valid]
    _, samples = averaged(times, values, hertz)
    keep = _rising(samples.times) & ~spikes(samples.values)
    lost = int((~valid).sum() + (~keep).sum())
    return compacted(samples, keep) if keep.sum() >= MIN_READINGS else None, lost


def compacted(samples: Samples, keep: Array) -> Samples:
    """The readings to `keep` (k,), moved to the front of their own arrays."""
    if keep.all():
        return samples
    end = 0
    for first in range(0, len(keep), BLOCK):
        kept = first + np.flatnonzero(keep[first : first + BLOCK])
        for array in samples:
            array[end : end + len(kept)] = array.take(kept, 0)
        end += len(kept)
    return Samples(samples.times[:end], samples.values[:end])


def spikes(values: Array) -> Array:
    """Whether each of the readings (k, 3) leaps away and back, where those around it are calm: (k,) bool."""
    found = np.zeros(len(values), bool)
    for first in range(0, len(values) - 2 if len(values) >= MIN_READINGS else 0, BLOCK):
        block = values[first : first + BLOCK + 2]
        across = SPIKE_RATIO * np.abs(block[2:] - block[:-2])
        leaps = np.abs(block[1:-1] - block[:-2]) > np.maximum(across, MIN_SPIKE)
        suspects = np.append(first + 1 + np.flatnonzero(leaps) // 3, [0, len(values) - 1])
        around = len(values) - 1 - np.abs(len(values) - 1 - np.abs(suspects[:, None] + [-3, -2, -1, 1, 2, 3]))
        others = values[around]
        low, high = others.min(1), others.max(1)
        leap = np.maximum(values[suspects] - high, low - values[suspects]).max(1)
        found[suspects] = leap > np.maximum(MIN_SPIKE, SPIKE_RATIO * (high - low).max(1))
    return found


def usual_interval(times: Array) -> float:
    """The mean seconds between readings, but for jumps. It is negative if most run backward."""
    at = np.linspace(0, len(times) - 2, min(len(times) - 1, 10_000)).astype(int)
    intervals = times[at + 1] - times[at]
    return float(intervals[np.abs(intervals) <= _jump(np.median(np.abs(intervals)))].mean())


def runs_of(samples: Samples, interval: float) -> tuple[list[slice], Array]:
    """A log's stretches that are each on one clock, and which readings (k,) in those rise in time.

    The log is cut into pieces wherever its clock jumps. Those that stray from a clock which then goes on are
    dropped. Any other fall begins a new run, unless the same readings are merely written again.
    """
    times, jump = samples.times, _jump(interval)
    cuts = [
        first + 1 + np.flatnonzero(np.abs(np.diff(times[first : first + BLOCK + 1])) > jump)
        for first in range(0, len(times), BLOCK)
    ]
    edges = np.concatenate([[0], *cuts, [len(times)]])
    pieces = np.column_stack([edges[:-1], edges[1:] - 1])[np.diff(edges) >= MIN_READINGS]
    pieces = pieces[~_strays(pieces, times[pieces], interval)]
    if not len(pieces):
        return [], np.zeros(len(times), bool)
    lengths = np.diff((pieces + np.array([0, 1])).ravel(), prepend=0, append=len(times))
    keep = np.repeat(np.arange(len(lengths)) % 2 == 1, lengths)

    gaps = times[pieces[1:, 0]] - times[pieces[:-1, 1]]
    starts = [0]
    for first in pieces[1:, 0][(gaps < -jump) | (gaps > MAX_GAP)].tolist():
        earlier = starts[-1] + np.searchsorted(times[starts[-1] : first], times[first])
        if earlier == first or not all(np.array_equal(each[earlier], each[first]) for each in samples):
            starts.append(first)
    runs = [slice(*ends) for ends in pairwise([*starts, len(times)])]
    for run in runs:
        keep[run] = _rising(times[run], keep[run])
    return runs, keep


def _jump(interval: float) -> float:
    return max(MIN_JUMP, JUMP_INTERVALS * interval)


def _strays(rows: Array, times: Array, interval: float) -> Array:
    """Whether each of n pieces is off a clock that goes on after it, given their ends' rows and times."""
    stray = np.zeros(len(rows), bool)
    falls = np.cumsum(np.append(False, times[1:, 0] < times[:-1, 1]))
    leaps = np.abs(times[1:, 0] - times[:-1, 1])
    for span in range(2, MAX_STRAY_PIECES + 2):
        expected = (rows[span:, 0] - rows[:-span, 1]) * interval
        error = np.abs(times[span:, 0] - times[:-span, 1] - expected)
        resumes = (error < _jump(interval) + CLOCK_TOLERANCE * expected) & (falls[span:] > falls[:-span])
        # The leap back must undo the leap away. Over a long piece, the tolerance alone would pass any two.
        resumes &= 2 * error < np.minimum(leaps[: 1 - span], leaps[span - 1 :])
        for first in np.flatnonzero(resumes):
            if not stray[first] and not stray[first + 1 : first + span + 1].any():
                stray[first + 1 : first + span] = True
    return stray


def _rising(times: Array, among: Array | None = None) -> Array:
    """Which of `times`, `among` some, to keep so that they rise strictly: (k,) bool."""
    keep, latest = np.ones(len(times), bool) if among is None else among.copy(), -np.inf
    for first in range(0, len(times), BLOCK):
        at = first + np.flatnonzero(keep[first : first + BLOCK + 1])
        own = times[at]
        # A stamp that is too late would hide all up to its time, so one before a fall goes too.
        own[:-1][own[1:] < own[:-1]] = -np.inf
        own = own[at < first + BLOCK]
        highest = np.maximum.accumulate(np.append(latest, own))
        keep[at[: len(own)]], latest = own > highest[:-1], highest[-1]
    return keep


def damage_notes(name: str, lost: int) -> tuple[str, ...]:
    """A note, if any readings were lost."""
    readings = "1 reading that is" if lost == 1 else f"{lost} readings that are"
    return (f"{name}: passed over {readings} damaged or out of order",) if lost else ()
