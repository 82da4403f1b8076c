"""A whole frame on the device, and drawing on it."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from ..core.frame import Frame
from ..core.geometry import Array
from ..core.video_info import VideoInfo
from ..opencl.device import Device
from ..opencl.memory import Plane
from ..opencl.transfer import Transfer, transfer_for

Rgb = tuple[float, float, float]


class DeviceFrame:
    """One with several layers holds that many frames, and has no windows or fields."""

    def __init__(
        self, device: Device, info: VideoInfo, planes: list[Plane] | None = None, layers: int = 1
    ) -> None:
        self.device, self.info, layout = device, info, info.format
        self.planes = planes or device.planes(layout.shapes(*info.size), layout.dtype, layers)

    def window(self, left: int, top: int, right: int, bottom: int) -> "DeviceFrame":
        """A view of a rectangle that starts on a block of chroma."""
        return self._view(self.info.format.windows(left, top, right, bottom))

    def field(self, parity: int) -> "DeviceFrame":
        """A view of the even or the odd rows."""
        return self._view([np.s_[parity::2, :]] * len(self.planes))

    @property
    def components(self) -> dict[str, Plane]:
        """Each by its letter. An interleaved one is channel 0 of its view."""
        return {
            letter: replace(plane, offset=plane.offset + channel * plane.dtype.itemsize)
            for plane, layout in zip(self.planes, self.info.format.planes, strict=True)
            for channel, letter in enumerate(layout.components)
        }

    def copy_from(self, other: "DeviceFrame") -> None:
        for ours, theirs in zip(self.planes, other.planes, strict=True):
            ours.copy_from(theirs)

    def upload(self, *frames: Frame) -> None:
        self._link.stage([frame.planes for frame in frames])
        self._link.send(len(frames))

    def download(self, out: Frame | None = None) -> Frame:
        self.download_layers([out := out or self.info.blank()])
        return out

    def download_layers(self, outs: Sequence[Frame]) -> None:
        self._link.fetch([out.planes for out in outs])

    @cached_property
    def _link(self) -> Transfer:
        return transfer_for(self.device, self.planes)

    def _view(self, windows: list[tuple[slice, slice]]) -> "DeviceFrame":
        planes = [plane[window] for plane, window in zip(self.planes, windows, strict=True)]
        geometry = replace(self.info.geometry, width=planes[0].width, height=planes[0].height)
        return DeviceFrame(self.device, self.info.with_geometry(geometry), planes)


class Painter:
    BATCH = 1024  # lines

    def __init__(self, canvas: DeviceFrame) -> None:
        self._canvas, device = canvas, canvas.device
        self._ends = device.array((self.BATCH, 4))
        self._floods, self._lines = (
            [device.kernel("draw", name, **plane.defines) for plane in canvas.planes]
            for name in ("flood", "lines")
        )
        self._paints: dict[tuple[float, ...], list[Array]] = {}

    def flood(self, colour: tuple[float, ...]) -> None:
        for plane, flood, paint in zip(self._canvas.planes, self._floods, self._paint(colour), strict=True):
            flood.over_pixels(plane, plane, paint)

    def lines(self, starts: Array, ends: Array, colour: Rgb, width: int) -> None:
        """`starts` and `ends` are in pixels."""
        canvas = self._canvas
        for first in range(0, len(starts), self.BATCH):
            batch = np.hstack([starts, ends])[first : first + self.BATCH]
            self._ends.upload(batch)
            for plane, lines, paint, layout in zip(
                canvas.planes, self._lines, self._paint(colour), canvas.info.format.planes, strict=True
            ):
                density = 1 / layout.step_x, 1 / layout.step_y
                lines.over_items(len(batch), plane, self._ends, len(batch), density, width, paint)

    def _paint(self, colour: tuple[float, ...]) -> list[Array]:
        if colour not in self._paints:
            self._paints[colour] = [np.resize(each, 4) for each in self._canvas.info.samples_for(*colour)]
        return self._paints[colour]
