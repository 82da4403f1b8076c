"""Fitting all of a calibration but its bias to single tracks, by robust Gauss-Newton steps."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.ndimage import median_filter

from ...core.geometry import Array
from ..gyro.calibration import Calibration
from ..lens.model import Lens, turns_of
from .record import Record, box_filtered
from .shake import Sample
from .starts import FOCAL_RANGE

# The unknowns. The focal length and the sensor's scale are logarithms; the projection and the exposure are
# signed squares, since that is how they act. SHIFT is the share of each turn that an optical stabilizer takes
# out, which is only tested for. The last three turn the axes.
OFFSET, DRIFT, FOCAL, PROJECTION, ACROSS, DOWN, EXPOSURE, SCALE, SHIFT = range(9)
SPREADS = np.array([0.05, 0.002, 1, 0.7, 0.03, 0.03, 0.02**2, 1, 1, 0.1, 0.1, 0.1])  # of their priors
LOWEST = np.array([-np.inf, -0.005, np.log(FOCAL_RANGE[0]), -0.4, -0.1, -0.1, 0, -40, 0, -1, -1, -1])
HIGHEST = np.array([np.inf, 0.005, np.log(FOCAL_RANGE[1]), 1.2, 0.1, 0.1, 0.05**2, 40, 0, 1, 1, 1])
SIGNIFICANT = 3.0  # standard errors
MARGIN = 0.2  # seconds of the log around the pictures
TABLE_RATES, OVERSAMPLING = (1000, 4000), 8  # hertz, and in the sensor's own rate
NOISE_QUANTILE, TOLERANCE_PER_NOISE, MIN_TOLERANCE = 0.25, 4.0, 0.03  # the last in units
NOISE_PICTURES = 15
CLUSTER = 4  # pictures whose errors go together
CONVERGED = 0.5  # the squared length of a step, in standard errors
PROFILE_TOLERANCE = 0.03  # of the focal length


class Estimate(NamedTuple):
    value: float
    error: float  # one standard error

    def differs(self, plain: float, tolerance: float = 0.0) -> bool:
        return abs(self.value - plain) > max(SIGNIFICANT * self.error, tolerance)


class Adjustment:
    """A calibration that is being fitted to the accelerations of a `sample`, each at its own row's time.

    The tolerance closes in on the best quarter of the tracks, so the fit ends on whichever layer the sensor
    explains best.
    """

    def __init__(
        self, record: Record, sample: Sample, start: Calibration, extent: Array, profile: Lens | None
    ) -> None:
        self.sample, self._extent, self._profile = sample, extent, profile
        self._pivot = float(sample.times[1].mean())
        self._table = _Table(record, start.sensor_times(sample.times))
        self._accelerations = sample.accelerations()
        scale = np.linalg.norm(start.axes[0])
        self._axes, readout = start.axes / scale, start.readout * start.row_direction
        offset, projection = start.offset + start.drift * self._pivot, start.lens.projection
        self._values = np.zeros(len(SPREADS))
        self._values[:ACROSS] = offset, start.drift, np.log(start.lens.focal), projection * abs(projection)
        self._values[ACROSS:SHIFT] = readout.real, readout.imag, start.exposure**2, np.log(scale)
        self._plain = np.zeros(len(SPREADS))
        self._plain[[OFFSET, PROJECTION, SCALE]] = offset, 1, np.log(scale)
        self._plain[FOCAL] = np.log((profile or start.lens).focal)
        self._free = np.ones(len(SPREADS), bool)
        self._free[[PROJECTION, SCALE, SHIFT]] = not profile, not np.isclose(scale, 1), False
        self._free[[ACROSS, DOWN, EXPOSURE]] = not record.of_picture
        self._possible = self._free.copy()
        self._linearise()

    @property
    def calibration(self) -> Calibration:
        values = self._values.tolist()
        along = ACROSS if abs(values[ACROSS]) > abs(values[DOWN]) else DOWN
        return Calibration(
            offset=values[OFFSET] - values[DRIFT] * self._pivot,
            drift=values[DRIFT],
            axes=self._axes * np.exp(values[SCALE]),
            bias=np.zeros(3),
            lens=self._lens(self._values),
            readout=abs(values[along]),
            row_direction=(1 + 0j if along == ACROSS else 1j) * (-1 if values[along] < 0 else 1),
            exposure=values[EXPOSURE] ** 0.5,
            score=0.0,
        )

    def descend(self, steps: int) -> None:
        for _ in range(steps):
            step = self._step(self._free)
            blocked = ((self._values <= LOWEST) & (step < 0)) | ((self._values >= HIGHEST) & (step > 0))
            step = self._step(self._free & ~blocked) if blocked.any() else step
            step /= max(np.abs(step / SPREADS).max() / 2, 1)
            length = step @ self._normal @ step
            self._values = (self._values + step).clip(LOWEST, HIGHEST)
            left, _, right = np.linalg.svd(self._axes + np.cross(self._values[-3:], self._axes.T).T)
            self._axes, self._values[-3:] = left @ right, 0
            self._linearise()
            if length < CONVERGED:
                break

    def simplify(self) -> None:
        """Hold at its plain value each unknown that the tracks do not show to differ from that."""
        minor = ACROSS if abs(self._values[ACROSS]) <= abs(self._values[DOWN]) else DOWN
        tolerances = {DRIFT: 0, PROJECTION: 0.02, ACROSS: 5e-4, DOWN: 5e-4, EXPOSURE: 0, minor: np.inf}
        for unknown, tolerance in (
            tolerances | ({FOCAL: PROFILE_TOLERANCE} if self._profile else {})
        ).items():
            if not self.estimate(unknown).differs(self._plain[unknown], tolerance):
                self._free[unknown] = False
        self._values = np.where(self._possible & ~self._free, self._plain, self._values)
        self._linearise()

    def estimate(self, unknown: int) -> Estimate:
        """Where one more step would take an unknown, if it and all that were ever free were so."""
        free = self._possible | (np.arange(len(SPREADS)) == unknown)
        gains = self._inverse(free)[unknown]
        # A sandwich estimate, since the errors of one picture's tracks are anything but independent.
        clusters = np.add.reduceat(self._gradients, np.arange(0, len(self._gradients), CLUSTER))
        variance = (
            2 * np.square((clusters - clusters.mean(0)) @ gains).sum() + np.square(gains / SPREADS).sum()
        )
        return Estimate(self._values[unknown] + self._step(free)[unknown], np.sqrt(variance))

    def predicted_moves(self, sample: Sample) -> Array:
        """Those of other tracks of the same pictures."""
        angles, _ = self._table.at(self._sensor_times(sample), self._values[EXPOSURE] ** 0.5)
        return sample.predicted_moves(self._lens(self._values), angles @ self.calibration.axes.T)

    def _sensor_times(self, sample: Sample) -> Array:
        times = sample.row_times(complex(*self._values[[ACROSS, DOWN]] / self._extent))
        sensor_times: Array = times + self._values[OFFSET] + self._values[DRIFT] * (times - self._pivot)
        return sensor_times

    def _lens(self, values: Array) -> Lens:
        focal, square = float(np.exp(values[FOCAL])), float(values[PROJECTION])
        if not self._profile:
            return Lens(focal, float(np.sign(square)) * abs(square) ** 0.5)
        if values[FOCAL] == self._plain[FOCAL]:
            return self._profile
        return replace(self._profile, focal=focal, centre=self._profile.centre * focal / self._profile.focal)

    def _linearise(self) -> None:
        sample, values, points = self.sample, self._values, self.sample.positions[1]
        lens, axes, times = self._lens(values), self.calibration.axes.T, self._sensor_times(sample)
        angles, rates = self._table.at(times, values[EXPOSURE] ** 0.5)
        residuals = self._accelerations - sample.accelerations(sample.predicted_moves(lens, angles @ axes))
        errors = np.abs(residuals)
        noise = np.sort(errors)[:, int(NOISE_QUANTILE * errors.shape[1])]
        tolerances = TOLERANCE_PER_NOISE * median_filter(noise, NOISE_PICTURES)[:, None] + MIN_TOLERANCE
        self.cost = float(np.log(tolerances**2 + errors**2).mean())
        self.closeness = 1 / (1 + (errors / tolerances) ** 2)  # Geman and McClure's weight is its square

        def shake(angles: Array) -> Array:
            changes = (angles[::2] - angles[1]).reshape(2, len(points), -1)
            return np.asarray(sample.accelerations(changes).reshape(-1, 3) @ axes).reshape(*points.shape, 3)

        longer = values[EXPOSURE] + (2 / self._table.rate) ** 2 * 2
        rotations, nudge = shake(angles), 1e-3
        blurring = (shake(self._table.at(times, longer**0.5)[0]) - rotations) / (longer - values[EXPOSURE])
        turning = [np.cross(axis, rotations) for axis in np.eye(3)]
        flow, sooner, blurred, *turned = lens.flow(
            points, np.stack([rotations, shake(rates), blurring, *turning])
        )
        lenses = (self._lens(values + nudge * np.eye(len(values))[each]) for each in (FOCAL, PROJECTION))
        columns = [
            sooner,
            sooner * (sample.times[1, :, None] - self._pivot),
            *((each.flow(points, rotations) - flow) / nudge for each in lenses),
            sooner * points.real / self._extent[0],
            sooner * points.imag / self._extent[1],
            blurred,
            flow,
            -lens.focal * turns_of(rotations),
            *turned,
            residuals,
        ]
        weighted = np.ascontiguousarray(np.stack(columns, 1) * (self.closeness / tolerances)[:, None]).view(
            float
        )
        products = weighted @ weighted.swapaxes(1, 2)
        self._normal, self._gradients = products.sum(0)[:-1, :-1], products[:, -1, :-1]

    def _inverse(self, free: Array) -> Array:
        scales = np.outer(SPREADS * free, SPREADS * free)
        inverse: Array = np.linalg.inv(self._normal * scales + np.eye(len(free))) * scales
        return inverse

    def _step(self, free: Array) -> Array:
        step: Array = self._inverse(free) @ (
            self._gradients.sum(0) + (self._plain - self._values) / SPREADS**2
        )
        return step


class _Table:
    """The sensor's summed angles around some pictures, at even times that are close enough to interpolate."""

    def __init__(self, record: Record, times: Array) -> None:
        """`times` (3, n) are the sensor's, of pictures in order and of their neighbours."""
        self.rate = float(np.clip(OVERSAMPLING / record.interval, *TABLE_RATES))
        breaks = np.flatnonzero(times[0, 1:] - times[2, :-1] > 2 * MARGIN) + 1
        parts: list[Array] = []
        origins = []
        for run in np.split(times, breaks, 1):
            origins += [run[0, 0] - MARGIN - sum(map(len, parts)) / self.rate] * run.shape[1]
            parts.append(record.angles(np.arange(run[0, 0] - MARGIN, run[2, -1] + MARGIN, 1 / self.rate)))
        self._origins, self._angles = np.array(origins)[:, None], np.concatenate(parts)

    def at(self, times: Array, exposure: float) -> tuple[Array, Array]:
        """The angles and the rates (3, n, points, 3) at `times` near those pictures', under an exposure."""
        angles = box_filtered(self._angles, np.hypot(exposure * self.rate, 1))
        places = ((times - self._origins) * self.rate).clip(0, len(angles) - 2)
        whole = places.astype(int)
        before = angles.take(whole, 0)
        changes = angles.take(whole + 1, 0) - before
        return before + changes * (places - whole)[..., None], changes * self.rate
