"""The smoothest rigid path that the crop allows.

A picture's correction takes the output point z to the source point exp(scale + i roll) z / zoom + shift,
both counted from the active area's centre. The crop limits that directly, so no border can show unasked.
For the solver, roll and scale are multiplied by a radius, so that all four are in units.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.ndimage import gaussian_filter1d, maximum_filter1d

from ..core.geometry import Array
from .camera_path import CameraPath
from .crop import NEGLIGIBLE_MARGIN, CropLimits
from .goal import SmoothingGoal
from .objective import Cost, OutputMotion, difference
from .solver import minimise, minimise_within

SCALE_SECONDS = 0.15  # only quick changes of scale are shake; smoothing slow ones makes the zoom breathe
SCALE_SHARE = 0.25  # of the room inside the crop, that scale may take
MESH_SHARE = 0.6  # of the rest, that the mesh correction may take
STEADY = 0.2  # units RMS of quick shake, below which a shot is left alone
TURN = 200.0  # units a second squared; more acceleration than this, after smoothing, is a deliberate turn
NEAR_GAP_SECONDS = 0.3
AT_LIMIT = 0.05  # units
REWEIGHTINGS = 2
SIDE_AXES = np.array([0, 0, 1, 1])  # of the right, left, bottom and top


class RigidCorrections(NamedTuple):
    """The rigid correction z -> a z + b of each picture. Every array has a row for each."""

    a: Array  # complex
    b: Array  # complex, in units
    zooms: Array
    mesh_share: Array  # from 0 to 1: how much of its mesh correction the picture has room for
    state: Array  # (pictures, 4): x, y, roll and scale, as the solver has them
    crop_limited: Array  # whether the zoom limit kept the picture from being steadier


class Smoother:
    """Solves for the rigid corrections of one camera path.

    `overshoot` (pictures, 4) is how far the mesh corrections push the right, left, bottom and top outwards.
    """

    def __init__(self, camera: CameraPath, crop: CropLimits, goal: SmoothingGoal) -> None:
        self._camera, self._crop, self._goal = camera, crop, goal
        slope, shift = camera.steps.T
        self._a, self._b = 1 + slope, shift + slope * crop.centre  # the steps, about the centre
        self._radius = float(np.linalg.norm(crop.view) / np.sqrt(3))  # of a typical pixel
        self._span = goal.smoothness * camera.rate  # pictures

    def is_steady(self) -> bool:
        """Whether the shake is too small to be worth the zoom and the resampling."""
        quick = minimise(*self._shift_and_roll(np.ones(len(self._camera))).cost(self._span / 3))
        shake = np.square(quick.reshape(-1, 3)).sum(1)
        worst_second = gaussian_filter1d(shake, self._camera.rate / 2).max()
        return not self._goal.locked and worst_second < STEADY**2

    def uncorrected(self) -> RigidCorrections:
        """The path that applies only the fixed roll, and the zoom that this needs."""
        zeros = np.zeros(len(self._camera))
        shown = 1 - self._crop.choose_margins(zeros, self._camera.rate)
        a = shown * np.exp(1j * self._crop.roll)
        return RigidCorrections(a, zeros + 0j, 1 / shown, zeros, np.zeros((len(zeros), 4)), zeros > 0)

    def needed_margins(self, overshoot: Array) -> tuple[Array, Array]:
        """Solve with no crop limit. Returns the margins (pictures,) then needed, and the rolls in units."""
        camera, reach = self._camera, self._crop.reach
        scale = minimise(*self._scale_cost()) / self._radius
        cost = self._shift_and_roll(np.ones(len(camera))).cost(self._span, locked=self._goal.locked)
        free = minimise(*cost).reshape(-1, 3)

        active = self._crop.active[SIDE_AXES]
        rolled = (reach + np.abs(free[:, 2:]) / self._radius * reach[::-1])[:, SIDE_AXES]
        room = active - free[:, SIDE_AXES] * [1, -1, 1, -1] - overshoot
        for_path = (room / rolled).min(1) * np.exp(-scale)
        for_scale = np.min(active / reach[SIDE_AXES]) * np.exp(-np.abs(scale) / SCALE_SHARE)
        needed = 1 - np.minimum(for_path, for_scale)

        # Tracking is poor on the way into a gap and out of it, so pictures there ask no more than the rest.
        width = 2 * round(NEAR_GAP_SECONDS * camera.rate) + 1
        reliable = ~maximum_filter1d(np.append(~camera.tracked, False), width)
        if reliable.mean() > 1 / 3:
            needed = np.minimum(needed, needed[reliable].max())
        return needed, free[:, 2]

    def solve(self, margins: Array, overshoot: Array, rolls: Array, past: Array) -> RigidCorrections:
        """Solve inside `margins` (pictures,), linearised about `rolls` (pictures,) in units.

        `past` (pinned, 4) has the states of the first pictures, which may not change.
        """
        crop, radius = self._crop, self._radius
        # Scale goes first: solved with the rest, it would zoom in and out to win room for them.
        scale = self._solve_scale(margins, past[:, 3:])
        shown = (1 - margins) * np.exp(scale)
        room = np.maximum(crop.limit - np.outer(shown, crop.reach), 1e-6)[:, SIDE_AXES]
        mesh_share = 1 / _smooth_envelope(np.maximum(overshoot / (MESH_SHARE * room), 1).max(1))
        room = np.repeat(room - overshoot * mesh_share[:, None], 2, axis=1)

        # Each side against the two corners that can cross it. Taking cos(roll) as 1, sin(roll) as roll
        # and the widest view for every picture errs on the safe side.
        across, down = shown.max() * crop.reach[::-1] / radius
        signs = np.array([[1, 1], [1, -1], [-1, 1], [-1, -1]])
        normals = np.concatenate([signs @ [[1, 0, 0], [0, 0, across]], signs @ [[0, 1, 0], [0, 0, down]]])
        solved = self._solve_shift_and_roll(np.exp(-scale - 1j * rolls / radius), normals, room, past[:, :3])

        x, y, roll = solved.T
        at_limit = (room - solved @ normals.T).min(1) < AT_LIMIT
        return RigidCorrections(
            a=shown * np.exp(1j * (roll / radius + crop.roll)),
            b=x + 1j * y,
            zooms=1 / (1 - margins),
            mesh_share=mesh_share,
            state=np.column_stack([solved, scale * radius]),
            crop_limited=at_limit & (margins > crop.max_margin - NEGLIGIBLE_MARGIN),
        )

    def _solve_scale(self, margins: Array, past: Array) -> Array:
        """The logarithm of each picture's scale correction: (pictures,)."""
        room = np.log(self._crop.limit / np.outer(1 - margins, self._crop.reach)).min(1, keepdims=True)
        limit = np.maximum(SCALE_SHARE * room, 1e-9) * self._radius
        return (
            minimise_within(*self._scale_cost(), np.array([[1.0], [-1.0]]), limit, past)[:, 0] / self._radius
        )

    def _scale_cost(self) -> Cost:
        camera = self._camera
        growth = self._radius * self._goal.axis_strengths[3] * np.log(np.abs(self._a))[:, None]
        motion = OutputMotion(-difference(len(camera)), growth, camera.intervals)
        return motion.cost(min(self._span, SCALE_SECONDS * camera.rate), locked=self._goal.locked)

    def _solve_shift_and_roll(self, to_output: Array, normals: Array, room: Array, past: Array) -> Array:
        """x, y and roll (pictures, 3) inside the limits, by iteratively reweighted least squares.

        Plain squares would take a run-up to a sharp turn, and swing out after it. So where the limits force
        a turn, its acceleration is made cheaper, and the path around it stays calm.
        """
        motion, stiffness = self._shift_and_roll(to_output), np.ones(max(len(room) - 2, 0))
        for _ in range(REWEIGHTINGS + 1):
            cost = motion.cost(self._span, locked=self._goal.locked, stiffness=stiffness)
            x = minimise_within(*cost, normals, room, past)
            turning = motion.acceleration(x) * self._camera.rate**2 / TURN
            if not (turning > 1).any():
                break
            stiffness = 1 / (1 + _smooth_envelope(turning) ** 2)
        return x

    def _shift_and_roll(self, to_output: Array) -> OutputMotion:
        """The viewer's motion in x, y and roll. `to_output` (pictures,) turns source axes into the output's.

        The output's centre, at `shift` in one picture, moves to a * shift + b in the next. Less the next
        shift, and turned into the output's axes, that is what the viewer sees.
        """
        count, turn = len(to_output), to_output[1:]
        pan, tilt, roll, _ = self._goal.axis_strengths
        blocks = np.stack([_as_matrices(turn * self._a), -_as_matrices(turn)], 1).reshape(-1, 3, 3)
        columns, row_starts = np.repeat(np.arange(count), 2)[1:-1], 2 * np.arange(count)
        jacobian = sparse.bsr_array((blocks, columns, row_starts), shape=(3 * count - 3, 3 * count)).tocsr()
        jacobian.eliminate_zeros()
        moved = turn * (pan * self._b.real + 1j * tilt * self._b.imag)
        moves = np.stack([moved.real, moved.imag, roll * self._radius * np.angle(self._a)], 1)
        return OutputMotion(jacobian, moves, self._camera.intervals)


def _smooth_envelope(values: Array) -> Array:
    """A series that is nowhere below `values` (pictures,), and has no jumps."""
    envelope: Array = gaussian_filter1d(maximum_filter1d(values, 9), 2.0, radius=4)
    return envelope


def _as_matrices(factors: Array) -> Array:
    """Matrices (n, 3, 3) on x, y and roll that multiply x + iy by each of `factors` (n,)."""
    matrices = np.zeros((len(factors), 3, 3))
    matrices[:, 0, 0] = matrices[:, 1, 1] = factors.real
    matrices[:, 1, 0], matrices[:, 0, 1], matrices[:, 2, 2] = factors.imag, -factors.imag, 1
    return matrices
