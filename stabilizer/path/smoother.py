"""The smoothest path that the crop allows.

A picture's correction takes the output point z to the source point exp(scale + i roll) z / zoom + shift,
both counted from the picture's centre. The crop limits that directly, so no border can show unasked.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.ndimage import gaussian_filter1d, maximum_filter1d

from ..core.geometry import Array
from ..settings.schema import Settings
from .camera_path import CameraPath
from .crop import NEGLIGIBLE, CropLimits
from .objective import Cost, OutputMotion, difference
from .solver import minimise, minimise_within

SCALE_SECONDS = 0.15  # only quick changes of scale are shake; smoothing slow ones makes the zoom breathe
SCALE_SHARE = 0.25  # of the room
BEND_SHARE = 0.6  # of what that leaves
STEADY = 0.2  # units RMS of quick shake, below which a shot is left alone
TURN = 200.0  # units a second squared; more than this, after smoothing, is a turn that was meant
DOUBT_SECONDS = 0.3
TOUCHING = 0.05  # units from a limit
RELAXATIONS = 2
SIDES = np.array([0, 0, 1, 1])  # the axis of the right, left, bottom and top


class SmoothingGoal(NamedTuple):
    seconds: float
    locked: bool
    strengths: Array  # from 0 to 1, for pan, tilt, roll and scale
    overall: float

    @classmethod
    def of(cls, settings: Settings) -> "SmoothingGoal":
        locked, rigid = settings.mode == "lock", settings.model != "translation"
        overall = settings.strength / 100 if settings.smoothness or locked else 0.0
        shares = (
            settings.pan_strength,
            settings.tilt_strength,
            rigid * settings.roll_strength,
            rigid * settings.zoom_strength,
        )
        return cls(settings.smoothness, locked, overall * np.array(shares) / 100, overall)


class SmoothPath(NamedTuple):
    a: Array
    b: Array
    zooms: Array
    bend: Array  # the share of its field that each picture has room for
    state: Array  # x, y, roll and scale, as the solver has them
    held: Array  # whether the crop's limit held each picture back


class Smoother:
    def __init__(self, camera: CameraPath, framing: CropLimits, aim: SmoothingGoal) -> None:
        self._camera, self._framing, self._aim = camera, framing, aim
        slope, shift = camera.steps.T
        self._a, self._b = 1 + slope, shift + slope * framing.centre
        # Roll and scale count by how far they move a typical pixel.
        self._radius = float(np.linalg.norm(framing.view) / np.sqrt(3))
        self._span = aim.seconds * camera.rate

    def is_steady(self) -> bool:
        """Whether correcting it would cost more, in zoom and resampling, than anyone could see it gain."""
        quick = minimise(*self._shift_and_roll(np.ones(len(self._camera))).cost(self._span / 3))
        shake = np.square(quick.reshape(-1, 3)).sum(1)
        worst_second = gaussian_filter1d(shake, self._camera.rate / 2).max()
        return not self._aim.locked and worst_second < STEADY**2

    def smooth(self, bulge: Array) -> SmoothPath:
        """`bulge` is how far each picture's field pushes the right, left, bottom and top outwards."""
        framing, count = self._framing, len(self._camera)
        if not (self._aim.strengths.any() or bulge.any()) or framing.most_room.max() < NEGLIGIBLE:
            return self._unmoved()

        # First with no limit, to learn how much room the shot wants.
        scale = minimise(*self._scale_cost()) / self._radius
        cost = self._shift_and_roll(np.ones(count)).cost(self._span, locked=self._aim.locked)
        free = minimise(*cost).reshape(-1, 3)
        return self.within(
            framing.margins(self._wanted(free, scale, bulge), self._camera.rate), bulge, free[:, 2]
        )

    def within(self, margins: Array, bulge: Array, rolls: Array, past: Array | None = None) -> SmoothPath:
        """`rolls` is a guess at the result's. `past` is the state of pictures that have been shown."""
        framing, radius, past = self._framing, self._radius, np.zeros((0, 4)) if past is None else past
        # Scale goes first: solved with the rest, it would zoom in and out to win room for them.
        spare = np.log(framing.limit / np.outer(1 - margins, framing.corner)).min(1, keepdims=True)
        limit = np.maximum(SCALE_SHARE * spare, 1e-9) * radius
        scale = (
            minimise_within(*self._scale_cost(), np.array([[1.0], [-1.0]]), limit, past[:, 3:])[:, 0] / radius
        )
        shown = (1 - margins) * np.exp(scale)
        room = np.maximum(framing.limit - np.outer(shown, framing.corner), 1e-6)[:, SIDES]
        bend = 1 / _eased(np.maximum(bulge / (BEND_SHARE * room), 1).max(1))
        room = np.repeat(room - bulge * bend[:, None], 2, axis=1)

        # Each side against the two corners that can cross it. Taking cos(roll) as 1, sin(roll) as roll
        # and the widest view for every picture errs on the safe side.
        across, down = shown.max() * framing.corner[::-1] / radius
        signs = np.array([[1, 1], [1, -1], [-1, 1], [-1, -1]])
        normals = np.concatenate([signs @ [[1, 0, 0], [0, 0, across]], signs @ [[0, 1, 0], [0, 0, down]]])
        solved = self._relaxed(np.exp(-scale - 1j * rolls / radius), normals, room, past[:, :3])
        (x, y, roll), state = solved.T, np.column_stack([solved, scale * radius])
        held = ((room - solved @ normals.T).min(1) < TOUCHING) & (margins > framing.most_margin - NEGLIGIBLE)
        turned = shown * np.exp(1j * (roll / radius + framing.level))
        return SmoothPath(turned, x + 1j * y, 1 / (1 - margins), bend, state, held)

    def _scale_cost(self) -> Cost:
        camera, growth = (
            self._camera,
            self._radius * self._aim.strengths[3] * np.log(np.abs(self._a))[:, None],
        )
        span = min(self._span, SCALE_SECONDS * camera.rate)
        return OutputMotion(-difference(len(camera)), growth, camera.intervals).cost(
            span, locked=self._aim.locked
        )

    def _unmoved(self) -> SmoothPath:
        zeros = np.zeros(len(self._camera))
        shown = 1 - self._framing.margins(zeros, self._camera.rate)
        return SmoothPath(
            shown * np.exp(1j * self._framing.level),
            zeros + 0j,
            1 / shown,
            zeros,
            np.zeros((len(zeros), 4)),
            zeros > 0,
        )

    def _wanted(self, free: Array, scale: Array, bulge: Array) -> Array:
        """The margin that each picture's correction needs."""
        half, corner = self._framing.half[SIDES], self._framing.corner
        reach = (corner + np.abs(free[:, 2:]) / self._radius * corner[::-1])[:, SIDES]
        fitting = ((half - free[:, SIDES] * [1, -1, 1, -1] - bulge) / reach).min(1) * np.exp(-scale)
        for_scale = np.min(half / corner[SIDES]) * np.exp(-np.abs(scale) / SCALE_SHARE)
        wanted: Array = 1 - np.minimum(fitting, for_scale)
        # Tracking is poor on the way into a gap and out of it, so pictures there ask no more than the rest.
        width = 2 * round(DOUBT_SECONDS * self._camera.rate) + 1
        sure = ~maximum_filter1d(np.append(~self._camera.known, False), width)
        return np.minimum(wanted, wanted[sure].max()) if sure.mean() > 1 / 3 else wanted

    def _relaxed(self, to_output: Array, normals: Array, room: Array, past: Array) -> Array:
        """Squares alone would take a run-up to a sharp turn, and swing out after it. So where the limits
        force a turn, it is made cheaper, and the path around it stays calm."""
        seen, firmness = self._shift_and_roll(to_output), np.ones(max(len(room) - 2, 0))
        for _ in range(RELAXATIONS + 1):
            cost = seen.cost(self._span, locked=self._aim.locked, firmness=firmness)
            x = minimise_within(*cost, normals, room, past)
            turning = seen.acceleration(x) * self._camera.rate**2 / TURN
            if not (turning > 1).any():
                break
            firmness = 1 / (1 + _eased(turning) ** 2)
        return x

    def _shift_and_roll(self, to_output: Array) -> OutputMotion:
        """The output's centre, at `shift` in one picture, moves to a * shift + b in the next.

        Less the next shift, and turned into the output's axes, that is the motion that the viewer sees.
        """
        count, turn, (pan, tilt, roll, _) = len(to_output), to_output[1:], self._aim.strengths
        blocks = np.stack([_blocks(turn * self._a), -_blocks(turn)], 1).reshape(-1, 3, 3)
        places = np.repeat(np.arange(count), 2)[1:-1], 2 * np.arange(count)
        effect = sparse.bsr_array((blocks, *places), shape=(3 * count - 3, 3 * count)).tocsr()
        effect.eliminate_zeros()
        moved = turn * (pan * self._b.real + 1j * tilt * self._b.imag)
        moves = np.stack([moved.real, moved.imag, roll * self._radius * np.angle(self._a)], 1)
        return OutputMotion(effect, moves, self._camera.intervals)


def _eased(values: Array) -> Array:
    """At least as large at each picture, and without jumps."""
    eased: Array = gaussian_filter1d(maximum_filter1d(values, 9), 2.0, radius=4)
    return eased


def _blocks(factors: Array) -> Array:
    """Matrices that multiply x + iy by each factor, and leave roll as it is."""
    blocks = np.zeros((len(factors), 3, 3))
    blocks[:, 0, 0] = blocks[:, 1, 1] = factors.real
    blocks[:, 1, 0], blocks[:, 0, 1], blocks[:, 2, 2] = factors.imag, -factors.imag, 1
    return blocks
