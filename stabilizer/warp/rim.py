"""The coarse part of a fill, which both backends do on the host: where it is needed, and what is spread.

Lengths are in units: the long side of a picture has 640.
"""

from typing import NamedTuple

import numpy as np

from ..core.geometry import LONG_SIDE, Array
from ..core.opencv import cv2
from ..core.video_info import VideoInfo

FEATHER = 2.5  # over which a neighbour fades out at its edge
SEAM = 1.25  # over which the own picture does
PROBED = 10.0  # how far inside the own picture the fill is compared with it
EXPOSURE_REACH = 25.0  # over which the difference that is found there falls to 1 / e, outside
STREAK = 5.0  # over which the own picture's repeated edge gives way to a blur, where no picture saw anything
TRANSPARENT = 0.002  # when no more than this shows through the neighbours, no further one is sampled
DISTANCE_POWER = 1.5  # the two sides are blended by 1 / distance to this power

CELLS = 128  # along the result's long side
EXPOSURE_LEVELS, EXPOSURE_PRIOR = 4, 0.02
BLUR_LEVELS, BLUR_PRIOR = 7, 0.05


class FillMeshes(NamedTuple):
    """Where an output picture lies in each of n neighbours. The earlier come first, nearest first."""

    distances: Array  # (n,) in pictures; negative for the earlier ones
    # (n, rows, columns, 4) float32: the offset from output to neighbour in stored pixels, a weight, and 0.
    nodes: Array

    @property
    def shares(self) -> Array:
        """Each neighbour's weight (n,) in the blend of the two sides."""
        return np.asarray(np.abs(self.distances) ** -DISTANCE_POWER, np.float32)


NO_MESHES = FillMeshes(np.zeros(0, int), np.zeros((0, 2, 2, 4), np.float32))


class Rim:
    """A grid of cells over the `result` of a warp, whose sources are pictures like `source`."""

    def __init__(self, source: VideoInfo, result: VideoInfo) -> None:
        self._source_size, self._result_size = source.size, result.size
        self.pixel = _pixel_in_units(source)  # its width and height
        cells = np.round(_pixel_in_units(result) * result.size * CELLS / LONG_SIDE)
        columns, rows = np.maximum(np.minimum(cells, np.divide(result.size, 2)), 2).astype(int).tolist()
        self.cells = columns, rows
        self._probed = np.ones([2 * int(np.ceil(PROBED * max(self.cells) / LONG_SIDE)) + 1] * 2, np.uint8)
        self._depths = np.zeros((rows, columns), np.float32)

    def locate(self, offsets: Array) -> Array:
        """Flag the cells (rows, columns) that the fill reads or writes, for a warp by these `offsets`."""
        across, down = (np.linspace(0, 1, count + 1, dtype=np.float32) for count in self.cells)
        moves, depths = resampled(offsets, down, across), []
        for axis, corners in enumerate((across, down[:, None])):
            at = corners * self._result_size[axis] + moves[..., axis]
            depths.append(np.minimum(at, self._source_size[axis] - at) * float(self.pixel[axis]))
        at_corners = np.minimum(*depths)
        self._depths = (at_corners[1:, 1:] + at_corners[:-1, :-1]) / 2
        least = cv2.erode(at_corners, np.ones((2, 2), np.uint8))[1:, 1:]
        near_the_fill = cv2.dilate((least < SEAM).view(np.uint8), self._probed)
        return np.asarray(near_the_fill.view(bool) & (least < PROBED))

    def spread(self, means: Array) -> Array:
        """What to add to the fill, and the colour of what no picture saw: (2, rows, columns, channels).

        `means` (4, rows, columns, channels) are as `measure_rim` in fill.cl has them, for the cells that were
        last located. They are 0 elsewhere.
        """
        if not np.isfinite(means.sum()):  # or one such sample in a frame of floats would spoil all the border
            means = np.where(np.isfinite(means).all(0), means, 0)
        differences, seam, colours, seen = means
        depths = self._depths[..., None]
        exposure = push_pull(differences, seam, EXPOSURE_LEVELS, EXPOSURE_PRIOR, 0)
        exposure *= np.exp(np.minimum(depths, 0) / EXPOSURE_REACH)
        colours = colours + exposure * seen * (depths < 0)
        return np.array([exposure, push_pull(colours, seen, BLUR_LEVELS, BLUR_PRIOR, None)])


def shows_border(offsets: Array, source_size: tuple[int, int], result_size: tuple[int, int]) -> bool:
    """Whether a warp by these `offsets` reaches beyond its source."""
    low = offsets[:, 0, 0].min(), offsets[0, :, 1].min()
    high = np.add(result_size, (offsets[:, -1, 0].max(), offsets[-1, :, 1].max()))
    return bool(min(*low, *(source_size - high)) < -0.01)


def push_pull(sums: Array, weights: Array, levels: int, prior: float, far: float | None) -> Array:
    """Values (rows, columns, channels) from their weighted `sums`, spread to where the weights are small.

    A cell takes from the next coarser level as if that had the weight `prior`. Beyond the coarsest of the
    `levels` the value is `far`, or else the mean.
    """
    around: Array | float
    if levels:
        halved = (
            np.atleast_3d(cv2.pyrDown(each, borderType=cv2.BORDER_REPLICATE)) for each in (sums, weights)
        )
        coarse = push_pull(next(halved), next(halved), levels - 1, prior, far)
        around = np.atleast_3d(cv2.pyrUp(coarse, dstsize=sums.shape[1::-1]))
    else:
        around = sums.sum((0, 1)) / np.maximum(weights.sum((0, 1)), 1e-20) if far is None else far
    return np.asarray((sums + prior * around) / (weights + prior))


def _pixel_in_units(picture: VideoInfo) -> Array:
    """A pixel's width and height, in a frame or in a view of one of its fields."""
    pixel = np.array([picture.geometry.pixel_aspect, len(picture.field_order) or 1])
    return np.asarray(pixel * LONG_SIDE / np.max(pixel * picture.size))


def resampled(mesh: Array, down: Array, across: Array) -> Array:
    """A mesh (rows, columns, 2) at other rows and columns, which are given as fractions of its sides."""
    left, right = (
        np.maximum(1 - np.abs(at[:, None] * (nodes - 1) - np.arange(nodes)), 0).astype(np.float32)
        for at, nodes in zip((down, across), mesh.shape, strict=False)
    )
    moved: Array = left @ np.moveaxis(mesh, -1, 0).astype(np.float32) @ right.T
    return np.moveaxis(moved, 0, -1)
