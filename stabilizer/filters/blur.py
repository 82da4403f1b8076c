"""Blurring and sharpening."""

from math import ceil

import numpy as np

from ..core.errors import SettingsError
from ..core.geometry import Array
from ..core.video_info import VideoInfo
from ..imaging.launches import Launcher, Launches
from ..settings.values import Number
from .base import Component, PerComponent
from .expression import Expression, evaluate
from .options import option

PLANES = Number(0, 15, whole=True)
PLANES_HELP = "The planes to filter, as a sum: 1 is luma, 2 and 4 are chroma, 8 is alpha."
_RADIUS, _POWER = Expression(("w", "h", "cw", "ch", "hsub", "vsub")), Number(-1, 100, whole=True)
_ROWS = 8  # see box.cl
_SIZE, _AMOUNT = Number(1, 23, "pixels"), Number(-10, 10)


def _boxes(component: Component, launcher: Launcher, across: int, down: int, times: int = 1) -> Launches:
    """Only the last pass rounds."""
    source, tuning = component.source, launcher.device.tuning
    middle, spare = launcher.floats(source), launcher.floats(source) if times > 1 else component.result
    along = launcher.vectors(max(2 * across + 1, tuning.lanes**2)) * tuning.lanes
    rows = ceil(max(2 * down + 1, 2 * tuning.strip) / _ROWS) * _ROWS
    by_rows = ceil(source.width / along), source.height
    by_columns = launcher.vectors(source.width), ceil(source.height / rows)
    for left in reversed(range(times)):
        result = spare if left else component.result
        yield launcher.grid("box.box_across", by_rows, source, middle, across, along, ROWS=_ROWS)
        yield launcher.grid("box.box_down", by_columns, middle, result, down, rows, ROWS=_ROWS)
        source = result


class AvgBlur(PerComponent, name="avgblur", recolours=False, example="4"):
    """The mean of a rectangle around each pixel."""

    size_x: int = option(1, Number(1, 1024, "pixels", whole=True), "The radius across.", "sizeX")
    planes: int = option(15, PLANES, PLANES_HELP)
    size_y: int = option(0, Number(0, 1024, "pixels", whole=True), "The radius down. 0 is the same.", "sizeY")

    def _build_component(self, component: Component, launcher: Launcher) -> Launches:
        if self.planes >> component.plane_number & 1:
            yield from _boxes(component, launcher, self.size_x, self.size_y or self.size_x)


class BoxBlur(PerComponent, name="boxblur", recolours=False):
    """A square mean, repeated, which comes close to a Gaussian blur."""

    luma_radius: str | float = option("2", _RADIUS, "For luma and RGB.", "luma_radius lr")
    luma_power: int = option(2, Number(0, 100, whole=True), "How many times.", "luma_power lp")
    chroma_radius: str | float | None = option(None, _RADIUS, "By default, luma's.", "chroma_radius cr")
    chroma_power: int = option(-1, _POWER, "-1 is luma's.", "chroma_power cp")
    alpha_radius: str | float | None = option(None, _RADIUS, "By default, luma's.", "alpha_radius ar")
    alpha_power: int = option(-1, _POWER, "-1 is luma's.", "alpha_power ap")

    def _output_info(self, info: VideoInfo) -> VideoInfo:
        for letter in info.format.letters:
            self._reach(letter, info)
        return info

    def _build_component(self, component: Component, launcher: Launcher) -> Launches:
        radius, power = self._reach(component.letter, component.info)
        if radius and power:
            yield from _boxes(component, launcher, radius, radius, power)

    def _reach(self, letter: str, info: VideoInfo) -> tuple[int, int]:
        chroma, alpha = (self.chroma_radius, self.chroma_power), (self.alpha_radius, self.alpha_power)
        text, power = {"u": chroma, "v": chroma, "a": alpha}.get(letter, (None, -1))
        (w, h), (across, down) = info.size, info.format.block
        names = {"w": w, "h": h, "cw": -(-w // across), "ch": -(-h // down), "hsub": across, "vsub": down}
        radius = int(evaluate(str(text or self.luma_radius), names))
        most = min(names["cw"], names["ch"]) // 2 if letter in "uv" else min(w, h) // 2
        if not 0 <= radius <= most:
            raise SettingsError(f"a radius must be from 0 to {most} for this picture, not {radius}")
        return radius, self.luma_power if power < 0 else power


class Unsharp(PerComponent, name="unsharp", recolours=False, example="7:7:2"):
    """Sharpens, by adding back what a Gaussian blur takes away."""

    luma_msize_x: float = option(5.0, _SIZE, "The blur's width, for luma and RGB.", "luma_msize_x lx")
    luma_msize_y: float = option(5.0, _SIZE, "Its height.", "luma_msize_y ly")
    luma_amount: float = option(1.0, _AMOUNT, "How much. Below 0 it blurs.", "luma_amount la")
    chroma_msize_x: float = option(5.0, _SIZE, "The width, for chroma and alpha.", "chroma_msize_x cx")
    chroma_msize_y: float = option(5.0, _SIZE, "Its height.", "chroma_msize_y cy")
    chroma_amount: float = option(0.0, _AMOUNT, "How much.", "chroma_amount ca")

    def _build_component(self, component: Component, launcher: Launcher) -> Launches:
        *sizes, amount = self.luma_msize_x, self.luma_msize_y, self.luma_amount
        if component.letter in "uva":
            *sizes, amount = self.chroma_msize_x, self.chroma_msize_y, self.chroma_amount
        if amount:
            across, down = (launcher.device.array_of(_gaussian(size)) for size in sizes)
            source, middle, result = component.source, launcher.floats(component.source), component.result
            yield launcher.pixels("unsharp.blur_across", middle, source, middle, across, TAPS=across.shape[0])
            yield launcher.pixels(
                "unsharp.sharpen", result, source, middle, result, down, amount, TAPS=down.shape[0]
            )


def _gaussian(size: float) -> Array:
    reach = ceil(size) // 2
    weights = np.exp(-16 * (np.arange(-reach, reach + 1) / size) ** 2)
    return np.asarray(weights / weights.sum(), np.float32)
