"""The border fill by OpenCV and NumPy. It takes the steps of kernels/fill.cl, on lists of pixels."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from ..core.frame import PlaneLayout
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
        means, nodes, exposures = self._matcher.match(own, sources, mesh)
        # As `remap` may round a position to 1/32 of a cell, it gets only the difference from the own offset.
        nodes[..., :2] -= mesh.own.reshape(-1, 2)[mesh.nodes]
        layout, first = result.info.format, 0
        for index, plane in enumerate(result.region(*placement.filled_rect).planes):
            channels, first = first + np.arange(plane.shape[2]), first + plane.shape[2]
            picture = self._pictures[own].planes[index]
            border = _Border(plane, mesh, picture.shape, layout.planes[index], placement.pixel)
            for side in (mesh.distances < 0, mesh.distances > 0):
                for each in np.flatnonzero(side).tolist():
                    source = self._pictures[sources[each]].planes[index]
                    colours_at = partial(
                        self._colours, source, exposures[each][:, channels], border.reduction
                    )
                    border.add(colours_at, nodes[each][:, [0, 1, 2, 3, *(4 + channels)]], mesh.shares[each])
                border.end_side()
            if any(method.fringe_of(layout.planes[index])):
                border.remove_tint(
                    partial(self._colours, picture, np.array([1, 0]), border.reduction), layout.peak
                )
            border.write(means[:, channels], layout.peak)

    def _colours(self, plane: Array, exposure: Array, reduction: float, positions: Array) -> Array:
        """A plane's channels (m, channels) at `positions` (m, 2), under their gains and biases."""
        samples = _sample(prepared(plane, reduction), positions, INTERPOLATIONS[self._interpolation])
        return np.asarray(exposure[0] * samples + exposure[1])


class _Border:
    """A warped plane's pixels that lie outside its source of some `shape`, and their sums so far."""

    def __init__(
        self, plane: Array, mesh: FillMesh, shape: Sequence[int], layout: PlaneLayout, pixel: Array
    ) -> None:
        steps, self._fringe = np.array(layout[1:], np.float32), method.fringe_of(layout)
        self._plane, self._mesh, self._steps = plane, mesh, steps
        self._source_size, self._pixel = shape[1::-1], (pixel * steps).tolist()
        self.reduction = (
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
        at = np.flatnonzero(beyond > method.MIN_FILLED)
        self._where, self._filled, self._positions = (
            (ys[at], xs[at]),
            np.minimum(beyond[at], 1),
            positions[at],
        )
        self._in_mesh = np.column_stack([across[xs[at]], down[ys[at]]])
        self._distances = np.maximum(-self._depths(self._positions, self._pixel), 0)
        self._warped = self._edge = plane[self._where].astype(np.float32)
        self._sums, self._weights = np.zeros_like(self._warped), np.zeros_like(self._filled)
        self._through = np.ones_like(self._filled)  # what still shows through this side's neighbours
        nearness = method.EDGE_FALLOFF / (self._distances + method.EDGE_SOFTNESS)
        self._edge_weights = method.EDGE_WEIGHT * (1 + nearness)
        # In the fringe itself there is only the edge, as neighbours might not suit the own luma.
        in_fringe = ((self._positions > 0) & (self._positions < np.subtract(self._source_size, 1))).all(1)
        self._distances[in_fringe], self._edge_weights[in_fringe] = 0, method.OVERRIDING

    def add(self, colours_at: Callable[[Array], Array], nodes: Array, share: float) -> None:
        """Add a neighbour behind the others of its side. `nodes` are as in Matches, less the own offsets."""
        if not nodes[:, 2].any():
            return
        at = np.flatnonzero(self._through)
        values = _sample(self._dense(nodes[:, :4]), self._in_mesh.take(at, 0))
        positions, match = self._positions.take(at, 0) + values[:, :2] / self._steps, values[:, 3]
        inside = np.clip(self._depths(positions, self._pixel) / method.FEATHER, 0, 1)
        opacity = np.minimum(inside * values[:, 2].clip(0, 1), self._through[at])
        self._through[at] -= opacity
        weights = opacity * np.maximum(match, method.OPAQUE_MATCH) * share
        shows = np.flatnonzero(weights > method.NEGLIGIBLE * self._weights[at])
        if shows.size:
            at, weights, colours = at[shows], weights[shows], colours_at(positions[shows])
            differences = _sample(self._dense(nodes[:, 4:]), self._in_mesh.take(at, 0))
            fading = np.exp(-self._distances[at] / method.EXPOSURE_FALLOFF)
            self._sums[at] += weights[:, None] * (colours + fading[:, None] * differences)
            self._weights[at] += weights

    def end_side(self) -> None:
        """Go on to the neighbours on the other side."""
        self._edge_weights *= method.EDGE_BEHIND + (1 - method.EDGE_BEHIND) * self._through
        self._through[:] = 1

    def remove_tint(self, colours_at: Callable[[Array], Array], peak: float) -> None:
        """Take the repeated edge toward the own picture's colours just inside its fringe."""
        inner = self._positions.clip(self._fringe, np.subtract(self._source_size, self._fringe) - 1)
        most = peak * method.MAX_TINT / 255
        self._edge = colours_at(inner).clip(self._edge - most, self._edge + most)

    def write(self, means: Array, peak: float) -> None:
        """Add the own picture's repeated edge, which fades into the patches' `means`, and store it all."""
        blur, streak = (
            _sample(self._dense(means), self._in_mesh),
            np.exp(-self._distances / method.STREAK_FALLOFF),
        )
        sums = self._sums + self._edge_weights[:, None] * (blur + streak[:, None] * (self._edge - blur))
        fill = sums / (self._weights + self._edge_weights)[:, None]
        value = self._warped + self._filled[:, None] * (fill - self._warped)
        self._plane[self._where] = value if self._plane.dtype.kind == "f" else np.clip(value, 0, peak) + 0.5

    def _dense(self, values: Array) -> Array:
        """Values (n, channels) of the carried nodes, on the whole mesh."""
        dense = np.zeros((*self._mesh.own.shape[:2], values.shape[1]), np.float32)
        dense.reshape(-1, values.shape[1])[self._mesh.nodes] = values
        return dense

    def _depths(self, positions: Array, pixel: Sequence[float]) -> Array:
        """How far inside a picture's fringe `positions` (m, 2) are, if a pixel is of this size."""
        across, down = (
            (np.minimum(at + 0.5, side - 0.5 - at) - fringe) * unit
            for at, side, fringe, unit in zip(
                positions.T, self._source_size, self._fringe, pixel, strict=True
            )
        )
        return np.asarray(np.minimum(across, down))


def _sample(image: Array, points: Array, interpolation: int = cv2.INTER_LINEAR) -> Array:
    """An image's channels (n, channels) at `points` (n, 2). Its edge repeats."""
    padded = np.zeros((len(points) // ROW + 1, ROW, 2), np.float32)
    padded.reshape(-1, 2)[: len(points)] = points
    samples = cv2.remap(image, padded, None, interpolation, None, cv2.BORDER_REPLICATE)
    return np.asarray(samples).reshape(-1, image.shape[2])[: len(points)]
