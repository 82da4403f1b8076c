"""From a picture's warp to the mesh that its border is filled by."""

from collections.abc import Callable, Mapping

import numpy as np

from ..core.geometry import Array, as_complex
from ..core.opencv import cv2
from ..fill.carrier import ANCHOR_INSET, Carried
from ..fill.flow import as_map
from ..warp.fill_mesh import FEATHER, MIN_ANCHOR_DEPTH, FillMesh
from ..warp.placement import Placement

PATCH_LENGTH = 12.0  # units to either side along the edge; across it, a patch just reaches the edge
_AROUND = np.ones((3, 3), np.uint8)

Carry = Callable[[Array], Carried]  # takes complex points of the own picture, in units, into its neighbours


class FillMeshBuilder:
    """Makes the FillMesh of any picture. Positions are in the pixels of a picture's active area."""

    def __init__(self, placement: Placement) -> None:
        info, (left, top, right, bottom) = placement.source, placement.source_rect
        self._parities, fields = info.field_order or (0,), len(info.field_order) or 1
        self._size = np.array([right - left, (bottom - top) // fields], np.float32)
        self._pixel = placement.pixel.astype(np.float32)
        corners = np.array([[0, 0], [1, 0], [0, fields], [0, 1]]) + np.array([left, top])
        origin, across, down, other_field = as_map(info.geometry.to_units(corners, info.size))
        self._to_units = np.array([across - origin, down - origin])
        self._to_pixels = np.linalg.inv(self._to_units)
        self._origins = np.array([origin, other_field])[[*self._parities]]  # in units, for each field

        low, high = np.reshape(placement.filled_rect, (2, 2))
        self._result_size = np.array(placement.result.picture_info.size)
        self._lines = [np.linspace(*each) for each in zip(low, high, placement.fill_nodes[::-1], strict=True)]
        self._nodes = np.dstack(np.meshgrid(*self._lines)).astype(np.float32) - 0.5
        self._corner = low.astype(np.float32)
        # How far inside a node must be for the samples around it to be. None lie beyond the outermost nodes.
        self._clearance = np.full_like(self._nodes, max(info.format.block) / 2)
        self._clearance[:, [0, -1], 0] = self._clearance[[0, -1], :, 1] = -0.01

    def mesh(self, offsets: Array, field: int, carry: Carry, fields: Mapping[int, int]) -> FillMesh | None:
        """The mesh for a picture that is warped by `offsets`, or None if it shows no border.

        `field` is 1 for a frame's later field. `fields` has the same for each neighbour that may be used,
        by its distance.
        """
        moves = self._at_nodes(offsets)
        positions = self._nodes + moves
        depths = self._depths(positions)
        outside = np.logical_or(*np.moveaxis(depths < self._clearance * self._pixel, -1, 0))
        if not outside.any():
            return None
        cells = outside[1:, 1:] | outside[1:, :-1] | outside[:-1, 1:] | outside[:-1, :-1]
        nodes = np.flatnonzero(cv2.dilate(outside.view(np.uint8), _AROUND))
        points, own, worst = (
            each.reshape(-1, 2)[nodes] for each in (positions, depths, cv2.erode(depths, _AROUND))
        )

        found = carry(as_complex(points @ self._to_units + self._origins[field]))
        origins = self._origins[[fields.get(each, 0) for each in found.distances.tolist()], None]
        there, anchors = (
            (as_map(each) - origins) @ self._to_pixels for each in (found.points, found.anchors)
        )
        # The depth that the outermost of the cells around has in each neighbour.
        reached = self._depths(there) - (own - worst)
        adds = ((reached > worst) & (worst < FEATHER)).any(-1)  # whether it shows more than the own picture
        carried = np.empty((*there.shape[:2], 8), np.float32)
        carried[..., :2] = there - (self._nodes.reshape(-1, 2)[nodes] - self._corner)
        carried[..., 2:4] = anchors
        carried[..., 4:6] = np.maximum(FEATHER - reached, 0)
        carried[..., 6] = found.weights * adds
        carried[..., 7] = np.minimum(*np.moveaxis(self._depths(anchors), -1, 0)) > MIN_ANCHOR_DEPTH

        beside_a_column = (own[:, 0] < own[:, 1])[:, None]
        halves = np.where(beside_a_column, [ANCHOR_INSET, PATCH_LENGTH], [PATCH_LENGTH, ANCHOR_INSET])
        centres = (as_map(found.own_anchors) - self._origins[field]) @ self._to_pixels
        patches = np.hstack([centres, halves / self._pixel], dtype=np.float32)
        mesh = FillMesh(moves + self._corner, cells, nodes, patches, found.distances, carried)
        is_useful = np.count_nonzero(carried[..., 6], 1).astype(bool).tolist()
        return mesh.of_neighbours(
            [
                useful and each in fields
                for useful, each in zip(is_useful, mesh.distances.tolist(), strict=True)
            ]
        )

    def _at_nodes(self, offsets: Array) -> Array:
        """A warp's offsets at the nodes: (rows, columns, 2)."""
        across, down = (
            np.maximum(1 - np.abs(line[:, None] * ((count - 1) / side) - np.arange(count)), 0)
            for line, side, count in zip(self._lines, self._result_size, offsets.shape[1::-1], strict=True)
        )
        return np.dstack(down @ np.moveaxis(offsets, -1, 0) @ across.T).astype(np.float32)

    def _depths(self, positions: Array) -> Array:
        """How far inside a picture `positions` (..., 2) are, across and down, in units."""
        depths: Array = (self._size / 2 - np.abs(positions - (self._size - 1) / 2)) * self._pixel
        return depths
