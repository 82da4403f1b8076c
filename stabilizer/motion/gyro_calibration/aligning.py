"""Bringing a calibrated sensor's record onto the clip's clock and the camera's axes."""

from dataclasses import replace
from math import ceil

import numpy as np
from scipy.ndimage import uniform_filter1d

from ...core.geometry import Array, axis_of
from ...core.timing import runs_where
from ...telemetry.data import Telemetry
from ..chunks import CHUNK
from ..data import MotionData
from ..gyro.calibration import Calibration
from ..gyro.data import Gyro
from ..lens.model import turns_of
from .agreement import MIN_SHAKE, Agreement, window_of
from .record import Record, box_filtered
from .sampling import Stretch

SPARE = 0.6  # seconds before and after the motion
RATES = 240, 1000  # hertz. Between them it is twice the sensor's, so that a spline keeps a buzz's size
FINENESS = 4  # samples in an interval, for the exposure's filter
BLOCK = 1 << 14  # intervals
LARGEST_ROTATION = 3.0  # radians in an interval
SUSPECT = 0.5  # of the sensor's shake: where the fit leaves more of its power, the layers are asked


def aligned(telemetry: Telemetry, calibration: Calibration, motion: MotionData) -> Gyro:
    """The camera's rotation throughout the motion, by a record that `calibration` is of."""
    first, last = motion.times[0] - SPARE, motion.times[-1] + SPARE
    if len(telemetry.rates.times) < 2:
        return Gyro(calibration, float(first), 1 / RATES[0], np.zeros((1, 3), np.float32), np.zeros(1, bool))
    record = Record(telemetry)
    interval = 1 / float(np.clip(round(2 / record.interval), *RATES))
    ends = (np.array([record.start, record.end]) - calibration.offset) / (1 + calibration.drift)
    start, end = ends.clip(first, last).tolist()
    count = max(ceil((end - start) / interval), 1)
    rotations, known = np.empty((count, 3), np.float32), np.empty(count, bool)
    for at in range(0, count, BLOCK):
        edges = start + interval * np.arange(at, min(at + BLOCK, count) + 1)
        rotations[at : at + BLOCK], known[at : at + BLOCK] = _rotations(record, calibration, edges)

    gyro = Gyro(calibration, start, interval, rotations, known)
    known = known.copy()
    for run in runs_where(_contradicted(gyro, motion)):
        since = motion.times[run.start - 1] if run.start > 1 else start
        until = motion.times[run.stop] if run.stop < len(motion) - 1 else end + interval
        known[max(int((since - start) / interval), 0) : max(ceil((until - start) / interval), 0)] = False
    rotations[~known] = 0
    return replace(gyro, known=known)


def _rotations(record: Record, calibration: Calibration, edges: Array) -> tuple[Array, Array]:
    """The camera's rotations (k, 3) between even `edges` (k + 1,), and whether each is known."""
    edges = calibration.sensor_times(edges)
    fineness = FINENESS if calibration.exposure else 1
    step = (edges[1] - edges[0]) / fineness
    margin = ceil(calibration.exposure / step) + 1
    angles = record.angles(edges[0] + step * np.arange(-margin, fineness * (len(edges) - 1) + margin + 1))
    angles = box_filtered(angles, np.hypot(calibration.exposure / step, 1))[margin:-margin:fineness]
    rotations = (np.diff(angles, axis=0) - calibration.bias * step * fineness) @ calibration.axes.T
    known = record.covers(edges[:-1] + step / 100, edges[1:] - step / 100)
    known &= np.abs(rotations).max(1) < LARGEST_ROTATION
    return rotations * known[:, None], known


def _contradicted(gyro: Gyro, motion: MotionData) -> Array:
    """The pictures (n,) whose tracks contradict the gyro. Only those are read in which the fit does."""
    calibration, window = gyro.calibration, window_of(motion.interval)
    direction, extent = calibration.row_direction, motion.geometry.extent
    delays = calibration.readout * direction / extent[axis_of(direction)]
    contradicted = np.zeros(len(motion), bool)
    for first in range(0, len(motion), 2 * CHUNK):
        pictures = range(max(first - window, 1), min(first + 2 * CHUNK + window, len(motion) - 1))
        if len(pictures) < window // 2 or not _is_suspect(gyro, motion, pictures, window):
            continue
        sample = Stretch.read(motion, pictures).sample
        moves = sample.predicted_moves(calibration.lens, gyro.angles(sample.row_times(delays)))
        usable = gyro.covers(sample.times[0], sample.times[2]) & motion.fit.tracked[pictures]
        contradicted[pictures] |= Agreement.of(sample.within(usable), moves, motion.interval).contradicted()
    return contradicted


def _is_suspect(gyro: Gyro, motion: MotionData, pictures: range, window: int) -> bool:
    """Whether the fitted steps lack the gyro's shake anywhere among these pictures."""
    steps = slice(pictures.start - 1, pictures.stop)
    times = motion.times[pictures.start - 1 : pictures.stop + 1]
    gain = gyro.calibration.lens.mean_gains(motion.geometry.extent).mean()
    sensed = gain * turns_of(np.diff(gyro.angles(times), 2, axis=0))
    tracked = motion.fit.tracked[steps] & gyro.covers(times[:-1], times[1:])
    shakes = np.abs([sensed, sensed - np.diff(motion.fit.steps[steps, 1])]) * (tracked[1:] & tracked[:-1])
    power, left = uniform_filter1d(shakes**2, window)
    return bool(((left > SUSPECT * power) & (power > MIN_SHAKE**2 / 2)).any())
