"""From one clip to the next."""

from ..core.errors import SettingsError
from ..core.video_info import VideoInfo
from ..imaging.device_frame import DeviceFrame
from ..imaging.launches import Launcher
from ..opencl.discovery import DeviceChoice, open_device
from ..settings.values import TRANSITIONS, Number
from ..video.read.user_frames import UserFrame, as_frame, as_user_frame, blank_like, describe
from .base import Filter
from .options import option
from .values import Numbered


class XFade(Filter, name="xfade", example="wipeleft"):
    """A transition between two clips. `stabilizer join` uses it."""

    transition: str = option("fade", Numbered(TRANSITIONS, 1), "How the second takes over.")
    duration: float = option(1.0, Number(0, 60, "seconds"), "How long that takes.")
    offset: float = option(0.0, Number(0, 864000, "seconds"), "When it begins.")

    def blend(
        self,
        first: UserFrame,
        second: UserFrame,
        time: float,
        *,
        order: str = "rgb",
        device: DeviceChoice = None,
    ) -> UserFrame:
        """The picture at `time`, from two arrays or PyAV frames of one size and format."""
        info, opened = describe(first, order), open_device(device)
        with opened.reporting_failure():
            fader = Fader(self, DeviceFrame(opened, info), DeviceFrame(opened, info))
            for canvas, picture in zip(fader.sources, (first, second), strict=True):
                canvas.upload(as_frame(picture, info, order))
            return as_user_frame(fader.at(time).download(blank_like(first, info)), first, order)

    def _output_info(self, info: VideoInfo) -> VideoInfo:
        raise SettingsError("takes two clips, so it has no place in a chain; use `stabilizer join`")


class Fader:
    def __init__(self, fade: XFade, first: DeviceFrame, second: DeviceFrame) -> None:
        self._fade, self.sources, self._result = fade, (first, second), DeviceFrame(first.device, first.info)
        parts = [each.components for each in (first, second, self._result)]
        self._planes = {letter: tuple(each[letter] for each in parts) for letter in parts[0]}
        self._kernels = {key: Launcher(first).kernel("xfade", planes) for key, planes in self._planes.items()}

    def at(self, time: float) -> DeviceFrame:
        fade, info = self._fade, self._result.info
        left = 1 - (time - fade.offset) / fade.duration if fade.duration else float(time < fade.offset)
        if not 1e-9 < left < 1 - 1e-9:
            self._result.copy_from(self.sources[left < 0.5])
            return self._result
        # The way that the edge moves, in the stored picture.
        name = fade.transition.removeprefix("wipe").removeprefix("slide")
        way = {"left": (-1, 0), "right": (1, 0), "up": (0, -1), "down": (0, 1)}.get(name, (0, 0))
        moves = [way[0] * a + way[1] * b for a, b in zip(*info.geometry.orientation, strict=True)]
        axis = int(bool(moves[1]))
        sign, side, block = moves[axis], info.size[axis], info.format.block[axis]
        window, shifts = [0, 0, *info.size], [0, 0, 0, 0]
        if fade.transition.startswith("wipe"):
            window[axis + 2 * (sign < 0)] = int(side * (left if sign < 0 else 1 - left) + 1e-6) + 1
        elif sign:
            rest = int(side * left + 1e-6) // block * block
            shifts[axis], shifts[axis + 2] = sign * (side - rest), -sign * rest
            window[axis + 2 * (sign < 0)] = rest if sign < 0 else side - rest
        for letter, planes in self._planes.items():
            steps = info.steps(letter) * 2
            own = (
                tuple(-(-each // step) for each, step in zip(values, steps, strict=True))
                for values in (shifts, window)
            )
            self._kernels[letter].over_pixels(planes[2], *planes, *own, 1.0 if sign else left)
        return self._result
