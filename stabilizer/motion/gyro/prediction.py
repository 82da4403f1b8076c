"""The motion of a distant scene through a clip's pictures, as a gyro predicts it."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ...core.geometry import Array
from ..lens.bending import Bending
from ..lens.model import turns_of
from ..similarity import SimilarityDelta
from .data import Gyro
from .rows import RowRotations


@dataclass(frozen=True, eq=False)
class Prediction:
    """What a gyro says of each of n pictures."""

    bending: Bending | None  # of the lens that it was calibrated with, if the picture shows that
    steps: Array  # (n - 1, 2) complex: slope and shift, as a fit to the picture would give them
    known: Array  # (n - 1,) bool
    rows: RowRotations | None  # None for a global shutter
    rigid_parts: Array  # (n, 2) complex: of the rows' displacement. The steps include their changes

    @classmethod
    def of(cls, gyro: Gyro, times: Array, extent: Array) -> Self:
        """For pictures at these `times`, of `extent` (2,) units."""
        rows, angles = RowRotations.of(gyro, times, extent)
        rotations, bending = np.diff(angles, axis=0), Bending(gyro.calibration.lens, extent)
        steps = np.column_stack([np.exp(-1j * rotations[:, 2]) - 1, bending.shifts(turns_of(rotations))])
        rigid_parts, half = rows.rigid_parts(), abs(gyro.calibration.readout) / 2
        known = gyro.covers(times[:-1] - half, times[1:] + half)
        shown = bending if gyro.calibration.shows_lens else None
        return cls(shown, steps + np.diff(rigid_parts, axis=0), known, rows if half else None, rigid_parts)

    def around(self, pictures: Array) -> SimilarityDelta:
        """The moves backward and forward from `pictures` (k,), each (2, k, 1), or NaN where unknown."""
        index = pictures + np.array([[-1], [0]])
        known = (index >= 0) & (index < len(self.steps))
        known[known] = self.known[index[known]]
        steps = np.full((*index.shape, 2), np.nan, np.complex64)
        steps[known] = self.steps[index[known]]
        with np.errstate(invalid="ignore"):
            back = SimilarityDelta(*steps[0].T).inverse
        return SimilarityDelta(*np.stack([back, steps[1].T], 1)[..., None])
