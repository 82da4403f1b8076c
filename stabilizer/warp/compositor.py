"""Warping a frame together with its border: what shows where the warped frame does not reach."""

from collections.abc import Iterable

import numpy as np

from ..core.geometry import Array
from ..imaging.device_frame import DeviceFrame, Painter
from ..imaging.pyramid import PyramidBlur
from .warper import Warper

BLURRED_SIDE = 24  # pixels: a blurred border has the detail of an image about this long
FEATHER = 0.015  # the width of a filled border's seams, as a fraction of the long side


class Compositor:
    """Warps `source` into `result`, over a background that the border mode chooses.

    `border` is None (the edge repeats), "black", "mirror", "blur" or "fill" (from other frames).
    `reduction` is as for `Warper`.
    """

    def __init__(
        self,
        source: DeviceFrame,
        result: DeviceFrame,
        interpolation: str,
        border: str | None = None,
        reduction: float = 1,
    ) -> None:
        self._border = border
        self._source_size = np.array(source.info.size)
        self._result_size = np.array(result.info.size)
        if border == "black":
            self._painter = Painter(result)
        else:
            edge = "MIRROR" if border in ("mirror", "blur") else "REPEAT"
            self._extending_warper = Warper(source, result, interpolation, edge, reduction)
        if border in ("black", "blur", "fill"):
            self._blending_warper = Warper(source, result, interpolation, "OVER", reduction)
        self._blurs = [
            PyramidBlur(result.device, plane, BLURRED_SIDE) for plane in result.planes if border == "blur"
        ]

    def compose(self, offsets: Array, fill_frames: Iterable[Array] = ()) -> None:
        """Queue the warp by a mesh of `offsets`, as `Warper.warp` takes it.

        `fill_frames` is read only for "fill", if some border shows. Each step loads `source` with a frame
        and yields that frame's offsets. Each is drawn over the last, so the current frame comes last.
        """
        if self._border == "black":
            self._painter.flood((0, 0, 0))
        else:
            self._extending_warper.warp(offsets)
        for blur in self._blurs:
            blur.apply()
        if self._border == "fill":
            self._fill(offsets, fill_frames)
        elif self._border in ("black", "blur"):
            self._blending_warper.warp(offsets)

    def _fill(self, offsets: Array, fill_frames: Iterable[Array]) -> None:
        source_size, result_size = self._source_size, self._result_size
        # The bounding box, in the source, of the result's edges: left and top, then right and bottom.
        low = np.array([offsets[:, 0, 0].min(), offsets[0, :, 1].min()])
        high = result_size + np.array([offsets[:, -1, 0].max(), offsets[-1, :, 1].max()])
        if min(*low, *(source_size - high)) > -0.01:  # no border shows
            return
        feather = float(FEATHER * source_size.max())
        # The middle is already right. Twice the inset is ample for a mesh that is not quite affine.
        inset = 2 * np.maximum([feather - low, high - source_size + feather], 0) * result_size / (high - low)
        (left, top), (right, bottom) = np.ceil(inset).astype(int).tolist()
        middle = left, top, int(result_size[0]) - right, int(result_size[1]) - bottom
        for frame_offsets in fill_frames:
            self._blending_warper.warp(frame_offsets, feather, middle)
