"""From a picture's warp to the mesh that its border is filled by."""

from collections.abc import Callable, Mapping

import numpy as np

from ..core.geometry import Array
from ..core.opencv import cv2
from ..fill.flow_cache import ANCHOR_INSET, Carried
from ..warp.fill_mesh import FEATHER, MIN_ANCHOR_DEPTH, FillMesh
from ..warp.placement import Placement

PATCH_LENGTH, PATCH_WIDTH = 12.0, ANCHOR_INSET - 1.5  # units to either side: along the edge, and across it
_AROUND = np.ones((3, 3), np.uint8)

Carry = Callable[[Array], Carried]  # takes complex points of the own picture, in units, into its neighbours


class FillMeshBuilder:
    """Makes the FillMesh of any picture.

    Positions are in the pixels of a picture's active area, as arrays (2, ..., ...) of x and y. With the pairs
    last, NumPy would take three times as long.
    """

    def __init__(self, placement: Placement) -> None:
        info, (left, top, right, bottom) = placement.source, placement.source_rect
        parities = info.field_order or (0,)
        self._size, self._pixel = (
            _column(right - left, (bottom - top) // len(parities)),
            _column(*placement.pixel),
        )
        corners = np.array([[0, 0], [1, 0], [0, len(parities)], [0, 1]]) + np.array([left, top])
        origin, across, down, next_row = info.geometry.to_units(corners, info.size)
        # In units: where each field's first pixel lies, and the steps to the next across and down.
        self._origins = np.array([origin, next_row], np.complex64)[[*parities]]
        self._steps = _column(across - origin, down - origin)

        low, high = np.reshape(placement.filled_rect, (2, 2))
        lines = [np.linspace(*each) for each in zip(low, high, placement.fill_nodes[::-1], strict=True)]
        self._fractions = [
            line / side for line, side in zip(lines, placement.result.picture_info.size, strict=True)
        ]
        self._nodes, self._corner = np.array(np.meshgrid(*lines), np.float32) - 0.5, _column(*low)
        self._interpolations: dict[tuple[int, ...], list[Array]] = {}  # by the shape of a warp's mesh
        # How far inside a node must be for the samples around it to be. None lie beyond the outermost nodes.
        clearance = np.full_like(self._nodes, max(info.format.block) / 2)
        clearance[0, :, [0, -1]] = clearance[1, [0, -1]] = -0.01
        self._clearance = clearance * self._pixel

    def mesh(self, offsets: Array, field: int, carry: Carry, fields: Mapping[int, int]) -> FillMesh | None:
        """The mesh for a picture that is warped by `offsets`, or None if it shows no border.

        `field` is 1 for a frame's later field. `fields` has the same for each neighbour that may be used,
        by its distance.
        """
        moves = self._at_nodes(offsets)
        depths = self._depths(self._nodes + moves)
        outside = np.logical_or(*depths < self._clearance)
        if not outside.any():
            return None
        cells = outside[1:, 1:] | outside[1:, :-1] | outside[:-1, 1:] | outside[:-1, :-1]
        nodes = np.flatnonzero(cv2.dilate(outside.view(np.uint8), _AROUND))
        least = np.array([cv2.erode(each, _AROUND) for each in depths])  # in the cells around a node
        starts, points, own, worst = (
            each.reshape(2, 1, -1).take(nodes, 2)
            for each in (self._nodes, self._nodes + moves, depths, least)
        )

        found = carry((points * self._steps).sum((0, 1)) + self._origins[field])
        distances = found.distances.tolist()
        origins = self._origins[[fields.get(each, 0) for each in distances], None]
        there, anchors = (self._in_pixels(each - origins) for each in (found.points, found.anchors))
        reached = self._depths(there) - (own - worst)  # the least depth in those cells, in each neighbour
        adds = np.logical_or(*(reached > worst) & (worst < FEATHER))  # whether it shows more than the own
        weights = found.weights * adds
        aligns = np.minimum(*self._depths(anchors)) > MIN_ANCHOR_DEPTH
        values = there - (starts - self._corner), anchors, np.maximum(FEATHER - reached, 0), [weights, aligns]
        carried = np.moveaxis(np.concatenate(values, dtype=np.float32), 0, -1)

        halves = np.where(own < own[::-1], PATCH_WIDTH, PATCH_LENGTH) / self._pixel
        centres = self._in_pixels(found.own_anchors - self._origins[field])
        patches = np.concatenate([centres, halves, starts - self._corner, 0 * starts], dtype=np.float32)[
            :, 0
        ].T
        mesh = FillMesh(np.dstack([*moves + self._corner]), cells, nodes, patches, found.distances, carried)
        greatest = weights.max(1).tolist()
        return mesh.of_neighbours(
            [each in fields and most > 0 for each, most in zip(distances, greatest, strict=True)]
        )

    def _at_nodes(self, offsets: Array) -> Array:
        """A warp's offsets at the nodes: (2, rows, columns)."""
        if offsets.shape not in self._interpolations:
            self._interpolations[offsets.shape] = [
                np.maximum(1 - np.abs(at[:, None] * (count - 1) - np.arange(count)), 0).astype(np.float32)
                for at, count in zip(self._fractions, offsets.shape[1::-1], strict=True)
            ]
        across, down = self._interpolations[offsets.shape]
        return np.asarray(down @ np.ascontiguousarray(offsets.transpose(2, 0, 1), np.float32) @ across.T)

    def _in_pixels(self, units: Array) -> Array:
        """Complex `units` from a picture's first pixel, as positions."""
        return np.asarray((units * (1 / self._steps)).real)  # as the two steps are at right angles

    def _depths(self, positions: Array) -> Array:
        """How far inside a picture some positions are, across and down, in units."""
        depths: Array = (self._size / 2 - np.abs(positions - (self._size - 1) / 2)) * self._pixel
        return depths


def _column(x: complex, y: complex) -> Array:
    """A value for each axis, in single precision, to broadcast against positions."""
    return np.array([x, y], np.complex64 if np.iscomplexobj(x) else np.float32)[:, None, None]
