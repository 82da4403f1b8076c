"""What the debug view draws: the inlier tracks, the outlier tracks, and the crop."""

from typing import NamedTuple

import numpy as np

from ..core.geometry import LONG_SIDE, Array, Geometry, as_pairs
from ..motion.chunks import CHUNK
from ..motion.similarity import IDENTITY, SimilarityDelta
from ..motion.tracks import Tracks
from ..path.data import PlanData

INLIER_COLOUR, OUTLIER_COLOUR, CROP_COLOUR = (
    (0.1, 1.0, 0.1),
    (1.0, 0.1, 0.1),
    (1.0, 0.9, 0.0),
)  # red, green and blue
INLIER_DISTANCE = 1.5  # units


class Stroke(NamedTuple):
    """Line segments of one colour and width, in stored pixels."""

    starts: Array  # (segments, 2)
    ends: Array
    colour: tuple[float, float, float]
    width: int


class DebugOverlay:
    """The tracks and the crop of any picture of a plan, for frames with the geometry `source`."""

    def __init__(self, plan: PlanData, source: Geometry) -> None:
        self._plan, self._source = plan, source
        self._chunk: dict[int, Tracks] = {}

    def matches(self, index: int) -> tuple[Array, Array, Array]:
        """The tracks into a picture: starts (n, 2) and ends in fractions, and which are inliers (n,)."""
        picture = self._plan.pictures[index]
        tracks = self._tracks(picture)
        before, now, _ = tracks.where(~np.isnan(tracks.before)).positions
        step = SimilarityDelta(*self._plan.fit.steps[picture - 1]) if picture else IDENTITY
        start, end = (as_pairs(each) / self._plan.motion.geometry.extent + 0.5 for each in (before, now))
        return start, end, step.errors(before, now - before) < INLIER_DISTANCE

    def strokes(self, index: int) -> list[Stroke]:
        *positions, inliers = self.matches(index)
        start, end, mesh = map(self._source.to_pixels, (*positions, self._plan.mesh(index)))
        width = max(round(max(self._source.size) / LONG_SIDE), 1)
        strokes = []
        for chosen, colour in ((~inliers, OUTLIER_COLOUR), (inliers, INLIER_COLOUR)):
            strokes.append(Stroke(start[chosen], end[chosen], colour, width))
            strokes.append(Stroke(end[chosen], end[chosen], colour, 3 * width))
        edge = outline(mesh)
        return [*strokes, Stroke(edge[:-1], edge[1:], CROP_COLOUR, 2 * width)]

    def _tracks(self, picture: int) -> Tracks:
        if picture not in self._chunk:
            motion = self._plan.motion
            pictures = range(len(motion))[picture - picture % CHUNK :][:CHUNK]
            self._chunk = dict(zip(pictures, motion.tracks(pictures), strict=True))
        return self._chunk[picture]


def outline(mesh: Array) -> Array:
    """The nodes (n, 2) around the edge of a mesh (rows, columns, 2), clockwise from the top left."""
    return np.concatenate([mesh[0], mesh[:, -1], mesh[-1, ::-1], mesh[::-1, 0]])
