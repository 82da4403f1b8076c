"""Where the warp reads and writes: the output's size, and the bars that stay as they are."""

from dataclasses import dataclass, replace

import numpy as np

from ..core.geometry import FULL_FRAME, Area, Array, Geometry
from ..core.video_info import VideoInfo
from ..path.crop import CropLimits
from ..settings.schema import Settings

PixelRect = tuple[int, int, int, int]  # left, top, right and bottom, in stored pixels


@dataclass(frozen=True)
class Placement:
    source: VideoInfo
    result: VideoInfo
    read: PixelRect
    bars: tuple[PixelRect, ...]  # copied from the source, with any captions in them
    reduction: float  # the most source pixels that lie along one of the result's

    @classmethod
    def of(cls, source: VideoInfo, picture: Area, settings: Settings, least_zoom: float = 1) -> "Placement":
        geometry = source.geometry
        framing = CropLimits.of(geometry.extent, picture, settings)
        result = _output_geometry(geometry, framing, settings)

        # The warp reads only blocks that are all picture, and writes all that have any.
        block, size = np.array(source.block), np.array(source.size)
        low, high = np.sort(geometry.pixels(np.reshape(picture, (2, 2))) + 0.5, axis=0).round(3)
        read = _window(np.ceil(low / block) * block, np.where(high < size, high // block * block, size))
        left, top, right, bottom = _window(
            low // block * block, np.minimum(np.ceil(high / block) * block, size)
        )
        width, height = source.size
        sides = (
            (0, 0, left, height),
            (right, 0, width, height),
            (0, 0, width, top),
            (0, bottom, width, height),
        )
        bars = [
            (a, b, c, d)
            for a, b, c, d in sides
            if a < c and b < d and picture != FULL_FRAME and not framing.reframes
        ]

        seen = np.abs(geometry.orientation).T @ (2 * framing.view / geometry.extent) * size
        reduction = float(np.max(seen / result.size) / least_zoom) if settings.size else 1
        return cls(source, source.with_geometry(result), read, tuple(bars), reduction)

    def offsets(self, meshes: Array) -> Array:
        """From the result to the part of the source that is read."""
        offsets = self.source.geometry.stored_offsets(meshes, self.result.size) - self.read[:2]
        return np.ascontiguousarray(offsets, np.float32)


def in_field(offsets: Array, parity: int, height: int) -> Array:
    """A frame's offsets for one of its fields, whose rows lie a quarter of their own pitch off centre."""
    slope = np.mean(offsets[-1, :, 1] - offsets[0, :, 1]) / height
    halved: Array = (offsets + np.array([0, (parity - 0.5) * slope])) * [1, 0.5]
    return halved


def _output_geometry(source: Geometry, framing: CropLimits, settings: Settings) -> Geometry:
    if settings.size:
        return source.resized(np.array(settings.size), 1.0)
    if not settings.aspect:
        return source
    exact = source.resized(2 * framing.view * source.shown_size / source.extent, source.pixel_aspect)
    return replace(exact, width=max(exact.width // 2, 1) * 2, height=max(exact.height // 2, 1) * 2)


def _window(low: Array, high: Array) -> PixelRect:
    return int(low[0]), int(low[1]), int(high[0]), int(high[1])
