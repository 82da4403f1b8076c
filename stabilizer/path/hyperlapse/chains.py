"""Following points through many pictures, by handing them on from one stored track to the next.

A corner is mostly found again in the next picture, and then the errors of its tracks cancel along the chain.
A flow that is smoothed over several tracks would lose that, and the edges of near things too.
"""

from functools import lru_cache, partial

import numpy as np

from ...core.geometry import Array
from ...core.opencv import cv2
from ...motion.chunks import CHUNK
from ...motion.fit.masks import IgnoredRegions
from ...motion.labels import StoredLayers
from ...motion.similarity import SimilarityDelta
from ...motion.tracks import Tracks

CELL = 4.0  # units: the resolution at which the nearest track is found
MAX_HELD = 4 * CHUNK  # steps that are kept ready, at about 70 KB each


class Chains:
    """Carries points along the tracks of a motion whose frame has `extent` (2,) units.

    Where there are no tracks, they follow the `steps` (n - 1, 2). `span` is the number of pictures that the
    caller goes to and fro in.
    """

    def __init__(
        self, layers: StoredLayers, ignored: IgnoredRegions | None, steps: Array, extent: Array, span: int
    ) -> None:
        self.steps, self.extent = steps, extent
        held = min(span, MAX_HELD)
        # Methods would make a cycle.
        self._chunk = lru_cache(held // CHUNK + 2)(partial(_read_chunk, layers, ignored))
        self._nearest: dict[tuple[int, int], _NearestTrack] = {}
        self._capacity = 2 * held

    def corners(self, picture: int) -> tuple[Array, Array]:
        """A picture's tracked corners (points,) that are not ignored, and their labels."""
        tracks, labels = self._chunk(picture // CHUNK)[picture]
        found = ~np.isnan(tracks.now)
        return tracks.now[found], labels[found]

    def carry(self, points: Array, start: int, end: int) -> Array:
        """Where `points` of picture `start` lie in each from that one to `end`: (pictures, points)."""
        way, places = 1 if end > start else -1, [points]
        for picture in range(start, end, way):
            if (picture, way) not in self._nearest:
                if len(self._nearest) > self._capacity:
                    del self._nearest[next(iter(self._nearest))]
                self._nearest[picture, way] = self._link(min(picture, picture + way), way)
            places.append(self._nearest[picture, way].moved(places[-1]))
        return np.array(places)

    def shows(self, points: Array) -> Array:
        """Whether each point is inside the frame."""
        return np.asarray(
            (np.abs(points.real) < self.extent[0] / 2) & (np.abs(points.imag) < self.extent[1] / 2)
        )

    def _link(self, step: int, way: int) -> "_NearestTrack":
        first, second = (self._chunk(each // CHUNK)[each][0] for each in (step, step + 1))
        matches = np.hstack([[first.now, first.after], [second.before, second.now]])
        starts, ends = matches[::way, ~np.isnan(matches).any(0)]
        rigid = SimilarityDelta(*self.steps[step].tolist())
        return _NearestTrack(starts, ends, rigid if way > 0 else rigid.inverse, self.extent)


class _NearestTrack:
    """Moves a point by a `rigid` step, and by what that leaves of the nearest track's move."""

    def __init__(self, starts: Array, ends: Array, rigid: SimilarityDelta, extent: Array) -> None:
        self._rigid = rigid
        self._columns, self._rows = np.ceil(extent / CELL).astype(int).tolist()
        is_empty, cells = np.ones((self._rows, self._columns), np.uint8), self._cells(starts)
        is_empty.put(cells, 0)
        _, regions = cv2.distanceTransformWithLabels(is_empty, cv2.DIST_L2, 5, labelType=cv2.DIST_LABEL_PIXEL)
        self._regions = regions.astype(np.uint16)  # the Voronoi region of each cell, or 0 with no tracks
        own, left = self._regions.take(cells), ends - rigid.apply(starts)
        x, y, counts = (np.bincount(own, each, 1) for each in (left.real, left.imag, None))
        self._residuals = ((x + 1j * y) / np.maximum(counts, 1)).astype(np.complex64)

    def moved(self, points: Array) -> Array:
        moved: Array = self._rigid.apply(points) + self._residuals[self._regions.take(self._cells(points))]
        return moved

    def _cells(self, points: Array) -> Array:
        column = np.minimum(np.maximum(points.real / CELL + self._columns / 2, 0), self._columns - 1)
        row = np.minimum(np.maximum(points.imag / CELL + self._rows / 2, 0), self._rows - 1)
        return np.asarray(row.astype(int) * self._columns + column.astype(int))


def _read_chunk(
    layers: StoredLayers, ignored: IgnoredRegions | None, chunk: int
) -> dict[int, tuple[Tracks, Array]]:
    return {
        picture: (ignored.hide(tracks, picture) if ignored else tracks, labels)
        for picture, (tracks, labels) in layers.labelled_tracks(chunk).items()
    }
