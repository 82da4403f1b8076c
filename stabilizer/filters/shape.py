"""Filters that change the size or the orientation."""

from dataclasses import replace
from functools import partial

from ..core.errors import SettingsError
from ..core.geometry import UPRIGHT, Orientation
from ..core.video_info import VideoInfo
from ..imaging.convert import rotated_info, turn
from ..imaging.device_frame import DeviceFrame, Painter
from ..imaging.launches import Launches
from ..imaging.pyramid import Resampler
from ..settings.values import LARGEST_SIDE, Number
from .base import Filter
from .expression import Expression, evaluate
from .options import option
from .stages import FilterContext
from .values import Numbered, Paint, rgba

_PLACE = Expression(
    ("iw", "ih", "ow", "oh", "in_w", "in_h", "out_w", "out_h", "x", "y", "a", "sar", "dar", "hsub", "vsub")
)
_TURNS: dict[str, Orientation] = {
    "cclock_flip": ((0, 1), (1, 0)),
    "clock": ((0, -1), (1, 0)),
    "cclock": ((0, 1), (-1, 0)),
    "clock_flip": ((0, -1), (-1, 0)),
}


class Pad(Filter, name="pad", reshapes=True, recolours=False, example="iw:iw:0:(oh-ih)/2"):
    """Puts the picture on a larger frame."""

    width: str | float = option("iw", _PLACE, "The frame's. 0 is the picture's.", "width w")
    height: str | float = option("ih", _PLACE, "The frame's. 0 is the picture's.", "height h")
    x: str | float = option("0", _PLACE, "The picture's left. One that does not fit centres it.")
    y: str | float = option("0", _PLACE, "Its top.")
    color: str = option("black", Paint(), "The frame's colour.")
    aspect: float = option(0.0, Number(0, 100), "Enlarges one side to this shape, such as 9/16. 0 is off.")

    def _output_info(self, info: VideoInfo) -> VideoInfo:
        width, height, _, _ = self._layout(info)
        return info.with_geometry(replace(info.geometry, width=width, height=height))

    def _build(self, source: DeviceFrame, result: DeviceFrame, context: FilterContext) -> Launches:
        (_, _, x, y), (width, height) = self._layout(source.info), source.info.size
        yield partial(Painter(result).flood, rgba(self.color))
        yield partial(result.window(x, y, x + width, y + height).copy_from, source)

    def _layout(self, info: VideoInfo) -> tuple[int, int, int, int]:
        """Sizes and places are rounded down to whole blocks of chroma, so that the planes stay together."""
        (iw, ih), sar, (across, down) = info.size, info.geometry.pixel_aspect, info.block
        names = {"iw": iw, "ih": ih, "in_w": iw, "in_h": ih, "a": iw / ih, "sar": sar, "dar": iw / ih * sar}
        names |= {"hsub": across, "vsub": down, "x": 0, "y": 0}

        def sized(width: float, height: float) -> tuple[int, int]:
            size = int(width) or iw, int(height) or ih
            names.update(zip(("ow", "oh", "out_w", "out_h"), size * 2, strict=True))
            return size

        ow, oh = sized(iw, ih)
        for _ in range(2):  # either may be given in terms of the other
            ow, oh = sized(evaluate(str(self.width), names), oh)
            ow, oh = sized(ow, evaluate(str(self.height), names))
        if ow < iw or oh < ih:
            raise SettingsError(f"{ow}x{oh} is smaller than the picture, which is {iw}x{ih}")
        if self.aspect:
            if (shape := self.aspect / sar) < 1 / LARGEST_SIDE:
                raise SettingsError(f"an aspect of {self.aspect:g} is too narrow")
            ow, oh = max(ow, round(oh * shape)), max(oh, round(ow / shape))
        ow, oh = sized(max(ow - ow % across, iw), max(oh - oh % down, ih))
        for name in "xyx":
            names[name] = int(evaluate(str(getattr(self, name)), names))
        x, y = (
            int(at) if 0 <= at <= room else room // 2
            for at, room in ((names["x"], ow - iw), (names["y"], oh - ih))
        )
        return ow, oh, x - x % across, y - y % down


class Transpose(Filter, name="transpose", reshapes=True, recolours=False, example="clock"):
    """Turns the picture a quarter."""

    dir: str | int = option(
        "cclock_flip", Numbered(tuple(_TURNS)), "Which way, and whether it is mirrored too."
    )
    passthrough: str = option(
        "none", Numbered(("none", "landscape", "portrait")), "Leaves a picture of this shape alone."
    )

    def _output_info(self, info: VideoInfo) -> VideoInfo:
        return rotated_info(info, self._turn(info))

    def _build(self, source: DeviceFrame, result: DeviceFrame, context: FilterContext) -> Launches:
        return turn(source, result, self._turn(source.info))

    def _turn(self, info: VideoInfo) -> Orientation:
        width, height = info.size
        left_alone = {"landscape": width >= height, "portrait": height >= width}.get(self.passthrough)
        return UPRIGHT if left_alone else _TURNS[str(self.dir)]


class PyrDown(Filter, name="pyrdown", reshapes=True, recolours=False):
    """Halves the size, through a Gaussian blur."""

    def _output_info(self, info: VideoInfo) -> VideoInfo:
        return _resized(info, *((side + 1) // 2 for side in info.size))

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


def _resized(info: VideoInfo, width: int, height: int) -> VideoInfo:
    """Any fields are blended."""
    return replace(info, fields=()).with_geometry(replace(info.geometry, width=width, height=height))
