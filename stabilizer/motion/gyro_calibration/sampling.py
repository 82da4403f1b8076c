"""The shake that each layer of the tracks shows, in a form that a gyro's can be compared with.

It is measured by accelerations, in which steady parallax and a gyro's bias cancel. A *group* is a set of
tracks that may be the scene: all of them, the layer that was taken for the scene, or those most unlike it.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.ndimage import median_filter

from ...core.geometry import Array
from ..data import MotionData
from ..fit.layers import NO_LAYER, split_into_layers
from ..labels import OTHER_LABELS, SCENE, UNLABELLED
from ..lens.model import Lens
from ..samples import GOLDEN
from ..tracks import Tracks

SAMPLE = 96  # tracks of a picture
MIN_TRACKS = 8  # that a group needs in a picture
LAYERS = 1, 2  # the numbers of the two layers, and of their groups. Group 0 has all tracks
RADIUS = 200.0  # units: a roll counts as the move that it gives this far from the centre
MIN_SPREAD = 30.0  # units: tracks that lie closer together show little roll
STILL_SHARE, STILL_MOVE = 0.5, 0.3  # of the picture's shake, and in units: a track that moves less is still
STRIPS = 64
NOISE_QUANTILE, TOLERANCE_PER_NOISE, MIN_TOLERANCE = 0.25, 4.0, 0.03  # the last in units
NOISE_PICTURES = 15
PLAINLY_NEARER = 1.5  # the ratio of two layers' errors, in most of so many pictures


class Sample(NamedTuple):
    """Tracks (n, points) of n pictures, each through both neighbours."""

    times: Array  # (3, n): of the picture before, of the picture itself and of the one after
    positions: Array  # (3, n, points) complex: in those three
    layers: Array  # (n, points): one of LAYERS, or 0
    tracked: Array  # (n, groups) bool: whether each group has enough tracks

    @classmethod
    def joined(cls, samples: Sequence["Sample"]) -> "Sample":
        return cls(*map(np.concatenate, zip(*samples, strict=True), (1, 1, 0, 0)))

    def where(self, pictures: Array | slice, stride: int = 1) -> "Sample":
        """Every so manyth track of some pictures."""
        positions, layers = self.positions[:, pictures, ::stride], self.layers[pictures, ::stride]
        return Sample(self.times[:, pictures], positions, layers, self.tracked[pictures])

    def narrowed(self, errors: Array) -> "Sample":
        """With only the better tracks, repeated, where the larger layer's `errors` are plainly more."""
        rows, count = np.arange(len(errors)), errors.shape[1]
        members = np.stack([self.members(each) for each in LAYERS])
        sizes, ranked = members.sum(2), np.sort(np.where(members, errors, errors.max()))
        smaller, larger = (ranked[each, rows, sizes[each, rows] // 4] for each in sizes.argsort(0))
        ratios = np.where(self.tracked.all(1), (larger + MIN_TOLERANCE) / (smaller + MIN_TOLERANCE), 1)
        is_plain = (median_filter(ratios, NOISE_PICTURES) > PLAINLY_NEARER) & (ratios > 1)
        kept = errors <= np.where(is_plain, (smaller + larger) / 2, np.inf)[:, None]
        places = np.arange(count) * kept.sum(1, keepdims=True) // count
        chosen = rows[:, None], np.take_along_axis(np.argsort(~kept, stable=True), places, 1)
        return self._replace(positions=self.positions[:, *chosen], layers=self.layers[chosen])

    def within(self, usable: Array) -> "Sample":
        """With only the `usable` pictures (n,) left as tracked."""
        return self._replace(tracked=self.tracked & usable[:, None])

    def accelerations(self, moves: Array | None = None) -> Array:
        """Those (n, points) of the tracks, or of other `moves` (2, n, points) to the two neighbours."""
        moves = self.positions[::2] - self.positions[1] if moves is None else moves
        return _accelerations(self.times, moves)

    def shake(self, angles: Array) -> Array:
        """The same accelerations (n, ...) of a sensor's summed `angles` (3, n, ...) in the three pictures."""
        changes = (angles[::2] - angles[1]).reshape(2, angles.shape[1], -1)
        return _accelerations(self.times, changes).reshape(angles.shape[1:])

    def members(self, group: int) -> Array:
        """Which tracks (n, points) are in a group."""
        members: Array = self.tracked[:, group, None] & ((self.layers == group) | (group == 0))
        return members

    def row_times(self, delays: complex) -> Array:
        """When each position was seen: (3, n, points). `delays` are seconds for each unit of x and of y."""
        times: Array = self.times[..., None] + (self.positions * delays.conjugate()).real
        return times

    def predicted_moves(self, lens: Lens, angles: Array) -> Array:
        """The moves (2, n, points) that the camera's summed `angles` at the `row_times` would give."""
        return lens.flow((self.positions[::2] + self.positions[1]) / 2, angles[::2] - angles[1])


class Stretch(NamedTuple):
    """Some pictures that follow one another."""

    sample: Sample
    shakes: Array  # (groups, n, 3): each group's `shake_of`, from all of its tracks

    @classmethod
    def read(cls, motion: MotionData, pictures: range) -> "Stretch":
        """`pictures` may not include the motion's first or last."""
        times = np.stack([motion.times[pictures.start + side :][: len(pictures)] for side in (-1, 0, 1)])
        tracks, layers = _layered(motion, pictures)
        positions = np.stack(tracks.positions)
        whole = ~np.isnan(tracks.before + tracks.after) & (np.diff(times, axis=0).min(0) > 0)[:, None]
        positions[:, ~whole] = 0
        moves = positions[::2] - positions[1]
        points, accelerations = positions[1], _accelerations(times, moves)
        # What is fixed to the camera would pass for a shorter lens, or for none.
        stillness = STILL_SHARE * np.abs(_mean(accelerations, whole)) - STILL_MOVE / 2
        whole &= np.abs(moves).sum(0) >= np.minimum(stillness, STILL_MOVE)
        groups = np.stack([whole, *(whole & (layers == layer) for layer in LAYERS)])
        tracked = groups.sum(2) >= MIN_TRACKS
        groups &= tracked[..., None]

        weights = [_evened(points, groups[0], motion.geometry.extent), *groups[1:].astype(np.float32)]
        shakes = [shake_of(points, accelerations, robust_weights(accelerations, each)) for each in weights]
        rows, chosen = np.arange(len(pictures))[:, None], _stratified(groups)
        positions = np.where(tracked[0, :, None], positions[:, rows, chosen], 0).astype(complex)
        return cls(Sample(times, positions, layers[rows, chosen], tracked.T), np.stack(shakes, dtype=float))


def shake_of(points: Array, accelerations: Array, weights: Array) -> Array:
    """The rigid part (n, 3) of `accelerations` (n, points), in units, in the sense of the camera's axes."""
    centroid, mean = _mean(points, weights), _mean(accelerations, weights)
    arms = points - centroid
    spread = _mean(arms.real**2 + arms.imag**2, weights) + MIN_SPREAD**2
    roll = -_mean((arms.conj() * accelerations).imag, weights) / spread
    shift = mean + 1j * roll * centroid
    return np.hstack([shift.imag, -shift.real, RADIUS * roll])


def robust_weights(accelerations: Array, weights: Array) -> Array:
    """`weights` (n, points), lowered for tracks far from the others. A ripple's crests are not that far."""
    lowered = weights
    for _ in range(2):
        distances = np.abs(accelerations - _mean(accelerations, lowered))
        lowered = weights / np.maximum(distances / (2 * _mean(distances, lowered) + 1e-6), 1) ** 2
    return lowered


def closeness_of(errors: Array, share: float = NOISE_QUANTILE) -> tuple[Array, Array]:
    """From 1 to 0 for tracks' `errors` (n, points), and the tolerances (n, 1) at which it is a half.

    They follow the best `share` of the tracks. The square of the closeness is Geman and McClure's weight.
    """
    noise = np.sort(errors)[:, int(share * errors.shape[1])]
    tolerances = TOLERANCE_PER_NOISE * median_filter(noise, NOISE_PICTURES)[:, None] + MIN_TOLERANCE
    return 1 / (1 + (errors / tolerances) ** 2), tolerances


def limiting(powers: Array, known: Array) -> Array:
    """Weights (n,) under which no one of the `known` pictures has much more than the usual power."""
    usual = np.quantile(powers[known], 0.8) if known.any() else 0
    weights: Array = known / np.maximum(powers / (2 * usual + 1e-12), 1)
    return weights


def _accelerations(times: Array, moves: Array) -> Array:
    """The change of speed over one mean interval, so that a steady move cancels at uneven times too."""
    intervals = np.maximum(np.diff(times, axis=0), 1e-6)
    back, onward = (intervals.mean(0) / intervals).astype(moves.real.dtype)[..., None]
    accelerations: Array = back * moves[0] + onward * moves[1]
    return accelerations


def _layered(motion: MotionData, pictures: range) -> tuple[Tracks, Array]:
    if motion.fit.layers:
        tracks, labels = motion.fit.layers.labelled_batch(pictures)
    else:
        tracks = Tracks.batch(list(motion.tracks(pictures)))
        found, _ = split_into_layers(tracks, motion.geometry.extent, np.array(pictures))
        labels = np.where(found == NO_LAYER, UNLABELLED, SCENE + found)
    # The largest other layer may be only another piece of the first, and a thin border may form none.
    others = np.array([*OTHER_LABELS, UNLABELLED])
    moves = np.stack([tracks.before, tracks.after]) - tracks.now
    whole = ~np.isnan(moves).any(0)
    moves = np.where(whole, moves, 0)
    apart = np.array([each - _mean(each, whole & (labels == SCENE)) for each in moves]) * whole
    other = others[np.argmax([np.abs((apart * (labels == each)).sum(2)).sum(0) for each in others], 0)]
    return tracks, np.select([labels == SCENE, labels == other[:, None]], LAYERS)


def _evened(points: Array, members: Array, extent: Array) -> Array:
    """Weights that sum alike over each row and each column in all pictures, so that a ripple averages out."""
    weights, rows = members.astype(np.float32), STRIPS * np.arange(len(points))[:, None]
    across, down = (
        rows + ((places / side + 0.5) * STRIPS).clip(0, STRIPS - 1).astype(int)
        for places, side in zip((points.real, points.imag), extent.tolist(), strict=True)
    )
    for strips in (down, across, down):
        weights /= np.bincount(strips.ravel(), weights.ravel()).astype(np.float32)[strips] + 1e-6
    return weights


def _stratified(groups: Array) -> Array:
    """The indices (n, SAMPLE) of tracks that are spread over each picture, with more of a small layer."""
    apart = np.stack([groups[0] & ~groups[1:].any(0), *groups[1:]])
    odds = (apart / np.sqrt(apart.sum(2, keepdims=True) + 1.0)).sum(0) + 1e-12
    rows, ends = np.arange(len(odds))[:, None], odds.cumsum(1)
    wanted = rows + (np.arange(SAMPLE) + 0.01 + 0.98 * (rows * GOLDEN % 1)) / SAMPLE
    chosen: Array = np.searchsorted((rows + ends / ends[:, -1:]).ravel(), wanted) - rows * odds.shape[1]
    return chosen


def _mean(values: Array, weights: Array) -> Array:
    mean: Array = (values * weights).sum(1, keepdims=True) / (weights.sum(1, keepdims=True) + 1e-9)
    return mean
