"""The tilt of each picture, by an accelerometer beside the gyro."""

import numpy as np

from ...core.geometry import DEGREE, Array
from ...telemetry.data import Telemetry
from .calibration import SQUARE_AXES
from .data import Gyro
from .steady_frame import BLOCK, SteadyFrame
from .vertical import SOUND_WEIGHT, vertical

# It is as precise from picture to picture as the gyro, so it outweighs the tracked roll.
WEIGHT = 1 / (0.03 * DEGREE) ** 2
PITCHES = 65 * DEGREE, 75 * DEGREE  # up or down, between which the weight falls to 0
LAG = 1.0  # seconds over which the readings' turning is compared with the gyro's
CLEARLY = 2.0  # a ratio of squared errors
LEAST_ERROR = 0.02  # in g: a poorly known bias of the gyro turns the readings as far in that time
SAME_TILT = 2 * DEGREE
# The ways to match an accelerometer's axes to the gyro's, as given first. Reversing all changes no tilt.
MATCHINGS = SQUARE_AXES[SQUARE_AXES[..., 0].sum(1) > 0]


def gravity_tilts(telemetry: Telemetry, gyro: Gyro, times: Array) -> Array | None:
    """`Gyro.tilts` for pictures at `times` (n,). None if the record tells the vertical in none of them."""
    if telemetry.accelerations is None:
        return None
    frame = SteadyFrame.of(telemetry.rates, telemetry.accelerations, gyro, times[0], times[-1])
    if frame is None or frame.weights.max() < SOUND_WEIGHT or (matching := _matching(frame)) is None:
        return None
    up, is_known = vertical(frame, np.einsum("mijk,jk->mi", frame.products, matching))
    blocks, ticks = np.flatnonzero(is_known), frame.times[frame.known]
    if not len(blocks):
        return None
    # Across a gap the frame jumps, so each tick takes the nearest block as it is.
    nearest = blocks[np.rint(np.interp(ticks, frame.block_times[blocks], np.arange(len(blocks)))).astype(int)]
    seen = np.einsum("kji,kj->ik", frame.poses[frame.known], up[nearest])
    right, down, forward = (np.interp(times, ticks, each) for each in seen)
    pitches = np.arctan2(forward * np.copysign(1, down), np.hypot(right, down))
    distances = np.interp(times, ticks, np.abs(ticks - frame.block_times[nearest]))
    covered = (distances < 2 * BLOCK) & (np.interp(times, frame.times, frame.known) > 0)
    weights = WEIGHT * covered * np.interp(np.abs(pitches), PITCHES, (1, 0))
    return np.column_stack([_tilts(right, down), weights, pitches]) if weights.any() else None


def _tilts(right: Array, down: Array) -> Array:
    """The angle of the horizon, within a quarter turn either way, from the vertical's two components."""
    tilts: Array = np.angle((down - 1j * right) ** 2) / 2
    return tilts


def _matching(frame: SteadyFrame) -> Array | None:
    """The one of the `MATCHINGS` under which the readings turn against the gyro. None if that is in doubt."""
    lag = max(min(round(LAG / BLOCK), int(np.sum(frame.weights > SOUND_WEIGHT)) // 2), 1)
    lost = np.cumsum(frame.lost)
    weights = frame.weights[lag:] * frame.weights[:-lag] * (lost[lag:] == lost[:-lag])
    if not weights.any():
        return np.eye(3)
    roots = np.sqrt(weights / weights.sum())[:, None]
    changes = ((frame.products[lag:] - frame.products[:-lag]).reshape(-1, 27) * roots).reshape(-1, 9)
    flat = MATCHINGS.reshape(-1, 9)
    errors = np.sum(flat @ (changes.T @ changes) * flat, 1) + LEAST_ERROR**2
    best = errors.argmin() if errors[0] > CLEARLY * errors.min() else 0

    # Readings that stay with the camera as it turns are stuck, or are those of a banking aircraft.
    unturned = np.sum(((frame.forces[lag:] - frame.forces[:-lag]) * roots) ** 2) + LEAST_ERROR**2
    right, down, _ = (MATCHINGS @ (frame.weights @ frame.forces)).T
    differences = np.angle(np.exp(4j * (_tilts(right, down) - _tilts(right, down)[best]))) / 4
    has_rival = best and ((errors < CLEARLY * errors[best]) & (np.abs(differences) > SAME_TILT)).any()
    matching: Array = MATCHINGS[best]
    return None if has_rival or errors[best] > CLEARLY * unturned else matching
