"""The border fill by OpenCV and NumPy. It takes the steps of kernels/fill.cl, on lists of pixels."""

from collections.abc import Sequence

import numpy as np

from ..core.geometry import Array
from ..core.opencv import cv2
from ..fill.flow import as_map, as_moves
from ..warp import fill_mesh as method
from ..warp.fill_mesh import FillMesh
from ..warp.placement import Placement
from .opencv_match import OpenCVMatcher
from .opencv_warp import INTERPOLATIONS, HostFrame, OpenCVWarp, prepared

ROW = 1024  # `remap` takes a list of points as an image this wide


class OpenCVFiller:
    """The BackendFillingWarp of OpenCV."""

    def __init__(
        self,
        pictures: Sequence[HostFrame],
        results: Sequence[HostFrame],
        placement: Placement,
        interpolation: str,
    ) -> None:
        self._pictures, self._results, self._placement = pictures, results, placement
        self._interpolation = interpolation
        self._matcher = OpenCVMatcher(pictures, placement.pixel)
        self.prepare = self._matcher.prepare

    def compose(
        self, field: int, own: int, offsets: Array, sources: Sequence[int], mesh: FillMesh | None
    ) -> None:
        result, placement = self._results[field], self._placement
        OpenCVWarp(self._pictures[own], result, self._interpolation, None).compose(offsets)
        if not mesh:
            return
        means, matches = self._matcher.match(own, sources, mesh)
        # As `remap` may round a position to 1/32 of a cell, it gets only the difference from the own offset.
        matches[..., :2] -= mesh.own.reshape(-1, 2)[mesh.nodes]
        layout, first = result.info.format, 0
        for index, plane in enumerate(result.region(*placement.filled_rect).planes):
            channels, first = first + np.arange(plane.shape[2]), first + plane.shape[2]
            steps = np.array(layout.planes[index][1:], np.float32)
            border = _Border(plane, mesh, self._pictures[own].planes[index], steps, placement.pixel)
            border.begin(means[:, channels])
            for side in (mesh.distances < 0, mesh.distances > 0):
                through = np.ones(len(border), np.float32)
                for each in np.flatnonzero(side).tolist():
                    nodes, neighbour = (
                        matches[each][:, [0, 1, 2, *(3 + channels)]],
                        self._pictures[sources[each]],
                    )
                    border.add(
                        neighbour.planes[index], nodes, mesh.shares[each], through, self._interpolation
                    )
            border.write(layout.peak)


class _Border:
    """The pixels of a warped plane that lie outside its `source`, and their weighted sums so far."""

    def __init__(self, plane: Array, mesh: FillMesh, source: Array, steps: Array, pixel: Array) -> None:
        self._plane, self._mesh, self._steps = plane, mesh, steps
        self._source_size, self._pixel = source.shape[1::-1], (pixel * steps).tolist()
        self._reduction = (
            1 + float(np.mean(mesh.own[:, -1, 0] - mesh.own[:, 0, 0]) / steps[0]) / plane.shape[1]
        )
        down, across = (
            (np.arange(side, dtype=np.float32) + 0.5) * (cells / side)
            for side, cells in zip(plane.shape, mesh.cells.shape, strict=False)
        )
        flagged = mesh.cells[down.astype(int)].take(across.astype(int), 1)
        ys, xs = np.divmod(np.flatnonzero(flagged), plane.shape[1])
        (u, column), (v, row) = np.modf(across[xs]), np.modf(down[ys])
        own, node = as_moves(mesh.own / steps).ravel(), (row * mesh.own.shape[1] + column).astype(int)
        above, below = (own[at] + u * np.diff(own)[at] for at in (node, node + mesh.own.shape[1]))
        positions = as_map(above + v * (below - above) + xs + 1j * ys)
        beyond = 0.5 - self._depths(positions, (1, 1))
        at = np.flatnonzero(beyond > 0.02)
        self._where, self._filled, self._positions = (
            (ys[at], xs[at]),
            np.minimum(beyond[at], 1),
            positions[at],
        )
        self._in_mesh = np.column_stack([across[xs[at]], down[ys[at]]])
        self._distances = np.maximum(-self._depths(self._positions, self._pixel), 0)
        self._warped = plane[self._where].astype(np.float32)

    def __len__(self) -> int:
        return len(self._filled)

    def begin(self, means: Array) -> None:
        """Start the sums with the own picture's repeated edge, which fades into the patches' `means`."""
        distances, blur = self._distances, _sample(self._dense(means), self._in_mesh)
        streak = np.exp(-distances / method.STREAK_REACH)[:, None]
        self._weights = method.EDGE_WEIGHT * (1 + method.EDGE_REACH / (distances + method.EDGE_SOFTNESS))
        self._sums = self._weights[:, None] * (blur + streak * (self._warped - blur))

    def add(self, plane: Array, nodes: Array, share: float, through: Array, interpolation: str) -> None:
        """Add a neighbour behind what lets `through` (pixels,) show, and lessen that."""
        if not nodes[:, 2].any():
            return
        at = np.flatnonzero(through)
        values = _sample(self._dense(nodes[:, :3]), self._in_mesh.take(at, 0))
        positions, match = self._positions.take(at, 0) + values[:, :2] / self._steps, values[:, 2]
        inside = np.clip(self._depths(positions, self._pixel) / method.FEATHER, 0, 1)
        opacity = np.minimum(inside * np.minimum(match / method.OPAQUE_MATCH, 1), through[at])
        through[at] -= opacity
        weights = opacity * np.maximum(match, method.OPAQUE_MATCH) * share
        shows = np.flatnonzero(weights > method.NEGLIGIBLE * self._weights[at])
        if shows.size:
            at, weights = at[shows], weights[shows]
            colours = _sample(
                prepared(plane, self._reduction), positions[shows], INTERPOLATIONS[interpolation]
            )
            differences = _sample(self._dense(nodes[:, 3:]), self._in_mesh.take(at, 0))
            fading = np.exp(-self._distances[at] / method.EXPOSURE_REACH)
            self._sums[at] += weights[:, None] * (colours + fading[:, None] * differences)
            self._weights[at] += weights

    def write(self, peak: float) -> None:
        value = self._warped + self._filled[:, None] * (self._sums / self._weights[:, None] - self._warped)
        self._plane[self._where] = value if self._plane.dtype.kind == "f" else np.clip(value, 0, peak) + 0.5

    def _dense(self, values: Array) -> Array:
        """Values (n, channels) of the carried nodes, on the whole mesh."""
        dense = np.zeros((*self._mesh.own.shape[:2], values.shape[1]), np.float32)
        dense.reshape(-1, values.shape[1])[self._mesh.nodes] = values
        return dense

    def _depths(self, positions: Array, pixel: Sequence[float]) -> Array:
        """How far inside a picture's edge `positions` (m, 2) are, if a pixel is of this size."""
        across, down = (
            np.minimum(at + 0.5, side - 0.5 - at) * unit
            for at, side, unit in zip(positions.T, self._source_size, pixel, strict=True)
        )
        return np.asarray(np.minimum(across, down))


def _sample(image: Array, points: Array, interpolation: int = cv2.INTER_LINEAR) -> Array:
    """An image's channels (n, channels) at `points` (n, 2). Its edge repeats."""
    padded = np.zeros((len(points) // ROW + 1, ROW, 2), np.float32)
    padded.reshape(-1, 2)[: len(points)] = points
    samples = cv2.remap(image, padded, None, interpolation, None, cv2.BORDER_REPLICATE)
    return np.asarray(samples).reshape(-1, image.shape[2])[: len(points)]
