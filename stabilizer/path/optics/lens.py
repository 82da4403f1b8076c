"""The lens's part of the corrections: turning rays in place of shifting the picture, and straightening."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ...core.geometry import Array
from ...motion.lens.bending import Bending
from ...motion.lens.model import Lens
from ..framing.crop import CropLimits

MAX_STRAIGHT_ANGLE = 1.1  # radians from the axis to the nearest edge; a straight view cannot be much wider


@dataclass(frozen=True)
class LensCorrection:
    """For each of m pictures, what its similarity's shift becomes when it is made by turning rays.

    In the methods, `pictures` (k,) are indices, `points` are (k, points), and `shifts` (k, 1) say how far
    the similarity takes the lens's axis. All are complex, in units.
    """

    bending: Bending
    shares: Array  # (m,) from 0, for a plain shift, to 1
    axes: Array  # (m,) complex: where the lens's axis lies in the output. The framing is no turn
    views: Array  # (m,) complex: where the framing puts the output's centre in the source
    straight: Lens | None = None  # the output's lens, if it is not the source's

    @classmethod
    def of(cls, bending: Bending, shares: Array, crop: CropLimits, zooms: Array, plain: Array) -> Self:
        """For a shot with these `zooms` (m,) and a curve of `shares`. `plain` (m,) of a shift is no turn."""
        framing = crop.framing
        from_view = (bending.lens.centre - crop.centre - framing.offset - plain) * np.exp(-1j * framing.roll)
        ones = np.ones(len(zooms))
        return cls(
            bending, shares * ones, crop.centre + from_view * zooms, crop.centre + framing.offset * ones
        )

    def where(self, pictures: slice) -> Self:
        return replace(
            self, shares=self.shares[pictures], axes=self.axes[pictures], views=self.views[pictures]
        )

    def straightened(self, crop: CropLimits, zooms: Array) -> Self:
        """The same with the widest rectilinear view that shows no more than the planned ones at `zooms`."""
        lens = self.bending.lens
        nearest = max(crop.active.min() - abs(lens.centre - crop.centre), 1) / zooms.max()
        radii = np.linspace(nearest, np.hypot(*crop.active))
        focal = np.max(radii / np.tan(np.minimum(lens.angles(radii), MAX_STRAIGHT_ANGLE)))
        return replace(self, straight=Lens(float(focal), centre=lens.centre))

    def to_source(self, pictures: Array, points: Array, shifts: Array) -> Array:
        """Where the `points` that the similarity gives really lie."""
        if self.straight:
            points = (
                self.straight.turned(points - shifts + self._aims(pictures), 0, self.bending.lens) + shifts
            )
        return points + self._bend(pictures, points - shifts, shifts)

    def to_output(self, pictures: Array, points: Array, shifts: Array, iterations: int) -> Array:
        """The inverse of `to_source`. It takes `iterations` only where a share is neither 0 nor 1."""
        shifted = points + self._bend(pictures, points, -shifts)
        for _ in range(iterations if (self.shares[pictures] % 1).any() else 0):
            shifted = points - self._bend(pictures, shifted - shifts, shifts)
        if self.straight:
            shifted = (
                self.bending.lens.turned(shifted - shifts, 0, self.straight) + shifts - self._aims(pictures)
            )
        return shifted

    def _aims(self, pictures: Array) -> Array:
        """How much further out the straight view must lie, to keep its centre on the same ray: (k, 1)."""
        views = self.views[pictures, None]
        return np.asarray(self.bending.lens.turned(views, 0, self.straight) - views)

    def _bend(self, pictures: Array, points: Array, shifts: Array) -> Array:
        shares = self.shares[pictures, None]
        return np.asarray(shares * self.bending.at(points, shifts) if shares.any() else 0)
