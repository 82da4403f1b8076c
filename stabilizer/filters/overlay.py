"""The filter that lays a still or a clip over the video."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from ..core.errors import SettingsError, SourceError
from ..core.frame import PlaneLayout, planar
from ..core.geometry import UPRIGHT
from ..core.video_info import VideoInfo
from ..imaging.convert import convert, rotate, rotated_info
from ..imaging.device_frame import DeviceFrame
from ..imaging.launches import Launch, Launcher, Launches, enqueue
from ..video.read.reader import VideoReader
from ..video.read.seeker import Seeker
from .base import Filter
from .expression import Expression, evaluate
from .options import option
from .stages import FilterContext
from .values import File

_POSITION = Expression(("W", "H", "w", "h", "main_w", "main_h", "overlay_w", "overlay_h"))
_ON_OPAQUE, _ON_ALPHA, _IS_ALPHA = range(3)  # the roles of overlay.cl


class Overlay(Filter, name="overlay", recolours=False, example="W-w-10:H-h-10:file=logo.png"):
    """Lays a still or a clip on top, by its alpha. A clip's last frame stays when it ends."""

    x: str | float = option("0", _POSITION, "Its left. W and H are the picture's size; w and h, its own.")
    y: str | float = option("0", _POSITION, "Its top.")
    file: str | Path | None = option(None, File(), "The still or the clip.")

    def _output_info(self, info: VideoInfo) -> VideoInfo:
        with self._open() as clip:
            self._position(info, rotated_info(clip.info, clip.info.geometry.orientation))
        return info

    def _build(self, source: DeviceFrame, result: DeviceFrame, context: FilterContext) -> Launches:
        seeker = Seeker(context.enter_context(self._open()), keep=2)
        stored = DeviceFrame(source.device, seeker.clip.info)
        conversion, overlay = _converted(stored, result.info)
        loaded = None

        def load_current_frame() -> None:
            nonlocal loaded
            if (timed := seeker.at(context.time)) is not loaded:
                loaded = timed
                stored.upload(timed.frame)
                enqueue(conversion)

        yield load_current_frame
        yield partial(result.copy_from, source)
        yield from _blend(overlay, result, *self._position(result.info, overlay.info))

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

    def _position(self, main: VideoInfo, overlay: VideoInfo) -> tuple[int, int]:
        """The overlay's top left corner in the main frame."""
        variables = dict(zip(_POSITION.variables, (*main.size, *overlay.size) * 2, strict=True))
        return int(evaluate(str(self.x), variables)), int(evaluate(str(self.y), variables))


def _converted(stored: DeviceFrame, main: VideoInfo) -> tuple[list[Launch], DeviceFrame]:
    """The launches that make an overlay ready to blend, and their result.

    That is upright, with the main frame's components and levels, all at full size, and alpha last.
    """
    launches: list[Launch] = []
    upright = stored
    if (orientation := stored.info.geometry.orientation) != UPRIGHT:
        upright = DeviceFrame(stored.device, rotated_info(stored.info, orientation))
        launches += rotate(stored, upright, orientation)
    letters = main.format.letters.replace("a", "").replace("0", "") + "a"
    layout = replace(main.format, planes=tuple(map(PlaneLayout, letters)))
    overlay = DeviceFrame(stored.device, replace(main, format=layout).with_geometry(upright.info.geometry))
    launches += convert(upright, overlay)
    return launches, overlay


def _blend(overlay: DeviceFrame, result: DeviceFrame, x: int, y: int) -> Launches:
    """The launches that blend a converted overlay into `result`, with its top left corner at (x, y)."""
    info = result.info
    width, height = overlay.info.size
    block_x, block_y = info.format.block
    left, top = max(x - x % block_x, 0), max(y - y % block_y, 0)
    right, bottom = min(x + width, info.size[0]), min(y + height, info.size[1])
    if left >= right or top >= bottom:
        return
    launcher = Launcher(result)
    above = overlay.components
    below = result.region(left, top, right, bottom).components
    for letter in above:  # alpha comes last, since the colours read its old value
        if letter not in below:
            continue
        role = _IS_ALPHA if letter == "a" else _ON_ALPHA if "a" in below else _ON_OPAQUE
        planes = above[letter], above["a"], below.get("a", above["a"]), below[letter]
        subsampling_x, subsampling_y = info.subsampling(letter)
        yield launcher.pixels(
            "overlay",
            below[letter],
            *planes,
            (x - left, y - top),
            role,
            STEP_X=subsampling_x,
            STEP_Y=subsampling_y,
        )
