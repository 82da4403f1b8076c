"""Masks of the regions that the user marks, to be ignored or to be held."""

import io
import warnings
from pathlib import Path

import numpy as np

from ...core.errors import SettingsError
from ...core.files import read_setting_file
from ...core.geometry import Array
from ...core.opencv import cv2
from ...settings.regions import Region, shape_of
from ...settings.values import MAX_SIDE
from ..similarity import PointMoves

MAX_FILE_MIB = 64


class Mask:
    """A bitmap of the union of some rectangles and mask images, at one pixel to the unit.

    `extent` is the frame's width and height, and `dilation` widens the regions on every side; all in units.
    """

    def __init__(self, regions: tuple[Region, ...], extent: Array, dilation: int = 0) -> None:
        width, height = map(int, np.maximum(np.round(extent), 1))
        marked = np.zeros((height, width), np.uint8)
        for region in map(shape_of, regions):
            if isinstance(region, Path):
                marked |= _read_image(region, (width, height))
            else:
                left, top, across, down = np.multiply(region, (width, height) * 2)
                marked[round(top) : round(top + down), round(left) : round(left + across)] = 1
        self._marked = cv2.dilate(marked, np.ones((2 * dilation + 1,) * 2, np.uint8)) > 0

    def covers(self, points: Array) -> Array:
        """Whether each point (complex, in units, any shape) is marked. NaN and points outside are not."""
        height, width = self._marked.shape
        x, y = np.floor(points.real + width / 2), np.floor(points.imag + height / 2)
        inside: Array = (x >= 0) & (x < width) & (y >= 0) & (y < height)
        inside[inside] = self._marked[y[inside].astype(int), x[inside].astype(int)]
        return inside


def unmasked_moves(starts: Array, ends: Array, ignore: Mask | None) -> PointMoves:
    """The moves from `starts` to `ends`, both (pictures, points), valid where neither end is ignored."""
    allowed = ~(ignore.covers(starts) | ignore.covers(ends)) if ignore else True
    return PointMoves.of(starts, ends - starts, allowed)


def _read_image(path: Path, size: tuple[int, int]) -> Array:
    """An image as (height, width), 1 where it is bright or, if it has transparency, where it is opaque."""
    from PIL import Image, ImageOps

    too_large = SettingsError(f"{path}: the mask is larger than the limit of {MAX_SIDE} pixels a side")
    data = read_setting_file(path, "the mask", MAX_FILE_MIB)
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(io.BytesIO(data)) as opened:
            if max(opened.size) > MAX_SIDE:
                raise too_large
            image = ImageOps.exif_transpose(opened).convert("RGBA")
    except Image.DecompressionBombError:
        raise too_large from None
    except (OSError, SyntaxError) as error:
        raise SettingsError(f"{path}: the mask is not an image") from error
    rgba = np.asarray(image)
    alpha = rgba[..., 3]
    marked = alpha if alpha.min() < 128 else rgba[..., :3].max(2)
    scaled: Array = cv2.resize(marked, size, interpolation=cv2.INTER_AREA) >= 128
    if not scaled.any():
        raise SettingsError(f"{path}: the mask marks nothing; paint the region white")
    return scaled.astype(np.uint8)
