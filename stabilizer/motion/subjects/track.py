"""A marked subject's track, as planning uses it."""

from collections.abc import Sequence
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np
from scipy.ndimage import gaussian_filter1d

from ...core.geometry import Array, as_pairs
from ...core.timing import runs_where, within
from ...settings.regions import Region, TimedRegion
from ..data import MAX_SUBJECTS, MotionData
from .marks import Mark, key_of, marks_in
from .passes import joined
from .points import passes_by_points

GLIMPSE_SECONDS = 0.15  # a shorter sighting is as likely to be of something else
DRIFT_SECONDS = 0.3  # the Gaussian's sigma: quicker motion is taken from the moves, and slower from the box

# Each motion's latest passes by points, so that changing another setting does not read all its tracks again.
_by_points: WeakKeyDictionary[MotionData, dict[str, Array]] = WeakKeyDictionary()


@dataclass(frozen=True, eq=False)
class SubjectTrack:
    """Where a subject is in each of a motion's n pictures, as they were shot.

    Where it is not found, the centre and size run straight from one sighting to the next.
    """

    centres: Array  # (n,) complex, in units
    sizes: Array  # (n, 2) half the width and height, in units
    found: Array  # (n,) bool
    wanted: Array  # (n,) bool: in the marks' ranges of time or, if they have none, in their shots

    @property
    def lost(self) -> Array:
        """Where it is wanted and not found: (n,) bool."""
        return np.asarray(self.wanted & ~self.found)


def subject_track(motion: MotionData, regions: tuple[Region, ...], first: int, cuts: Array) -> SubjectTrack:
    """The track of the subject that `regions` mark: as it was measured, or else by its points.

    A mark with no time is in picture `first`. The track crosses none of the `cuts`.
    """
    marks = marks_in(motion, regions, first)
    index, marked = np.arange(len(motion)), [mark.picture for mark in marks]
    shots = np.searchsorted(cuts, index, "right")
    centres, sizes, moves = joined(_passes(motion, marks), marked, shots)
    found = sizes != 0
    path, sigma = np.append(0, np.cumsum(moves)), DRIFT_SECONDS / motion.interval
    for run in runs_where(found, shots):
        if len(index[run]) * motion.interval < GLIMPSE_SECONDS and not np.isin(index[run], marked).any():
            found[run] = False
        centres[run] = path[run] + gaussian_filter1d(centres[run] - path[run], sigma, mode="nearest")
        sizes[run] = gaussian_filter1d(sizes[run], sigma, mode="nearest")

    ranges = [(each.start, each.end) for each in regions if isinstance(each, TimedRegion) and each.end]
    wanted = np.isin(shots, shots[marked])
    if ranges:
        wanted = np.any([within(motion.edges, *each) for each in ranges], 0)
    centres, sizes = (np.interp(index, index[found], each[found]) for each in (centres, sizes))
    return SubjectTrack(centres, as_pairs(sizes), found, wanted)


def _passes(motion: MotionData, marks: Sequence[Mark]) -> Array:
    """The measured passes, or else those from the stored tracks, which lose a subject sooner."""
    key = key_of(marks)
    if key in motion.subjects:
        return motion.subjects[key]
    latest = dict(_by_points.get(motion, {}))
    passes = latest[key] = latest.pop(key) if key in latest else passes_by_points(motion, marks)
    _by_points[motion] = dict([*latest.items()][-MAX_SUBJECTS:])
    return passes
