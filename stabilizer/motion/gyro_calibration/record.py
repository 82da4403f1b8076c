"""A sensor's uneven rates as summed angles at any times, and where those can be relied on."""

import numpy as np
from scipy.ndimage import correlate1d, map_coordinates, uniform_filter1d
from scipy.special import sici

from ...core.geometry import Array
from ...telemetry.data import Telemetry

REACH = 12  # samples on each side that the band-limited integral takes in
GAP_FACTOR, GAP_EXCESS = 1.5, 0.008  # a gap lasts this many intervals, and these seconds more
BRIDGED = 0.05  # seconds of a gap over which the rates can be roughly guessed
MIN_FULL_SCALE = 0.25  # radians a second
MIN_SATURATED = 6  # samples at the very same extreme, which chance does not give
BUZZ_SHARE = 0.03  # of the shake's power
TYPICAL_AMONG = 4096  # intervals


class Record:
    """A `Telemetry` of at least two samples. A call costs only as much as the time that it spans."""

    def __init__(self, telemetry: Telemetry) -> None:
        self.times, self._rates = telemetry.rates
        self.of_picture = telemetry.of_picture
        stride = len(self.times) // TYPICAL_AMONG + 1
        self.interval = float(np.median(self.times[1::stride] - self.times[:-1:stride]))
        self._longest = GAP_FACTOR * self.interval + GAP_EXCESS
        self._slack = (0.75 if self.of_picture else 0.5) * self.interval
        self.start, self.end = float(self.times[0] - self._slack), float(self.times[-1] + self._slack)
        self._limits = [] if self.of_picture else _full_scales(self._rates)

    def angles(self, times: Array, rough: bool = False) -> Array:
        """The summed angles (k, 3) at rising `times`, from an arbitrary zero.

        Unless `rough`, which is quicker, a vibration keeps its size up to nearly half of the sample rate.
        """
        part = self._around(times[0], times[-1], 2 * REACH)
        stamps, rates = self.times[part], self._rates[part].astype(float)
        if self.of_picture:
            ends = stamps[0] - self.interval / 2, stamps[-1] + self.interval / 2
            knots = np.concatenate([ends[:1], (stamps[1:] + stamps[:-1]) / 2, ends[1:]])
        elif rough:
            knots, rates = stamps, (rates[1:] + rates[:-1]) / 2
        else:
            knots = np.interp(np.arange(2 * len(stamps) - 1) / 2, np.arange(len(stamps)), stamps)
            rates = _half_means(rates)
        durations = np.minimum(np.diff(knots), self._longest + BRIDGED)
        sums = (np.append(0, np.cumsum(each * durations)) for each in rates.T)
        if rough:
            return np.stack([np.interp(times, knots, each) for each in sums], 1)
        places = [np.interp(times, knots, np.arange(len(knots)))]
        return np.stack([map_coordinates(each, places, mode="nearest") for each in sums], 1)

    def covers(self, starts: Array, ends: Array, rough: bool = False) -> Array:
        """Whether each of these spans of time lies in the log, clear of its gaps and of saturation.

        If `rough`, only long gaps count.
        """
        part = self._around(starts.min(), ends.max(), 1)
        stamps, rates = self.times[part], self._rates[part]
        unsound = np.diff(stamps) > self._longest + BRIDGED * rough
        for axis, limit in () if rough else self._limits:
            saturated = rates[:, axis] == limit
            unsound |= saturated[1:] | saturated[:-1]
        begun = np.searchsorted(stamps[:-1][unsound], ends)
        over = np.searchsorted(stamps[1:][unsound], starts, "right")
        covered: Array = (begun <= over) & (starts >= self.start) & (ends <= self.end)
        return covered

    def next_sample(self, time: float) -> float:
        """The time of the first sample from `time` on, or infinity."""
        index = np.searchsorted(self.times, time)
        return float(self.times[index]) if index < len(self.times) else np.inf

    def _around(self, start: float, end: float, margin: int) -> slice:
        first, last = np.searchsorted(self.times, [start, end])
        return slice(max(first - margin - 1, 0), last + margin + 1)


def box_filtered(values: Array, width: float) -> Array:
    """The running mean of `values` (k, ...) over `width` samples, which need not be whole."""
    if width <= 1:
        return values
    inner = int((width - 1) // 2) * 2 + 1
    narrow, wide = (uniform_filter1d(values, size, 0, mode="nearest") for size in (inner, inner + 2))
    filtered: Array = narrow + (wide - narrow) * ((width - inner) * (inner + 2) / (2 * width))
    return filtered


def buzz_of(angles: Array, rate: float, interval: float) -> float:
    """The mean frequency of what is too quick for the frames in `angles` (k, 3), or 0 if that is little."""
    lag = max(round(interval * rate), 1)
    shake = angles[2 * lag :] - 2 * angles[lag:-lag] + angles[: -2 * lag]
    size = 1 << len(shake).bit_length()
    powers = np.square(np.abs(np.fft.rfft(shake.T * np.hanning(len(shake)), size))).sum(0)
    hertz = np.fft.rfftfreq(size, 1 / rate)
    quick = powers * (hertz > 0.5 / interval)
    return float(quick @ hertz / quick.sum()) if quick.sum() > BUZZ_SHARE * powers.sum() else 0.0


def _half_means(rates: Array) -> Array:
    """The mean (2k - 2, 3) over each half of each interval of the band-limited signal through `rates`."""
    lags = np.arange(1 - REACH, REACH + 1)
    window = np.i0(5 * np.sqrt(1 - ((lags - 0.25) / REACH) ** 2))  # Kaiser's
    kernel = (sici(np.pi * (0.5 - lags))[0] - sici(np.pi * -lags)[0]) * window
    kernel /= kernel.sum()
    halves = [correlate1d(rates, each, 0, mode="nearest")[1:] for each in (kernel, kernel[::-1])]
    return np.stack(halves, 1).reshape(-1, 3)


def _full_scales(rates: Array) -> list[tuple[int, float]]:
    """Each axis and value at which the sensor saturates."""
    limits = []
    for axis, values in enumerate(rates.T):
        low, high = values.min(), values.max()
        for limit in (low, high) if low < high else ():
            if abs(limit) > MIN_FULL_SCALE and np.count_nonzero(values == limit) >= MIN_SATURATED:
                limits.append((axis, limit))
    return limits
