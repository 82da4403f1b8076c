"""A still or a clip on top of the picture."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from ..core.errors import SettingsError, SourceError
from ..core.frame import PixelFormat, PlaneLayout, planar
from ..core.geometry import UPRIGHT
from ..core.video_info import VideoInfo
from ..imaging.convert import convert, rotated_info, turn
from ..imaging.device_frame import DeviceFrame
from ..imaging.launches import Launch, Launcher, Launches
from ..video.read.reader import VideoReader
from ..video.read.seeker import Seeker
from .base import Filter
from .expression import Expression, evaluate
from .options import option
from .stages import FilterContext
from .values import File

_PLACE = Expression(("W", "H", "w", "h", "main_w", "main_h", "overlay_w", "overlay_h"))


class Overlay(Filter, name="overlay", recolours=False, example="W-w-10:H-h-10:file=logo.png"):
    """Lays a still or a clip on top, by its alpha. A clip's last frame stays when it ends."""

    x: str | float = option("0", _PLACE, "Its left. W and H are the picture's size; w and h, its own.")
    y: str | float = option("0", _PLACE, "Its top.")
    file: str | Path | None = option(None, File(), "The still or the clip.")

    def _output_info(self, info: VideoInfo) -> VideoInfo:
        with self._open() as clip:
            self._place(info, rotated_info(clip.info, clip.info.geometry.orientation))
        return info

    def _build(self, source: DeviceFrame, result: DeviceFrame, context: FilterContext) -> Launches:
        device, info = source.device, result.info
        seeker = Seeker(context.enter_context(self._open()), keep=2)
        stored = upright = DeviceFrame(device, seeker.clip.info)
        loading: list[Launch] = []
        if (orientation := stored.info.geometry.orientation) != UPRIGHT:
            upright = DeviceFrame(device, rotated_info(stored.info, orientation))
            loading += turn(stored, upright, orientation)
        # It gets the picture's own components and levels, all at full size.
        letters = info.format.letters.replace("a", "").replace("0", "") + "a"
        layout = PixelFormat(
            info.format.name, tuple(map(PlaneLayout, letters)), info.format.dtype, info.format.peak
        )
        over = DeviceFrame(device, replace(info, format=layout).with_geometry(upright.info.geometry))
        loading += convert(upright, over)
        shown = None

        def load() -> None:
            nonlocal shown
            if (timed := seeker.at(context.time)) is not shown:
                shown = timed
                stored.upload(timed.frame)
                for launch in loading:
                    launch()

        yield from (load, partial(result.copy_from, source))
        yield from _blend(over, result, *self._place(info, over.info))

    def _open(self) -> VideoReader:
        if not self.file:
            raise SettingsError("needs a still or a clip, as in overlay=10:10:file=logo.png")
        try:
            clip = VideoReader(Path(self.file), beside_encoder=True)
        except SourceError as error:
            raise SettingsError(str(error)) from error
        if clip.info.format == planar("rgb", 8):  # as a palette is read, though it may hold alpha
            clip.info = replace(clip.info, format=planar("rgb", 8, alpha=True))
        return clip

    def _place(self, main: VideoInfo, own: VideoInfo) -> tuple[int, int]:
        names = dict(zip(_PLACE.names, (*main.size, *own.size) * 2, strict=True))
        return int(evaluate(str(self.x), names)), int(evaluate(str(self.y), names))


def _blend(over: DeviceFrame, result: DeviceFrame, x: int, y: int) -> Launches:
    info, launcher, above = result.info, Launcher(result), over.components
    (width, height), (across, down) = over.info.size, info.format.block
    left, top = max(x - x % across, 0), max(y - y % down, 0)
    right, bottom = min(x + width, info.size[0]), min(y + height, info.size[1])
    if left >= right or top >= bottom:
        return
    touched = result.window(left, top, right, bottom).components
    for letter in above if "a" in touched else list(above)[:-1]:  # alpha is last, since the colours read it
        role = ("a" in touched) + (letter == "a")  # as overlay.cl numbers them
        planes = above[letter], above["a"], touched.get("a", above["a"]), touched[letter]
        steps = dict(zip(("STEP_X", "STEP_Y"), info.steps(letter), strict=True))
        yield launcher.pixels("overlay", touched[letter], *planes, (x - left, y - top), role, **steps)
