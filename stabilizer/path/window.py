"""The planner's core: solving one window of pictures, with any that have been shown held fixed.

A whole shot is one window with no past (shot.py). Live video is many short ones (live.py).
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from ..core.geometry import Array
from ..motion.grid import Grid
from .camera_path import CameraPath
from .framing.crop import CropLimits
from .goal import SmoothingGoal
from .price import margins_that_pay, margins_to_try
from .smoother import RigidCorrections, Smoother

NO_PAST = np.zeros((0, 4))
SIDES = (0, 1), (0, -1), (1, 1j), (1, -1j)  # the axis and outward direction of right, left, bottom and top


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
    otherwise only as much as the window needs, or as pays.
    """
    count, smoother = len(camera), Smoother(camera, crop, goal)
    overshoot = np.zeros((count, 4)) if mesh_corrections is None else _overshoot(mesh_corrections, grid, crop)
    if fixed_zoom:
        margins = np.full(count, crop.max_margin)
        rolls = np.full(count, past[-1, 2] if len(past) else 0)
    elif (goal.axis_strengths.any() or overshoot.any()) and crop.has_room:
        # A view that lies to one side can move inward, so the zoom is chosen as for one in the middle.
        centred = Smoother(camera, crop.centred, goal) if crop.framing.offset.any() else smoother
        needed, rolls = centred.needed_margins(overshoot)
        margins = crop.choose_margins(needed, camera.rate, priced=goal.automatic)
        eased = partial(crop.eased, goal=goal, rate=camera.rate)
        if goal.automatic:
            trial = partial(centred.try_margins, overshoot=overshoot)
            margins = margins_that_pay(
                map(eased, margins_to_try(crop, margins)), trial, camera, mesh_corrections
            )
        else:
            margins = eased(margins)
    elif crop.framing.following:
        margins = rolls = np.zeros(count)
    else:
        return SolvedWindow(smoother.uncorrected(), None)

    rigid = smoother.solve(margins, overshoot, rolls, past)
    if mesh_corrections is None:
        return SolvedWindow(rigid, None)
    fitted = mesh_corrections * rigid.mesh_share[:, None].astype(mesh_corrections.real.dtype)
    _hold_edges_in(fitted, rigid.slack, overshoot, grid, crop)
    return SolvedWindow(rigid, fitted)


def _overshoot(mesh_corrections: Array, grid: Grid, crop: CropLimits) -> Array:
    """How far each mesh pushes the right, left, bottom and top edge outwards: (pictures, 4) in units."""
    sides = []
    for axis, outward in SIDES:
        depth = crop.active[axis] - ((grid.nodes - crop.centre) / outward).real
        near_edge = np.abs(depth) < 1.01 * _cell_size(grid)[axis]
        sides.append((mesh_corrections[:, near_edge] / outward).real.max(1, initial=0))
    return np.stack(sides, 1)


def _hold_edges_in(meshes: Array, slack: Array, overshoot: Array, grid: Grid, crop: CropLimits) -> None:
    """Take back, in place, what `meshes` push an edge beyond its `slack` (pictures, 4), over one cell."""
    limits = np.broadcast_to(crop.side_limits.min(2), slack.shape)
    for side, (axis, outward) in enumerate(SIDES):
        tight = np.flatnonzero(overshoot[:, side] > slack[:, side])
        room = slack[tight, side, None]
        edge = np.minimum(limits[tight, side, None] - room, crop.limit[axis])
        to_edge = edge - ((grid.nodes - crop.centre) / outward).real
        push = (grid.sample(meshes[tight], grid.nodes + outward * to_edge) / outward).real
        meshes[tight] -= (
            outward * np.maximum(push - room, 0) * np.maximum(1 - to_edge / _cell_size(grid)[axis], 0)
        )


def _cell_size(grid: Grid) -> Array:
    size: Array = grid.extent / [grid.columns - 1, grid.rows - 1]
    return size
