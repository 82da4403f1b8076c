"""The `hold` setting: a fit whose steps follow a subject's track in place of the scene."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.ndimage import gaussian_filter1d

from ...core.geometry import Array, as_pairs
from ...core.timing import runs_where
from ..data import CameraFit
from ..labels import StoredLayers, as_held, scene_sample
from ..similarity import SimilarityDelta
from ..tracks import Tracks
from .track import SubjectTrack

EASE_SECONDS = 0.5  # from the subject's speed to the scene's
SPEED_SECONDS = 0.15  # over which its speed is measured, where it is lost
MAX_BRIDGE = 2 * EASE_SECONDS  # a subject hidden for at most this long is held along its likely way


def held_fit(fit: CameraFit, track: SubjectTrack, interval: float) -> CameraFit:
    """The scene's `fit` with the subject's shift wherever that is wanted and found.

    Roll and quick changes of scale stay the scene's, since a subject is too small to give them.
    `interval` is in seconds.
    """
    shown, crossing = track.wanted & track.found, np.zeros(len(fit.steps), bool)
    crossing[fit.cuts - 1] = True
    held = shown[:-1] & shown[1:] & ~crossing
    slopes, shifts = fit.steps.T
    # The scene's slow change of scale is never corrected, and would carry the subject outward or inward.
    sigma = SPEED_SECONDS / interval
    growth = gaussian_filter1d(np.log(np.abs(1 + slopes)), 2 * sigma) * gaussian_filter1d(held * 1.0, sigma)
    slopes = (1 + slopes) * np.exp(-growth) - 1
    own = np.diff(track.centres) - slopes * track.centres[:-1] - shifts  # its motion through the scene
    added = np.where(held, own, 0)
    known = fit.tracked & ~fit.hidden
    for gap in runs_where(~held & ~crossing):
        before, after = _speeds_around(gap, own, held & known, max(round(sigma), 1))
        added[gap] = _eased(before, after, gap.stop - gap.start, EASE_SECONDS / interval)
        is_between = gap.start > 0 and gap.stop < len(held) and held[gap.start - 1] and held[gap.stop]
        if is_between and track.wanted[gap].all() and len(own[gap]) * interval <= MAX_BRIDGE:
            bump = np.hanning(len(own[gap]) + 2)[1:-1]
            added[gap] += bump / bump.sum() * (own[gap] - added[gap]).sum()

    steps = np.column_stack([slopes, shifts + added])
    beside_held = np.append(held, False) | np.append(False, held)
    layers = fit.layers and HeldLayers(fit.layers.archive, fit.layers.count, track, steps, held)
    return replace(
        fit,
        steps=steps,
        confidence=np.where(held, 1, fit.confidence).astype(np.float32),
        rigid_residuals=fit.rigid_residuals * ~beside_held[:, None],
        sureness=np.where(held, 1, fit.sureness),
        hidden=fit.hidden & ~held,
        layers=layers,
    )


def _speeds_around(gap: slice, speeds: Array, known: Array, count: int) -> list[complex]:
    """The mean speed in the `count` steps before a gap and after it, as far as they are known."""
    sides = np.arange(gap.start)[::-1][:count], np.arange(gap.stop, len(known))[:count]
    unbroken = (side[np.logical_and.accumulate(known[side])] for side in sides)
    return [speeds[side].mean() if len(side) else 0j for side in unbroken]


def _eased(before: complex, after: complex, count: int, length: float) -> Array:
    """Speeds (count,) that fade out from `before` and in to `after`, each over at most `length` steps."""
    fade = (1 + np.cos(np.pi * np.minimum(np.arange(1, count + 1) / min(length, count + 1), 1))) / 2
    return np.asarray(before * fade + after * fade[::-1])


@dataclass(frozen=True)
class HeldLayers(StoredLayers):
    """Layers in which a held subject takes the scene's place, as the user's own choice."""

    track: SubjectTrack
    steps: Array  # (n - 1, 2)
    held: Array  # (n - 1,) bool

    def labelled_tracks(self, chunk: int) -> dict[int, tuple[Tracks, Array]]:
        labelled = super().labelled_tracks(chunk)
        for index, (tracks, labels) in labelled.items():
            if index < len(self.held) and self.held[index]:
                offsets = np.abs(as_pairs(tracks.now - self.track.centres[index]))
                inside = (offsets <= self.track.sizes[index]).all(1)
                labelled[index] = tracks, as_held(labels, tracks, SimilarityDelta(*self.steps[index]), inside)
        return labelled

    def scene_tracks(self, pictures: range) -> Tracks:
        return scene_sample(*self.labelled_batch(pictures))
