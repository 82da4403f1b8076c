"""The public `Renderer`."""

import threading
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Self

import numpy as np

from ..backends.base import Backend
from ..backends.selection import select_backend
from ..core.errors import SettingsError, SourceError
from ..core.files import PathLike
from ..core.geometry import Array
from ..core.video_info import VideoInfo
from ..opencl.discovery import DeviceChoice
from ..pipeline.hdr_scan import with_scanned_peak
from ..pipeline.pairing import check_clip, open_planned_clip
from ..pipeline.plan_renderer import PlanRenderer
from ..rendering.requests import FILL_CACHE_FRAMES
from ..video.av_frames import to_rgb
from ..video.read.seeker import Seeker
from ..video.read.user_frames import (
    UserFrame,
    as_frame,
    as_user_frame,
    blank_like,
    checked_order,
    info_of_user_frame,
)
from .planning import Plan, checked_index, plan_data


class Renderer:
    """Renders single frames in any order: those that you pass it or, given a `source`, those of that clip.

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
        self._plan, self._data = plan, plan_data(plan)
        self._order, self._check = checked_order(order), check
        self._backend: Backend | None = select_backend(device)  # None once it is closed
        self._lock = threading.Lock()
        self._for_frames: PlanRenderer | None = None
        self._for_source: PlanRenderer | None = None
        self._seeker: Seeker | None = None
        if source is not None:
            with open_planned_clip(self._data, Path(source)) as clip:
                check_clip(clip, self._data.motion)
            keep = FILL_CACHE_FRAMES if plan.settings.border == "fill" else 0
            self._seeker = Seeker(open_planned_clip(self._data, Path(source)), keep)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Free the device and the source."""
        with self._lock:
            for each in (self._for_frames, self._for_source, self._seeker and self._seeker.clip):
                if each:
                    each.close()
            self._for_frames = self._for_source = self._seeker = self._backend = None

    def render(
        self,
        frame: UserFrame | None = None,
        *,
        index: int | None = None,
        time: float | None = None,
        out: Array | None = None,
    ) -> UserFrame:
        """Render the picture of the plan with this `index`, or at this `time` of the source.

        A PyAV frame may go by its own time, and gives a PyAV frame. An array gives an array of its kind.
        With no frame, the result is upright RGB of 8 bits, or like `out`. `out` is filled and returned.
        """
        if time is None and index is None and frame is not None:
            time = getattr(frame, "time", None)
        if (index is None) == (time is None):
            raise SettingsError("give an index or a time, and not both")
        index = checked_index(self._plan, index) if index is not None else self._plan.index_at(time or 0)
        if out is not None:
            _check_out(out, frame)
        with self._lock:
            if self._backend is None:
                raise SettingsError("the renderer is closed")
            if frame is None:
                result: UserFrame = self._render_source(self._backend, index, out)
            else:
                result = self._render_frame(self._backend, index, frame)
        if out is None:
            return result
        assert isinstance(result, np.ndarray)
        if (out.shape, out.dtype.name) != (result.shape, result.dtype.name):
            raise SettingsError(f"out must be of {result.dtype} and have the shape {result.shape}")
        np.copyto(out, result)
        return out

    def _render_frame(self, backend: Backend, index: int, given: UserFrame) -> UserFrame:
        info = self._describe(given)
        if self._for_frames and self._for_frames.config.source != info:
            self._for_frames.close()
            self._for_frames = None
        renderer = self._for_frames = self._for_frames or PlanRenderer(self._data, info, backend)
        frame = as_frame(given, info, self._order)
        if self._check:
            renderer.check_frame(index, frame)
        return as_user_frame(renderer.render(index, frame, partial(blank_like, given)), given, self._order)

    def _describe(self, frame: UserFrame) -> VideoInfo:
        """A frame does not say that its pixels are not square, so at the analysed size it gets the clip's."""
        info, analysed = info_of_user_frame(frame, self._order), self._data.motion.geometry
        if sorted(info.size) != sorted(analysed.size):
            return info
        pixel_aspect = analysed.pixel_aspect ** (1 if info.size == analysed.size else -1)
        return replace(info, geometry=replace(info.geometry, pixel_aspect=pixel_aspect))

    def _render_source(self, backend: Backend, index: int, like: Array | None) -> Array:
        if self._seeker is None:
            raise SourceError("pass a frame, or give the renderer a source")
        if self._for_source is None:
            settings = self._data.settings
            info = with_scanned_peak(self._seeker.clip, backend, settings.pre, settings.post)
            self._for_source = PlanRenderer(self._data, info, backend, self._seeker)
        like = np.zeros((1, 1, 3), np.uint8) if like is None else like
        integers = np.zeros((1, 1, *like.shape[2:]), np.uint8 if like.dtype == np.uint8 else np.uint16)
        pixel_format = info_of_user_frame(integers, self._order).format.name
        pixels = to_rgb(self._for_source.render(index), self._for_source.config.result, pixel_format)
        pixels = (pixels / np.float32(65535)).astype(like.dtype) if like.dtype.kind == "f" else pixels.copy()
        return pixels[..., 0] if like.ndim == 2 else pixels


def _check_out(out: Array, frame: UserFrame | None) -> None:
    if not isinstance(out, np.ndarray) or not out.flags.writeable:
        raise SettingsError("out must be a writable array")
    try:
        info_of_user_frame(out, "rgb")
    except SourceError as error:
        raise SettingsError(f"out must be like a frame, and {error}") from None
    if frame is not None and not isinstance(frame, np.ndarray):
        raise SettingsError("out must be left out for a PyAV frame")
