"""Keeping a shot level by gravity, though the camera looks up or down.

The scene then seems to roll as it pans, which the smoother must not take for shake. The uprights also
converge, so a view that is shifted aside leans. That shows only once the shot is planned.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ...core.geometry import Array
from ...motion.data import CameraFit, MotionData
from ...settings.schema import Settings
from ..curves import curve, slow_part

LEVEL_SECONDS = 0.3  # a quicker change of the tilt is shake, which the smoother takes out
TRIM_SECONDS = 0.15  # a plan has little shake left, so more of its tilt can be taken as real
LEVELLING_ROUNDS = 3  # plans of a shot, at most
LEVEL_ENOUGH = np.radians(0.5)


@dataclass(frozen=True)
class Horizon:
    """The tilt of a shot's pictures, and what gravity adds to it. Angles are in radians."""

    tilts: Array  # (pictures,) at the centre
    by_gravity: Array  # (pictures,) bool
    convergence: Array  # (pictures,) complex: 1 over the uprights' vanishing point, in units
    seeming_rolls: Array  # (pictures - 1,) the scene's roll in each step, less the change of tilt
    trim: Array | float = 0.0  # a roll that earlier plans of the shot lacked

    @classmethod
    def of(cls, motion: MotionData, fit: CameraFit, pictures: Array, tilts: Array, steps: Array) -> Self:
        """For these `pictures` of a motion or a hyperlapse, with the `steps` (pictures - 1, 2) between."""
        if motion.selection:
            fit, pictures = motion.selection.fit, motion.selection.pictures[pictures]
        gyro, none = fit.guide.gyro, np.zeros(len(pictures))
        if gyro is None or gyro.tilts is None:
            return cls(tilts, none > 0, none, none[1:])
        measured, weights, pitches = gyro.tilts[pictures].T
        known, focal = weights > 0, (fit.guide.lens or gyro.calibration.lens).focal
        convergence = np.tan(pitches * known) / (1j * focal * np.exp(1j * measured))
        seeming = (np.angle(1 + steps[:, 0]) - np.diff(tilts)) * known[1:] * known[:-1]
        return cls(tilts, known, convergence, seeming)

    def slow_rolls(self, settings: Settings, times: Array, rate: float) -> tuple[Array, Array]:
        """The roll (pictures,) that levels the shot, and the sum of the seeming rolls."""
        share = _share(settings, times)
        seeming = np.cumsum(share * np.append(0, self.seeming_rolls))
        tilts, seeming = (slow_part(each, LEVEL_SECONDS * rate) for each in (self.tilts, seeming))
        return share * tilts, seeming

    def trimmed(self, a: Array, b: Array, settings: Settings, times: Array, rate: float) -> Self | None:
        """With the slow roll that the corrections a z + b lack. None if they are level enough."""
        if not self.by_gravity.any():
            return None
        share = _share(settings, times)
        wanted = share * (self.tilts + np.angle(1 - self.convergence * b))
        lacking = np.angle(np.exp(1j * (wanted - np.radians(curve(settings, "roll", times)))) / a)
        slow = slow_part(share * self.by_gravity * lacking, TRIM_SECONDS * rate)
        return replace(self, trim=self.trim + slow) if np.abs(slow).max() > LEVEL_ENOUGH else None


def _share(settings: Settings, times: Array) -> Array:
    return curve(settings, "horizon_strength", times) / 100
