"""Any one frame of a plan, in any order."""

import threading
from dataclasses import replace
from pathlib import Path
from typing import Self

import numpy as np

from ..core.errors import MotionError, SettingsError, SourceError
from ..core.files import PathLike
from ..core.frame import Frame
from ..core.geometry import Array
from ..core.video_info import VideoInfo
from ..motion.motion import Motion
from ..opencl.device import Device
from ..opencl.discovery import DeviceChoice, find_device
from ..path.planning import Plan
from ..rendering.filtering import Blank, reporting_failure, with_scanned_peak
from ..rendering.frame_renderer import view_on
from ..rendering.requests import KEPT_FOR_FILL, IndexedFrame, RequestBuilder
from ..video.av_frames import blank, to_rgb
from ..video.read.seeker import Seeker
from ..video.read.user_frames import UserFrame, as_frame, as_user_frame, blank_like, checked_order, describe
from .pairing import check_clip, pictures_per_frame
from .rendering import clip_for, recipe_for


class PlanRenderer:
    """The plan on frames of one form. The window's preview and the Renderer both go through it."""

    def __init__(
        self, plan: Plan, info: VideoInfo, device: Device | None, seeker: Seeker | None = None
    ) -> None:
        _refuse(plan.motion, plan.motion._identity.check_shape(info.geometry))
        self._plan, self._device, self._seeker, self.recipe = plan, device, seeker, recipe_for(plan, info)
        self.stride = pictures_per_frame(seeker.clip, plan.motion) if seeker else 1
        self._tasks = RequestBuilder(plan, self.recipe.placement, self.stride)
        with reporting_failure(device):
            self._view = view_on(device, self.recipe)

    def source(self, index: int) -> Frame:
        assert self._seeker
        return self._seeker.at(self._plan._elapsed[index] + self._plan.motion._interval / 4).frame

    def render(self, index: int, frame: Frame | None = None, new: Blank = blank) -> Frame:
        index -= index % self.stride

        def near(away: int) -> IndexedFrame | None:
            other = index + away * self.stride
            return (other, self.source(other)) if self._seeker and 0 <= other < len(self._plan) else None

        with reporting_failure(self._device):
            return self._view.show(
                self._tasks.one(index, frame or self.source(index), near), new(self.recipe.result)
            )

    def close(self) -> None:
        self._view.close()


class Renderer:
    """Renders single frames: those that you pass it or, given a `source`, those of that clip.

    `order` is that of arrays' channels. A frame that plainly is not of the analysed footage raises
    MotionError; `check=False` allows such frames, as for a matte. Close it, or use it in a `with` block.
    """

    def __init__(
        self,
        plan: Plan,
        source: PathLike | None = None,
        *,
        order: str = "rgb",
        device: DeviceChoice = None,
        check: bool = True,
    ) -> None:
        self._check = check
        self._plan, self._order, self._device = plan, checked_order(order), find_device(device)
        self._stills: dict[bool, PlanRenderer] = {}  # by whether the frames are the source's
        self._lock, self._closed, self._seeker = threading.Lock(), False, None
        if source is not None:
            with clip_for(plan, Path(source)) as clip:
                check_clip(clip, plan.motion)
            keep = KEPT_FOR_FILL if plan.settings.border == "fill" else 0
            self._seeker = Seeker(clip_for(plan, Path(source)), keep)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        with self._lock:
            while self._stills:
                self._stills.popitem()[1].close()
            if self._seeker:
                self._seeker.clip.close()
            self._closed, self._seeker, self._device = True, None, None

    def render(
        self,
        frame: UserFrame | None = None,
        *,
        index: int | None = None,
        time: float | None = None,
        out: Array | None = None,
    ) -> UserFrame:
        """The picture of the plan with this `index`, or at this `time` of the source.

        A PyAV frame may go by its own time, and gives a PyAV frame. An array gives an array of its kind.
        With no frame, the result is upright RGB of 8 bits, or like `out`. `out` is filled and returned.
        """
        if time is None and index is None and frame is not None:
            time = getattr(frame, "time", None)
        if (index is None) == (time is None):
            raise SettingsError("give an index or a time, and not both")
        index = self._plan._checked(index) if index is not None else self._plan.index_at(time or 0)
        if out is not None:
            _check_out(out)
            if frame is not None and not isinstance(frame, np.ndarray):
                raise SettingsError("out must be left out for a PyAV frame")
        with self._lock:
            if self._closed:
                raise SettingsError("the renderer is closed")
            result = self._from_source(index, out) if frame is None else self._from_frame(index, frame)
        if out is None:
            return result
        assert isinstance(result, np.ndarray)
        if (out.shape, out.dtype.name) != (result.shape, result.dtype.name):
            raise SettingsError(f"out must be of {result.dtype} and have the shape {result.shape}")
        np.copyto(out, result)
        return out

    def _from_frame(self, index: int, picture: UserFrame) -> UserFrame:
        info, analysed = describe(picture, self._order), self._plan.motion._geometry
        if sorted(info.size) == sorted(analysed.size):  # frames do not say that their pixels are not square
            aspect = analysed.pixel_aspect ** (1 if info.size == analysed.size else -1)
            info = replace(info, geometry=replace(info.geometry, pixel_aspect=aspect))
        if False not in self._stills or self._stills[False].recipe.source != info:
            if old := self._stills.pop(False, None):
                old.close()
            self._stills[False] = PlanRenderer(self._plan, info, self._device)
        frame, motion = as_frame(picture, info, self._order), self._plan.motion
        if self._check:
            _refuse(
                motion, motion._identity.check_retouched(self._plan._pictures[index], frame, info.geometry)
            )
        result = self._stills[False].render(index, frame, lambda f: blank_like(picture, f))
        return as_user_frame(result, picture, self._order)

    def _from_source(self, index: int, like: Array | None) -> Array:
        if self._seeker is None:
            raise SourceError("pass a frame, or give the renderer a source")
        if True not in self._stills:
            settings = self._plan.settings
            info = with_scanned_peak(self._seeker.clip, self._device, settings.pre, settings.post)
            self._stills[True] = PlanRenderer(self._plan, info, self._device, self._seeker)
        stills, like = self._stills[True], np.zeros((1, 1, 3), np.uint8) if like is None else like
        whole = np.zeros((1, 1, *like.shape[2:]), np.uint8 if like.dtype == np.uint8 else np.uint16)
        pixels = to_rgb(stills.render(index), stills.recipe.result, describe(whole, self._order).format.name)
        pixels = (pixels / np.float32(65535)).astype(like.dtype) if like.dtype.kind == "f" else pixels.copy()
        return pixels[..., 0] if like.ndim == 2 else pixels


def _refuse(motion: Motion, difference: str | None) -> None:
    if difference:
        raise MotionError(f"{motion._archive.name}: is not of these frames: {difference}")


def _check_out(out: Array) -> None:
    if not isinstance(out, np.ndarray) or not out.flags.writeable:
        raise SettingsError("out must be a writable array")
    try:
        describe(out, "rgb")
    except SourceError as error:
        raise SettingsError(f"out must be like a frame, and {error}") from None
