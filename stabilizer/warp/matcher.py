"""Matching a picture's neighbours with it on the device, as the first step of filling its border."""

from collections.abc import Sequence

import numpy as np

from ..core.geometry import Array
from ..fill.neighbours import REACH
from ..imaging.device_frame import DeviceFrame
from . import fill_mesh
from .fill_mesh import FillMesh, matched_channel, shrink_factors

# The method's constants, for the kernels.
CONSTANTS = {
    name: f"{value}f" if isinstance(value, float) else value
    for name, value in vars(fill_mesh).items()
    if name.isupper()
}


class Matcher:
    """Runs fill_match.cl on `pictures`, whose luma pixels are `pixel` (2,) units, for meshes of `shape`.

    It leaves the kernel's `grid`, `neighbours`, `sides` and `matches` for fill.cl.
    """

    def __init__(self, pictures: Sequence[DeviceFrame], pixel: Array, shape: tuple[int, int]) -> None:
        device, info = pictures[0].device, pictures[0].info
        self._pictures = pictures
        self._shrinks, shapes, scales = [], [], []
        parts = zip(pictures[0].planes, info.format.planes, shrink_factors(pixel, info), strict=True)
        for index, (plane, layout, (across, down)) in enumerate(parts):
            kernel = device.kernel("fill_match", "shrink", STEP_X=across, STEP_Y=down, **plane.defines)
            for channel in range(plane.channels):
                self._shrinks.append((kernel, index, channel))
                shapes.append((max(plane.height // down, 2), max(plane.width // across, 2), 1))
                scales.append((1 / (across * layout.subsampling_x), 1 / (down * layout.subsampling_y)))
        copies = device.planes(shapes, np.float32, len(pictures))
        self._copies = [[each.layer_range(picture) for each in copies] for picture in range(len(pictures))]
        layouts = np.array([each.layout for each in copies])
        self._fixed = (
            copies[0],
            device.array_of(layouts),
            device.array_of(np.array(scales, np.float32)),
            pixel,
        )

        defines = {
            "CHANNELS": len(copies),
            "MATCHED": matched_channel(info),
            "LEVEL": f"{255 / info.format.peak}f",
        }
        self._kernel = device.kernel("fill_match", "match_patches", **defines, **CONSTANTS)
        self.grid, self._patches = device.array((*shape, 4)), device.array((*shape, 4))
        self.neighbours, self.sides = device.array((2 * REACH, 2)), (0, 0)
        self._carried, self.matches = (device.array((*shape, 2 * REACH + 1, 8)) for _ in range(2))

    def prepare(self, picture: int) -> None:
        """Queue the making of a picture's small copy."""
        for (kernel, plane, channel), copy in zip(self._shrinks, self._copies[picture], strict=True):
            kernel.over_pixels(copy, self._pictures[picture].planes[plane], channel, copy)

    def match(self, own: int, sources: Sequence[int], mesh: FillMesh) -> None:
        """Queue the matching of picture `own` with the `sources`, one for each neighbour in the mesh."""
        grid = np.zeros(self.grid.shape, np.float32)
        grid[..., :2], grid[..., 2], grid[:-1, :-1, 3] = mesh.own, -1, mesh.cells
        nodes = grid.reshape(-1, 4)
        nodes[mesh.nodes, 2] = np.arange(len(mesh.nodes))
        self.grid.upload(grid)
        self._patches.upload(mesh.patches)
        if sources:
            self._carried.upload(mesh.carried)
            self.neighbours.upload(np.column_stack([sources, mesh.shares]))
        self.sides = int(np.count_nonzero(mesh.distances < 0)), len(sources)
        self._kernel.over_items(
            len(nodes), *self._fixed, self.grid, len(nodes), self._patches, self._carried, len(mesh.nodes),
            self.neighbours, self.sides, own, self.matches, layers=2,
        )  # fmt: skip
