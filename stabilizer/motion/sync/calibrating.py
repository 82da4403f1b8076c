"""Calibrating a sensor from the picture, and deciding whether to trust it."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from itertools import pairwise
from math import ceil

import numpy as np

from ...core.geometry import Array
from ...core.timing import runs_where
from ...telemetry.data import Telemetry
from ..data import MotionData
from ..gyro.calibration import Calibration
from ..lens.model import Lens
from .adjustment import DRIFT, SCALE, SHIFT, Adjustment, Estimate
from .agreement import Agreement, evidence_of, score_of
from .bias import bias_of
from .record import Record
from .search import Match, best_matches
from .shake import Sample, Stretch
from .starts import starts

MIN_SCORE = 0.7
MIN_EVIDENCE = 60.0
CLEAR_MATCH, LIKELY_MATCH = 150.0, 50.0  # evidence that ends the search, and that counts near a known offset
STRETCH_PICTURES, STRETCH_SECONDS = 128, 2.0  # a stretch has at least the greater
STRETCHES = 6
LONGEST_INTERVAL = 0.5  # seconds between samples or pictures
MAX_DRIFT, SLACK = 0.003, 0.05  # the second in seconds
MATCH_ERROR = 0.0015  # seconds
STRIDE = 4  # the fit takes one of so many sampled tracks
MIN_PICTURES = 12


def fits(calibration: Calibration) -> bool:
    """Whether the sensor describes the picture well enough to be used."""
    return calibration.score >= MIN_SCORE and not calibration.objection


def calibrate(telemetry: Telemetry, motion: MotionData, lens: Lens | None = None) -> Calibration | None:
    """The calibration under which `telemetry` best explains the tracks, or None if they cannot be compared.

    `lens` is a profile. It is kept, unless the tracks clearly show another focal length.
    """
    if len(telemetry.rates.times) < 2 or (record := Record(telemetry)).interval > LONGEST_INTERVAL:
        return None
    stretches, extent = _stretches(motion), motion.geometry.extent
    read = cache(lambda pictures: Stretch.read(motion, pictures))
    found = _anchor(record, motion, stretches, read, 0.0 if telemetry.on_clip_clock else np.nan)
    if not found:
        return None
    anchor, match = found
    sample = read(anchor).sample
    guesses = starts(record, sample, match, extent)
    sample = sample.where(_usable(record, sample, guesses[0]), STRIDE)
    if len(sample.layers) < MIN_PICTURES:
        return None
    rivals = [Adjustment(record, sample, guess, extent, lens) for guess in guesses]
    for rival in rivals:
        rival.descend(3)
    fit = min(rivals, key=lambda rival: rival.cost)
    fit.descend(8)

    start, whole = fit.calibration, read(anchor).sample
    edges = [start.sensor_times(motion.times[[each[0], each[-1]]]) for each in stretches]
    inside = [
        each for each, (a, b) in zip(stretches, edges, strict=True) if a < record.end and b > record.start
    ]
    others = [each for each in _spread(motion, inside, STRETCHES) if each != anchor]
    if others:
        start = _with_drift(record, read(anchor), match, [*map(read, others)], start, fit.estimate(DRIFT))
        whole = Sample.joined([read(each).sample for each in sorted([anchor, *others], key=min)])
    usable = _usable(record, whole, start)
    if usable.sum() < MIN_PICTURES:
        return None
    fit = Adjustment(record, whole.where(usable, STRIDE), start, extent, lens)
    fit.descend(4 if others else 0)
    fit.simplify()
    fit.descend(3)
    return _judged(fit, whole, usable, motion.interval, lens)


def _stretches(motion: MotionData) -> list[range]:
    """The pictures that have two neighbours, in parts over which a drift does not matter."""
    length = max(STRETCH_PICTURES, STRETCH_SECONDS / max(motion.interval, 1e-3))
    stretches = []
    for run in runs_where(np.diff(motion.times) < LONGEST_INTERVAL):
        count = run.stop - run.start - 1
        edges = np.linspace(run.start + 1, run.stop, max(round(count / length), 1) + 1).astype(int)
        stretches += [range(*ends) for ends in pairwise(edges.tolist()) if count >= MIN_PICTURES]
    return stretches


def _spread(motion: MotionData, stretches: list[range], count: int) -> list[range]:
    """The liveliest of the `stretches` in each of `count` parts of them, the liveliest first."""
    shakes = np.abs(np.diff(motion.fit.steps[:, 1])) * motion.fit.tracked[1:]
    liveliness = {each: float(np.sqrt(shakes[each.start - 1 : each.stop - 1]).sum()) for each in stretches}
    edges = np.unique(np.linspace(0, len(stretches), min(count, len(stretches)) + 1).astype(int))
    chosen = [max(stretches[first:last], key=liveliness.__getitem__) for first, last in pairwise(edges)]
    return sorted(chosen, key=liveliness.__getitem__, reverse=True)


def _anchor(
    record: Record,
    motion: MotionData,
    stretches: list[range],
    read: Callable[[range], Stretch],
    expected: float,
) -> tuple[range, Match] | None:
    """A stretch and its place in the log: the first that is clear, or else the best."""
    # A short log may cover any part of the clip, and it is quick to search.
    count = max(STRETCHES, ceil(2 * np.ptp(motion.times) / (record.interval * len(record.times))))
    found = []
    for pictures in _spread(motion, stretches, count):
        found += [(pictures, match) for match in best_matches(record, read(pictures), expected=expected)[:1]]
        if found and found[-1][1].evidence > CLEAR_MATCH:
            break
    return max(found, key=lambda each: each[1].evidence, default=None)


def _with_drift(
    record: Record, anchor: Stretch, match: Match, others: list[Stretch], start: Calibration, drift: Estimate
) -> Calibration:
    """`start`, with the drift that most of the other stretches agree on."""
    pivot, found = float(anchor.sample.times.mean()), [(0.0, 0.0)]
    for stretch in others:
        span = stretch.sample.times.mean() - pivot
        reach = SLACK + MAX_DRIFT * abs(span)
        matches = best_matches(record, stretch, match.offset - reach, match.offset + reach)
        found += [(span, each.offset - match.offset) for each in matches[:1] if each.evidence > LIKELY_MATCH]
    spans, gains = np.transpose(found)
    drifts = np.append(0, gains[1:] / spans[1:])
    misses = np.abs(drifts[:, None] * spans - gains) / (6 * MATCH_ERROR)
    agree = misses[(np.minimum(misses, 1).sum(1) + np.abs(drifts) / MAX_DRIFT / 2).argmin()] < 1
    spans, gains = spans[agree] - spans[agree].mean(), gains[agree]
    weight = (MATCH_ERROR / drift.error) ** 2
    slope = float((spans @ gains + weight * start.drift) / (spans @ spans + weight))
    return replace(start, offset=start.offset + (start.drift - slope) * pivot, drift=slope)


def _usable(record: Record, sample: Sample, calibration: Calibration) -> Array:
    """Which pictures (n,) are both tracked and in the log."""
    times, half = calibration.sensor_times(sample.times), (calibration.readout + calibration.exposure) / 2
    usable: Array = sample.tracked[:, 0] & record.covers(times[0] - half, times[2] + half)
    return usable


def _judged(
    fit: Adjustment, whole: Sample, usable: Array, interval: float, profile: Lens | None
) -> Calibration:
    """The fitted calibration with its bias, its score and any objection."""
    calibration = fit.calibration
    moves = np.zeros_like(whole.positions[1:])
    moves[:, usable] = fit.predicted_moves(whole.where(usable))
    bias = bias_of(fit.sample, moves[:, usable, ::STRIDE], fit.closeness, calibration.lens)
    agreement = Agreement.of(whole._replace(tracked=whole.tracked & usable[:, None]), moves, interval)
    kept = usable & ~agreement.contradicted()
    if kept.sum() < max(usable.sum() / 3, 3 * agreement.window):
        kept = usable
    shown, predicted = agreement.best()
    scale, shift = fit.estimate(SCALE), fit.estimate(SHIFT)
    evidence = evidence_of(shown, predicted, kept)
    objection = ""
    if evidence < MIN_EVIDENCE:
        objection = "the likeness may be chance"
    elif scale.differs(np.log(np.linalg.norm(calibration.axes[0])), 0.15) or (
        shift.differs(0, 0.25) and shift.value > 0
    ):
        objection = "the picture shows only part of its shake"
    return replace(
        calibration,
        bias=np.linalg.solve(calibration.axes, bias),
        score=score_of(shown, predicted, kept),
        objection=objection,
    )
