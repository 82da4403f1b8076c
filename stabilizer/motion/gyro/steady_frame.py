"""An accelerometer's readings in a frame that the gyro holds still. There, gravity hardly moves."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.ndimage import gaussian_filter1d

from ...core.geometry import Array
from ...telemetry.data import Samples
from .data import Gyro

TICK = 0.02  # seconds between the camera's poses
TICKS_IN_BLOCK = 5
BLOCK = TICK * TICKS_IN_BLOCK  # seconds between the averaged readings
STEP_SECONDS = 0.4  # the sigma of a Gaussian that takes out steps and vibration
CONTEXT = 12.0  # seconds of a log that are used before and after the clip
MAX_GAP = 0.1, 3  # in seconds, or else in the sensor's usual intervals
MAX_FORCE = 16  # times the median; a greater one is damage


@dataclass(frozen=True)
class SteadyFrame:
    """The camera at k ticks, and the smoothed readings in m blocks of them."""

    times: Array  # (k,) in seconds from the clip's first frame
    poses: Array  # (k, 3, 3): from the camera's axes to the frame's
    known: Array  # (k,) bool: whether the gyro followed the camera
    rates: Array  # (m, 3) in radians a second, on the frame's axes
    # (m, 3, 3, 3): each of the camera's axes (second) in the frame (first), times the force along each of
    # them (third). The trace over the last two is the force in the frame.
    products: Array
    axes: Array  # (m, 3, 3): the poses, smoothed alike
    forces: Array  # (m, 3): on the camera's own axes
    weights: Array  # (m,) up to 1; less near a gap or an end, where half a step is left in the average

    @classmethod
    def of(cls, rates: Samples, forces: Samples, gyro: Gyro, first: float, last: float) -> Self | None:
        """Around the clip's times `first` to `last`, with a usual force of 1. None if there is no force."""
        calibration = gyro.calibration
        blocks = int((last - first + 2 * CONTEXT) / BLOCK) + 1
        edges = first - CONTEXT + TICK * np.arange(blocks * TICKS_IN_BLOCK + 1)
        times, stamps = edges[:-1] + TICK / 2, calibration.sensor_times(edges)
        turning, known = _resampled(rates, stamps)
        is_in_clip = (edges[:-1] > first) & (edges[1:] < last)
        known &= gyro.covers(edges[:-1], edges[1:]) | ~is_in_clip
        turning = (turning - calibration.bias) @ calibration.axes.T * known[:, None]
        poses = _poses(turning * TICK)

        force, felt = _resampled(forces, stamps)
        sizes = np.linalg.norm(force, axis=1)
        felt &= known & (sizes > 0)
        if not felt.any():
            return None
        felt &= sizes < MAX_FORCE * np.median(sizes[felt])
        # Axes that are mirrored for the rates reverse a force, which leaves the horizon as it is.
        force = force @ calibration.axes.T * felt[:, None] / np.median(sizes[felt])
        shares = _smoothed(_in_blocks(felt).mean(1))

        def averaged(sums: Array) -> Array:
            means: Array = (_smoothed(sums).T / np.maximum(TICKS_IN_BLOCK * shares, 1e-6)).T
            return means

        return cls(
            times,
            poses,
            known,
            _smoothed(_in_blocks(np.einsum("kij,kj->ki", poses, turning)).mean(1)),
            averaged(np.einsum("mtij,mtk->mijk", _in_blocks(poses), _in_blocks(force))),
            averaged(_in_blocks(poses * felt[:, None, None]).sum(1)),
            averaged(_in_blocks(force).sum(1)),
            np.maximum(2 * shares - 1, 0) ** 4,
        )

    @property
    def block_times(self) -> Array:
        return self.times[TICKS_IN_BLOCK // 2 :: TICKS_IN_BLOCK]

    @property
    def block_poses(self) -> Array:
        return self.poses[TICKS_IN_BLOCK // 2 :: TICKS_IN_BLOCK]

    @property
    def lost(self) -> Array:
        """The share (m,) of each block in which the gyro did not follow the camera."""
        lost: Array = _in_blocks(~self.known).mean(1)
        return lost


def _resampled(samples: Samples, edges: Array) -> tuple[Array, Array]:
    """The mean reading (k, 3) between each of the `edges` and the next, and whether it is outside gaps."""
    bounds = np.unique(np.searchsorted(samples.times, edges))
    middles = (edges[1:] + edges[:-1]) / 2
    if len(bounds) < 3:
        return np.zeros((len(middles), 3)), np.zeros(len(middles), bool)
    counts, used, firsts = np.diff(bounds), slice(bounds[0], bounds[-1]), bounds[:-1] - bounds[0]
    times, values = ((np.add.reduceat(each[used], firsts).T / counts) for each in samples)
    intervals = np.diff(times)
    is_gap = np.pad(intervals > max(MAX_GAP[0], MAX_GAP[1] * np.median(intervals)), 1, constant_values=True)
    means = np.column_stack([np.interp(middles, times, each) for each in values])
    return means, ~is_gap[np.searchsorted(times, middles)]


def _poses(rotations: Array) -> Array:
    """The matrices (k, 3, 3) in the middle of each of a series of small `rotations` (k, 3)."""
    between = (rotations + np.roll(rotations, 1, 0)) / 2
    halves = np.cross(np.eye(3), between[:, None] / 2)
    poses = np.linalg.solve(np.eye(3) - halves, np.eye(3) + halves)  # Cayley's transform
    for lag in 2 ** np.arange(len(poses).bit_length()):  # a running product, by doubling
        poses[lag:] = poses[:-lag] @ poses[lag:]
    return poses


def _in_blocks(values: Array) -> Array:
    return values.reshape(-1, TICKS_IN_BLOCK, *values.shape[1:])


def _smoothed(blocks: Array) -> Array:
    smoothed: Array = gaussian_filter1d(blocks, STEP_SECONDS / BLOCK, 0, mode="constant")
    return smoothed
