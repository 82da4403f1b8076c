"""Banded quadratic programs: minimising x'Hx / 2 + g'x along a path, with linear limits on each picture.

SciPy has no constrained solver that uses the banded shape, with which time is linear in the path's length.
"""

import numpy as np
from scipy import sparse
from scipy.linalg import cho_solve_banded, cholesky_banded

from ..core.geometry import Array
from ..core.threads import check_cancelled

MAX_ITERATIONS = 80
DUALITY_GAP = 1e-8  # for each limit, in squared units


class BandedCholesky:
    """The Cholesky factor of a banded Hessian, for solving with many gradients."""

    def __init__(self, hessian: sparse.csr_array) -> None:
        self._factor = cholesky_banded(_lower_bands(hessian, 1), lower=True)

    def minimise(self, gradient: Array) -> Array:
        """The minimum x, shaped as `gradient`: (unknowns,), or (unknowns, series)."""
        solution: Array = cho_solve_banded((self._factor, True), -gradient)
        return solution


def minimise(hessian: sparse.csr_array, gradient: Array) -> Array:
    """The x that minimises x'Hx / 2 + g'x, with no limits."""
    return BandedCholesky(hessian).minimise(gradient)


def minimise_within(
    hessian: sparse.csr_array,
    gradient: Array,
    normals: Array,
    room: Array,
    pinned: Array | None = None,
    tolerance: float = DUALITY_GAP,
) -> Array:
    """The minimum x (pictures, size), where each picture's row keeps `normals @ row <= room`.

    `normals` is (limits, size), and `room` (pictures, limits) is positive. x begins with the rows `pinned`.
    This is Mehrotra's predictor-corrector interior-point method. It starts at zero, so every iterate keeps
    the limits however early it stops.
    """
    if pinned is not None and (known := pinned.size):
        free_gradient = gradient[known:] + hessian[known:, :known] @ pinned.ravel()
        free = minimise_within(
            hessian[known:, known:], free_gradient, normals, room[len(pinned) :], None, tolerance
        )
        return np.vstack([pinned, free])

    size = normals.shape[1]
    bands = _lower_bands(hessian, size)
    x = np.zeros((len(gradient) // size, size))
    slack = room - x @ normals.T
    dual = np.full_like(slack, 1 + np.abs(gradient).mean())
    current_gradient = gradient.reshape(x.shape)  # Hx + g
    for _ in range(MAX_ITERATIONS):
        check_cancelled()
        gap = np.mean(slack * dual)
        if gap < tolerance:
            break
        barrier = dual / slack
        system = bands.copy()
        for row, column in zip(*np.tril_indices(size), strict=True):
            system[row - column, column::size] += barrier @ (normals[:, row] * normals[:, column])
        try:
            factor = cholesky_banded(system, lower=True, check_finite=False)
        except np.linalg.LinAlgError:  # so close to the limits that rounding allows no further step
            break
        # The target for slack * dual, over the slack: zero in the predictor, and centred in the corrector.
        pull, residual = 0, current_gradient
        for is_predictor in (True, False):
            dx = -cho_solve_banded((factor, True), residual.ravel(), check_finite=False).reshape(x.shape)
            d_slack = -dx @ normals.T
            d_dual = pull - dual - barrier * d_slack
            length = 0.99 / max(-(d_slack / slack).min(), -(d_dual / dual).min(), 0.99)
            if is_predictor:
                reached = np.mean((slack + length * d_slack) * (dual + length * d_dual))
                pull = (gap * (reached / gap) ** 3 - length * d_slack * d_dual) / slack
                residual = current_gradient + pull @ normals
        x, slack, dual = x + length * dx, slack + length * d_slack, dual + length * d_dual
        current_gradient = (hessian @ x.ravel() + gradient).reshape(x.shape)
    return x


def _lower_bands(matrix: sparse.csr_array, min_bands: int) -> Array:
    """The lower triangle in LAPACK's banded storage: (bands, columns)."""
    below = np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr)) - matrix.indices
    lower = below >= 0
    bands = np.zeros((max(below.max() + 1, min_bands), matrix.shape[0]))
    bands[below[lower], matrix.indices[lower]] = matrix.data[lower]
    return bands
