"""Measuring shake on the scene's tracked points, and not on the model that was fitted to them.

Shake is the median point's acceleration, in units a picture squared.
"""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from ...core.geometry import Array
from ...motion.chunks import CHUNK
from ...motion.file import unguided_layers
from ...motion.labels import SCENE_SAMPLE, StoredLayers
from ...motion.similarity import SimilarityDelta
from ...motion.tracks import Tracks
from ..corrections import Corrections
from ..data import PlanData

BLOCK = 4 * CHUNK  # pictures measured at once, which bounds the memory
STILL = 0.07  # pixels a picture
MAX_BLOCKS = 4  # for a whole plan; they are spread through it, so that a long one costs no more


class SceneTracks(Protocol):
    """A sample of the scene's tracks in each picture, as `StoredLayers` has."""

    def scene_tracks(self, pictures: range) -> Tracks: ...


@dataclass(frozen=True)
class ShakeMeter:
    """Measures corrections on the tracks of a run of n pictures, of which m are distinct."""

    layers: SceneTracks
    pictures: range  # the motion's indices of the n pictures
    distinct_index: Array  # (n,) which distinct picture each is
    carried: Array | None = None  # as in `CameraFit`: beside those steps, any tracks are not the scene's
    preferred: StoredLayers | None = None  # whose tracks are measured instead, where it has the same scene

    def measure(self, corrections: Corrections, wanted: Array | None = None) -> Array:
        """The shake (2, m) before and after, as the output shows it. NaN if unknown, or not `wanted` (m,)."""
        index = self.distinct_index
        shake = np.full((2, index[-1] + 1), np.nan)
        # A repeated picture is a stutter, which no warp takes out.
        rows = 1 + np.flatnonzero(index[2:] - index[:-2] == 2)
        if self.carried is not None:
            rows = rows[
                ~(self.carried[self.pictures.start + rows - 1] | self.carried[self.pictures.start + rows])
            ]
        rows = rows if wanted is None else rows[wanted[index[rows]]]
        for block in np.split(rows, np.flatnonzero(np.diff(rows // BLOCK)) + 1) if len(rows) else ():
            tracks = self._scene_tracks(self.pictures[block[0] : block[-1] + 1]).where(block - block[0])
            found = ~np.isnan(tracks.now[:, 0])
            middle = index[block[found]]
            shake[:, middle] = _shake(corrections, np.array(tracks.where(found).positions), middle)
        return shake

    def is_still(self, pixel: float) -> bool:
        """Whether the scene shows, and its median point never moves. `pixel` is in units."""
        seen = False
        for start in range(0, len(self.pictures), CHUNK):
            tracks = self.layers.scene_tracks(self.pictures[start : start + CHUNK])
            speeds = np.sort(np.abs(tracks.after - tracks.now))[:, SCENE_SAMPLE // 2]
            if (speeds > STILL * min(pixel, 1)).any():
                return False
            seen |= bool(np.isfinite(speeds).any())
        return seen

    def _scene_tracks(self, pictures: range) -> Tracks:
        tracks = self.layers.scene_tracks(pictures)
        if not self.preferred:
            return tracks
        assert isinstance(self.layers, StoredLayers)
        same = self.layers.shares_scene(self.preferred, pictures)[:, None]
        return Tracks(*np.where(same, self.preferred.scene_tracks(pictures).positions, tracks.positions))


def measure_shake(plan: PlanData) -> tuple[float, float]:
    """The scene's shake before and after a plan, as a mean over time."""
    assert plan.fit.layers
    blocks = np.arange(len(plan.tracked)) // BLOCK
    sampled = blocks % (blocks[-1] // MAX_BLOCKS + 1) == 0
    # A gyro or a lens draws the scene's bounds elsewhere, and with them the tracks' own noise. That would
    # move the figure more than the correction does, so the picture's own choice is measured if it is right.
    guide, settings = plan.fit.guide, plan.settings
    is_marked = settings.ignore or settings.hold or settings.scene
    is_guided = (guide.gyro or guide.lens) and not (is_marked or plan.motion.selection)
    unguided = unguided_layers(plan.motion) if is_guided else None
    meter = ShakeMeter(plan.fit.layers, plan.pictures, plan.distinct_index, plan.fit.carried, unguided)
    shake = meter.measure(plan.corrections, sampled)
    known = shake[:, ~np.isnan(shake[0])]
    known = known if known.size else _on_steps(plan)
    before, after = known.mean(1) if known.size else (0, 0)
    return float(before), float(after)


def _on_steps(plan: PlanData) -> Array:
    """The shake from the fitted steps, for a clip with so many repeats that no track spans three pictures."""
    middle = np.flatnonzero(plan.tracked[:-1] & plan.tracked[1:])[:BLOCK] + 1
    now = np.tile(plan.corrections.grid.nodes, (len(middle), 1))
    into, onward = (SimilarityDelta(*plan.steps[at].T[..., None]) for at in (middle - 1, middle))
    return _shake(plan.corrections, np.array([into.inverse.apply(now), now, onward.apply(now)]), middle)


def _shake(corrections: Corrections, source: Array, middle: Array) -> Array:
    """Before and after (2, k), for positions `source` (3, k, points) around distinct pictures `middle`."""
    output = [corrections.to_output(middle + side - 1, source[side], iterations=1) for side in range(3)]
    accelerations = np.abs([before - 2 * now + after for before, now, after in (source, output)])
    medians: Array = np.sort(accelerations)[..., source.shape[2] // 2]
    return medians
