"""A click, with the points that were tracked in its frame."""

from typing import NamedTuple

import numpy as np

from ...api.planning import plan_data
from ...core.geometry import LONG_SIDE, Array
from ...core.timing import TIME_TOLERANCE, index_at
from ...motion.chunks import CHUNK
from ...motion.fit.layers import moves_both_ways
from ...motion.similarity import IDENTITY, SimilarityDelta
from ...motion.tracks import Tracks
from ...path.data import PlanData
from ..data import PreviewFrame


class Points(NamedTuple):
    """A picture's tracks that were found on both sides."""

    places: Array  # (points,)
    labels: Array  # (points,) of their layers
    own_moves: Array  # (2, points) complex, in units: backward and forward, less the analysed scene's


class Click(NamedTuple):
    place: complex
    extent: complex  # the picture's bottom right corner
    points: Points | None  # None until the frame has been analysed

    @classmethod
    def on(cls, frame: PreviewFrame, x: float, y: float) -> "Click":
        """`x` and `y` are fractions of the upright original."""
        if frame.request.plan:
            plan = plan_data(frame.request.plan)
            size, points = plan.motion.geometry.extent.tolist(), _points_at(plan, frame.time)
        else:
            assert frame.original
            size, points = frame.original.full_size, None
        extent = complex(*size) / max(size)
        return cls(complex(np.clip(x, 0, 1) * extent.real, np.clip(y, 0, 1) * extent.imag), extent, points)


def _points_at(plan: PlanData, time: float) -> Points | None:
    motion, layers = plan.motion.analysed, plan.analysed_fit.layers
    if not (layers and motion.times[0] <= time + TIME_TOLERANCE < motion.edges[-1]):
        return None
    picture = index_at(motion.times, time)
    tracks, labels = layers.labelled_tracks(picture // CHUNK)[picture]
    into, onward = map(SimilarityDelta._make, np.vstack([IDENTITY, motion.fit.steps, IDENTITY])[picture:][:2])
    scene = np.stack([into.inverse.apply(tracks.now), onward.apply(tracks.now)])
    own_moves = np.nan_to_num(np.stack([tracks.before, tracks.after]) - scene)
    whole = np.isfinite(moves_both_ways(Tracks.batch([tracks]))[:, 0, : len(labels)]).all(0)
    places = (tracks.now + complex(*motion.geometry.extent) / 2) / LONG_SIDE
    return Points(places[whole], labels[whole], own_moves[:, whole])
