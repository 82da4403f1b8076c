"""A robust fit of one lens to the moves of several pictures, each of which has a rotation of its own.

A lens is held as its *shape*: (R / focal)², and that times projection * |projection|, where R is half of the
long side. The bend of the picture in a turn is nearly linear in both, and both are 0 for a long lens.
"""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from ...core.geometry import LONG_SIDE, Array, as_complex, as_pairs
from ..lens.model import Lens
from ..similarity import PointMoves

REACH = LONG_SIDE / 2
RADII = np.arange(LONG_SIDE, dtype=float)  # at which a lens's gains are tabulated
LEAST_SHAPE, GREATEST_SHAPE = (0.01, -0.6), (4.0, 4.0)
FIRST_SHAPE = 0.8, 0.3  # between a fisheye and a rectilinear lens
NUDGE = 0.005  # of a shape, for its derivatives
NUDGES = NUDGE * np.eye(3, 2, -1)  # none, and then one in each number
MAX_GAIN = 10.0  # over that at the centre
# A rolling shutter makes a picture's turn vary along its rows. The even term would pass for a lens.
ROW_TERMS = 3
GLOBAL_SHUTTER = 0j  # in place of the direction of the rows
# Of each picture: those terms of its pan and tilt, then its zoom, its roll, and the roll's first term.
UNKNOWNS = 2 * ROW_TERMS + 3
LEAST_NOISE = 0.02  # units
OUTLIER = 3.0  # times the scene's median error: a track's weight is a quarter there
CHANCE = 3.0  # times its expected square, that a difference may reach by chance
RIDGE = 1e-4


def lens_of(shape: Array) -> Lens:
    width, bulge = shape.tolist()
    return Lens(REACH / math.sqrt(width), math.copysign(math.sqrt(abs(bulge) / width), bulge))


@dataclass(frozen=True)
class LensFit:
    """The state of the fit to p pictures. Sums of squares are weighted, in units of each picture's noise."""

    rows: complex  # the direction in which the rows follow one another, or its opposite
    shape: Array  # (2,)
    unknowns: Array  # (p, UNKNOWNS)
    noise: Array  # (p,) the median error of the scene's tracks, in units
    # (p, 3, 3): with the unknowns eliminated, the products of the shape's derivatives and the errors
    products: Array

    @classmethod
    def start(cls, scene: PointMoves, rows: complex) -> Self:
        unknowns = np.zeros((len(scene.moves), UNKNOWNS))
        unknowns[:, :2] = np.median(as_pairs(scene.moves), 1)
        return cls(rows, np.array(FIRST_SHAPE), unknowns, np.ones(len(unknowns)), np.zeros((0, 3, 3)))

    def refined(self, sample: PointMoves, known: int, iterations: int) -> "LensFit":
        """After some Gauss-Newton steps. The first `known` tracks of each picture are the scene's."""
        fit, places = self, _Places(sample.points, self.rows)
        for _ in range(iterations):
            columns, errors = places.linearised(fit, sample.moves)
            noise = np.median(np.abs(errors[:, :known]), 1) + LEAST_NOISE
            roots = sample.valid / (noise[:, None] * (1 + np.abs(errors / (OUTLIER * noise[:, None])) ** 2))
            own, products = _eliminated(columns, errors, roots)
            step = _inverse(products) @ products[:, :2, 2].sum(0)
            shape = (fit.shape + step).clip(LEAST_SHAPE, GREATEST_SHAPE)
            # The errors after the step, as a combination of the last three columns.
            after = np.append(fit.shape - shape, 1)
            change = np.column_stack([np.eye(3, 2), after])
            fit = LensFit(self.rows, shape, fit.unknowns + own @ after, noise, change.T @ products @ change)
        return fit

    @property
    def lens(self) -> Lens:
        return lens_of(self.shape)

    @property
    def rectilinear_lens(self) -> Lens:
        """The best one that keeps lines straight. Both numbers of its shape are the same."""
        normal = self.products[:, :2, :2].sum(0)
        return Lens(REACH / math.sqrt(max((normal @ self.shape).sum() / normal.sum(), LEAST_SHAPE[0])))

    @property
    def turns(self) -> Array:
        """Each picture's move at its centre: (p,) complex, in units."""
        return as_complex(self.unknowns[:, :2])

    @property
    def share(self) -> float:
        """How much the lens explains of the squared errors that there would be without one, up to 1."""
        products, without = self.products.sum(0), np.append(self.shape, 1)
        return float(1 - products[2, 2] / max(without @ products @ without, RIDGE))

    @property
    def roughness(self) -> float:
        """The pictures' median error, over their turn."""
        return float(np.median(self.noise / (np.abs(self.turns) + LEAST_NOISE)))

    @property
    def zooming(self) -> float:
        """The pictures' median zoom at the distance R, over their turn."""
        return float(np.median(np.abs(self.unknowns[:, -3]) / (np.abs(self.turns) + LEAST_NOISE)))

    def uncertainty(self, extent: Array) -> float:
        """The relative standard error of the field of view, by how far the pictures disagree."""
        fields = np.log([lens_of(self.shape + nudge).field_of_view(extent) for nudge in NUDGES])
        pulls = self.products[:, :2, 2] @ _inverse(self.products)
        return float(np.linalg.norm(pulls @ (fields[1:] - fields[0]) / NUDGE))

    def misfit(self, pictures: Array) -> float:
        """By what share of the lens's bend these `pictures` ask for another, beyond their own scatter."""
        if len(pictures) < 2:
            return 0.0
        products = self.products[pictures]
        normals, pulls, inverse = products[:, :2, :2], products[:, :2, 2], _inverse(products)
        step = inverse @ pulls.sum(0)
        scatter = pulls - normals @ step
        excess = step @ pulls.sum(0) - CHANCE * np.sum(scatter @ inverse * scatter)
        return math.sqrt(max(excess, 0) / max(self.shape @ normals.sum(0) @ self.shape, RIDGE))


def _inverse(products: Array) -> Array:
    """Of the normal matrix (2, 2) for the shape."""
    return np.linalg.inv(products[:, :2, :2].sum(0) + RIDGE * np.eye(2))


class _Places:
    """What the fit needs of the points (p, n), whatever the lens."""

    def __init__(self, points: Array, rows: complex) -> None:
        scaled = points / np.float32(REACH)
        self._radii = np.rint(np.abs(points)).astype(int).clip(0, len(RADII) - 1)
        self._twice = (points / np.maximum(np.abs(points), 1)) ** 2  # twice each direction's angle
        along = (scaled * rows.conjugate()).real
        self._terms = np.stack([along**power for power in range(ROW_TERMS)], 1)
        self._zoom_and_roll = np.stack([scaled, 1j * scaled, 1j * scaled * along], 1)

    def linearised(self, fit: LensFit, moves: Array) -> tuple[Array, Array]:
        """The moves' derivatives (p, UNKNOWNS + 2, n) by the unknowns and the shape, and their errors."""
        tables = np.array([_gains(fit.shape + nudge) for nudge in NUDGES])
        tables[1:] = (tables[1:] - tables[0]) / NUDGE
        a, b = tables.astype(np.float32).take(self._radii, 2).swapaxes(0, 1)
        b = b * self._twice
        unknowns = fit.unknowns.astype(np.float32)[:, None]
        turns = (unknowns[..., :-3].view(np.complex64) @ self._terms)[:, 0]
        flows = a * turns + b * turns.conj()
        columns = np.empty((len(moves), UNKNOWNS + 2, moves.shape[1]), np.complex64)
        columns[:, 0 : 2 * ROW_TERMS : 2] = (a[0] + b[0])[:, None] * self._terms
        columns[:, 1 : 2 * ROW_TERMS : 2] = 1j * (a[0] - b[0])[:, None] * self._terms
        columns[:, -5:-2] = self._zoom_and_roll
        columns[:, -2], columns[:, -1] = flows[1:]
        return columns, moves - flows[0] - (unknowns[..., -3:] @ self._zoom_and_roll)[:, 0]


def _gains(shape: Array) -> Array:
    """`Lens.gains` (2, radii), over the focal length."""
    lens = lens_of(shape)
    gains: Array = (np.real(lens.gains(RADII)) / lens.focal).clip(-MAX_GAIN, MAX_GAIN)
    return gains


def _eliminated(columns: Array, errors: Array, roots: Array) -> tuple[Array, Array]:
    """Each picture's unknowns that best explain the last two columns and the errors, and what they leave.

    `roots` are those of the weights. The results are (p, UNKNOWNS, 3), and the products (p, 3, 3).
    """
    weighted = (np.hstack([columns, errors[:, None]]) * roots[:, None].astype(np.float32)).view(np.float32)
    sums = (weighted @ weighted.swapaxes(1, 2)).astype(float)
    own, mixed = sums[:, :UNKNOWNS, :UNKNOWNS], sums[:, :UNKNOWNS, UNKNOWNS:]
    solved = np.linalg.solve(own + (1e-6 * own[:, :1, :1] + RIDGE) * np.eye(UNKNOWNS), mixed)
    return solved, sums[:, UNKNOWNS:, UNKNOWNS:] - mixed.swapaxes(1, 2) @ solved
