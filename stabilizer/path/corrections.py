"""From paths and fields to meshes and mapped points, for many pictures at once."""

from dataclasses import dataclass
from functools import cached_property

from ..core.geometry import Array, as_complex, as_pairs, identity_mesh
from ..motion.grid import Grid
from ..motion.similarity import IDENTITY, SimilarityDelta
from .crop import CropLimits

FINENESS = 2  # mesh cells along each cell of the grid


@dataclass(frozen=True)
class Corrections:
    """Each array has a row for each distinct picture. Points have a row for each of `pictures`."""

    grid: Grid
    framing: CropLimits
    a: Array
    b: Array
    fields: Array | None  # how far the source shows each place from where a rigid picture would

    def meshes(
        self, pictures: Array, sources: Array | None = None, move: SimilarityDelta = IDENTITY
    ) -> Array:
        """`move` takes the scene from `pictures` to `sources`, if the output is to be read from those."""
        nodes, framed, start = self._nodes
        offsets = self.to_source(pictures, start, sources, move) - framed
        meshes: Array = nodes + (as_pairs(offsets) / self.grid.extent).reshape(-1, *nodes.shape)
        return meshes

    def to_source(
        self, pictures: Array, points: Array, sources: Array | None = None, move: SimilarityDelta = IDENTITY
    ) -> Array:
        """From where points of the output would lie with no correction."""
        a, b = self.a[pictures, None], self.b[pictures, None]
        # Sums of offsets, so that no correction gives exactly the identity.
        rigid = move.carry(points + (a - 1) * (points - self.framing.centre) + b)
        if self.fields is None:
            return rigid
        bent: Array = rigid + self.grid.sample(self.fields[pictures if sources is None else sources], rigid)
        return bent

    def to_output(self, pictures: Array, points: Array, rounds: int = 2) -> Array:
        """The inverse of that."""
        rigid, centre = points, self.framing.centre
        for _ in range(rounds):
            if self.fields is not None:
                rigid = points - self.grid.sample(self.fields[pictures], rigid)
        shown: Array = (rigid - centre - self.b[pictures, None]) / self.a[pictures, None] + centre
        return shown

    @cached_property
    def _nodes(self) -> tuple[Array, Array, Array]:
        """In fractions; in the source's frame; and in the part of it that the output shows."""
        grid, framing = self.grid, self.framing
        cells = (1, 1) if self.fields is None else (FINENESS * (grid.rows - 1), FINENESS * (grid.columns - 1))
        nodes = identity_mesh(cells[0] + 1, cells[1] + 1)
        framed, start = (as_complex((nodes - 0.5) * size).ravel() for size in (grid.extent, 2 * framing.view))
        return nodes, framed, start + framing.centre if framing.reframes else framed
