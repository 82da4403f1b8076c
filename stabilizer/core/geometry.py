"""The coordinate conventions, stated once.

Pixels      (x, y) in a stored plane, y down. The centre of the first pixel is (0, 0), so the
            frame's edge is at -0.5.
Fractions   Of the upright frame, as a player shows it: (0, 0) is its top left edge and (1, 1) its
            bottom right edge.
Units       Complex numbers x + iy in the upright frame, with square pixels, the origin in the centre
            and a long side of 640. Motion is held in units, which frees it of resolution, pixel aspect
            and rotation tags: a transcoder turns a phone's clip upright, and the proxy's motion must
            still fit the original.
Similarity  A pair of complex numbers (a, b) that takes z to a z + b. A small one is held as its slope,
            a - 1, and its shift, b: z moves by slope * z + shift. Motion takes a point of the scene
            from one picture to the next. A correction takes a point of the output to the source.
Mesh        An array (rows, columns, 2) of source positions in fractions, for output positions that are
            evenly spaced from edge to edge. Between nodes it is bilinear.
Area        The left, top, right and bottom of a rectangle, in fractions.
Siting      Where a subsampled plane's first sample lies, in pixels of the full-size plane.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Orientation = tuple[tuple[int, int], tuple[int, int]]
Area = tuple[float, float, float, float]

DEGREE = np.radians(1)
FULL_FRAME: Area = (0.0, 0.0, 1.0, 1.0)
LONG_SIDE = 640
UPRIGHT: Orientation = ((1, 0), (0, 1))


def as_complex(pairs: Array) -> Array:
    """Points (..., 2) as complex numbers (...)."""
    points: Array = pairs[..., 0] + 1j * pairs[..., 1]
    return points


def as_pairs(points: Array) -> Array:
    """Complex numbers (...) as points (..., 2)."""
    return np.stack([points.real, points.imag], -1)


def axis_of(direction: complex) -> int:
    """0 for a direction to the left or right, and 1 for one up or down: an index into an extent."""
    return int(direction.real == 0)


def polygon_areas(polygons: Array) -> Array:
    """The areas (k,) of polygons (k, vertices, 2), by the shoelace formula."""
    x, y = np.moveaxis(polygons, -1, 0)
    areas: Array = (x * np.roll(y, -1, 1) - y * np.roll(x, -1, 1)).sum(1) / 2
    return areas


def is_orientation(*matrix: int) -> bool:
    """Whether a 2x2 matrix, given by its four entries, is a quarter turn or a mirror."""
    return tuple(map(abs, matrix)) in ((1, 0, 0, 1), (0, 1, 1, 0))


def identity_mesh(rows: int, columns: int) -> Array:
    """The mesh (rows, columns, 2) that moves nothing."""
    return np.stack(np.meshgrid(np.linspace(0, 1, columns), np.linspace(0, 1, rows)), -1)


def dense_map(mesh: Array, width: int, height: int) -> Array:
    """A mesh interpolated at the centre of every pixel: (height, width, 2) in fractions."""
    down, across = (
        np.maximum(1 - np.abs((np.arange(side)[:, None] + 0.5) * (nodes - 1) / side - np.arange(nodes)), 0)
        for side, nodes in zip((height, width), mesh.shape, strict=False)
    )
    return np.dstack([(down @ mesh[..., axis] @ across.T).astype(np.float32) for axis in range(2)])


@dataclass(frozen=True)
class Geometry:
    """A stored frame's size, and how a player shows it."""

    width: int
    height: int
    pixel_aspect: float = 1.0
    orientation: Orientation = UPRIGHT  # quarter turns and mirrors that take a stored (x, y) upright

    @property
    def display_size(self) -> Array:
        """The upright width and height, in square pixels as tall as a stored row."""
        size: Array = np.abs(self.orientation) @ [self.width * self.pixel_aspect, self.height]
        return size

    @property
    def extent(self) -> Array:
        """The upright width and height in units."""
        size = self.display_size
        extent: Array = size * LONG_SIDE / size.max()
        return extent

    def to_units(self, pixels: Array, size: tuple[int, int]) -> Array:
        """Complex units (...) for `pixels` (..., 2) of the stored frame, once scaled to `size`."""
        centred = (pixels + 0.5) / size - 0.5
        return as_complex(centred @ np.transpose(self.orientation) * self.extent)

    def upright(self, image: Array) -> Array:
        """A view of a stored image (rows, columns, ...), rotated as a player rotates it."""
        if self.sideways:
            image = image.swapaxes(0, 1)
        across, down = np.sum(self.orientation, axis=1)
        return image[::down, ::across]

    def to_pixels(self, fractions: Array) -> Array:
        """The stored pixel positions (..., 2) of points (..., 2) in fractions."""
        stored: Array = ((fractions - 0.5) @ self.orientation + 0.5) * self.size - 0.5
        return stored

    def stored_offsets(self, mesh: Array, output_size: tuple[int, int] | None = None) -> Array:
        """Meshes (..., rows, columns, 2) as offsets from output to source, in stored order and pixels."""
        across, down = np.sum(self.orientation, axis=1)
        offsets = (mesh - identity_mesh(*mesh.shape[-3:-1]))[..., ::down, ::across, :]
        if self.sideways:
            offsets = offsets.swapaxes(-3, -2)
        shrinkage = identity_mesh(*offsets.shape[-3:-1]) * np.subtract(self.size, output_size or self.size)
        stored: Array = offsets @ self.orientation * self.size + shrinkage
        return stored

    def resized(self, shown: Array, pixel_aspect: float) -> "Geometry":
        """A geometry with this orientation whose `display_size` is about `shown` (2,)."""
        width, height = np.maximum(np.round(shown @ np.abs(self.orientation) / [pixel_aspect, 1]), 1)
        return Geometry(int(width), int(height), pixel_aspect, self.orientation)

    @property
    def size(self) -> tuple[int, int]:
        return self.width, self.height

    @property
    def row_direction(self) -> complex:
        """The direction in which the stored rows follow one another, in the upright frame."""
        return complex(self.orientation[0][1], self.orientation[1][1])

    @property
    def sideways(self) -> bool:
        """Whether a player swaps its width and height."""
        return self.orientation[0][0] == 0
