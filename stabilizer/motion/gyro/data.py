"""A calibrated gyro's record, on the clip's clock and the camera's axes."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from scipy.ndimage import map_coordinates

from ...core.geometry import Array
from ..archive import Archive
from .calibration import Calibration

SPLINE_MARGIN = 12  # samples beyond which a cubic spline feels nothing


@dataclass(frozen=True, eq=False)
class Gyro:
    """The camera's rotation in each of k even intervals, as the exposure smooths it."""

    calibration: Calibration
    start: float  # of the first interval, in seconds from the clip's first frame
    interval: float  # seconds
    rotations: Array  # (k, 3) float32, in radians about the camera's axes; 0 where they are not known
    known: Array  # (k,) bool: False in a gap of the log, and where the picture contradicts it
    # (n, 3) for the motion's pictures: the tilt by gravity, in radians, and its weight, as in
    # `MotionData.tilt_evidence`; then how far the camera looks toward the foot of that tilt's vertical.
    # None without an accelerometer.
    tilts: Array | None = None

    def angles(self, times: Array) -> Array:
        """The summed rotations (..., 3) at `times`. Only their differences have a meaning.

        It takes time for all the samples between the earliest and the latest.
        """
        places = ((times - self.start) / self.interval).clip(0, len(self.rotations))
        first = max(int(places.min()) - SPLINE_MARGIN, 0)
        rotations = self.rotations[first : int(places.max()) + SPLINE_MARGIN]
        sums = (np.append(0, np.cumsum(each, dtype=float)) for each in rotations.T)
        flat = [places.ravel() - first]
        angles = np.stack([map_coordinates(each, flat, mode="nearest") for each in sums], 1)
        return angles.reshape(*times.shape, 3)

    def covers(self, starts: Array, ends: Array) -> Array:
        """Whether the rotation is known throughout each of these spans of time."""
        first, last = ((each - self.start) / self.interval for each in (starts, ends))
        changes_before = (np.searchsorted(self._changes, each, "right") for each in (first, last))
        before_first, before_last = changes_before
        covered: Array = (before_first == before_last) & (before_first % 2 == 1)
        return covered

    @classmethod
    def load(cls, archive: Archive, stored: dict[str, Any], count: int) -> Self:
        """The inverse of `entries`, for a motion of `count` pictures. Raises ValueError if malformed."""
        rotations = archive.array("gyro/rotations", "<f4", None, 3)
        known = archive.array("gyro/known", "?", len(rotations))
        tilts = archive.array("gyro/tilts", "<f4", count, 3).astype(float) if stored["tilts"] else None
        start, interval = float(stored["start"]), float(stored["interval"])
        calibration = Calibration.from_json(stored["calibration"])
        return cls(calibration, start, interval, rotations, known, tilts).checked()

    def checked(self) -> Self:
        """Itself. Raises ValueError if a motion file may not hold it."""
        Calibration.from_json(self.calibration.as_json())
        is_timed = abs(self.start) < 1e9 and 1e-6 < self.interval < 1e3
        if not (is_timed and -np.pi < self.rotations.min() <= self.rotations.max() < np.pi):
            raise ValueError("the gyro's record is impossible")
        tilts = self.tilts
        if tilts is not None and not ((np.abs(tilts[:, ::2]) <= np.pi).all() and (tilts[:, 1] >= 0).all()):
            raise ValueError("a tilt or its weight is out of range")
        return self

    def entries(self) -> tuple[dict[str, Array], dict[str, Any]]:
        """Its arrays in a motion file, and its part of the header."""
        arrays = {"gyro/rotations": np.asarray(self.rotations, "<f4"), "gyro/known": self.known}
        if self.tilts is not None:
            arrays["gyro/tilts"] = np.asarray(self.tilts, "<f4")
        stored = {"start": self.start, "interval": self.interval, "tilts": self.tilts is not None}
        return arrays, stored | {"calibration": self.calibration.as_json()}

    @cached_property
    def _changes(self) -> Array:
        """The samples at which a known stretch begins, and those at which one ends, by turns."""
        return np.flatnonzero(np.diff(self.known, prepend=False, append=False))
