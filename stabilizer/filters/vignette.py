"""The filter that darkens a picture's corners, or lifts them."""

import math
from functools import partial

from ..core.video_info import HLG, VideoInfo
from ..imaging.convert import convert, through_rgb
from ..imaging.device_frame import DeviceFrame
from ..imaging.launches import Launch, Launcher, Launches
from ..opencl.kernel import Argument
from ..opencl.memory import Plane
from ..settings.values import Number
from .base import Filter
from .expression import Expression, evaluate
from .options import option
from .stages import FilterContext, labelled
from .values import Flag, NumberedChoice

_EXPRESSION = Expression(("w", "h", "t"))


class Vignette(Filter, name="vignette", example="PI/4"):
    """Darkens the corners as a lens does, or lifts them. Lifted before the warp, they do not shake."""

    angle: str | float = option(
        "PI/5", _EXPRESSION, "The lens's, from its axis to a corner: 0 to PI/2. More is stronger.", "angle a"
    )
    x0: str | float = option("w/2", _EXPRESSION, "The centre, from the left.")
    y0: str | float = option("h/2", _EXPRESSION, "The centre, from the top.")
    mode: str = option("forward", NumberedChoice(("forward", "backward")), "Whether to darken or to lift.")
    eval: str = option(
        "init",
        NumberedChoice(("init", "frame")),
        "Whether `random` changes with each frame. `t` always does.",
    )
    dither: bool = option(True, Flag(), "Whether to hide the bands that rounding leaves.")
    aspect: float = option(1.0, Number(0, 100), "The vignette's width over its height.")

    def _output_info(self, info: VideoInfo) -> VideoInfo:
        self._lens(info, "y", 0)  # for its errors
        return info

    def _build(self, source: DeviceFrame, result: DeviceFrame, context: FilterContext) -> Launches:
        info, launcher = source.info, Launcher(result)
        dither = float(self.dither and info.format.dtype.kind != "f")

        def prepared(name: str, letter: str, over: Plane, *arguments: Argument) -> Launch:
            kernel = launcher.kernel(name, arguments)
            return lambda: kernel.over_pixels(over, *arguments, *lens_now(letter))

        def lens_now(letter: str) -> tuple[Argument, ...]:
            with labelled("vignette"):
                return self._lens(info, letter, context.time)

        if info.colour.is_hdr:
            kernel = partial(prepared, "vignette.vignette_hdr", "y")
            yield from through_rgb(
                source, result, kernel, int(info.colour.transfer == HLG), dither / launcher.peak
            )
            return
        for letter, plane in result.components.items():
            if letter not in "a0":
                zero = float(info.levels(letter)[0])
                yield prepared("vignette", letter, plane, source.components[letter], plane, zero, dither)
        yield from convert(source, result, only="a0")

    def _lens(self, info: VideoInfo, letter: str, time: float) -> tuple[Argument, ...]:
        """The kernels' `placing`, `angle` and `backward` for one component."""
        width, height = info.size
        variables, seed = {"w": width, "h": height, "t": time}, time if self.eval == "frame" else 0
        angle, x0, y0 = (evaluate(str(each), variables, seed) for each in (self.angle, self.x0, self.y0))
        corner = math.hypot(*info.geometry.display_size) / 2
        across, down = info.geometry.pixel_aspect / corner, self.aspect / corner
        (step_x, step_y), (siting_x, siting_y) = info.subsampling(letter), info.colour.siting
        left, top = siting_x * (step_x - 1) - x0, siting_y * (step_y - 1) - y0
        placing = step_x * across, step_y * down, left * across, top * down
        return placing, min(max(angle, 0.0), math.pi / 2), int(self.mode == "backward")
