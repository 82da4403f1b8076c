"""From the wobble's acceleration to the field that takes it out, without the look of rubber."""

import numpy as np
from scipy import sparse

from ..core.geometry import LONG_SIDE, Array
from ..motion.grid import Grid
from .objective import displacement_cost
from .solver import minimise

MOST_BEND = 0.8  # units RMS from the nearest homography, which keeps straight lines straight
MOST_TILT = 4.0  # units RMS within it
ROUNDS = 8
WINDOW, OVERLAP = 512, 64  # pictures; a picture's effect dies away well inside the overlap


def unwobble(wobble: Array, grid: Grid, rate: float) -> Array:
    """For each picture, the field of how far the scene is from where a rigid picture would show it."""
    basis, fields = homographies(grid), np.empty_like(wobble)
    for start in range(0, len(wobble), WINDOW):
        first = max(start - OVERLAP, 0)
        solved = _limited(wobble[first : start + WINDOW + OVERLAP].astype(complex).view(float), basis, rate)
        fields[start : start + WINDOW] = np.ascontiguousarray(solved[start - first :][:WINDOW]).view(complex)
    return fields


def homographies(grid: Grid) -> Array:
    """An orthonormal basis of the small ones, for fields viewed as reals."""
    z = grid.nodes / LONG_SIDE
    spanning = np.array([z**0, 1j * z**0, z, 1j * z, z.conj(), 1j * z.conj(), z * z.real, z * z.imag])
    basis: Array = np.linalg.qr(spanning.view(float).T)[0]
    return basis


def excess_of(fields: Array, basis: Array) -> Array:
    """The square of how many times each is over its limits, or 1."""
    tilt = np.square(fields @ basis).sum(1) * 2 / len(basis)
    bend = np.square(fields).sum(1) * 2 / len(basis) - tilt
    excess: Array = np.maximum(np.maximum(bend / MOST_BEND**2, tilt / MOST_TILT**2), 1)
    return excess


def _limited(wobble: Array, basis: Array, rate: float) -> Array:
    """Where the field is too large, its size is made dearer. That gives up the slow part first; scaling
    it down would leave the jitter in."""
    hessian, gradient = displacement_cost(wobble, rate)
    price = np.ones(len(wobble))
    for _ in range(ROUNDS):
        fields = minimise((hessian + sparse.diags_array(price - 1)).tocsr(), gradient)
        excess = excess_of(fields, basis)
        if excess.max() < 1.1:
            break
        price *= excess
    limited: Array = fields / np.sqrt(np.maximum(excess / 1.1, 1))[:, None]
    return limited
