"""Filters that change the size or the orientation."""

from dataclasses import replace
from functools import partial

from ..core.errors import SettingsError
from ..core.geometry import UPRIGHT, Orientation
from ..core.video_info import VideoInfo
from ..imaging.convert import rotate, rotated_info
from ..imaging.device_frame import DeviceFrame, Painter
from ..imaging.launches import Launches
from ..imaging.pyramid import Resampler, halved
from ..settings.values import MAX_SIDE, Number
from .base import Filter
from .expression import Expression, evaluate
from .options import option
from .stages import FilterContext
from .values import ColourText, NumberedChoice, rgba

_PAD_EXPRESSION = Expression(
    ("iw", "ih", "ow", "oh", "in_w", "in_h", "out_w", "out_h", "x", "y", "a", "sar", "dar", "hsub", "vsub")
)
_ROTATIONS: dict[str, Orientation] = {
    "cclock_flip": ((0, 1), (1, 0)),
    "clock": ((0, -1), (1, 0)),
    "cclock": ((0, 1), (-1, 0)),
    "clock_flip": ((0, -1), (-1, 0)),
}


class Pad(Filter, name="pad", reshapes=True, recolours=False, example="iw:iw:0:(oh-ih)/2"):
    """Puts the picture on a larger frame."""

    width: str | float = option("iw", _PAD_EXPRESSION, "The frame's. 0 is the picture's.", "width w")
    height: str | float = option("ih", _PAD_EXPRESSION, "The frame's. 0 is the picture's.", "height h")
    x: str | float = option("0", _PAD_EXPRESSION, "The picture's left. One that does not fit centres it.")
    y: str | float = option("0", _PAD_EXPRESSION, "Its top.")
    color: str = option("black", ColourText(), "The frame's colour.")
    aspect: float = option(0.0, Number(0, 100), "Enlarges one side to this shape, such as 9/16. 0 is off.")

    def _output_info(self, info: VideoInfo) -> VideoInfo:
        width, height, _, _ = self._layout(info)
        return info.with_geometry(replace(info.geometry, width=width, height=height))

    def _build(self, source: DeviceFrame, result: DeviceFrame, context: FilterContext) -> Launches:
        _, _, x, y = self._layout(source.info)
        width, height = source.info.size
        yield partial(Painter(result).flood, rgba(self.color))
        yield partial(result.region(x, y, x + width, y + height).copy_from, source)

    def _layout(self, info: VideoInfo) -> tuple[int, int, int, int]:
        """The result's width and height, and the source's left and top in it.

        They are rounded down to whole blocks of chroma, so that the planes stay together.
        The short names are FFmpeg's: `iw` and `ih` are the input's size, and `ow` and `oh` the output's.
        """
        iw, ih = info.size
        hsub, vsub = info.block
        sar = info.geometry.pixel_aspect
        variables = {
            "iw": iw,
            "ih": ih,
            "in_w": iw,
            "in_h": ih,
            "a": iw / ih,
            "sar": sar,
            "dar": iw / ih * sar,
        }
        variables |= {"hsub": hsub, "vsub": vsub, "x": 0, "y": 0}

        def set_size(width: float, height: float) -> tuple[int, int]:
            ow, oh = int(width) or iw, int(height) or ih
            variables.update(ow=ow, oh=oh, out_w=ow, out_h=oh)
            return ow, oh

        ow, oh = set_size(iw, ih)
        for _ in range(2):  # either may be given in terms of the other
            ow, oh = set_size(evaluate(str(self.width), variables), oh)
            ow, oh = set_size(ow, evaluate(str(self.height), variables))
        if ow < iw or oh < ih:
            raise SettingsError(f"{ow}x{oh} is smaller than the picture, which is {iw}x{ih}")
        if self.aspect:
            if (stored_aspect := self.aspect / sar) < 1 / MAX_SIDE:
                raise SettingsError(f"an aspect of {self.aspect:g} is too narrow")
            ow, oh = max(ow, round(oh * stored_aspect)), max(oh, round(ow / stored_aspect))
        ow, oh = set_size(max(ow - ow % hsub, iw), max(oh - oh % vsub, ih))

        for name, expression in ("x", self.x), ("y", self.y), ("x", self.x):  # so may these
            variables[name] = int(evaluate(str(expression), variables))
        x = _inside_or_centred(int(variables["x"]), ow - iw)
        y = _inside_or_centred(int(variables["y"]), oh - ih)
        return ow, oh, x - x % hsub, y - y % vsub


class Transpose(Filter, name="transpose", reshapes=True, recolours=False, example="clock"):
    """Turns the picture a quarter."""

    dir: str | int = option(
        "cclock_flip", NumberedChoice(tuple(_ROTATIONS)), "Which way, and whether it is mirrored too."
    )
    passthrough: str = option(
        "none", NumberedChoice(("none", "landscape", "portrait")), "Leaves a picture of this shape alone."
    )

    def _output_info(self, info: VideoInfo) -> VideoInfo:
        return rotated_info(info, self._rotation(info))

    def _build(self, source: DeviceFrame, result: DeviceFrame, context: FilterContext) -> Launches:
        return rotate(source, result, self._rotation(source.info))

    def _rotation(self, info: VideoInfo) -> Orientation:
        width, height = info.size
        passes_through = {"landscape": width >= height, "portrait": height >= width}.get(self.passthrough)
        return UPRIGHT if passes_through else _ROTATIONS[str(self.dir)]


class PyrDown(Filter, name="pyrdown", reshapes=True, recolours=False):
    """Halves the size, through a Gaussian blur."""

    def _output_info(self, info: VideoInfo) -> VideoInfo:
        return _resized(info, *halved(*info.size))

    def _build(self, source: DeviceFrame, result: DeviceFrame, context: FilterContext) -> Launches:
        for old, new in zip(source.planes, result.planes, strict=True):
            yield partial(Resampler(source.device, old).pyr_down, old, new)


class PyrUp(Filter, name="pyrup", reshapes=True, recolours=False):
    """Doubles the size, smoothly."""

    def _output_info(self, info: VideoInfo) -> VideoInfo:
        return _resized(info, *(2 * side for side in info.size))

    def _build(self, source: DeviceFrame, result: DeviceFrame, context: FilterContext) -> Launches:
        for old, new in zip(source.planes, result.planes, strict=True):
            yield partial(Resampler(source.device, old).pyr_up, old, new)


def _inside_or_centred(position: int, padding: int) -> int:
    return position if 0 <= position <= padding else padding // 2


def _resized(info: VideoInfo, width: int, height: int) -> VideoInfo:
    """`info` at another size. It is progressive, since resampling blends any fields."""
    return replace(info, field_order=()).with_geometry(replace(info.geometry, width=width, height=height))
