"""Filters on a few pixels around each: convolution, edges, erosion and dilation."""

from math import isqrt
from typing import ClassVar

import numpy as np

from ..imaging.launches import Launcher, Launches
from ..settings.values import Number
from .base import Component, PerComponent
from .blur import PLANES, PLANES_HELP
from .options import option
from .values import Matrix

_IDENTITY = "0 0 0 0 1 0 0 0 0"
_FACTOR, _LEVELS, _LIMIT = (
    Number(0, 65535),
    Number(-65535, 65535, "8-bit levels"),
    Number(0, 65535, "8-bit levels"),
)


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
        text, factor, bias = (
            getattr(self, f"{name}{component.plane_number}") for name in ("m", "rdiv", "bias")
        )
        if (text, factor, bias) != (_IDENTITY, 1, 0):
            matrix = np.array(text.split(), float)
            weights = launcher.device.array_of(
                np.float32(factor or 1 / (matrix.sum() or 1)) * matrix.astype("f")
            )
            arguments = component.source, component.result, weights, bias * launcher.level
            yield launcher.pixels(
                "convolution.convolve", component.result, *arguments, SIDE=isqrt(len(matrix))
            )


class _Edges(PerComponent):
    _middle: ClassVar[int]
    planes: int | None = option(None, PLANES, PLANES_HELP + " By default, luma or RGB.")
    scale: float = option(1.0, _FACTOR, "What the gradient is multiplied by.")
    delta: float = option(0.0, _LEVELS, "What is then added.")

    def _build_component(self, component: Component, launcher: Launcher) -> Launches:
        if (
            component.letter not in "uva"
            if self.planes is None
            else self.planes >> component.plane_number & 1
        ):
            arguments = (
                component.source,
                component.result,
                float(self._middle),
                self.scale,
                self.delta * launcher.level,
            )
            yield launcher.pixels("neighbours.gradient", component.result, *arguments)


class Sobel(_Edges, name="sobel"):
    """Edges, by Sobel's operator."""

    _middle = 2


class Prewitt(_Edges, name="prewitt"):
    """Edges, by Prewitt's operator."""

    _middle = 1


class Roberts(_Edges, name="roberts", example="scale=4"):
    """Edges, by Roberts's cross."""

    _middle = 0


class _Morphology(PerComponent):
    _sign: ClassVar[float]
    threshold0: float = option(65535.0, _LIMIT, "The most that plane 0 may change.")
    threshold1: float = option(65535.0, _LIMIT, "The most that plane 1 may change.")
    threshold2: float = option(65535.0, _LIMIT, "The most that plane 2 may change.")
    threshold3: float = option(65535.0, _LIMIT, "The most that plane 3 may change.")
    coordinates: int = option(
        255, Number(0, 255, whole=True), "The neighbours that count: a bit for each, in reading order."
    )

    def _build_component(self, component: Component, launcher: Launcher) -> Launches:
        if limit := getattr(self, f"threshold{component.plane_number}"):
            arguments = (
                component.source,
                component.result,
                self.coordinates,
                self._sign,
                limit * launcher.level,
            )
            yield launcher.pixels("neighbours.morph", component.result, *arguments)


class Erosion(_Morphology, name="erosion"):
    """The darkest of each pixel and its neighbours."""

    _sign = -1.0


class Dilation(_Morphology, name="dilation"):
    """The brightest of each pixel and its neighbours."""

    _sign = 1.0
