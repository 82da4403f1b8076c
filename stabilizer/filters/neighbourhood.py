"""Filters on a few pixels around each: convolution, edges, erosion and dilation."""

from math import isqrt
from typing import ClassVar

import numpy as np

from ..imaging.launches import Launcher, Launches
from ..settings.values import Number
from .base import Component, PerComponent
from .options import option
from .values import PLANES, PLANES_HELP, Matrix

_IDENTITY = "0 0 0 0 1 0 0 0 0"
_FACTOR = Number(0, 65535)
_LEVELS = Number(-65535, 65535, "8-bit levels")
_LIMIT = Number(0, 65535, "8-bit levels")


class Convolution(PerComponent, name="convolution", example="0m=-2 -1 0 -1 1 1 0 1 2"):
    """A weighted sum of the pixels around each."""

    m0: str = option(_IDENTITY, Matrix(), "The matrix for plane 0.", "0m")
    m1: str = option(_IDENTITY, Matrix(), "The matrix for plane 1.", "1m")
    m2: str = option(_IDENTITY, Matrix(), "The matrix for plane 2.", "2m")
    m3: str = option(_IDENTITY, Matrix(), "The matrix for plane 3.", "3m")
    rdiv0: float = option(1.0, _FACTOR, "What plane 0's sum is multiplied by. 0 normalises it.", "0rdiv")
    rdiv1: float = option(1.0, _FACTOR, "What plane 1's sum is multiplied by. 0 normalises it.", "1rdiv")
    rdiv2: float = option(1.0, _FACTOR, "What plane 2's sum is multiplied by. 0 normalises it.", "2rdiv")
    rdiv3: float = option(1.0, _FACTOR, "What plane 3's sum is multiplied by. 0 normalises it.", "3rdiv")
    bias0: float = option(0.0, _LEVELS, "What is then added to plane 0.", "0bias")
    bias1: float = option(0.0, _LEVELS, "What is then added to plane 1.", "1bias")
    bias2: float = option(0.0, _LEVELS, "What is then added to plane 2.", "2bias")
    bias3: float = option(0.0, _LEVELS, "What is then added to plane 3.", "3bias")

    def _build_component(self, component: Component, launcher: Launcher) -> Launches:
        text = getattr(self, f"m{component.plane_number}")
        factor = getattr(self, f"rdiv{component.plane_number}")
        bias = getattr(self, f"bias{component.plane_number}")
        if (text, factor, bias) == (_IDENTITY, 1, 0):
            return
        matrix = np.array(text.split(), float)
        factor = factor or 1 / (matrix.sum() or 1)
        weights = launcher.device.array_of(np.float32(factor) * matrix.astype(np.float32))
        arguments = component.source, component.result, weights, bias * launcher.level
        yield launcher.pixels("convolution.convolve", component.result, *arguments, SIDE=isqrt(len(matrix)))


class _EdgeDetector(PerComponent):
    """The base class of the filters that give the magnitude of the gradient."""

    _centre_weight: ClassVar[float]  # see `gradient` in neighbours.cl
    planes: int | None = option(None, PLANES, PLANES_HELP + " By default, luma or RGB.")
    scale: float = option(1.0, _FACTOR, "What the gradient is multiplied by.")
    delta: float = option(0.0, _LEVELS, "What is then added.")

    def _build_component(self, component: Component, launcher: Launcher) -> Launches:
        selected = component.letter not in "uva" if self.planes is None else component.is_among(self.planes)
        if selected:
            source, result = component.source, component.result
            arguments = self._centre_weight, self.scale, self.delta * launcher.level
            yield launcher.pixels("neighbours.gradient", result, source, result, *arguments)


class Sobel(_EdgeDetector, name="sobel"):
    """Edges, by Sobel's operator."""

    _centre_weight = 2.0


class Prewitt(_EdgeDetector, name="prewitt"):
    """Edges, by Prewitt's operator."""

    _centre_weight = 1.0


class Roberts(_EdgeDetector, name="roberts", example="scale=4"):
    """Edges, by Roberts's cross."""

    _centre_weight = 0.0


class _Morphology(PerComponent):
    """The base class of erosion and dilation, over a pixel's eight neighbours."""

    _sign: ClassVar[float]  # 1 takes the maximum, and -1 the minimum
    threshold0: float = option(65535.0, _LIMIT, "The most that plane 0 may change.")
    threshold1: float = option(65535.0, _LIMIT, "The most that plane 1 may change.")
    threshold2: float = option(65535.0, _LIMIT, "The most that plane 2 may change.")
    threshold3: float = option(65535.0, _LIMIT, "The most that plane 3 may change.")
    coordinates: int = option(
        255, Number(0, 255, whole=True), "The neighbours that count: a bit for each, in reading order."
    )

    def _build_component(self, component: Component, launcher: Launcher) -> Launches:
        if limit := getattr(self, f"threshold{component.plane_number}"):
            source, result = component.source, component.result
            arguments = self.coordinates, self._sign, limit * launcher.level
            yield launcher.pixels("neighbours.morph", result, source, result, *arguments)


class Erosion(_Morphology, name="erosion"):
    """The darkest of each pixel and its neighbours."""

    _sign = -1.0


class Dilation(_Morphology, name="dilation"):
    """The brightest of each pixel and its neighbours."""

    _sign = 1.0
