"""One record from those of a split recording's parts."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from .data import Samples, Telemetry


def joined_records(records: Sequence[Telemetry], starts: Sequence[float]) -> Telemetry:
    """The records of parts that begin at `starts`, in seconds, on the first record's clock.

    A record's clock either runs on from the first or starts anew with its part, whichever its times suggest.
    """
    first = records[0]
    if len(records) == 1:
        return first
    shifts = []
    for record, start in zip(records, np.subtract(starts, starts[0]), strict=True):
        runs_on = record.rates.times[0] - first.rates.times[0] > start / 2
        is_copy = all(map(np.array_equal, record.rates, first.rates))  # one log, saved beside each part
        shifts.append(0.0 if runs_on or is_copy else start)
    return replace(
        first,
        rates=_joined([each.rates for each in records], shifts) or first.rates,
        accelerations=_joined([each.accelerations for each in records], shifts),
        notes=tuple(dict.fromkeys(note for each in records for note in each.notes)),
    )


def _joined(parts: Sequence[Samples | None], shifts: Sequence[float]) -> Samples | None:
    times, values, latest = [], [], -np.inf
    for part, shift in zip(parts, shifts, strict=True):
        if part and (is_new := part.times + shift > latest).any():
            times.append(part.times[is_new] + shift)
            values.append(part.values[is_new])
            latest = times[-1][-1]
    return Samples(np.concatenate(times), np.concatenate(values)) if times else None
