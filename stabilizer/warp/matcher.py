"""Matching a picture's neighbours with it on the device, as the first step of filling its border."""

from collections.abc import Sequence

import numpy as np

from ..core.geometry import Array
from ..imaging.device_frame import DeviceFrame
from ..motion.data import FILL_REACH
from ..opencl.programs import constants_of
from . import fill_mesh
from .fill_mesh import FillMesh, exposure_terms, matched_channel, shrink_factors

CONSTANTS = constants_of(fill_mesh)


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
        self._exposure_terms = [np.resize(each, 4) for each in exposure_terms(info)]
        self._fixed = (
            copies[0],
            device.array_of(layouts),
            device.array_of(np.array(scales, np.float32)),
        )
        self._geometry = pixel, np.subtract(info.size, 1.0)

        defines = {
            "CHANNELS": len(copies),
            "MATCHED": matched_channel(info),
            "LEVEL": f"{255 / info.format.peak}f",
        }
        self._match_exposure, self._match_patches = (
            device.kernel("fill_match", name, **defines, **CONSTANTS)
            for name in ("match_exposure", "match_patches")
        )
        self.grid, self._patches = device.array((*shape, 4)), device.array((*shape, 8))
        self.neighbours, self.sides = device.array((2 * FILL_REACH, 12)), (0, 0)
        self._carried, self.matches = (device.array((*shape, 2 * FILL_REACH + 1, 8)) for _ in range(2))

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
        self.sides = int(np.count_nonzero(mesh.distances < 0)), len(sources)
        shared = *self._fixed, self._patches, self._carried, len(mesh.nodes), self.neighbours, self.sides, own
        if sources:
            self._carried.upload(mesh.carried)
            self.neighbours.upload(
                np.column_stack([sources, mesh.shares, mesh.distances, np.zeros((len(sources), 9))])
            )
            self._match_exposure.over_items(len(sources), *shared, *self._exposure_terms)
        self._match_patches.over_items(
            len(nodes), *shared, *self._geometry, self.grid, len(nodes), self.matches, layers=2
        )
