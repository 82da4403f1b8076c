"""Finding a stretch of a clip in a log, whatever the sensor's axes and scale: by canonical correlation."""

from collections.abc import Iterator
from math import ceil
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ...core.geometry import Array
from .record import Record, box_filtered
from .sampling import Stretch, limiting

MIN_STEP = 0.014  # seconds; quicker frames are taken several at a time, since their accelerations are tiny
PHASES = 4  # offsets that are tried in each step
FINENESS = 4  # samples for each of those, before the low-pass filter
BLOCK = 2048  # steps that are searched at once
MIN_STEPS = 12
WHITENING_TAPS = 6
# The share of the shake's power under which nothing is raised, and that of the steps which then count as
# independent. The first finds a faint shake under a step or an engine. If that is not clear, the second suits
# a noisy sensor, and shake that is nothing but a few waves.
WHITENINGS = (1e-3, 1.0), (0.1, 0.5)
CLEAR_LEAD = 80.0
RIDGE = 3e-3  # of the shake's power: an axis with less counts as still
RIVALS = 4
APART = 0.2  # seconds between two matches that are not one
ON_TIME, ON_TIME_EVIDENCE = 0.15, 15.0  # seconds from an expected offset, and what speaks for being so near


class Match(NamedTuple):
    """A place in the log that resembles a stretch."""

    evidence: float  # twice the log of the likelihood ratio against chance
    offset: float  # the sensor's time less the clip's
    group: int
    products: Array  # (3, 3): of the picture's whitened shake with the sensor's, over both of their norms
    rivals: tuple[tuple[float, float], ...]  # the evidence and the offset of the next best places, in order

    @property
    def lead(self) -> float:
        """In evidence, over the best match at any other offset."""
        return self.evidence - (self.rivals[0][0] if self.rivals else 0)


def best_match(
    record: Record, stretch: Stretch, low: float = -np.inf, high: float = np.inf, expected: float = np.nan
) -> Match | None:
    """The clearest match of any group, among the offsets from `low` to `high`."""
    times = stretch.sample.times
    intervals = np.diff(times, axis=0)[0]
    usual = np.sort(intervals)[len(intervals) // 2]
    if usual <= 0:
        return None
    usual = intervals[np.abs(intervals - usual) < usual / 4].mean()  # timestamps may be rounded
    step = usual * ceil(MIN_STEP / usual)
    grid = np.arange(times[0, 0], times[2, -1] + step / 4, step)
    if len(grid) < MIN_STEPS + WHITENING_TAPS:
        return None
    found: list[Match] = []
    for whitening in WHITENINGS:
        groups = (_Template(stretch, group, grid, *whitening) for group in range(len(stretch.shakes)))
        templates = [each for each in groups if each.weights.sum() >= MIN_STEPS]
        blocks = _blocks(record, grid, low, high) if templates else ()
        matches = ([each.best(*block, expected) for each in templates] for block in blocks)
        found += map(_overall, zip(*matches, strict=True))
        if any(match.lead > CLEAR_LEAD for match in found):
            break
    return max(found, key=lambda match: match.lead, default=None)


def _overall(matches: tuple[Match, ...]) -> Match:
    """The best of each block's match, with its rivals among all of them."""
    best = max(matches, key=lambda match: match.evidence)
    places = [place for each in matches for place in ((each.evidence, each.offset), *each.rivals)]
    rivals = sorted((place for place in places if abs(place[1] - best.offset) > APART), reverse=True)
    return best._replace(rivals=tuple(rivals[:RIVALS]))


class _Template:
    """One group's whitened shake, at the inner times of an even `grid`."""

    def __init__(self, stretch: Stretch, group: int, grid: Array, floor: float, share: float) -> None:
        times, tracked = stretch.sample.times, stretch.sample.tracked[:, group]
        knots = np.concatenate([times[0, :1], times[1], times[2, -1:]])
        intervals = np.diff(knots)
        changes = stretch.shakes[group].T / np.maximum(intervals[1:] + intervals[:-1], 1e-6)
        path = np.pad((np.cumsum(changes, 1) * intervals[1:]).cumsum(1), ((0, 0), (2, 0)))
        shake = np.diff([np.interp(grid, knots, each) for each in path], 2)
        known = np.interp(grid[1:-1], times[1], tracked) > 0.9
        self._view = group
        sound = np.asarray(sliding_window_view(known, WHITENING_TAPS).all(1))
        self._taps = _whitening_taps(shake, sound, floor)
        self._shake = self._whitened(shake)
        self.weights = limiting(np.square(self._shake).sum(0), sound)
        self._count = share * (self.weights.sum() - WHITENING_TAPS)
        covariance = self._shake * self.weights @ self._shake.T
        self._norm = np.sqrt(np.trace(covariance)) + 1e-9
        root = np.linalg.cholesky(covariance + RIDGE * self._norm**2 * np.eye(3))
        self._kernels = np.linalg.solve(root, self._shake) * self.weights

    def best(self, offsets: Array, shake: Array, known: Array, expected: float) -> Match:
        """The best of one of `_blocks`."""
        shake = self._whitened(shake) * sliding_window_view(known, WHITENING_TAPS, axis=-1).all(-1)
        size, count = 1 << (shake.shape[-1] - 1).bit_length(), len(offsets) // PHASES

        def sliding(series: Array, kernels: Array) -> Array:
            spectra = np.fft.rfft(series, size) * np.fft.rfft(kernels, size).conj()
            return np.fft.irfft(spectra, size)[..., :count]

        rows, columns = np.triu_indices(3)
        covariances = sliding(shake[rows] * shake[columns], self.weights)
        diagonal, crosses = rows == columns, sliding(shake, self._kernels[:, None, None])
        powers = np.abs(covariances[diagonal]).sum(0)
        powers += 1e-8 * powers.max() + 1e-30  # more than the transforms' rounding
        covariances /= powers
        covariances[diagonal] += RIDGE
        explained = np.stack(
            [(crosses[:, i] * crosses[:, j]).sum(0) for i, j in zip(rows, columns, strict=True)]
        )
        left = (_determinant(covariances - explained / powers) / _determinant(covariances)).T.ravel()
        evidence = -self._count * np.log(left.clip(1e-9, 1))
        evidence += ON_TIME_EVIDENCE * (np.abs(offsets - expected) < ON_TIME)

        peak = int(evidence.argmax())
        offset = offsets[peak]
        if 0 < peak < len(offsets) - 1:
            before, at, after = np.cbrt(left[peak - 1 : peak + 2])
            vertex = (before - after) / (2 * max(before - 2 * at + after, 1e-9))
            offset += np.clip(vertex, -0.5, 0.5) * (offsets[1] - offsets[0])
        matched = shake[:, peak % PHASES, peak // PHASES :][:, : len(self.weights)]
        norm = self._norm * np.sqrt(powers[peak % PHASES, peak // PHASES])
        products = self._shake * self.weights @ matched.T / norm
        return Match(evidence[peak], offset, self._view, products, tuple(_rivals(evidence, offsets, offset)))

    def _whitened(self, series: Array) -> Array:
        whitened: Array = sliding_window_view(series, WHITENING_TAPS, axis=-1) @ self._taps
        return whitened


def _rivals(evidence: Array, offsets: Array, taken: float) -> Iterator[tuple[float, float]]:
    """The highest `evidence` with its offset, each time apart from those that are `taken`."""
    for _ in range(RIVALS):
        evidence = np.where(np.abs(offsets - taken) > APART, evidence, 0)
        taken = offsets[evidence.argmax()]
        if evidence.max() > 0:
            yield evidence.max(), taken


def _whitening_taps(shake: Array, sound: Array, floor: float) -> Array:
    """The filter that leaves what its past does not foretell of `shake` (3, n), by its `sound` windows."""
    windows = sliding_window_view(shake, WHITENING_TAPS, axis=-1)
    products = np.einsum("cni,cnj,n->ij", windows, windows, limiting(np.square(windows).sum((0, 2)), sound))
    products += (floor * products[0, 0] + 1e-12) * np.eye(WHITENING_TAPS)
    return np.append(-np.linalg.solve(products[:-1, :-1], products[:-1, -1]), 1)


def _blocks(record: Record, grid: Array, low: float, high: float) -> Iterator[tuple[Array, Array, Array]]:
    """Offsets (k * PHASES,), the sensor's shake (3, PHASES, k + len(grid) - 3) there, and where it is known.

    The shake is low-passed about as a rolling shutter does it to a whole picture's.
    """
    step, length = grid[1] - grid[0], grid[-1] - grid[0]
    low, high = max(low, record.start - grid[-1] + length / 4), min(high, record.end - grid[0] - length / 4)
    while (low := max(low, record.next_sample(grid[0] + low) - grid[-1])) <= high:
        count = min(int((high - low) / step) + 1, max(BLOCK - len(grid), len(grid)))
        fine = PHASES * FINENESS
        times = grid[0] + low + np.arange(-fine, (count + len(grid)) * fine) * (step / fine)
        angles = box_filtered(box_filtered(record.angles(times, rough=True), fine / 2), fine / 2)
        angles, times = (each[fine:-fine:FINENESS] for each in (angles, times))
        shake = np.diff(np.ascontiguousarray(angles.reshape(-1, PHASES, 3).T), 2)
        known = record.covers(times[: -2 * PHASES], times[2 * PHASES :], rough=True).reshape(-1, PHASES).T
        yield times[: count * PHASES] - grid[0], shake, known
        low += count * step


def _determinant(upper: Array) -> Array:
    """That of symmetric 3x3 matrices, from the six entries (6, ...) of their upper triangle."""
    a, b, c, d, e, f = upper
    determinant: Array = a * (d * f - e * e) - b * (b * f - c * e) + c * (b * e - c * d)
    return determinant
