"""From mesh residuals to the mesh corrections that cancel them, limited so that nothing looks rubbery."""

import numpy as np
from scipy import sparse

from ..core.geometry import LONG_SIDE, Array
from ..motion.grid import Grid
from .displacement import displacement_cost
from .solver import minimise

MAX_DISTORTION = 0.8  # units RMS from the nearest homography, which keeps straight lines straight
MAX_HOMOGRAPHY = 4.0  # units RMS of that homography itself
TOLERANCE = 1.1  # of the squared ratio to those limits
MAX_ITERATIONS = 8
BLOCK, OVERLAP = 512, 64  # pictures solved at once; a picture's effect dies away well inside the overlap


def mesh_corrections_for(mesh_residuals: Array, grid: Grid, rate: float) -> Array:
    """How far each node's scene is from where a rigid picture would show it: (pictures, nodes) in units.

    `mesh_residuals` are accelerations of that shape, and `rate` is in pictures a second.
    """
    basis, corrections = homography_basis(grid), np.empty_like(mesh_residuals)
    for start in range(0, len(mesh_residuals), BLOCK):
        first = max(start - OVERLAP, 0)
        reals = mesh_residuals[first : start + BLOCK + OVERLAP].astype(complex).view(float)
        solved = _limited_displacement(reals, basis, rate)[start - first :][:BLOCK]
        corrections[start : start + BLOCK] = np.ascontiguousarray(solved).view(complex)
    return corrections


def homography_basis(grid: Grid) -> Array:
    """An orthonormal basis (2 * nodes, 8) of the small homographies, as x and y of each node."""
    z = grid.nodes / LONG_SIDE
    spanning = np.array([z**0, 1j * z**0, z, 1j * z, z.conj(), 1j * z.conj(), z * z.real, z * z.imag])
    basis: Array = np.linalg.qr(spanning.view(float).T)[0]
    return basis


def squared_ratio_to_limits(corrections: Array, basis: Array) -> Array:
    """For `corrections` (pictures, 2 * nodes): the square of how far each is over its limits, or else 1."""
    homography = np.square(corrections @ basis).sum(1) * 2 / len(basis)
    distortion = np.square(corrections).sum(1) * 2 / len(basis) - homography
    ratio: Array = np.maximum(np.maximum(distortion / MAX_DISTORTION**2, homography / MAX_HOMOGRAPHY**2), 1)
    return ratio


def _limited_displacement(acceleration: Array, basis: Array, rate: float) -> Array:
    """The displacement (pictures, 2 * nodes), with the penalty on its size raised wherever it is too large.

    That gives up its slow part first. Scaling it down would leave the jitter in.
    """
    hessian, gradient = displacement_cost(acceleration, rate)
    penalty = np.ones(len(acceleration))
    for _ in range(MAX_ITERATIONS):
        displacement = minimise((hessian + sparse.diags_array(penalty - 1)).tocsr(), gradient)
        ratio = squared_ratio_to_limits(displacement, basis)
        if ratio.max() < TOLERANCE:
            break
        penalty *= ratio
    limited: Array = displacement / np.sqrt(np.maximum(ratio / TOLERANCE, 1))[:, None]
    return limited
