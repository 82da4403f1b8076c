"""One shot's measured motion, prepared for smoothing: repeats merged, gaps filled, residuals added in."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.ndimage import gaussian_filter1d, median_filter

from ..core.geometry import Array
from ..motion.data import CameraFit
from ..motion.grid import Grid
from .cadence import UNEVEN, distinct_intervals, repeated_steps, step_intervals, step_sizes
from .displacement import displacement_from
from .goal import SmoothingGoal
from .mesh_correction import ripple_weights
from .objective import MAX_SPAN, difference, least_squares
from .solver import minimise

TREND_SECONDS = 0.3  # the Gaussian's sigma for the motion around a gap
ALIGN_SECONDS = 1.0  # the smoothness of the path that runs through a gap
MIN_MEMORY = 0.5  # intervals; that of shake which turns round at every picture
UNSURE_SECONDS = 0.25  # for which a doubt about the scene must last
MAX_GAP_INTERVALS = 4  # the most intervals that a filled step may move for
BLUR_TREND_SECONDS = 1.0  # slower changes of sharpness are the scene's
MIN_BLUR_CORRELATION, MIN_BLUR_PICTURES = 0.5, 20  # of softness with speed, and the pictures to judge it by


@dataclass(frozen=True)
class CameraPath:
    """The camera's motion through the m distinct pictures of a shot or a window."""

    steps: Array  # (m - 1, 2) complex: slope and shift, in units
    intervals: Array  # (m - 1,) the length of each step, where the usual one is 1
    rate: float  # usual intervals in a second
    tracked: Array  # (m - 1,) bool: False where the step was filled in
    mesh_residuals: Array | None  # (m, nodes) complex: accelerations, in units a picture squared
    distinct_index: Array  # which of the m pictures each of the shot's own is
    doubt: Array | float = 0.0  # (m - 2,) the rigid residuals' size: how far tracks and steps disagree
    blur: Array | float = 0.0  # (m,) the logarithm of the sharpness that the camera's motion took away
    trust: Array | float = 1.0  # (m,) the share of the shake that the steps hold; less if the scene is unsure

    def __len__(self) -> int:
        return len(self.steps) + 1


def camera_path(
    fit: CameraFit, timestamps: Array, shot: range, grid: Grid, goal: SmoothingGoal, sharpness: Array | None
) -> CameraPath:
    """The path through the pictures of `shot`. `timestamps` and `sharpness` are the whole motion's."""
    pictures, between = slice(shot.start, shot.stop), slice(shot.start, shot.stop - 1)
    steps, tracked = fit.steps[between], fit.tracked[between]
    intervals, rate = step_intervals(timestamps[pictures], steps[:, 1])
    # A residual counts only between equal intervals: otherwise steady parallax does not cancel in it.
    usable = np.zeros((len(shot), 1), bool)
    usable[1:-1, 0] = np.abs(np.diff(intervals)) < UNEVEN

    distinct = np.concatenate([[True], ~repeated_steps(steps, tracked)])
    mesh_residuals = fit.mesh_residuals.read(shot) * usable if goal.uses_mesh and fit.mesh_residuals else None
    if mesh_residuals is not None and not distinct.all():  # a ripple's bands may cancel in a step
        distinct |= ripple_weights(mesh_residuals, grid, rate) > 0

    # Summed over a run of repeats, steps and accelerations are those of the distinct pictures.
    firsts = np.flatnonzero(distinct)
    rigid_residuals = np.add.reduceat(fit.rigid_residuals[pictures] * usable, firsts)
    if mesh_residuals is not None:
        mesh_residuals = np.add.reduceat(mesh_residuals, firsts)
    steps = np.add.reduceat(steps[: firsts[-1]], firsts[:-1])
    intervals = distinct_intervals(intervals, firsts, steps[:, 1])
    tracked = tracked[firsts[1:] - 1]

    hidden, sureness = fit.hidden[between][firsts[1:] - 1], fit.sureness[between][firsts[1:] - 1]
    doubt = step_sizes(rigid_residuals)[1:-1]
    # In lock mode, the reference picture closes a gap exactly.
    steps, occluded, trust = scene_steps(steps, intervals, tracked | goal.locked, hidden, sureness, rate)
    steps = steps + np.diff(displacement_from((rigid_residuals + occluded) * trust[:, None], rate), axis=0)
    if mesh_residuals is not None:
        mesh_residuals *= trust[:, None]
    speeds = np.where(tracked, step_sizes(steps) / intervals, np.nan)
    blur = 0.0 if sharpness is None else _motion_blur(sharpness[pictures][firsts], speeds, rate)
    return CameraPath(
        steps, intervals, rate, tracked, mesh_residuals, np.cumsum(distinct) - 1, doubt, blur, trust
    )


def _motion_blur(sharpness: Array, speeds: Array, rate: float) -> Array:
    """Each picture's blur, from the `speeds` of the steps between them, which are NaN where unknown.

    Only softness that comes and goes with the speed counts, so fog, a plain wall or a soft lens does not.
    """
    speed, blur = (np.append(speeds, np.nan) + np.append(np.nan, speeds)) / 2, np.zeros(len(sharpness))
    known = np.isfinite(speed) & (sharpness > 0)
    if known.sum() < MIN_BLUR_PICTURES:
        return blur
    both = speed, softness = np.array([speed[known], -np.log(sharpness[known])])
    quick_speed, quick_softness = both - gaussian_filter1d(both, BLUR_TREND_SECONDS * rate)
    covariance = quick_speed @ quick_softness
    if covariance > MIN_BLUR_CORRELATION * np.linalg.norm(quick_speed) * np.linalg.norm(quick_softness) > 0:
        expected = speed * covariance / (quick_speed @ quick_speed)
        blur[known] = np.minimum(expected, softness - softness.min())
    return blur


class SceneSteps(NamedTuple):
    """What n fitted steps say of the scene."""

    steps: Array  # (n, 2) with gaps filled, and drawn toward their trend as far as they are not trusted
    # (n + 1, 2) the acceleration of what hides the scene. As a residual, only its quick part is corrected.
    occluded: Array
    trust: Array  # (n + 1,) the share of each picture's shake to correct


def scene_steps(
    steps: Array, intervals: Array, tracked: Array, hidden: Array, sureness: Array, rate: float
) -> SceneSteps:
    """Allow for the steps (n, 2) that are unknown, hidden or unsure. The other arrays are (n,)."""
    filled = fill_gaps(steps, intervals, tracked & ~hidden, rate)
    occluded = np.zeros((len(steps) + 1, 2), complex)
    occluded[1:-1] = np.diff(steps - filled, axis=0) * (tracked[:-1] & tracked[1:])[:, None]
    if (sureness == 1).all():
        return SceneSteps(filled, occluded, np.ones(len(occluded)))

    # One step that is corrected less than its neighbours would be a jerk, so only a lasting doubt counts.
    lasting = median_filter(1 - sureness, 2 * round(UNSURE_SECONDS * rate) + 1, mode="mirror")
    trust = 1 - gaussian_filter1d(lasting, UNSURE_SECONDS * rate / 2)
    trend = gaussian_filter1d(filled / intervals[:, None], TREND_SECONDS * rate, axis=0) * intervals[:, None]
    return SceneSteps(trend + trust[:, None] * (filled - trend), occluded, np.append(trust, trust[-1]))


def fill_gaps(steps: Array, intervals: Array, tracked: Array, rate: float) -> Array:
    """`steps` (n, 2), with each untracked one interpolated from the motion around it.

    The smoothed velocity alone would take the shake at a gap's two ends for a drift. So the filled steps also
    bring the paths on either side into line, the more so the quicker the shake forgets where it was.
    """
    if tracked.all() or not tracked.any():
        return steps
    index = np.arange(len(steps))
    lengths = np.where(tracked, intervals, np.minimum(intervals, MAX_GAP_INTERVALS))
    trend = gaussian_filter1d((steps / lengths[:, None])[tracked], TREND_SECONDS * rate, axis=0)
    velocity = np.stack([np.interp(index, index[tracked], column) for column in trend.T], 1)
    filled: Array = np.where(tracked[:, None], steps, velocity * lengths[:, None])

    shake = (steps - velocity * lengths[:, None])[tracked, 1]
    memory = max(np.cumsum(shake).std() / (shake.std() + 1e-9), MIN_MEMORY)  # in intervals
    # The unknowns are each picture's shake and the change to each filled step, in time order to stay banded.
    order = np.argsort(np.append(np.arange(len(steps) + 1), index[~tracked] + 0.5))
    changes = sparse.eye_array(len(steps), format="csr")[:, ~tracked] / memory**1.5
    to_steps = sparse.hstack([-difference(len(steps) + 1), changes], format="csr")[:, order]
    to_acceleration = difference(len(steps)) @ sparse.diags_array(1 / lengths)
    weight = min(ALIGN_SECONDS * rate, MAX_SPAN) ** 4
    solved = minimise(*least_squares(to_acceleration @ to_steps, to_acceleration @ filled, weight))
    # Spread evenly over each gap, so that the correction glides through it.
    change = (changes @ solved[order > len(steps)])[~tracked]
    starts = np.flatnonzero(np.diff(index[~tracked], prepend=-2) > 1)
    counts = np.diff(starts, append=len(change))
    filled[~tracked] += np.repeat(np.add.reduceat(change, starts) / counts[:, None], counts, axis=0)
    return filled
