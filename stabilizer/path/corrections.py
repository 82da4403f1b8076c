"""Evaluating corrections: as warp meshes, or at given points, for many pictures at once."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.ndimage import gaussian_filter1d, minimum_filter1d

from ..core.geometry import Array, as_complex, as_pairs, identity_mesh
from ..motion.grid import Grid
from ..motion.similarity import IDENTITY, SimilarityDelta
from .crop import CropLimits

SUBDIVISIONS = 2  # mesh cells along each cell of the grid


@dataclass(frozen=True)
class Corrections:
    """The map from output to source for each of m pictures: the similarity a z + b, then a mesh correction.

    In the methods, `pictures` (k,) are indices, and `points` are (k, points) complex, in units.
    """

    grid: Grid
    crop: CropLimits
    a: Array  # (m,) complex: scale and roll, about the active area's centre
    b: Array  # (m,) complex: shift, in units
    # (m, nodes) complex, in units. They take under 1 KB a picture, and any picture must answer at once.
    mesh_corrections: Array | None

    @property
    def output_frame(self) -> tuple[Array, complex]:
        """The output's size (2,) and centre in the source, in units, before any correction."""
        return (2 * self.crop.view, self.crop.centre) if self.crop.reframes else (self.grid.extent, 0j)

    def meshes(
        self, pictures: Array, sources: Array | None = None, move: SimilarityDelta = IDENTITY
    ) -> Array:
        """Warp meshes (k, rows, columns, 2), in fractions.

        To read the output from other pictures, give those `sources` and the scene's `move` into them.
        """
        fractions, in_source, in_output = self._nodes
        offsets = self.to_source(pictures, in_output, sources, move) - in_source
        meshes: Array = fractions + (as_pairs(offsets) / self.grid.extent).reshape(-1, *fractions.shape)
        return meshes

    def to_source(
        self, pictures: Array, points: Array, sources: Array | None = None, move: SimilarityDelta = IDENTITY
    ) -> Array:
        """Where output `points` come from. They are given as they would lie with no correction."""
        a, b = self.a[pictures, None], self.b[pictures, None]
        # Sums of offsets, so that no correction gives exactly the identity.
        rigid = move.apply(points + (a - 1) * (points - self.crop.centre) + b)
        if self.mesh_corrections is None:
            return rigid
        mesh_corrections = self.mesh_corrections[pictures if sources is None else sources]
        source: Array = rigid + self.grid.sample(mesh_corrections, rigid)
        return source

    def to_output(self, pictures: Array, points: Array, iterations: int) -> Array:
        """Where source `points` show: the inverse of `to_source`, by fixed-point iteration."""
        rigid, centre = points, self.crop.centre
        if self.mesh_corrections is not None:
            for _ in range(iterations):
                rigid = points - self.grid.sample(self.mesh_corrections[pictures], rigid)
        output: Array = (rigid - centre - self.b[pictures, None]) / self.a[pictures, None] + centre
        return output

    def ease(self, first: int, cut: int, last: int) -> None:
        """Spread the jump at `cut` over the pictures from `first` to `last`, in place.

        Each side keeps its own quick corrections as far as the crop allows. It always allows a mix with
        the other side's correction at the cut, since its limits are linear.
        """
        pictures = slice(first, last + 1)
        meshes = [] if self.mesh_corrections is None else [self.mesh_corrections[pictures]]
        own = np.column_stack([self.a[pictures], self.b[pictures], *meshes])
        safe = mixed_across(own, cut - first)
        at_cut = own[np.where(np.arange(first, last + 1) < cut, cut - 1, cut) - first]
        wanted = own + mixed_across(at_cut, cut - first) - at_cut

        def of(rows: Array) -> Corrections:
            return replace(self, a=rows[:, 0], b=rows[:, 1], mesh_corrections=rows[:, 2:] if meshes else None)

        room, wanted_room = (of(each)._room() for each in (safe, wanted))
        share = np.where(wanted_room < 0, room / np.maximum(room - wanted_room, 1e-9), 1).min(1).clip(0, 1)
        share = gaussian_filter1d(minimum_filter1d(share, 9), 2.0, radius=4)
        eased = safe + share[:, None] * (wanted - safe)
        self.a[pictures], self.b[pictures] = eased[:, :2].T
        for mesh in meshes:
            mesh[:] = eased[:, 2:]

    def _room(self) -> Array:
        """How far each of some points on the output's rim is from each limit of the crop: (m, k) in units."""
        crop, along, end = self.crop, np.linspace(-1, 1, self.grid.columns), np.array([[-1], [1]])
        rim = as_complex(as_pairs(np.ravel([along + 1j * end, end + 1j * along])) * crop.view)
        offsets = as_pairs(self.to_source(np.arange(len(self.a)), crop.centre + rim[None]) - crop.centre)
        return np.hstack([crop.limit - offsets, crop.limit + offsets]).reshape(len(self.a), -1)

    @cached_property
    def _nodes(self) -> tuple[Array, Array, Array]:
        """The warp mesh's nodes: in fractions, in units over the source, and in units over the output."""
        grid, crop = self.grid, self.crop
        subdivisions = 0 if self.mesh_corrections is None else SUBDIVISIONS  # four corners hold a similarity
        fractions = identity_mesh(
            *(max(subdivisions * (side - 1), 1) + 1 for side in (grid.rows, grid.columns))
        )
        in_source = as_complex((fractions - 0.5) * grid.extent).ravel()
        if not crop.reframes:
            return fractions, in_source, in_source
        return fractions, in_source, as_complex((fractions - 0.5) * (2 * crop.view)).ravel() + crop.centre


def mixed_across(values: Array, cut: int) -> Array:
    """`values` (pictures, k), each side of `cut` mixed more and more with the other side's nearest row."""
    index = np.arange(len(values))
    share = (1 - np.cos(np.pi * index / index[-1]))[:, None] / 2
    mixed: Array = (1 - share) * values[np.minimum(index, cut - 1)] + share * values[np.maximum(index, cut)]
    return mixed
