"""Where the warp reads and writes: the active area, the output's size, and the letterbox that is kept."""

from dataclasses import dataclass, replace

import numpy as np

from ..core.geometry import FULL_FRAME, Area, Array, Geometry, identity_mesh
from ..core.video_info import VideoInfo
from ..path.framing.crop import CropLimits
from ..settings.schema import Settings

PixelRect = tuple[int, int, int, int]  # left, top, right and bottom, in stored pixels
FILL_CELL = 20.0  # units between the nodes of the fill's mesh


@dataclass(frozen=True)
class Placement:
    """The geometry of a clip's warp, in stored pixels. It is the same for every frame."""

    source: VideoInfo
    result: VideoInfo
    source_rect: PixelRect  # the part of the source that the warp samples
    letterbox: tuple[PixelRect, ...]  # the letterbox, which is copied from the source with any captions in it
    reduction: float  # the most source pixels that lie along one of the result's
    result_rect: PixelRect  # the part of the result that is no letterbox
    # With no rescaling: how much of the plan's view is left out along each upright axis, as a fraction of
    # the source, so that whole pixels keep their own size.
    surplus: tuple[float, ...]

    @classmethod
    def of(
        cls,
        source: VideoInfo,
        active_area: Area,
        settings: Settings,
        min_zoom: float = 1,
        extent: Array | None = None,
    ) -> "Placement":
        """The placement for a clip with this active area. The warp reduces most at the smallest zoom.

        `extent` is the plan's `output_extent`, which sets the size if there is no rescaling.
        """
        geometry = source.geometry
        limits = CropLimits.of(geometry.extent, active_area, settings)
        result, surplus = _output_geometry(geometry, limits, settings), np.zeros(2)
        if extent is not None and not settings.rescale:
            limits = replace(limits, view=extent * geometry.extent / 2, reframes=True)
            result = _output_geometry(geometry, limits, settings)
            surplus = extent - result.display_size / geometry.display_size

        # The warp reads only blocks that lie wholly in the active area, and writes all that touch it.
        inner, outer = _in_whole_blocks(source, active_area)
        keeps_letterbox = active_area != FULL_FRAME and not limits.reframes
        letterbox = _around(outer, *source.size) if keeps_letterbox else ()

        viewed_size = np.abs(geometry.orientation).T @ (2 * limits.view / geometry.extent) * source.size
        reduction = float(np.max(viewed_size / result.size) / min_zoom) if settings.size else 1
        result_rect = outer if letterbox else (0, 0, *result.size)
        return cls(
            source, source.with_geometry(result), inner, letterbox, reduction, result_rect, tuple(surplus)
        )

    @property
    def pixel(self) -> Array:
        """The width and height (2,) in units of a source picture's pixel. A field's is twice as tall."""
        geometry = self.source.geometry
        size = np.abs(geometry.orientation).T @ geometry.extent / geometry.size
        return np.asarray(size * (1, len(self.source.field_order) or 1))

    @property
    def filled_rect(self) -> PixelRect:
        """`result_rect` in the pixels of one picture."""
        fields, (left, top, right, bottom) = len(self.source.field_order) or 1, self.result_rect
        return left, top // fields, right, -(-bottom // fields)

    @property
    def fill_nodes(self) -> tuple[int, int]:
        """The rows and columns of the fill's mesh, which lies over `filled_rect`."""
        source, result = (np.subtract(rect[2:], rect[:2]) for rect in (self.source_rect, self.result_rect))
        shown = result * (self.result.geometry.pixel_aspect, 1)
        units = source * self.pixel / (1, len(self.source.field_order) or 1)
        columns, rows = np.maximum(np.round(shown * np.min(units / shown) / FILL_CELL), 1).astype(int) + 1
        return int(rows), int(columns)

    def offsets(self, meshes: Array) -> Array:
        """A plan's meshes, (..., rows, columns, 2), as offsets in pixels from the result to `read`."""
        if any(self.surplus):
            meshes = meshes - self.surplus * (identity_mesh(*meshes.shape[-3:-1]) - 0.5)
        offsets = self.source.geometry.stored_offsets(meshes, self.result.size) - self.source_rect[:2]
        return np.ascontiguousarray(offsets, np.float32)


def field_offsets(offsets: Array, parity: int, height: int) -> Array:
    """A frame's offsets, (rows, columns, 2), in the pixels of one of its fields. `height` is the frame's.

    A field's rows lie a quarter of their own pitch off centre, which matters under a zoom.
    """
    slope = np.mean(offsets[-1, :, 1] - offsets[0, :, 1]) / height
    halved: Array = (offsets + np.array([0, (parity - 0.5) * slope])) * [1, 0.5]
    return halved


def _output_geometry(source: Geometry, limits: CropLimits, settings: Settings) -> Geometry:
    if settings.size:
        return source.resized(np.array(settings.size), 1.0)
    if not limits.reframes:
        return source
    exact = source.resized(2 * limits.view * source.display_size / source.extent, source.pixel_aspect)
    return replace(exact, width=max(exact.width // 2, 1) * 2, height=max(exact.height // 2, 1) * 2)


def _in_whole_blocks(info: VideoInfo, area: Area) -> tuple[PixelRect, PixelRect]:
    """An area in stored pixels, rounded inwards and outwards to blocks of chroma."""
    block, size = np.array(info.block), np.array(info.size)
    low, high = np.sort(info.geometry.to_pixels(np.reshape(area, (2, 2))) + 0.5, axis=0).round(3)
    inner = _rect(np.ceil(low / block) * block, np.where(high < size, high // block * block, size))
    outer = _rect(low // block * block, np.minimum(np.ceil(high / block) * block, size))
    return inner, outer


def _around(rect: PixelRect, width: int, height: int) -> tuple[PixelRect, ...]:
    """The bars of a frame that lie left of, right of, above and below a rectangle, if they are not empty."""
    left, top, right, bottom = rect
    letterbox = (
        (0, 0, left, height),
        (right, 0, width, height),
        (0, 0, width, top),
        (0, bottom, width, height),
    )
    return tuple((x0, y0, x1, y1) for x0, y0, x1, y1 in letterbox if x0 < x1 and y0 < y1)


def _rect(low: Array, high: Array) -> PixelRect:
    return int(low[0]), int(low[1]), int(high[0]), int(high[1])
