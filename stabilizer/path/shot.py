"""Planning one whole shot: rolling shutter, mesh correction, then the shot as one window.

Several windows would be no quicker, as the solver is linear in length, and would have seams.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..core.geometry import Array
from ..motion.grid import Grid
from .camera_path import CameraPath
from .framing.crop import CropLimits, Framing
from .goal import SmoothingGoal
from .mesh_correction import mesh_corrections_for, ripple_weights
from .rolling_shutter import RollingShutter, remove_rolling_shutter
from .smoother import Smoother
from .window import SolvedWindow, solve_window


class PlannedShot(NamedTuple):
    """A shot's solved window, with the camera steps that it was solved for."""

    steps: Array  # (pictures - 1, 2) complex: the camera's, with the rolling shutter taken out
    window: SolvedWindow


def plan_shot(
    camera: CameraPath,
    shutter: RollingShutter,
    grid: Grid,
    crop: CropLimits,
    goal: SmoothingGoal,
    pixel: float,
) -> PlannedShot:
    """The corrections of one shot. A shot that is already steady gets none. `pixel` is in units."""
    rigid = Smoother(camera, replace(crop, framing=Framing()), replace(goal, axis_strengths=np.ones((1, 4))))
    if rigid.is_steady(pixel) and not _ripples(camera, grid):
        goal = goal.without_correction()
    mesh_corrections = None
    if shutter.readout and (goal.corrects or shutter.stated):
        camera, straightening = remove_rolling_shutter(camera, grid, shutter)
        mesh_corrections = _scaled(straightening, goal.fade)
    if camera.mesh_residuals is not None and goal.mesh_strength.any():
        from_residuals = _scaled(
            mesh_corrections_for(camera.mesh_residuals, grid, camera.rate), goal.mesh_strength
        )
        mesh_corrections = from_residuals if mesh_corrections is None else mesh_corrections + from_residuals
    elif camera.meshes is not None and goal.mesh_strength.any():
        mesh_corrections = _scaled(camera.meshes, goal.mesh_strength)
    return PlannedShot(camera.steps, solve_window(camera, mesh_corrections, grid, crop, goal))


def _scaled(meshes: Array, shares: Array) -> Array:
    """`meshes` (pictures, nodes) times the curve `shares`, in their own precision."""
    scaled: Array = meshes * shares[:, None].astype(meshes.real.dtype)
    return scaled


def _ripples(camera: CameraPath, grid: Grid) -> bool:
    """Whether the shot has a ripple, whose bands may cancel so that the whole picture seems still."""
    residuals = camera.mesh_residuals
    return residuals is not None and bool(ripple_weights(residuals, grid, camera.rate).any())
