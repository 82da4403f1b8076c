"""Joining two stretches of sound with no gap or click. Samples are floats, shaped (samples, channels).

The first stretch is carried on with an earlier piece of itself that fits, as a telephone conceals a lost
packet, and is cross-faded into the second where their waves agree best. Durations are in seconds.
"""

import numpy as np

from ....core.geometry import Array

CONTEXT = 0.3  # that is wanted on each side of a join
FADE = 0.01
MAX_SLIP = 0.005  # by which the second stretch may move: half a period of 100 Hz
MAX_BRIDGED = 0.1  # a longer gap stays silent
MAX_PRIMING = 0.06  # of silence that an encoder puts at either end
SLIP_COST = 0.02  # in correlation, for the most slip
CLICK_RATIO = 4  # of the bend at a join to the sharpest near it
SILENT, QUIET = 1e-3, 0.25  # shares of the peak nearby


def is_seamless(before: Array, after: Array, rate: int) -> bool:
    """Whether one stretch can follow the other as it is: neither a click nor a dropout lies between."""
    return not _clicks(before, after, 1, round(FADE * rate)) and not any(_silent_edges(before, after, rate))


def splice(before: Array, after: Array, gap: int, rate: int) -> Array:
    """Both stretches as one, with `gap` samples between them, give or take MAX_SLIP. Below 0 they overlap."""
    before, gap = before[: max(len(before) + min(gap, 0), 0)], max(gap, 0)
    fade, slip = round(FADE * rate), round(MAX_SLIP * rate)
    # An encoder's errors at the ends of a file spread over more than one sample.
    if not gap and is_seamless(before, after, rate) and not _clicks(before, after, 4 * fade, len(before)):
        return np.concatenate([before, after])
    padding, priming = _silent_edges(before, after, rate)
    before, after, gap = before[: len(before) - padding], after[priming:], gap + padding + priming
    needed = gap + slip + fade
    if gap > MAX_BRIDGED * rate or len(before) < needed + 2 * fade or len(after) < fade:
        silence = np.zeros((gap, before.shape[1]), before.dtype)
        return np.concatenate([_faded_in(before[::-1], fade)[::-1], silence, _faded_in(after, fade)])

    match = int(_correlations(before[-fade:], before[:-needed]).argmax())
    carried = _cross_faded(before, before[match : match + fade + needed], fade)
    earliest = len(before) + gap - slip
    scores = _correlations(after[:fade], carried[earliest:])
    start = earliest + int((scores - SLIP_COST * np.abs(np.linspace(-1, 1, len(scores)))).argmax())
    return _cross_faded(carried[: start + fade], after, fade)


def _clicks(before: Array, after: Array, spread: int, reach: int) -> bool:
    """Whether the wave bends far more within `spread` samples of the join than elsewhere in `reach`."""
    before, after = before[-reach:], after[:reach]
    bends = np.abs(np.diff(np.concatenate([before, after]), 2, axis=0)).max(1, initial=0)
    at_join = np.abs(np.arange(len(bends)) + 1.5 - len(before)) < spread
    return bool(bends[at_join].max(initial=0) > CLICK_RATIO * bends[~at_join].max(initial=0) + 1e-4)


def _silent_edges(before: Array, after: Array, rate: int) -> tuple[int, int]:
    """The samples of padding that end `before`, and of priming that begin `after`, amid sound."""
    reach, shortest = round(MAX_PRIMING * rate), round(FADE * rate / 4)
    sides = [np.abs(each[:reach]).max(1) for each in (before[::-1], after)]
    level = min(each.max(initial=0) for each in sides)
    padding, priming = (
        int((each > QUIET * level).argmax()) if each[:shortest].max(initial=0) < SILENT * level else 0
        for each in sides
    )
    return padding, priming


def _correlations(piece: Array, samples: Array) -> Array:
    """How like `piece` the samples are from each offset, up to 1. A difference in loudness counts too."""
    piece, samples = piece.astype(float), samples.astype(float)
    products = sum(np.correlate(whole, part) for whole, part in zip(samples.T, piece.T, strict=True))
    energies = np.correlate((samples**2).sum(1), np.ones(len(piece)))
    likeness: Array = 2 * products / (energies + (piece**2).sum() + 1e-12)
    return likeness


def _cross_faded(first: Array, second: Array, count: int) -> Array:
    """One stretch and then the other, overlapping by `count` samples."""
    overlap = _faded_in(first[::-1][:count], count)[::-1] + _faded_in(second[:count], count)
    return np.concatenate([first[:-count], overlap, second[count:]])


def _faded_in(samples: Array, count: int) -> Array:
    phases = np.minimum((np.arange(len(samples)) + 0.5) / count, 1)
    faded: Array = (samples * np.sin(phases * np.pi / 2)[:, None] ** 2).astype(samples.dtype)
    return faded
