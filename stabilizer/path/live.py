"""Planning as the pictures arrive: the same path at a fixed zoom, over a window with a pinned past."""

from collections import deque
from functools import lru_cache

import numpy as np

from ..core.geometry import FULL_FRAME, Array
from ..motion.cuts import find_cuts
from ..motion.fit.fitter import PictureFit
from ..motion.grid import Grid
from ..settings.schema import Settings
from .camera_path import CameraPath, bridged
from .corrections import Corrections
from .crop import CropLimits
from .mesh_correction import excess_of, homographies
from .objective import displacement_cost
from .shot import bulge_of
from .smoother import Smoother, SmoothingGoal

REMEMBERED = 30  # pictures before the one to show
MOST_GUESSED = 60
AHEAD_FOR_EACH, MOST_AT_ONCE = 6, 3  # with more look-ahead, one solve serves more pictures


class LivePlanner:
    def __init__(self, extent: Array, settings: Settings) -> None:
        self._grid, self._framing, self._aim = (
            Grid(extent),
            CropLimits.of(extent, FULL_FRAME, settings),
            SmoothingGoal.of(settings),
        )
        self._bending = (
            self._aim.overall
            * settings.mesh_strength
            / 100
            * (settings.model == "mesh" and not settings.hold)
        )
        self._basis = homographies(self._grid)
        self._fits: list[PictureFit] = []  # each leads from its picture to the next
        self._seconds: list[float] = []
        self._current = 0  # the picture to show, as an index into those
        # Of the last two pictures shown: the path's state, and the rigid mend followed by the field.
        self._states: deque[Array] = deque(maxlen=2)
        self._displacements: deque[Array] = deque(maxlen=2)
        self._ready: deque[Array] = deque()  # meshes

    def add(self, fit: PictureFit, seconds: float) -> None:
        self._fits.append(fit)
        self._seconds.append(seconds)

    def next_mesh(self) -> Array:
        """For the oldest picture that has had none."""
        if not self._ready:
            self._solve()
        if self._current < REMEMBERED:
            self._current += 1
        else:
            del self._fits[:1], self._seconds[:1]
        return self._ready.popleft()

    def _solve(self) -> None:
        first, stop = self._shot()
        fits, pinned = self._fits[first:stop], min(len(self._states), self._current - first)
        usual = float(np.median(self._seconds)) if self._seconds else 1 / 30
        rate, start = round(1 / usual, 1) or 0.1, self._current - first - pinned
        lengths = np.clip(np.round(np.divide(self._seconds[first:stop], usual)), 1, 8)
        steps = np.array([fit.step for fit in fits], complex).reshape(-1, 2)
        steps = bridged(steps, lengths[:, None], np.array([fit.support > 0 for fit in fits], bool), rate)

        # Beyond the look-ahead, the camera is taken to go on as it has of late. The path then aims for the
        # middle of the frame in good time, and not only when it meets an edge.
        span = np.clip(self._aim.seconds * rate, 2, MOST_GUESSED / 2)
        weights = np.exp(np.arange(-len(steps), 0) / span)
        trend = weights @ steps / (weights @ lengths + span / 4) * (not self._aim.locked)
        guessed = np.tile(trend, (round(2 * span), 1))
        steps, lengths = (
            np.vstack([steps[start:], guessed]),
            np.append(lengths[start:], np.ones(len(guessed))),
        )

        count, measured = len(steps) + 1, np.zeros((len(steps) + 1, 2 + len(self._grid)), complex)
        for row, fit in enumerate(fits[start:]):
            measured[row, :2], measured[row, 2:] = fit.excess, self._bending * fit.wobble
        past = np.reshape([*self._displacements][len(self._states) - pinned :], (pinned, measured.shape[1]))
        # Not by BLAS, whose threads would spin on the cores that the warp needs next.
        given = np.vstack([measured, past]).view(float)
        coming = np.einsum("ij,jk", _displacing(count, pinned, rate), given)
        displaced = np.vstack([past, np.ascontiguousarray(coming).view(complex)])
        fields = np.ascontiguousarray(displaced[:, 2:])
        fields /= np.sqrt(excess_of(fields.view(float), self._basis))[:, None]

        camera = CameraPath(
            steps + np.diff(displaced[:, :2], axis=0),
            lengths,
            rate,
            np.ones(len(steps), bool),
            None,
            np.arange(count),
        )
        states = np.reshape([*self._states][len(self._states) - pinned :], (pinned, 4))
        path = Smoother(camera, self._framing, self._aim).within(
            np.full(count, self._framing.most_margin), bulge_of(fields, self._grid, self._framing),
            np.full(count, states[-1, 2] if pinned else 0), states,
        )  # fmt: skip
        rows = pinned + np.arange(min(1 + (stop - self._current) // AHEAD_FOR_EACH, MOST_AT_ONCE))
        fields *= path.bend[:, None]
        self._states.extend(path.state[rows])
        self._displacements.extend(np.hstack([displaced[rows, :2], fields[rows]]))
        self._ready.extend(Corrections(self._grid, self._framing, path.a, path.b, fields).meshes(rows))

    def _shot(self) -> tuple[int, int]:
        """The steps of the shot that the picture to show is in, as far as they are known."""
        shifts = np.array([fit.step.shift for fit in self._fits], complex)
        support = np.array([fit.support for fit in self._fits])
        cuts: list[int] = find_cuts(shifts, support).tolist() if len(shifts) > 2 else []
        first = max((cut for cut in cuts if cut <= self._current), default=0)
        return first, min((cut - 1 for cut in cuts if cut > self._current), default=len(self._fits))


@lru_cache(maxsize=8)
def _displacing(count: int, pinned: int, rate: float) -> Array:
    """The displacement of the other pictures, as a matrix on the accelerations, then the pinned ones'."""
    sparse, gradients = displacement_cost(np.eye(count), rate)
    hessian = sparse.toarray()
    inverse = -np.linalg.inv(hessian[pinned:, pinned:])
    return np.asarray(inverse @ np.hstack([gradients[pinned:], hessian[pinned:, :pinned]]))
