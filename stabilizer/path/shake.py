"""How much shake a plan takes out, measured on the tracked points and not on the model that fits them."""

from collections.abc import Iterator

import numpy as np

from ..core.geometry import Array
from ..motion.fit.steps import FEWEST_POINTS
from ..motion.motion import CHUNK
from ..motion.similarity import PointMoves, SimilarityDelta
from ..motion.tracks import Tracks
from .planning import Plan

MOST_STRETCHES = 4  # spread through the clip, so that a long one costs no more


def measure_shake(plan: Plan) -> tuple[float, float]:
    """The typical point's acceleration before and after, in units a picture squared, as a mean over time."""
    samples = [*_on_tracks(plan)] or [*_on_steps(plan)]
    before, after = np.mean(samples, axis=0) if samples else (0, 0)
    return float(before), float(after)


def _on_tracks(plan: Plan) -> Iterator[Array]:
    inner = plan._pictures[1:-1]
    starts = range(0, len(inner), CHUNK)
    for start in starts[:: len(starts) // (MOST_STRETCHES + 1) + 1]:
        tracks = Tracks.batch(list(plan.motion._tracks(inner[start : start + CHUNK])))
        shown = plan._shows[start + np.arange(len(tracks.now)) + np.arange(3)[:, None]]
        whole = PointMoves.of(tracks.now, tracks.before + tracks.after)
        distinct = shown[2] - shown[0] == 2  # a repeated picture is a stutter, which no warp takes out
        medians = _medians(plan, np.nan_to_num(tracks.places), shown, whole)
        yield from medians[distinct & (whole.valid.sum(1) >= FEWEST_POINTS)]


def _on_steps(plan: Plan) -> Array:
    """For a clip in which every picture is repeated, so that no track spans three."""
    middle = np.flatnonzero(plan._linked[:-1] & plan._linked[1:])[: MOST_STRETCHES * CHUNK] + 1
    now = np.tile(plan._grid.nodes, (len(middle), 1))
    into, onward = (SimilarityDelta(*plan._steps[at].T[..., None]) for at in (middle - 1, middle))
    places = np.array([into.inverse.carry(now), now, onward.carry(now)])
    return _medians(plan, places, middle + np.arange(-1, 2)[:, None], PointMoves.of(now, now))


def _medians(plan: Plan, source: Array, shown: Array, sample: PointMoves) -> Array:
    output = [plan._corrections.to_output(*each, rounds=1) for each in zip(shown, source, strict=True)]
    return np.hstack([sample.quantile(np.abs(a - 2 * b + c), 0.5) for a, b, c in (source, output)])
