"""The tilt of every picture of a shot, from sparse evidence and the tracked roll.

The tracked roll is precise from picture to picture, but drifts. So the tilt is that roll plus a slow offset,
which is fitted to the evidence by robust least squares. The offset is a random walk. It also moves with a
pan, at a rate that is fitted too: a camera that looks up or down sees the scene turn as it pans.
"""

import numpy as np
from scipy.linalg import solveh_banded
from scipy.ndimage import gaussian_filter1d

from ...core.geometry import DEGREE, LONG_SIDE, Array
from ..data import CameraFit, MotionData
from ..gyro.data import Gyro

# Standard deviations of random walks.
DRIFT = 0.4 * DEGREE  # of the offset in a second
TRAVEL_DRIFT = 2.0 * DEGREE  # and while the scene moves by a frame's long side
LOST_DRIFT = 15 * DEGREE  # and in a second of unknown steps
PAN_TURN = 20 * DEGREE  # of the scene in a pan by the long side, at the start of a shot
PAN_TURN_DRIFT = 2 * DEGREE  # of that, in a second
PAN_SECONDS = 0.3  # the Gaussian's sigma that tells a pan from shake
USUAL_SPREAD = 10 * DEGREE  # of a second's tilt around the shot's usual one, which holds it where no lines do

TOLERANCES = np.array([32, 16, 8, 4, 2, 2, 2]) * DEGREE  # of the evidence, in each round of the fit
MIN_AGREEMENT = 0.7  # of the evidence's weight
MIN_COVERAGE = 0.3  # of the pictures, which must each have evidence that agrees
MIN_WEIGHT, NEAR_SECONDS = 0.6 / DEGREE**2, 1.0  # so much of it, and so near
FULL_COVERAGE = 0.9  # of a shot's pictures; with gravity in so many, its lines are not needed
MAX_LEVELLED, UNLEVELLED = 42 * DEGREE, 70 * DEGREE  # between these rolls, the levelling falls to none


def shot_tilt(motion: MotionData, fit: CameraFit, shot: range) -> Array | None:
    """The angle (len(shot),) of the world's horizontal in each upright picture, quick shake included.

    It is in radians, and positive is clockwise on screen. Gravity decides where the fit's gyro has it, and
    lines elsewhere. None if neither was measured, or the evidence is too little.
    """
    pictures, between = slice(shot.start, shot.stop), slice(shot.start, shot.stop - 1)
    evidence = np.zeros((len(shot), 2)) if motion.tilt_evidence is None else motion.tilt_evidence[pictures]
    if fit.guide.gyro and fit.guide.gyro.tilts is not None:
        gravity = _to_be_levelled(fit.guide.gyro.tilts[pictures, :2])
        # Lines that are not needed do not count either, so that it is the same whether they were measured.
        has_gravity = gravity[:, 1:] > 0
        evidence = np.where(has_gravity | (has_gravity.mean() >= FULL_COVERAGE), gravity, evidence)
    known = fit.tracked[between] & ~fit.hidden[between]
    return fused_tilt(evidence, motion.times[pictures], fit.steps[between], known)


def has_tilts(motion: MotionData, gyro: Gyro | None) -> bool:
    """Whether the lines were measured, or else that `gyro` has gravity for nearly all of each shot."""
    if motion.tilt_evidence is not None:
        return True
    if gyro is None or gyro.tilts is None:
        return False
    shots = np.split(gyro.tilts[:, 1] > 0, motion.fit.cuts)
    return all(shot.mean() >= FULL_COVERAGE for shot in shots)


def _to_be_levelled(gravity: Array) -> Array:
    """A shot's evidence (n, 2) from gravity, which unlike lines can show any roll.

    A shot that was filmed on its side or upside down stays so, and a roll that no crop can take is let go.
    """
    tilts, weights = gravity.T
    quarters = np.round(np.angle(weights @ np.exp(2j * tilts)) / np.pi)
    tilts = np.angle(np.exp(2j * tilts - 1j * np.pi * quarters)) / 2
    sizes = np.interp(np.abs(tilts), (0, MAX_LEVELLED, UNLEVELLED), (0, MAX_LEVELLED, 0))
    return np.column_stack([np.copysign(sizes, tilts), weights])


def fused_tilt(evidence: Array, times: Array, steps: Array, known: Array) -> Array | None:
    """`shot_tilt` from evidence (n, 2), the pictures' times (n,), and steps (n - 1, 2) that are `known`."""
    measured, weights = evidence.T
    if weights.sum() < MIN_WEIGHT:
        return None
    usual = np.quantile(measured, 0.5, weights=weights, method="inverted_cdf")
    slopes, shifts = (steps * known[:, None]).T
    roll = np.append(0, np.cumsum(np.angle(1 + slopes)))
    intervals = np.diff(times)
    walk = _walk(shifts * np.exp(-1j * usual) / LONG_SIDE, intervals, known)
    pull = np.append(intervals, 0) / USUAL_SPREAD**2

    tilt = np.full(len(times), usual)
    for tolerance in TOLERANCES:
        trusted = weights / (1 + ((measured - tilt) / tolerance) ** 2) ** 2
        bands, sums = walk.copy(), np.zeros(2 * len(times))
        bands[0, ::2] += trusted + pull
        sums[::2] = trusted * (measured - roll) + pull * (usual - roll)
        tilt = roll + solveh_banded(bands, sums, lower=True, check_finite=False)[::2]
    agreeing = weights * (np.abs(measured - tilt) < TOLERANCES[-1])
    so_far = np.append(0, np.cumsum(agreeing))
    before, after = so_far[np.searchsorted(times, [times - NEAR_SECONDS, times + NEAR_SECONDS])]
    is_covered = np.mean(after - before >= MIN_WEIGHT) >= MIN_COVERAGE
    return tilt if is_covered and agreeing.sum() >= MIN_AGREEMENT * weights.sum() else None


def _walk(shifts: Array, intervals: Array, known: Array) -> Array:
    """The lower bands (3, 2 n) of the normal equations that join each picture's two unknowns to the next's.

    Those are its offset, and the scene's turn in a pan. `shifts` (n - 1,) are level, and in long sides.
    """
    bands = np.zeros((3, len(shifts) + 1, 2))
    bands[0, 0, 1] = 1 / PAN_TURN**2
    if len(shifts):
        travel = gaussian_filter1d(shifts, min(PAN_SECONDS / intervals.mean(), len(shifts)))
        pan = travel.real
        stiffness = 1 / (
            np.where(known, DRIFT, LOST_DRIFT) ** 2 * intervals + TRAVEL_DRIFT**2 * np.abs(travel)
        )
        turn_stiffness = 1 / (PAN_TURN_DRIFT**2 * intervals)
        # Each step costs stiffness (next offset - offset - pan turn)² + turn_stiffness (next turn - turn)².
        bands[0, :-1] += np.c_[stiffness, stiffness * pan**2 + turn_stiffness]
        bands[0, 1:] += np.c_[stiffness, turn_stiffness]
        bands[1, :-1] = np.c_[stiffness * pan, -stiffness * pan]
        bands[2, :-1] = -np.c_[stiffness, turn_stiffness]
    return bands.reshape(3, -1)
