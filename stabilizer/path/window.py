"""The planner's core: solving one window of pictures, with any that have been shown held fixed.

A whole shot is one window with no past (shot.py). Live video is many short ones (live.py).
"""

from typing import NamedTuple

import numpy as np

from ..core.geometry import Array
from ..motion.grid import Grid
from .camera_path import CameraPath
from .crop import CropLimits
from .goal import SmoothingGoal
from .smoother import RigidCorrections, Smoother

NO_PAST = np.zeros((0, 4))


class SolvedWindow(NamedTuple):
    """The rigid and the mesh correction of each picture in a window."""

    rigid: RigidCorrections
    mesh_corrections: Array | None  # (pictures, nodes) complex, in units, scaled down to fit the crop


def solve_window(
    camera: CameraPath,
    mesh_corrections: Array | None,
    grid: Grid,
    crop: CropLimits,
    goal: SmoothingGoal,
    *,
    past: Array = NO_PAST,
    fixed_zoom: bool = False,
) -> SolvedWindow:
    """The smoothest corrections that keep the output inside the source.

    `mesh_corrections` (pictures, nodes) are the wanted ones. `past` (pinned, 4) has the solver states
    of the window's first pictures, which may not change. With `fixed_zoom` the zoom is the limit, and
    otherwise only as much as the window needs.
    """
    count, smoother = len(camera), Smoother(camera, crop, goal)
    overshoot = np.zeros((count, 4)) if mesh_corrections is None else _overshoot(mesh_corrections, grid, crop)
    if fixed_zoom:
        margins = np.full(count, crop.max_margin)
        rolls = np.full(count, past[-1, 2] if len(past) else 0)
    elif (goal.axis_strengths.any() or overshoot.any()) and crop.has_room:
        needed, rolls = smoother.needed_margins(overshoot)
        margins = crop.choose_margins(needed, camera.rate)
    else:
        return SolvedWindow(smoother.uncorrected(), None)

    rigid = smoother.solve(margins, overshoot, rolls, past)
    if mesh_corrections is None:
        return SolvedWindow(rigid, None)
    share = rigid.mesh_share[:, None].astype(mesh_corrections.real.dtype)
    return SolvedWindow(rigid, mesh_corrections * share)


def _overshoot(mesh_corrections: Array, grid: Grid, crop: CropLimits) -> Array:
    """How far each mesh pushes the right, left, bottom and top edge outwards: (pictures, 4) in units."""
    cell = grid.extent / [grid.columns - 1, grid.rows - 1]
    sides = []
    for axis, outward in ((0, 1), (0, -1), (1, 1j), (1, -1j)):
        depth = crop.active[axis] - ((grid.nodes - crop.centre) / outward).real
        near_edge = np.abs(depth) < 1.01 * cell[axis]
        sides.append((mesh_corrections[:, near_edge] / outward).real.max(1, initial=0))
    return np.stack(sides, 1)
