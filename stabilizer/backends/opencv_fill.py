"""The border fill by OpenCV and NumPy. It takes the steps of kernels/fill.cl, on lists of pixels."""

from collections.abc import Sequence

import numpy as np

from ..core.geometry import Array
from ..core.opencv import cv2
from ..warp.rim import FEATHER, PROBED, SEAM, STREAK, TRANSPARENT, FillMeshes, Rim, resampled, shows_border
from .opencv_warp import INTERPOLATIONS, HostFrame, OpenCVWarp, prepared

ROW = 1024  # `remap` takes a list of points as an image this wide


class OpenCVFiller:
    """The BackendFillingWarp of OpenCV."""

    def __init__(self, pictures: Sequence[HostFrame], result: HostFrame, interpolation: str) -> None:
        self._pictures, self._result, self._interpolation = pictures, result, interpolation
        self._rim = Rim(pictures[0].info, result.info)

    def compose(self, own: int, offsets: Array, sources: Sequence[int], fill: FillMeshes) -> None:
        source, result = self._pictures[own], self._result
        warp = OpenCVWarp(source, result, self._interpolation, None)
        if not shows_border(offsets, source.info.size, result.info.size):
            warp.compose(offsets)
            return
        flags = self._rim.locate(offsets)
        # As `remap` may round a position to 1/32 of a cell, it gets only the difference from the own mesh.
        nodes = fill.nodes.copy()
        nodes[..., :2] -= resampled(offsets, *(np.linspace(0, 1, side) for side in nodes.shape[1:3]))
        parts = []
        for index, (plane, layout) in enumerate(zip(result.planes, result.info.format.planes, strict=True)):
            steps = np.array(layout[1:], np.float32)
            positions, reduction = warp.warp_plane(index, offsets)
            part = _RimPixels(plane, flags, positions, source.planes[index], self._rim.pixel * steps)
            planes = [self._pictures[each].planes[index] for each in sources]
            part.gather(planes, fill._replace(nodes=nodes), steps, self._interpolation, reduction)
            parts.append(part)
        spread = self._rim.spread(np.concatenate([part.measure() for part in parts], -1))
        ends = np.cumsum([plane.shape[2] for plane in result.planes])
        for part, own_spread in zip(parts, np.split(spread, ends[:-1], -1), strict=True):
            part.blend(own_spread, result.info.format.peak)


class _RimPixels:
    """The n pixels of a warped plane that lie in the flagged cells, and their fill."""

    def __init__(self, plane: Array, flags: Array, positions: Array, source: Array, pixel: Array) -> None:
        (height, width), (rows, columns) = plane.shape[:2], flags.shape
        cell_rows, cell_columns = np.arange(height) * rows // height, np.arange(width) * columns // width
        ys, xs = self._where = np.divmod(np.flatnonzero(flags[cell_rows].take(cell_columns, 1)), width)
        self._plane, self._grid, self._cells = plane, flags.shape, cell_rows[ys] * columns + cell_columns[xs]
        self._fractions = ((np.column_stack([xs, ys]) + 0.5) / (width, height)).astype(np.float32)
        self._source_size, self._pixel = source.shape[1::-1], pixel.tolist()
        self._positions = positions[ys, xs]
        self._depth = self._depth_of(self._positions)
        self._warped = plane[ys, xs].astype(np.float32)
        self._colour, self._opacity = np.zeros_like(self._warped), np.zeros_like(self._depth)

    def gather(
        self, planes: Sequence[Array], fill: FillMeshes, steps: Array, interpolation: str, reduction: float
    ) -> None:
        """Composite the neighbours' `planes`. The offsets in `fill` count from the own positions."""
        wanted = (self._depth < PROBED).astype(np.float32)
        through, weights = np.array([wanted, wanted]), np.zeros_like(wanted)
        in_mesh = self._fractions * (np.array(fill.nodes.shape[2:0:-1], np.float32) - 1)
        for plane, nodes, distance, share in zip(
            planes, fill.nodes, fill.distances, fill.shares, strict=True
        ):
            side = through[int(distance > 0)]
            still_open = np.flatnonzero(side)
            node = _sample(nodes, in_mesh.take(still_open, 0))
            at = self._positions.take(still_open, 0) + node[:, :2] / steps
            opacity = np.clip(self._depth_of(at) / FEATHER, 0, 1) * node[:, 2] * side[still_open]
            if not (shows := np.flatnonzero(opacity > 0)).size:
                continue
            chosen, opacity = still_open[shows], opacity[shows]
            colour = _sample(prepared(plane, reduction), at.take(shows, 0), INTERPOLATIONS[interpolation])
            self._colour[chosen] += (share * opacity)[:, None] * colour
            weights[chosen] += share * opacity
            rest = side[chosen] - opacity
            side[chosen] = rest * (rest > TRANSPARENT)
        self._colour /= np.maximum(weights, 1e-20)[:, None]
        self._opacity = wanted - through.prod(0)

    def measure(self) -> Array:
        """The plane's channels of the means that `Rim.spread` takes."""
        inside, cells = self._depth > 0, np.prod(self._grid)
        seam = inside * self._opacity * np.maximum(1 - self._depth / PROBED, 0)
        seen, colour = (
            np.where(inside, 1, self._opacity),
            np.where(inside[:, None], self._warped, self._colour),
        )
        sums = [
            [np.bincount(self._cells, each, cells) for each in (seam * difference, seam, seen * shown, seen)]
            for difference, shown in zip((self._warped - self._colour).T, colour.T, strict=True)
        ]
        means = np.divide(sums, np.maximum(np.bincount(self._cells, None, cells), 1), dtype=np.float32)
        return np.moveaxis(means, 0, -1).reshape(4, *self._grid, -1)

    def blend(self, spread: Array, peak: float) -> None:
        """Write the fill, given the plane's channels of what `Rim.spread` returns."""
        chosen = np.flatnonzero(self._depth < SEAM)
        warped, depth = self._warped[chosen], self._depth[chosen, None]
        at = self._fractions[chosen] * np.array(self._grid[::-1], np.float32) - 0.5
        exposure, blur = (_sample(np.ascontiguousarray(each), at) for each in spread)
        unseen = warped + np.clip(-depth / STREAK, 0, 1) * (blur - warped)
        value = unseen + self._opacity[chosen, None] * (self._colour[chosen] + exposure - unseen)
        value = warped + np.minimum(1 - depth / SEAM, 1) * (value - warped)
        ys, xs = (each[chosen] for each in self._where)
        self._plane[ys, xs] = value if self._plane.dtype.kind == "f" else np.clip(value, 0, peak) + 0.5

    def _depth_of(self, positions: Array) -> Array:
        """How far inside a picture's edge `positions` (n, 2) are, in units."""
        across, down = (
            np.minimum(at + 0.5, side - 0.5 - at) * unit
            for at, side, unit in zip(positions.T, self._source_size, self._pixel, strict=True)
        )
        return np.asarray(np.minimum(across, down))


def _sample(image: Array, points: Array, interpolation: int = cv2.INTER_LINEAR) -> Array:
    """An image's channels (n, channels) at `points` (n, 2). Its edge repeats."""
    padded = np.zeros((len(points) // ROW + 1, ROW, 2), np.float32)
    padded.reshape(-1, 2)[: len(points)] = points
    samples = cv2.remap(image, padded, None, interpolation, None, cv2.BORDER_REPLICATE)
    return np.asarray(samples).reshape(-1, image.shape[2])[: len(points)]
