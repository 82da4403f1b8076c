"""Regions that the user marks: to ignore, or to hold."""

import io
import warnings
from pathlib import Path

import cv2
import numpy as np

from ...core.errors import SettingsError
from ...core.files import read_small
from ...core.geometry import Array
from ...settings.values import LARGEST_SIDE, Region

LARGEST_MASK = 64  # MiB


class Mask:
    """The union of some regions, at one pixel to the unit."""

    def __init__(self, regions: tuple[Region, ...], extent: Array, grow: int = 0) -> None:
        width, height = map(int, np.maximum(np.round(extent), 1))
        marked = np.zeros((height, width), np.uint8)
        for region in regions:
            if isinstance(region, Path):
                marked |= _read(region, (width, height))
            else:
                left, top, across, down = np.multiply(region, (width, height) * 2)
                marked[round(top) : round(top + down), round(left) : round(left + across)] = 1
        self._marked = cv2.dilate(marked, np.ones((2 * grow + 1,) * 2, np.uint8)) > 0

    def covers(self, points: Array) -> Array:
        height, width = self._marked.shape
        x, y = np.floor(points.real + width / 2), np.floor(points.imag + height / 2)
        inside: Array = (x >= 0) & (x < width) & (y >= 0) & (y < height)
        inside[inside] = self._marked[y[inside].astype(int), x[inside].astype(int)]
        return inside


def _read(path: Path, size: tuple[int, int]) -> Array:
    """The bright part of an image or, if it has transparency, the part that is painted."""
    from PIL import Image, ImageOps

    too_large = SettingsError(f"{path}: the mask is larger than the limit of {LARGEST_SIDE} pixels a side")
    data = read_small(path, "the mask", LARGEST_MASK)
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(io.BytesIO(data)) as opened:
            if max(opened.size) > LARGEST_SIDE:
                raise too_large
            image = ImageOps.exif_transpose(opened).convert("RGBA")
    except Image.DecompressionBombError:
        raise too_large from None
    except (OSError, SyntaxError) as error:
        raise SettingsError(f"{path}: the mask is not an image") from error
    levels = np.asarray(image)
    marked = levels[..., 3] if levels[..., 3].min() < 128 else levels[..., :3].max(2)
    scaled: Array = cv2.resize(marked, size, interpolation=cv2.INTER_AREA) >= 128
    if not scaled.any():
        raise SettingsError(f"{path}: the mask marks nothing; paint the region white")
    return scaled.astype(np.uint8)
