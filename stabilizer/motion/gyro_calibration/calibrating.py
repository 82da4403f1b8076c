"""Calibrating a sensor from the picture."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from math import ceil

import numpy as np

from ...telemetry.data import Telemetry
from ..data import MotionData
from ..gyro.calibration import Calibration
from ..lens.model import Lens
from .adjustment import DRIFT, GyroFit
from .record import Record
from .sampling import Sample, Stretch
from .search import CLEAR_LEAD, Match, best_match
from .starts import starts
from .stretches import LONGEST_INTERVAL, Stretches
from .verdict import MIN_LEAD, MIN_SCORE, judged

STRETCHES = 6
SEARCHED_SECONDS = 3000  # of log, in all, that further tries may search for a short clip
LIKELY_MATCH = 50.0  # the evidence that counts near a known offset
MAX_DRIFT, SLACK = 0.003, 0.05  # the second in seconds
MATCH_ERROR, MATCH_TOLERANCE = 0.0015, 0.009  # seconds
DILUTED = 1.5  # a group with so many times the shake of the matched one gives first guesses too
# A fit with that score has a clear lead, if it leaves under this share of what any at another place leaves.
CLOSE_SCORE, STANDING_OUT = 0.9, 1 / 3
ACTION_LENS = Lens(300.0, 0.5)  # for a camera that records its stabilized picture, if that shows no lens


def fits(calibration: Calibration) -> bool:
    """Whether the sensor describes the picture well enough to be used. If not, its `objection` says why."""
    return not calibration.objection


def calibrate(telemetry: Telemetry, motion: MotionData, lens: Lens | None = None) -> Calibration | None:
    """The calibration under which `telemetry` best explains the tracks, or None if they cannot be compared.

    `lens` is a profile. It is kept, unless the tracks clearly show another focal length. The motion's own
    lens serves only for a stabilized picture that is too calm to show one.
    """
    if len(telemetry.rates.times) < 2 or (record := Record(telemetry)).interval > LONGEST_INTERVAL:
        return None
    stretches = Stretches(motion)
    # A short log may cover any part of the clip, and is quick to search. A long one is searched less often.
    duration, logged = np.ptp(motion.times), max(record.interval * len(record.times), 1)
    count = ceil(max(2 * duration / logged, min(STRETCHES, 1 + SEARCHED_SECONDS / logged + duration // 60)))
    found, stated = _anchor(record, stretches, count, 0.0 if telemetry.on_clip_clock else np.nan), None
    if telemetry.of_picture and telemetry.on_clip_clock:
        trimmed = round(found[1].offset / record.interval) if found and found[1].lead > MIN_LEAD else 0
        stated = _as_stated(record, motion, stretches, lens, {0.0, trimmed * record.interval})
    if not found or (stated and fits(stated)):
        return stated
    anchor, match = found
    search = partial(_searched, record, motion, stretches, lens, anchor)
    best = search(match)
    if best and best.score >= MIN_SCORE and match.lead < MIN_LEAD:
        return _among_rivals(search, best, match, _rivals(record, stretches.read(anchor), match))
    return best or stated


def _among_rivals(
    search: Callable[[Match], Calibration | None], first: Calibration, match: Match, rivals: list[Match]
) -> Calibration:
    """A regular shake resembles many places. Only a whole fit at each tells the one where it is the same."""
    tried = [(first, match), *((found, each) for each in rivals if (found := search(each)))]
    (best, place), *others = sorted(tried, key=lambda each: (fits(each[0]), each[0].score), reverse=True)
    next_best = max((each.score for each, _ in others), default=1)
    if not fits(best) and best.score > CLOSE_SCORE and 1 - best.score < STANDING_OUT * (1 - next_best):
        return search(place._replace(evidence=np.inf)) or best
    return best


def _rivals(record: Record, stretch: Stretch, match: Match) -> list[Match]:
    """The matches at the next best places, which have no lead."""
    near = (best_match(record, stretch, offset - SLACK, offset + SLACK) for _, offset in match.rivals)
    return [each._replace(rivals=((each.evidence, match.offset),)) for each in near if each]


def _as_stated(
    record: Record, motion: MotionData, stretches: Stretches, profile: Lens | None, offsets: set[float]
) -> Calibration | None:
    """A camera's record of its own picture, on the stored frame's axes and at the best of some `offsets`."""
    chosen = sorted(stretches.spread(STRETCHES, record.start, record.end), key=min)
    if not chosen:
        return None
    sample, axes = Sample.joined([stretches.read(each).sample for each in chosen]), np.eye(3)
    axes[:2, :2] = motion.geometry.orientation
    lens = profile or motion.lens or ACTION_LENS
    start = Calibration(0.0, 0.0, axes * np.linalg.det(axes), np.zeros(3), lens, 0.0, 1j, 0.0, 0.0)
    guesses, extent = (replace(start, offset=offset) for offset in offsets), motion.geometry.extent
    fit = _best(GyroFit.of(record, sample, each, extent, profile, stated=True) for each in guesses)
    return _finished(fit, motion, np.inf) if fit else None


def _searched(
    record: Record,
    motion: MotionData,
    stretches: Stretches,
    profile: Lens | None,
    anchor: range,
    match: Match,
) -> Calibration | None:
    """Fit the stretch that was found in the log, and then others with it."""
    sample, extent = stretches.read(anchor).sample, motion.geometry.extent
    # All tracks together match a log even if most do not shake, but give far too short a lens.
    sizes = np.median(np.linalg.norm(stretches.read(anchor).shakes, axis=2), 1)
    groups = {match.group, int(sizes.argmax()) if sizes.max() > DILUTED * sizes[match.group] else match.group}
    guesses = [each for one in groups for each in starts(record, sample, match._replace(group=one), extent)]
    fit = _best(GyroFit.of(record, sample, each, extent, profile) for each in guesses)
    if not fit:
        return None
    if fit.buzz * motion.interval > 1:  # only once it is fitted does the slower shake tell its waves apart
        found = fit.calibration
        beside = (replace(found, offset=found.offset + waves / fit.buzz) for waves in (-1, 1))
        rivals = [fit, *(GyroFit.of(record, sample, each, extent, profile) for each in beside)]
        fit = min((each.descended(2) for each in rivals if each), key=GyroFit.rigid_misfit)
    span = record.start - match.offset, record.end - match.offset
    if others := [each for each in stretches.spread(STRETCHES, *span) if each != anchor]:
        start = _with_drift(record, fit.descended(8), match, [*map(stretches.read, others)])
        sample = Sample.joined([stretches.read(each).sample for each in sorted([anchor, *others], key=min)])
        fit = GyroFit.of(record, sample, start, extent, profile) or fit
    return _finished(fit, motion, match.lead)


def _anchor(record: Record, stretches: Stretches, count: int, expected: float) -> tuple[range, Match] | None:
    """One of `count` stretches and its place in the log: the first that is clear, or else the best."""
    found = []
    for pictures in stretches.spread(count):
        if match := best_match(record, stretches.read(pictures), expected=expected):
            found.append((pictures, match))
            if match.lead > CLEAR_LEAD:
                break
    return max(found, key=lambda each: each[1].lead, default=None)


def _with_drift(record: Record, fit: GyroFit, match: Match, others: list[Stretch]) -> Calibration:
    """The calibration of one stretch, with the drift that most of the `others` agree on."""
    pivot, found = float(fit.whole.times.mean()), [(0.0, 0.0)]
    for stretch in others:
        span = stretch.sample.times.mean() - pivot
        reach = SLACK + MAX_DRIFT * abs(span)
        own = best_match(record, stretch, match.offset - reach, match.offset + reach)
        if own and own.evidence > LIKELY_MATCH:
            found.append((span, own.offset - match.offset))
    spans, gains = np.transpose(found)
    drifts = np.append(0, gains[1:] / spans[1:])
    misses = np.abs(drifts[:, None] * spans - gains) / MATCH_TOLERANCE
    agree = misses[(np.minimum(misses, 1).sum(1) + np.abs(drifts) / MAX_DRIFT / 2).argmin()] < 1
    spans, gains, start = spans[agree] - spans[agree].mean(), gains[agree], fit.calibration
    weight = (MATCH_ERROR / fit.estimate(DRIFT).error) ** 2
    drift = float((spans @ gains + weight * start.drift) / (spans @ spans + weight))
    return replace(start, offset=start.offset + (start.drift - drift) * pivot, drift=drift)


def _best(rivals: Iterable[GyroFit | None]) -> GyroFit | None:
    return min((each.descended(3) for each in rivals if each), key=lambda each: each.cost, default=None)


def _finished(fit: GyroFit, motion: MotionData, lead: float) -> Calibration:
    return judged(fit.descended(8).simplified().descended(3), motion.interval, lead)
