"""Evaluating corrections: as warp meshes, or at given points, for many pictures at once."""

from dataclasses import dataclass
from functools import cached_property

from ..core.geometry import Array, as_complex, as_pairs, identity_mesh
from ..motion.grid import Grid
from .framing.crop import CropLimits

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

    def meshes(self, pictures: Array) -> Array:
        """Warp meshes (k, rows, columns, 2), in fractions."""
        fractions, in_source, in_output = self._nodes
        offsets = self.to_source(pictures, in_output) - in_source
        meshes: Array = fractions + (as_pairs(offsets) / self.grid.extent).reshape(-1, *fractions.shape)
        return meshes

    def to_source(self, pictures: Array, points: Array) -> Array:
        """Where output `points` come from. They are given as they would lie with no correction."""
        a, b = self.a[pictures, None], self.b[pictures, None]
        # Sums of offsets, so that no correction gives exactly the identity.
        rigid: Array = points + (a - 1) * (points - self.crop.centre) + b
        if self.mesh_corrections is None:
            return rigid
        source: Array = rigid + self.grid.sample(self.mesh_corrections[pictures], rigid)
        return source

    def to_output(self, pictures: Array, points: Array, iterations: int) -> Array:
        """Where source `points` show: the inverse of `to_source`, by fixed-point iteration."""
        rigid, centre = points, self.crop.centre
        if self.mesh_corrections is not None:
            for _ in range(iterations):
                rigid = points - self.grid.sample(self.mesh_corrections[pictures], rigid)
        output: Array = (rigid - centre - self.b[pictures, None]) / self.a[pictures, None] + centre
        return output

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
