"""Fitting all of a calibration but its bias to single tracks, by robust Gauss-Newton steps."""

from dataclasses import replace
from typing import NamedTuple, Self

import numpy as np

from ...core.geometry import Array
from ..gyro.calibration import SQUARE_AXES, Calibration
from ..lens.model import RECTILINEAR, Lens, turns_of
from .record import Record, box_filtered
from .sampling import Sample, closeness_of
from .starts import FOCAL_RANGE
from .stretches import MIN_PICTURES
from .table import AngleTable

# The unknowns. The focal length is a logarithm. The projection and the exposure are signed squares, since
# that is how they act.
OFFSET, DRIFT, FOCAL, PROJECTION, ACROSS, DOWN, EXPOSURE = range(7)
# These are only tested for: an excess gain in roll, and about the axis with the least shake; the share of
# each turn that a stabilizer shifts out; and the rates at which one lets the picture catch up with a turn.
ROLL, WEAKEST, SHIFT, PAN_SWAY, TILT_SWAY = range(7, 12)
AXES = slice(12, 15)
SPREADS = np.array([0.05, 0.002, 1, 0.7, 0.03, 0.03, 0.02**2, 100, 100, 1, 100, 100, 0.1, 0.1, 0.1])  # priors
LIMITS = {DRIFT: (-0.005, 0.005), FOCAL: np.log(FOCAL_RANGE), PROJECTION: (-0.4, 1.2), EXPOSURE: (0, np.inf)}
LOWEST, HIGHEST = np.array([LIMITS.get(each, (-np.inf, np.inf)) for each in range(len(SPREADS))]).T
SIGNIFICANT = 3.0  # standard errors
SWAY_PICTURES = 21  # a pan that lasts longer passes through any stabilizer
CLUSTER = 4  # pictures whose errors go together
ERROR_FACTOR = 2.0  # for a variance: weights that follow the errors hide some of them
CONVERGED = 0.5  # the squared length of a step, in standard errors
STRIDE = 4  # one of so many sampled tracks is fitted
MIN_READOUT = 5e-4  # seconds
LARGE_ROLL = 0.08  # of the sensor's power
PROFILE_TOLERANCE = 0.03  # of the focal length


class Estimate(NamedTuple):
    """How far a number is from its plain value."""

    change: float
    error: float  # one standard error

    def exceeds(self, tolerance: float) -> bool:
        return bool(abs(self.change) > max(SIGNIFICANT * self.error, tolerance))


class GyroFit:
    """A calibration that is being fitted to accelerations, each track at its own row's time.

    The tolerance closes in on the best quarter of the tracks, so the fit ends on whichever layer the sensor
    explains best. Of a `stated` calibration, only the lens is fitted.
    """

    @classmethod
    def of(
        cls,
        record: Record,
        whole: Sample,
        start: Calibration,
        extent: Array,
        profile: Lens | None,
        stated: bool = False,
    ) -> Self | None:
        """The fit to those pictures that the log covers, or None if they are too few."""
        times, half = start.sensor_times(whole.times), (start.readout + start.exposure) / 2
        whole = whole.within(record.covers(times[0] - half, times[2] + half))
        is_enough = whole.tracked[:, 0].sum() >= MIN_PICTURES
        return cls(record, whole, start, extent, profile, stated) if is_enough else None

    def __init__(
        self,
        record: Record,
        whole: Sample,
        start: Calibration,
        extent: Array,
        profile: Lens | None,
        stated: bool,
    ) -> None:
        self.whole, tracked = whole, whole.where(whole.tracked[:, 0])
        self.profile, self.stated, self._extent = profile, stated, extent
        self._pivot = float(tracked.times[1].mean())
        self._table = AngleTable(record, start.sensor_times(tracked.times))
        self.buzz = self._table.buzz
        self._scale = np.linalg.norm(start.axes[0])
        self._axes, readout = start.axes / self._scale, start.readout * start.row_direction
        offset, projection = start.offset + start.drift * self._pivot, start.lens.projection
        self._values, self._plain = np.zeros((2, len(SPREADS)))
        self._values[:ACROSS] = offset, start.drift, np.log(start.lens.focal), projection * abs(projection)
        self._values[ACROSS:ROLL] = readout.real, readout.imag, start.exposure**2
        self._plain[[OFFSET, FOCAL]] = offset, np.log((profile or start.lens).focal)
        self._plain[PROJECTION] = self._values[PROJECTION] if stated else RECTILINEAR
        self._possible = np.full(len(SPREADS), not stated)
        self._possible[[FOCAL, PROJECTION]] = True, not profile
        self._possible[ROLL : AXES.start] = False
        self._possible[[ACROSS, DOWN, EXPOSURE]] = not record.of_picture
        self._free = self._possible.copy()
        self._highest = HIGHEST.copy()
        self._highest[EXPOSURE] = self._table.interval**2
        # A large layer that does not shake would draw the fit to ever shorter lenses, which explain it too.
        self._scene = tracked.narrowed(np.abs(self._errors(tracked)))
        self.sample = self._scene.where(np.s_[:], STRIDE)
        self._accelerations = self.sample.accelerations()
        self._linearise()

    @property
    def calibration(self) -> Calibration:
        values = self._values.tolist()
        along = ACROSS if abs(values[ACROSS]) > abs(values[DOWN]) else DOWN
        return Calibration(
            offset=values[OFFSET] - values[DRIFT] * self._pivot,
            drift=values[DRIFT],
            axes=self._axes * self._scale,
            bias=np.zeros(3),
            lens=self._lens(self._values),
            readout=abs(values[along]),
            row_direction=(1 + 0j if along == ACROSS else 1j) * (-1 if values[along] < 0 else 1),
            exposure=values[EXPOSURE] ** 0.5,
            score=0.0,
        )

    def descended(self, steps: int) -> Self:
        """After at most so many steps."""
        for _ in range(steps):
            step = self._step(self._free)
            blocked = ((self._values <= LOWEST) & (step < 0)) | ((self._values >= self._highest) & (step > 0))
            step = self._step(self._free & ~blocked) if blocked.any() else step
            step /= max(np.abs(step / SPREADS).max() / 2, 1)
            length = step @ self._normal @ step
            self._values = (self._values + step).clip(LOWEST, self._highest)
            self._linearise()
            if length < CONVERGED:
                break
        return self

    def simplified(self) -> Self:
        """With each unknown held at its plain value, unless the tracks show that it differs."""
        weakest = self.estimate(WEAKEST)
        if not self.stated and weakest.change < -1 - SIGNIFICANT * weakest.error:
            # There was too little shake about that axis for the first guess to tell a mirror.
            self._axes -= 2 * np.outer(self._weakest, self._weakest @ self._axes)
            self._linearise()
            self.descended(3)
        tolerances = {DRIFT: 0.0, PROJECTION: 0.02, ACROSS: MIN_READOUT, DOWN: MIN_READOUT}
        tolerances[min(ACROSS, DOWN, key=lambda each: abs(self._values[each]))] = np.inf
        tolerances |= dict.fromkeys(range(AXES.start, AXES.stop), 0.0)
        if not self.buzz:
            # An exposure also smooths the sensor's noise, so it must explain more than all that is left.
            variance = self._inverse(self._possible)[EXPOSURE, EXPOSURE]
            tolerances[EXPOSURE] = np.sqrt(self._unexplained * variance)
        if self.profile or self.stated:
            tolerances[FOCAL] = PROFILE_TOLERANCE
        for unknown, tolerance in tolerances.items():
            self._free[unknown] &= self.estimate(unknown).exceeds(tolerance)
        self._values = np.where(self._possible & ~self._free, self._plain, self._values)
        self._linearise()
        return self

    def estimate(self, unknown: int) -> Estimate:
        """Where one more step would take an unknown, if it and all that may be were free."""
        free = self._possible | (np.arange(len(SPREADS)) == unknown)
        gains, step = self._inverse(free)[unknown], self._step(free)
        # A sandwich estimate, since the errors of one picture's tracks are anything but independent.
        pulls = (self._gradients - self._normals @ step) @ gains
        clusters = np.add.reduceat(pulls, np.arange(0, len(pulls), CLUSTER))
        variance = ERROR_FACTOR * np.square(clusters).sum() + np.square(gains / SPREADS).sum()
        return Estimate((self._values + step - self._plain)[unknown], np.sqrt(variance))

    def rolls(self) -> bool:
        """Whether the sensor's roll is more than its noise, which no picture shows."""
        is_large = self._powers[2, 2] > LARGE_ROLL * np.trace(self._powers)
        return bool(is_large or self._normal[ROLL, ROLL] > self._unexplained)

    def predicted_moves(self, sample: Sample) -> Array:
        """Those of the `whole` sample's tracks, or of a part. They are 0 in a picture that is not tracked."""
        tracked, moves = sample.where(sample.tracked[:, 0]), np.zeros_like(sample.positions[1:])
        angles, _ = self._table.at(self._sensor_times(tracked), self._values[EXPOSURE] ** 0.5)
        moves[:, sample.tracked[:, 0]] = tracked.predicted_moves(
            self._lens(self._values), angles @ self.calibration.axes.T
        )
        return moves

    def rigid_misfit(self) -> float:
        """What is left of whole pictures' shake, in which the errors of tracking a ripple average out."""
        errors = self._errors(self._scene)
        weights = closeness_of(np.abs(errors))[0] ** 2
        return float(np.abs(np.average(errors, 1, weights)).mean())

    def _errors(self, sample: Sample) -> Array:
        errors: Array = sample.accelerations() - sample.accelerations(self.predicted_moves(sample))
        return errors

    def _sensor_times(self, sample: Sample) -> Array:
        times = sample.row_times(complex(*self._values[[ACROSS, DOWN]] / self._extent))
        sensor_times: Array = times + self._values[OFFSET] + self._values[DRIFT] * (times - self._pivot)
        return sensor_times

    def _lens(self, values: Array) -> Lens:
        focal, square = float(np.exp(values[FOCAL])), float(values[PROJECTION])
        if not self.profile:
            return Lens(focal, float(np.sign(square)) * abs(square) ** 0.5)
        if values[FOCAL] == self._plain[FOCAL]:
            return self.profile
        return replace(self.profile, focal=focal, centre=self.profile.centre * focal / self.profile.focal)

    def _turn_axes(self) -> None:
        """Move their unknowns into the axes. The plain values turn them square to the camera."""
        left, _, right = np.linalg.svd(self._axes + np.cross(self._values[AXES], self._axes.T).T)
        self._axes, self._values[AXES] = left @ right, 0
        turn = SQUARE_AXES[(SQUARE_AXES * self._axes).sum((1, 2)).argmax()] @ self._axes.T
        self._plain[AXES] = (turn - turn.T)[[2, 0, 1], [1, 2, 0]] / (np.trace(turn) - 1)

    def _linearise(self) -> None:
        self._turn_axes()
        sample, values, points = self.sample, self._values, self.sample.positions[1]
        lens, axes, times = self._lens(values), self.calibration.axes.T, self._sensor_times(sample)
        angles, rates = self._table.at(times, values[EXPOSURE] ** 0.5)
        residuals = self._accelerations - sample.accelerations(sample.predicted_moves(lens, angles @ axes))
        self.closeness, tolerances = closeness_of(np.abs(residuals))
        self.cost = float(np.log(tolerances**2 / self.closeness).mean())

        def shake(angles: Array) -> Array:
            return np.tensordot(sample.shake(angles), axes, 1)

        longer = values[EXPOSURE] + (2 / self._table.rate) ** 2 * 2
        rotations, nudge = shake(angles), 1e-3
        blurring = (shake(self._table.at(times, longer**0.5)[0]) - rotations) / (longer - values[EXPOSURE])
        steps = (angles[2] - angles[0]) @ axes / 2
        steps -= box_filtered(steps.mean(1, keepdims=True), SWAY_PICTURES)
        sway = lens.focal * turns_of(steps) * self._table.interval
        turning = [np.cross(axis, rotations) for axis in np.eye(3)]
        self._powers = np.tensordot(rotations, rotations, ((0, 1), (0, 1)))
        self._weakest = np.linalg.eigh(self._powers)[1][:, 0]
        least = rotations @ np.outer(self._weakest, self._weakest)
        flow, sooner, blurred, weakest, *turned = lens.flow(
            points, np.stack([rotations, shake(rates), blurring, least, *turning])
        )
        lenses = (self._lens(values + nudge * np.eye(len(values))[each]) for each in (FOCAL, PROJECTION))
        columns = [
            sooner,
            sooner * (sample.times[1, :, None] - self._pivot),
            *((each.flow(points, rotations) - flow) / nudge for each in lenses),
            sooner * points.real / self._extent[0],
            sooner * points.imag / self._extent[1],
            blurred,
            -1j * points * rotations[..., 2],
            weakest,
            -lens.focal * turns_of(rotations),
            sway.real,
            1j * sway.imag,
            *turned,
            residuals,
        ]
        weighted = np.ascontiguousarray(np.stack(columns, 1) * (self.closeness / tolerances)[:, None]).view(
            float
        )
        products = weighted @ weighted.swapaxes(1, 2)
        self._normals, self._gradients = products[:, :-1, :-1], products[:, -1, :-1]
        self._normal, self._unexplained = self._normals.sum(0), products[:, -1, -1].sum()

    def _inverse(self, free: Array) -> Array:
        scales = np.outer(SPREADS * free, SPREADS * free)
        inverse: Array = np.linalg.inv(self._normal * scales + np.eye(len(free))) * scales
        return inverse

    def _step(self, free: Array) -> Array:
        step: Array = self._inverse(free) @ (
            self._gradients.sum(0) + (self._plain - self._values) / SPREADS**2
        )
        return step
