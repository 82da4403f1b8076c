"""One warp of a frame, over whatever is to show where the frame does not reach."""

from collections.abc import Iterable

import numpy as np

from ..core.geometry import Array
from ..imaging.device_frame import DeviceFrame, Painter
from ..imaging.pyramid import Blur
from .warper import Warper

BLURRED_SIDE = 24
FEATHER = 0.015  # of the long side


class Compositor:
    def __init__(
        self,
        source: DeviceFrame,
        result: DeviceFrame,
        interpolation: str,
        border: str | None = None,
        reduction: float = 1,
    ) -> None:
        self._border, self._sizes = border, np.array([source.info.size, result.info.size])
        edge = "MIRROR" if border in ("mirror", "blur") else "REPEAT"
        if border != "black":
            self._plain = Warper(source, result, interpolation, edge, reduction)
        if border in ("black", "blur", "fill"):
            self._over = Warper(source, result, interpolation, "OVER", reduction)
        self._painter = Painter(result) if border == "black" else None
        self._blurs = [
            Blur(result.device, plane, BLURRED_SIDE) for plane in result.planes if border == "blur"
        ]

    def compose(self, offsets: Array, layers: Iterable[Array] = ()) -> None:
        """`layers` fill the border, each over the last. It loads the source with a frame, then yields that
        frame's offsets, and it ends with our own."""
        if self._painter:
            self._painter.flood((0, 0, 0))
        else:
            self._plain.warp(offsets)
        for blur in self._blurs:
            blur.apply()
        if self._border == "fill":
            self._fill(offsets, layers)
        elif self._border in ("black", "blur"):
            self._over.warp(offsets)

    def _fill(self, offsets: Array, layers: Iterable[Array]) -> None:
        source, result = self._sizes
        # The outermost source position of each of the result's edges: left and top, then right and bottom.
        near = np.array([offsets[:, 0, 0].min(), offsets[0, :, 1].min()])
        far = result + np.array([offsets[:, -1, 0].max(), offsets[-1, :, 1].max()])
        if min(*near, *(source - far)) > -0.01:
            return
        feather = float(FEATHER * source.max())
        # The middle is already right. Twice the inset is ample for a mesh that is not quite affine.
        inset = 2 * np.maximum([feather - near, far - source + feather], 0) * result / (far - near)
        (left, top), (right, bottom) = np.ceil(inset).astype(int).tolist()
        for mesh in layers:
            self._over.warp(mesh, feather, (left, top, int(result[0]) - right, int(result[1]) - bottom))
