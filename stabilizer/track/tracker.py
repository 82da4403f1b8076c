"""The whole tracker: frames go in, and three-picture tracks come out."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..core.frame import Frame
from ..core.geometry import Array, Geometry
from ..motion.tracks import Tracks
from .backend import TrackerBackend

WORN = 0.6  # a keyframe that holds fewer corners than this share of what a neighbour does is replaced

Anchor = tuple[Tracks | None, int]  # a picture's matches to a keyframe, and that keyframe's number


class Sighting(NamedTuple):
    """Each has a row for each frame of a batch."""

    corners: Array
    onward: Array  # how the corners of the frame before move into this one
    back: Array  # and how its own move into that
    anchors: list[Anchor]


class Tracker:
    """Takes a clip's frames in order, once. The size of the batches makes no difference to the tracks."""

    def __init__(self, pictures: TrackerBackend, geometry: Geometry, *, keyframes: bool = False) -> None:
        self._pictures, self.batch, self._seen, self._layer = pictures, pictures.batch, 0, -1
        places = geometry.units(np.array([[0, 0], [1, 0], [0, 1]]), pictures.size).astype(np.complex64)
        self._origin, (self._across, self._down) = places[0], places[1:] - places[0]
        self._keyframe = _Keyframe(pictures) if keyframes else None
        self._latest: tuple[Array, Array] | None = None  # its corners, and their moves back
        self._anchor: Anchor = None, -1

    def push(self, frames: Sequence[Frame]) -> list[Tracks]:
        """Take at most `batch` frames, and return the tracks of each whose next has now been seen."""
        return self.join(self.look(frames))

    def look(self, frames: Sequence[Frame]) -> Sighting:
        """The device's half of `push`. One thread may look ahead while another joins."""
        pictures, count = self._pictures, len(frames)
        first = pictures.batch if 0 <= self._layer < pictures.batch else 0  # the half without the latest
        layers = range(first, first + count)
        pictures.detect(frames, first)
        onward, back = pictures.follow([self._layer if self._seen else first, *layers[:-1]], layers)
        corners = pictures.corners(first, count)
        anchors: list[Anchor] = [(None, -1)] * count
        if self._keyframe:
            matches = self._keyframe.match(frames, layers, self._seen, corners, np.isfinite(onward).sum(1))
            anchors = [(places and self._in_units(*places), index) for places, index in matches]
        self._seen, self._layer = self._seen + count, layers[-1]
        return Sighting(corners, onward, back, anchors)

    def join(self, sighting: Sighting) -> list[Tracks]:
        corners, onward, back, anchors = sighting
        if self._latest:
            corners, back = (np.vstack(pair) for pair in zip(self._latest, (corners, back), strict=True))
            anchors = [self._anchor, *anchors]
        else:
            back[0], onward = np.nan, onward[1:]
        self._latest, self._anchor = (corners[-1], back[-1]), anchors[-1]
        done = self._in_units(corners[:-1] + back[:-1], corners[:-1], corners[:-1] + onward)
        return [
            Tracks(before, now, after, *anchor)
            for before, now, after, anchor in zip(*done.places, anchors, strict=False)
        ]

    def flush(self) -> list[Tracks]:
        """Those of the last frame."""
        if self._latest is None:
            return []
        (corners, back), (anchor, keyframe) = self._latest, self._anchor
        last = self._in_units(corners + back, corners, corners * np.nan)
        return [replace(last, anchor=anchor, keyframe=keyframe)]

    def _in_units(self, *places: Array) -> Tracks:
        return Tracks.of(
            *(self._origin + self._across * each.real + self._down * each.imag for each in places)
        )


class _Keyframe:
    """It has the last layer to itself."""

    def __init__(self, pictures: TrackerBackend) -> None:
        self._pictures, self._layer = pictures, 2 * pictures.batch
        self._index, self._corners = -1, np.empty(0)
        self._best_hold = 0  # the most corners that it has matched

    def match(
        self, frames: Sequence[Frame], layers: range, first: int, corners: Array, followed: Array
    ) -> Iterator[tuple[tuple[Array, Array, Array] | None, int]]:
        """For each frame, where the keyframe's corners lie in both, and the keyframe's number."""
        moves: list[Array] = []
        for at, frame in enumerate(frames):
            if worn := self._index < 0:
                yield None, -1
            else:
                rest = layers[at:]
                moves = moves or [*self._pictures.follow([self._layer] * len(rest), rest)[0]]
                places = self._corners + moves.pop(0)
                yield (self._corners, places, places * np.nan), self._index
                held = np.isfinite(places).sum()
                self._best_hold = max(self._best_hold, held)
                # Each change of keyframe adds a little error. A covered lens is no reason for one.
                worn = held < WORN * followed[at] and followed[at] > WORN * self._best_hold / 2
            if worn:
                self._pictures.detect([frame], self._layer)
                self._index, self._corners, self._best_hold, moves = first + at, corners[at], 0, []
