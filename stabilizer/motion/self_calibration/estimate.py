"""Estimating a clip's lens from its tracks alone, where they show one clearly and it matters."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...core.geometry import Array, as_complex, identity_mesh
from ..chunks import CHUNK, pictures_in
from ..data import MotionData
from ..labels import SCENE_SAMPLE, StoredLayers
from ..lens.model import RECTILINEAR, Lens
from ..similarity import PointMoves, even_sample
from ..tracks import Tracks
from .adjustment import Adjustment

MAX_CHUNKS = 12  # that are read, however long the clip
PICTURES = 8, 48  # the fewest that can show a lens, and the most that are fitted
TRACKS = 96  # of each picture, besides the scene's sample
LEAST_MOVE = 0.2  # units; a picture that moves less shows no lens
FIRST_STEPS, FURTHER_STEPS = 3, 5  # on the scene's sample, and then on all tracks
MIN_SHARE = 0.2  # that the lens explains of what is left without one
MIN_TURN_SHARE = 0.6  # the same for velocities, in which parallax does not cancel
MAX_IMPURITY = 0.1  # in velocities: the shear and zoom at the edge, over the turn
MAX_UNCERTAINTY = 0.04  # the standard error of the field of view, over that
SETTLED = 0.01  # an uncertainty that is not worth improving on
MAX_ROUGHNESS = 0.25  # beyond it, something else bends the picture too, such as a vibration
MAX_MISFIT = 0.3  # the share of the lens's bend by which a part of the clip may differ
PARTS = 4
PROJECTIONS = -0.55, 1.25  # of real lenses, with some room for error
MIN_BEND = 0.05  # the share of a turn's moves that no shift follows

Moves = Callable[[Tracks], Array]


def estimate_lens(motion: MotionData) -> Lens | None:
    """The lens that the whole clip was shot through. None if it does not show, or bends too little."""
    if motion.fit.layers is None or len(motion) < PICTURES[0]:
        return None
    clip = _Clip(motion, motion.fit.layers)
    best, least = None, MAX_UNCERTAINTY
    for moves in _accelerations, _velocities:
        if least > SETTLED and (fit := _shown(clip, moves)) and fit.uncertainty(clip.extent) < least:
            best, least = fit, fit.uncertainty(clip.extent)
    if best is None:
        return None
    return best.lens if best.lens.projection < RECTILINEAR else best.rectilinear_lens


def _accelerations(tracks: Tracks) -> Array:
    """In these, steady parallax and steadily moving subjects cancel."""
    moves: Array = tracks.before + tracks.after - 2 * tracks.now
    return moves


def _velocities(tracks: Tracks) -> Array:
    moves: Array = (tracks.after - tracks.before) / 2
    return moves


@dataclass(frozen=True)
class _Clip:
    """The shakiest chunks of a motion, spread through it. Their tracks are read when first needed."""

    motion: MotionData
    layers: StoredLayers

    @cached_property
    def extent(self) -> Array:
        """Of the picture inside any letterbox."""
        left, top, right, bottom = self.motion.active_area
        extent: Array = self.motion.geometry.extent * [right - left, bottom - top]
        return extent

    @property
    def row_directions(self) -> set[complex]:
        """That of the stored rows, and the short side's, since a transcode may have rotated them."""
        return {1 if self.motion.geometry.sideways else 1j, 1 if self.extent[0] < self.extent[1] else 1j}

    @cached_property
    def chunks(self) -> list[range]:
        fit = self.motion.fit
        shake = np.abs(np.diff(fit.steps[:, 1])) * fit.tracked[1:] * fit.tracked[:-1]
        sums = np.add.reduceat(np.pad(shake, 1), np.arange(0, len(self.motion), CHUNK))
        return [pictures_in(chunk, len(self.motion)) for chunk in _greatest(sums, MAX_CHUNKS).tolist()]

    @cached_property
    def pictures(self) -> Array:
        return np.concatenate(self.chunks)

    @cached_property
    def scene(self) -> Tracks:
        """The scene's sample in each of the `pictures`."""
        return _joined([*map(self.layers.scene_tracks, self.chunks)], 0)

    def all_tracks(self, chosen: Array) -> Tracks:
        """An even sample of the whole tracks in some of the `pictures`, by their indices."""
        batch = Tracks.batch([self._tracks[index] for index in chosen])
        whole = ~np.isnan(batch.before + batch.after)
        return batch.where(np.unravel_index(even_sample(whole, TRACKS), whole.shape))

    @cached_property
    def _tracks(self) -> list[Tracks]:
        return [tracks for chunk in self.chunks for tracks in self.motion.tracks(chunk)]


def _joined(batches: list[Tracks], axis: int) -> Tracks:
    before, now, after = np.concatenate([each.positions for each in batches], axis + 1)
    return Tracks(before, now, after)


def _greatest(values: Array, count: int) -> Array:
    """The index of the greatest value in each of up to `count` equal parts."""
    parts = np.array_split(np.arange(len(values)), min(count, len(values)))
    return np.array([part[values[part].argmax()] for part in parts])


def _shown(clip: _Clip, moves: Moves) -> Adjustment | None:
    """The fit to one kind of moves, if they show a lens that matters."""
    camera = clip.motion.fit
    sound = np.pad(camera.tracked & ~camera.hidden, 1)
    sizes = np.abs(np.nan_to_num(moves(clip.scene)).mean(1)) * (sound[1:] & sound[:-1])[clip.pictures]
    moving = np.flatnonzero(sizes > LEAST_MOVE)
    if len(moving) < PICTURES[0]:
        return None
    chosen = moving[_greatest(sizes[moving], PICTURES[1])]

    # The scene's sample is quick to read, and shows whether there is any hope.
    scene = clip.scene.where(chosen)
    sample = PointMoves.of(scene.now, moves(scene))
    starts = (Adjustment.start(sample, rows) for rows in clip.row_directions)
    fits = [start.refined(sample, SCENE_SAMPLE, FIRST_STEPS) for start in starts]
    fit = min(fits, key=lambda each: np.log(each.noise).sum())
    if not _is_clear(fit, moves, clip.extent, lenience=2):
        return None

    # It covers only where one similarity fits. As the lens improves, the tracks beyond cease to be outliers.
    both = _joined([scene, clip.all_tracks(chosen)], 1)
    fit = fit.refined(PointMoves.of(both.now, moves(both)), SCENE_SAMPLE, FURTHER_STEPS)
    shots = np.searchsorted(camera.cuts, clip.pictures[chosen], "right")
    is_shown = (
        _is_clear(fit, moves, clip.extent, lenience=1)
        and PROJECTIONS[0] < fit.lens.projection < PROJECTIONS[1]
        and fit.roughness < MAX_ROUGHNESS
        and all(fit.misfit(part) < MAX_MISFIT for part in _parts(fit, shots))
    )
    return fit if is_shown else None


def _is_clear(fit: Adjustment, moves: Moves, extent: Array, lenience: float) -> bool:
    """Whether the lens explains enough, and bends enough."""
    # Travel past a plane bends velocities as a lens would, but it also shears or zooms them.
    if moves is _velocities and (
        fit.share * lenience < MIN_TURN_SHARE or fit.impurity > MAX_IMPURITY * lenience
    ):
        return False
    return fit.share * lenience > MIN_SHARE and _bend(fit.lens, extent) * lenience > MIN_BEND


def _bend(lens: Lens, extent: Array) -> float:
    """How far a turn's moves differ over the picture, as a share of their mean (RMS)."""
    a, b = lens.gains(as_complex((identity_mesh(9, 9) - 0.5) * extent * 8 / 9))
    return float(np.sqrt(a.var() + b.var()) / abs(a.mean()))


def _parts(fit: Adjustment, shots: Array) -> Iterator[Array]:
    """Sets of the fitted pictures that must all show the same lens."""
    yield from np.array_split(np.arange(len(shots)), PARTS)  # a zoom changes it
    yield from (np.flatnonzero(shots == shot) for shot in np.unique(shots))
    # A bobbing step or a nodding subject moves the picture one way without bending it.
    is_pan = np.abs(fit.turns.real) > np.abs(fit.turns.imag)
    yield from map(np.flatnonzero, (is_pan, ~is_pan))
