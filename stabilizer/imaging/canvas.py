"""A whole frame on the device, and drawing on it."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from ..form import Form
from ..frame import Frame
from ..geometry import Array
from ..opencl.device import Device
from ..opencl.link import Link, link_to
from ..opencl.memory import Plane

Rgb = tuple[float, float, float]


class Canvas:
    """One with several layers holds that many frames, and has no windows or fields."""

    def __init__(
        self, device: Device, form: Form, planes: list[Plane] | None = None, layers: int = 1
    ) -> None:
        self.device, self.form, layout = device, form, form.format
        self.planes = planes or device.planes(layout.shapes(*form.size), layout.dtype, layers)

    def window(self, left: int, top: int, right: int, bottom: int) -> "Canvas":
        """A view of a rectangle that starts on a block of chroma."""
        return self._view(self.form.format.windows(left, top, right, bottom))

    def field(self, parity: int) -> "Canvas":
        """A view of the even or the odd rows."""
        return self._view([np.s_[parity::2, :]] * len(self.planes))

    @property
    def components(self) -> dict[str, Plane]:
        """Each by its letter. An interleaved one is channel 0 of its view."""
        return {
            letter: replace(plane, offset=plane.offset + channel * plane.dtype.itemsize)
            for plane, layout in zip(self.planes, self.form.format.planes, strict=True)
            for channel, letter in enumerate(layout.components)
        }

    def copy_from(self, other: "Canvas") -> None:
        for ours, theirs in zip(self.planes, other.planes, strict=True):
            ours.copy_from(theirs)

    def upload(self, *frames: Frame) -> None:
        self._link.stage([frame.planes for frame in frames])
        self._link.send(len(frames))

    def download(self, out: Frame | None = None) -> Frame:
        self.download_layers([out := out or self.form.blank()])
        return out

    def download_layers(self, outs: Sequence[Frame]) -> None:
        self._link.fetch([out.planes for out in outs])

    @cached_property
    def _link(self) -> Link:
        return link_to(self.device, self.planes)

    def _view(self, windows: list[tuple[slice, slice]]) -> "Canvas":
        planes = [plane[window] for plane, window in zip(self.planes, windows, strict=True)]
        geometry = replace(self.form.geometry, width=planes[0].width, height=planes[0].height)
        return Canvas(self.device, self.form.with_geometry(geometry), planes)


class Painter:
    BATCH = 1024  # lines

    def __init__(self, canvas: Canvas) -> None:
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
                canvas.planes, self._lines, self._paint(colour), canvas.form.format.planes, strict=True
            ):
                density = 1 / layout.step_x, 1 / layout.step_y
                lines.over_items(len(batch), plane, self._ends, len(batch), density, width, paint)

    def _paint(self, colour: tuple[float, ...]) -> list[Array]:
        if colour not in self._paints:
            self._paints[colour] = [np.resize(each, 4) for each in self._canvas.form.samples_for(*colour)]
        return self._paints[colour]
