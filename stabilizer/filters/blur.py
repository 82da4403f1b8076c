"""The blurring and sharpening filters."""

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
from .values import PLANES, PLANES_HELP

_RADIUS = Expression(("w", "h", "cw", "ch", "hsub", "vsub"))
_POWER = Number(-1, 100, whole=True)
_SIZE = Number(1, 23, "pixels")
_AMOUNT = Number(-10, 10)
_BOX_ROWS = 8  # ROWS in box.cl


class AvgBlur(PerComponent, name="avgblur", recolours=False, example="4"):
    """The mean of a rectangle around each pixel."""

    size_x: int = option(1, Number(1, 1024, "pixels", whole=True), "The radius across.", "sizeX")
    planes: int = option(15, PLANES, PLANES_HELP)
    size_y: int = option(0, Number(0, 1024, "pixels", whole=True), "The radius down. 0 is the same.", "sizeY")

    def _build_component(self, component: Component, launcher: Launcher) -> Launches:
        if component.is_among(self.planes):
            yield from _box_blur(component, launcher, self.size_x, self.size_y or self.size_x)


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
            self._radius_and_passes(letter, info)  # for its errors
        return info

    def _build_component(self, component: Component, launcher: Launcher) -> Launches:
        radius, passes = self._radius_and_passes(component.letter, component.info)
        if radius and passes:
            yield from _box_blur(component, launcher, radius, radius, passes)

    def _radius_and_passes(self, letter: str, info: VideoInfo) -> tuple[int, int]:
        """The radius in the samples of this component, and how many times it is blurred."""
        chroma = self.chroma_radius, self.chroma_power
        alpha = self.alpha_radius, self.alpha_power
        expression, power = {"u": chroma, "v": chroma, "a": alpha}.get(letter, (None, -1))
        w, h = info.size
        hsub, vsub = info.format.block
        cw, ch = -(-w // hsub), -(-h // vsub)
        variables = {"w": w, "h": h, "cw": cw, "ch": ch, "hsub": hsub, "vsub": vsub}
        radius = int(evaluate(str(expression or self.luma_radius), variables))
        max_radius = min(cw, ch) // 2 if letter in "uv" else min(w, h) // 2
        if not 0 <= radius <= max_radius:
            raise SettingsError(f"a radius must be from 0 to {max_radius} for this picture, not {radius}")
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
        if component.letter in "uva":
            size_x, size_y, amount = self.chroma_msize_x, self.chroma_msize_y, self.chroma_amount
        else:
            size_x, size_y, amount = self.luma_msize_x, self.luma_msize_y, self.luma_amount
        if not amount:
            return
        across = launcher.device.array_of(_gaussian(size_x))
        down = launcher.device.array_of(_gaussian(size_y))
        source, result = component.source, component.result
        blurred = launcher.float_plane(source)
        yield launcher.pixels("unsharp.blur_across", blurred, source, blurred, across, TAPS=across.shape[0])
        yield launcher.pixels(
            "unsharp.sharpen", result, source, blurred, result, down, amount, TAPS=down.shape[0]
        )


def _box_blur(
    component: Component, launcher: Launcher, radius_x: int, radius_y: int, passes: int = 1
) -> Launches:
    """The launches of a separable box blur. Passes meet in floats, so that only the last one rounds."""
    source = component.source
    tuning = launcher.device.tuning
    blurred_rows = launcher.float_plane(source)
    between_passes = launcher.float_plane(source) if passes > 1 else component.result
    # The pixels that one work-item takes: at least a window, so that starting its sum costs little.
    run_x = launcher.vectors(max(2 * radius_x + 1, tuning.lanes**2)) * tuning.lanes
    run_y = ceil(max(2 * radius_y + 1, 2 * tuning.strip) / _BOX_ROWS) * _BOX_ROWS
    grid_x = ceil(source.width / run_x), source.height
    grid_y = launcher.vectors(source.width), ceil(source.height / run_y)
    for index in range(passes):
        result = component.result if index == passes - 1 else between_passes
        yield launcher.grid("box.box_across", grid_x, source, blurred_rows, radius_x, run_x, ROWS=_BOX_ROWS)
        yield launcher.grid("box.box_down", grid_y, blurred_rows, result, radius_y, run_y, ROWS=_BOX_ROWS)
        source = result


def _gaussian(size: float) -> Array:
    """An odd number of weights that sum to 1, for a blur `size` pixels wide."""
    radius = ceil(size) // 2
    weights = np.exp(-16 * (np.arange(-radius, radius + 1) / size) ** 2)
    return np.asarray(weights / weights.sum(), np.float32)
