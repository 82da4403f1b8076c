"""Fitting a hyperlapse's steps and mesh corrections to its own tracks.

Its points move by whole cells from one picture to the next. So a node's acceleration is not that of any
point, and cannot be summed into a displacement as in `mesh_correction`. Here each track samples the meshes
where it really lies in its three pictures, and conjugate gradients solve for all pictures at once.
"""

from dataclasses import replace

import numpy as np
from scipy import sparse
from scipy.ndimage import gaussian_filter1d

from ...core.geometry import Array
from ...motion.data import CameraFit, FittedMeshes
from ...motion.fit.robust import irls
from ...motion.fit.steps import MIN_POINTS
from ...motion.fit.thin_plate import bending_energy, bilinear_basis
from ...motion.grid import Grid
from ...motion.labels import SCENE
from ...motion.similarity import PointMoves, SimilarityDelta
from ...motion.tracks import Tracks
from ..mesh_correction import homography_basis

CELLS = 28  # along the long side: parallax is finer than wobble
RIDGE, STIFFNESS = 0.02, 0.12  # the costs of a node's displacement and of bending, against a track's weight
L1_EPSILON, CAUCHY_SCALE = 0.1, 3.0  # units a picture squared
MAX_DISTORTION = 1.1  # units RMS from the nearest homography
ROUNDS, ITERATIONS = 4, 60  # of IRLS, and of conjugate gradients in each
BLOCK, OVERLAP = 192, 32  # pictures solved at once; a picture's effect dies away inside the overlap
STEP_SCALE = 10.0  # units: the error that halves a track's weight in a step
GROWTH_SIGMA, MAX_GROWTH_CHANGE = 4.0, 0.015  # pictures; of the logarithm of a step's scale
OTHER_WEIGHT = 0.5  # of a track outside the scene's layer: it may be near ground, or a subject


def with_refined_steps(fit: CameraFit) -> CameraFit:
    """The fit with each step fitted again, since a product of many small ones is off by their parallax."""
    steps = fit.steps.copy()
    for start in range(0, len(steps), BLOCK):
        pictures = range(len(steps))[start : start + BLOCK]
        tracks, weights = _weighted_tracks(fit, pictures)
        matches = PointMoves.of(tracks.now, tracks.after - tracks.now)
        composed = SimilarityDelta(*steps[pictures].T[..., None].astype(np.complex64))
        enough = matches.valid.sum(1, keepdims=True) >= MIN_POINTS
        steps[pictures] = np.where(
            enough, np.hstack(irls(matches, weights, composed, STEP_SCALE)), steps[pictures]
        )
    return replace(fit, steps=_with_even_growth(steps, fit.tracked))


def _with_even_growth(steps: Array, known: Array) -> Array:
    """The steps without the small changes of scale that come of near things passing.

    Those that are real come back with the meshes' rigid part.
    """
    growth = np.log(np.abs(1 + steps[:, 0]))
    sums, counts = gaussian_filter1d([growth, known], GROWTH_SIGMA, mode="nearest")
    change = np.exp(np.clip(sums / (counts + 1e-9) - growth, -MAX_GROWTH_CHANGE, MAX_GROWTH_CHANGE) * known)
    return np.column_stack(SimilarityDelta(*steps.T).then(SimilarityDelta(change - 1, 0)))


def with_meshes(fit: CameraFit, extent: Array) -> CameraFit:
    """The fit with the meshes that make its tracks move as evenly as its steps. Those get the rigid part."""
    grid, count = Grid(extent, CELLS), len(fit.steps) + 1
    meshes, rigid = np.empty((count, len(grid)), np.complex64), np.empty((count, 2), complex)
    basis = np.column_stack([grid.nodes, np.ones(len(grid))])
    for start in range(0, count, BLOCK):
        own, block = (
            slice(start, start + BLOCK),
            range(count)[max(start - OVERLAP, 0) : start + BLOCK + OVERLAP],
        )
        solved = _displacements(*_weighted_tracks(fit, block), fit.steps[block[:-1]], grid)
        solved = solved[start - block.start :][:BLOCK]
        rigid[own] = solved @ np.linalg.pinv(basis).T
        meshes[own] = solved - rigid[own] @ basis.T
    steps = SimilarityDelta(*rigid[:-1].T).inverse.then(SimilarityDelta(*fit.steps.T))
    steps = steps.then(SimilarityDelta(*rigid[1:].T))
    return replace(
        fit, steps=np.column_stack(steps) * fit.tracked[:, None], meshes=FittedMeshes(grid, meshes)
    )


def _weighted_tracks(fit: CameraFit, pictures: range) -> tuple[Tracks, Array]:
    """A batch of these pictures' tracks, and each one's weight."""
    assert fit.layers
    batch, labels = fit.layers.labelled_batch(pictures)
    is_marked = fit.marked.followed[pictures, None] if fit.marked else False  # then the rest is not the scene
    weights = np.where(labels == SCENE, 1, np.where(is_marked, 0, OTHER_WEIGHT)) * ~np.isnan(batch.now)
    return batch, weights.astype(np.float32)


def _displacements(tracks: Tracks, priors: Array, steps: Array, grid: Grid) -> Array:
    """The displacements (pictures, nodes) that explain the acceleration which `steps` leave in the tracks.

    `tracks` is a batch of consecutive pictures, and `steps` are (pictures - 1, 2).
    """
    from scipy.sparse.linalg import aslinearoperator, cg  # which other runs need not wait for

    count = len(tracks.now)
    whole = ~np.isnan(tracks.before + tracks.after)
    whole[[0, -1]] = False
    sampling, accelerations = _equations(tracks, whole, steps, grid)
    adjoint, basis = sampling.conj().T.tocsr(), homography_basis(grid.nodes)
    bending = sparse.kron(sparse.eye_array(count), sparse.csr_array(STIFFNESS * bending_energy(grid)), "csr")
    meshes, penalties = np.zeros(count * len(grid), complex), np.full(count, RIDGE)
    for _ in range(ROUNDS):
        errors = np.abs(accelerations - sampling @ meshes)
        weights = priors[whole] / (errors + L1_EPSILON) / (1 + (errors / CAUCHY_SCALE) ** 2)
        regulariser = bending + sparse.diags_array(np.repeat(penalties, len(grid)))
        weighted = adjoint @ sparse.diags_array(weights)
        # As an operator, since the product would have many times the entries.
        normal = aslinearoperator(weighted) @ aslinearoperator(sampling) + aslinearoperator(regulariser)
        meshes = cg(normal, weighted @ accelerations, meshes, maxiter=ITERATIONS)[0]
        reals = meshes.reshape(count, -1).view(float)
        bent = reals - reals @ basis @ basis.T
        excess = np.maximum(np.sqrt(np.square(bent).sum(1) / len(grid)) / MAX_DISTORTION, 1)
        penalties *= np.minimum(excess, 2) ** 4  # which gives up the slow part first
    return np.asarray((reals - bent * (1 - 1 / excess[:, None])).view(complex))


def _equations(tracks: Tracks, whole: Array, steps: Array, grid: Grid) -> tuple[sparse.csr_array, Array]:
    """The matrix from the flat displacements to the `whole` tracks' accelerations, and the measured ones."""
    pictures, (before, now, after) = np.nonzero(whole)[0], tracks.where(whole).positions
    into, back = SimilarityDelta(*steps[pictures - 1].T), SimilarityDelta(*steps[pictures].T).inverse
    cells, across, down = grid.locate(np.column_stack([before, now, after]))
    nodes = (cells + len(grid) * (pictures[:, None] + [-1, 0, 1]))[..., None] + grid.corner_offsets
    # The output keeps a walk's steady growth, so that is put back.
    growth = np.sqrt(np.abs((1 + into.slope) / (1 + back.slope)))
    factors = np.column_stack([(1 + into.slope) / growth, np.full(len(now), -2), (1 + back.slope) * growth])
    entries = factors[..., None] * bilinear_basis(across, down)
    sampling = sparse.csr_array(
        (entries.ravel(), nodes.ravel(), 12 * np.arange(len(now) + 1)), (len(now), len(whole) * len(grid))
    )
    return sampling, into.apply(before) / growth + back.apply(after) * growth - 2 * now
