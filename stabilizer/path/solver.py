"""Least squares along a path, with limits that each concern one picture.

SciPy has no solver that uses this banded shape, and with it the cost is linear in the clip's length.
"""

import numpy as np
from scipy import sparse
from scipy.linalg import cho_solve_banded, cholesky_banded

from ..core.geometry import Array

MOST_ROUNDS = 80
GAP = 1e-8  # what each limit may still cost at the end, in squared units


def minimise(hessian: sparse.csr_array, gradient: Array) -> Array:
    """The x that minimises x'Hx / 2 + g'x."""
    solution: Array = cho_solve_banded((cholesky_banded(_bands(hessian, 1), lower=True), True), -gradient)
    return solution


def minimise_within(
    hessian: sparse.csr_array, gradient: Array, normals: Array, room: Array, pinned: Array | None = None
) -> Array:
    """The same, where each picture's share of x keeps `normals @ x <= room`. Returns a row per picture.

    The first rows are those of `pinned`.

    `room` must be positive. This is Mehrotra's interior-point method, started at zero, so that every
    iterate keeps the limits however early it stops.
    """
    if pinned is not None and (known := pinned.size):
        pull = gradient[known:] + hessian[known:, :known] @ pinned.ravel()
        return np.vstack(
            [pinned, minimise_within(hessian[known:, known:], pull, normals, room[len(pinned) :])]
        )
    size = normals.shape[1]
    bands = _bands(hessian, size)
    x = np.zeros((len(gradient) // size, size))
    slack = room - x @ normals.T
    force = np.full_like(slack, 1 + np.abs(gradient).mean())
    pull = gradient.reshape(x.shape)  # Hx + g

    for _ in range(MOST_ROUNDS):
        gap = np.mean(slack * force)
        if gap < GAP:
            break
        stiffness = force / slack
        system = bands.copy()
        for row, column in zip(*np.tril_indices(size), strict=True):
            system[row - column, column::size] += stiffness @ (normals[:, row] * normals[:, column])
        try:
            factor = cholesky_banded(system, lower=True, check_finite=False)
        except np.linalg.LinAlgError:  # so close to the limits that rounding allows no further step
            break

        wanted = np.zeros_like(slack)  # slack * force: first aim for zero, then as near as proved possible
        for _ in range(2):
            push = pull + (wanted / slack) @ normals
            dx = -cho_solve_banded((factor, True), push.ravel(), check_finite=False).reshape(x.shape)
            d_slack = -dx @ normals.T
            d_force = wanted / slack - force - stiffness * d_slack
            length = 0.99 / max(-(d_slack / slack).min(), -(d_force / force).min(), 0.99)
            reached = np.mean((slack + length * d_slack) * (force + length * d_force))
            wanted = gap * (reached / gap) ** 3 - length * d_slack * d_force
        x, slack, force = x + length * dx, slack + length * d_slack, force + length * d_force
        pull = (hessian @ x.ravel() + gradient).reshape(x.shape)
    return x


def _bands(matrix: sparse.csr_array, at_least: int) -> Array:
    """The lower triangle in LAPACK's banded form."""
    lower = sparse.tril(matrix, format="coo")
    below = lower.row - lower.col
    bands = np.zeros((max(below.max() + 1, at_least), matrix.shape[0]))
    bands[below, lower.col] = lower.data
    return bands
