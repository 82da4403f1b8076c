"""What the debug view draws: the tracks that agree with the camera, those that do not, and the crop."""

from typing import NamedTuple

import numpy as np

from ..core.geometry import LONG_SIDE, Array, Geometry, as_pairs
from ..motion.motion import CHUNK
from ..motion.similarity import IDENTITY, SimilarityDelta
from ..motion.tracks import Tracks
from ..path.planning import Plan

INLIER, OUTLIER, CROP = (0.1, 1.0, 0.1), (1.0, 0.1, 0.1), (1.0, 0.9, 0.0)
AGREEMENT = 1.5  # units


class Stroke(NamedTuple):
    starts: Array  # in stored pixels
    ends: Array
    colour: tuple[float, float, float]
    width: int


class DebugOverlay:
    def __init__(self, plan: Plan, source: Geometry) -> None:
        self._plan, self._source = plan, source
        self._tracks: dict[int, Tracks] = {}

    def matches(self, index: int) -> tuple[Array, Array, Array]:
        """Where each match came from and where it is, in fractions, and whether it moved with the scene."""
        motion, picture = self._plan._fitted, self._plan._pictures[index]
        if picture not in self._tracks:
            chunk = range(len(motion))[picture - picture % CHUNK :][:CHUNK]
            self._tracks = dict(zip(chunk, motion._tracks(chunk), strict=True))
        before, now, _ = self._tracks[picture].where(~np.isnan(self._tracks[picture].before)).places
        step = SimilarityDelta(*motion._steps[picture - 1]) if picture else IDENTITY
        start, end = (as_pairs(each) / motion._geometry.extent + 0.5 for each in (before, now))
        return start, end, step.misses(before, now - before) < AGREEMENT

    def strokes(self, index: int) -> list[Stroke]:
        *places, agrees = self.matches(index)
        before, now, mesh = map(self._source.pixels, (*places, self._plan.mesh(index)))
        width, strokes = max(round(max(self._source.size) / LONG_SIDE), 1), []
        for chosen, colour in ((~agrees, OUTLIER), (agrees, INLIER)):
            strokes.append(Stroke(before[chosen], now[chosen], colour, width))
            strokes.append(Stroke(now[chosen], now[chosen], colour, 3 * width))
        edge = outline(mesh)
        return [*strokes, Stroke(edge[:-1], edge[1:], CROP, 2 * width)]


def outline(mesh: Array) -> Array:
    return np.concatenate([mesh[0], mesh[:, -1], mesh[-1, ::-1], mesh[::-1, 0]])
