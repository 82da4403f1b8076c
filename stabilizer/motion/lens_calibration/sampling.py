"""The tracks that a lens is estimated from: a bounded sample of a motion's shakiest pictures."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...core.geometry import Array
from ..chunks import CHUNK, pictures_in
from ..data import MotionData
from ..labels import SCENE_SAMPLE, StoredLayers
from ..similarity import PointMoves, even_sample
from ..tracks import Tracks

MAX_CHUNKS = 12  # that are read, however long the clip
MAX_PICTURES = 48
TRACKS = 96  # in a sample of all of a picture's
LEAST_MOVE = 0.2  # units; a picture that moves less shows no lens
SIDES = 0.35  # of the long side, from the centre: where they begin
MIN_SIDE_TRACKS = 16

Moves = Callable[[Tracks], Array]


def accelerations(tracks: Tracks) -> Array:
    """In these, steady parallax and steadily moving subjects cancel."""
    moves: Array = tracks.before + tracks.after - 2 * tracks.now
    return moves


def velocities(tracks: Tracks) -> Array:
    moves: Array = (tracks.after - tracks.before) / 2
    return moves


@dataclass(frozen=True)
class Sampler:
    """Reads chunks that are spread through a motion, when they are first needed."""

    motion: MotionData
    layers: StoredLayers

    @cached_property
    def extent(self) -> Array:
        """Of the picture inside any letterbox."""
        left, top, right, bottom = self.motion.active_area
        extent: Array = self.motion.geometry.extent * [right - left, bottom - top]
        return extent

    @property
    def long_side(self) -> complex:
        """Its direction."""
        return 1 if self.extent[0] >= self.extent[1] else 1j

    def liveliest(self, moves: Moves) -> Array:
        """The pictures in which the scene has the greatest such moves, spread through the motion."""
        fit, pictures = self.motion.fit, self._pictures
        sound = np.pad(fit.tracked & ~fit.hidden, 1)
        sizes = np.abs(np.nan_to_num(moves(self._scene)).mean(1)) * (sound[1:] & sound[:-1])[pictures]
        moving = np.flatnonzero(sizes > LEAST_MOVE)
        chosen: Array = pictures[moving[_greatest(sizes[moving], MAX_PICTURES)] if len(moving) else moving]
        return chosen

    def scene(self, pictures: Array, moves: Moves) -> PointMoves:
        """The stored sample of the scene, which is quick to read. It covers where one similarity fits."""
        tracks = self._scene.where(np.searchsorted(self._pictures, pictures))
        return PointMoves.of(tracks.now, moves(tracks))

    def everything(self, pictures: Array, moves: Moves) -> PointMoves:
        """An even sample, whatever the tracks are on."""
        return _evenly(self._all(pictures, moves), TRACKS)

    def sides(self, pictures: Array, moves: Moves) -> tuple[Array, PointMoves]:
        """Those pictures that have moving tracks near the ends of the long side, and a sample of these."""
        points, own, valid = self._all(pictures, moves)
        far = np.abs((points / self.long_side).real) > SIDES * self.extent.max()
        valid = valid & far & (np.abs(own) > LEAST_MOVE)
        kept = valid.sum(1) >= MIN_SIDE_TRACKS
        return pictures[kept], _evenly(PointMoves(points[kept], own[kept], valid[kept]), SCENE_SAMPLE)

    def _all(self, pictures: Array, moves: Moves) -> PointMoves:
        batch = Tracks.batch([self._tracks[index] for index in np.searchsorted(self._pictures, pictures)])
        return PointMoves.of(batch.now, moves(batch))

    @cached_property
    def _chunks(self) -> list[range]:
        fit, count = self.motion.fit, len(self.motion)
        shake = np.abs(np.diff(fit.steps[:, 1])) * fit.tracked[1:] * fit.tracked[:-1]
        sums = np.add.reduceat(np.pad(shake, 1), np.arange(0, count, CHUNK))
        return [pictures_in(chunk, count) for chunk in _greatest(sums, MAX_CHUNKS).tolist()]

    @cached_property
    def _pictures(self) -> Array:
        return np.concatenate(self._chunks)

    @cached_property
    def _scene(self) -> Tracks:
        before, now, after = np.hstack([self.layers.scene_tracks(chunk).positions for chunk in self._chunks])
        return Tracks(before, now, after)

    @cached_property
    def _tracks(self) -> list[Tracks]:
        return [tracks for chunk in self._chunks for tracks in self.motion.tracks(chunk)]


def _evenly(sample: PointMoves, size: int) -> PointMoves:
    chosen = even_sample(sample.valid, size)
    return PointMoves(*(each.take(chosen) for each in sample))


def _greatest(values: Array, count: int) -> Array:
    """The index of the greatest value in each of up to `count` equal parts."""
    parts = np.array_split(np.arange(len(values)), min(count, len(values)))
    return np.array([part[values[part].argmax()] for part in parts])
