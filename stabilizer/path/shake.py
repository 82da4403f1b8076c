"""Measuring how much shake a plan removes, on the tracked points and not on the model that fits them."""

from collections.abc import Iterator

import numpy as np

from ..core.geometry import Array
from ..motion.chunks import CHUNK
from ..motion.fit.steps import MIN_POINTS
from ..motion.similarity import PointMoves, SimilarityDelta
from ..motion.tracks import Tracks
from .data import PlanData

MAX_CHUNKS = 4  # spread through the clip, so that a long one costs no more


def measure_shake(plan: PlanData) -> tuple[float, float]:
    """The median point's acceleration before and after, in units a picture squared, as a mean over time."""
    samples = [*_on_tracks(plan)] or [*_on_steps(plan)]
    before, after = np.mean(samples, axis=0) if samples else (0, 0)
    return float(before), float(after)


def _on_tracks(plan: PlanData) -> Iterator[Array]:
    """The shake (2,) before and after at each sampled picture."""
    inner = plan.pictures[1:-1]
    starts = range(0, len(inner), CHUNK)
    for start in starts[:: len(starts) // (MAX_CHUNKS + 1) + 1]:
        tracks = Tracks.batch(list(plan.motion.tracks(inner[start : start + CHUNK])))
        triples = plan.distinct_index[start + np.arange(len(tracks.now)) + np.arange(3)[:, None]]
        complete = PointMoves.of(tracks.now, tracks.before + tracks.after)
        distinct = triples[2] - triples[0] == 2  # a repeated picture is a stutter, which no warp takes out
        medians = _median_accelerations(plan, np.nan_to_num(tracks.positions), triples, complete)
        yield from medians[distinct & (complete.valid.sum(1) >= MIN_POINTS)]


def _on_steps(plan: PlanData) -> Array:
    """The same from the fitted steps, for a clip with so many repeats that no track spans three pictures."""
    middle = np.flatnonzero(plan.tracked[:-1] & plan.tracked[1:])[: MAX_CHUNKS * CHUNK] + 1
    now = np.tile(plan.corrections.grid.nodes, (len(middle), 1))
    into, onward = (SimilarityDelta(*plan.steps[at].T[..., None]) for at in (middle - 1, middle))
    positions = np.array([into.inverse.apply(now), now, onward.apply(now)])
    return _median_accelerations(plan, positions, middle + np.arange(-1, 2)[:, None], PointMoves.of(now, now))


def _median_accelerations(plan: PlanData, source: Array, triples: Array, points: PointMoves) -> Array:
    """Before and after (n, 2), for positions `source` (3, n, points) in the pictures `triples` (3, n)."""
    output = [plan.corrections.to_output(*each, iterations=1) for each in zip(triples, source, strict=True)]
    return np.hstack([points.quantile(np.abs(a - 2 * b + c), 0.5) for a, b, c in (source, output)])
