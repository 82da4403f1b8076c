"""The public `Renderer`."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Self

import numpy as np

from ..backends.base import Backend
from ..backends.selection import select_backend
from ..core.errors import RangeError, SettingsError, SourceError
from ..core.geometry import Array
from ..core.sources import SourceLike, as_source
from ..core.timing import index_at
from ..opencl.discovery import DeviceChoice
from ..pipeline.hdr_scan import with_scanned_peak
from ..pipeline.pairing import check_clip, open_planned_clip
from ..pipeline.plan_renderer import FrameProvider, PlanRenderer
from ..video.av_frames import to_rgb
from ..video.read.seeker import Seeker
from ..video.read.user_frames import UserFrame, checked_order, info_of_user_frame
from .caller_frames import CallerFrameRenderer, UserProvider
from .planning import Plan, checked_index, plan_data


class Renderer:
    """Renders single frames in any order: those that you pass it, or those of a `source` or a `provider`.

    A `source` is a clip. A `provider` takes an index of the plan, and returns your frame for it or None.
    A border is filled from the frames around, so passed frames then need a provider.

    `order` is that of arrays' channels. A frame that plainly is not of the analysed footage raises
    MotionError; `check=False` allows such frames, as for a matte. Close it, or use it in a `with` block.
    """

    def __init__(
        self,
        plan: Plan,
        source: SourceLike | None = None,
        *,
        provider: UserProvider | None = None,
        order: str = "rgb",
        device: DeviceChoice = None,
        check: bool = True,
    ) -> None:
        if provider is not None and not callable(provider):
            raise SettingsError(f"a provider must be callable, and a {type(provider).__name__} is not")
        if provider is not None and source is not None:
            raise SettingsError("give a source or a provider, and not both")
        self._plan, self._data = plan, plan_data(plan)
        self._order, self._has_provider = checked_order(order), provider is not None
        backend = select_backend(device)
        self._backend: Backend | None = backend  # None once it is closed
        self._lock, self._is_busy = threading.RLock(), False
        self._for_frames: CallerFrameRenderer | None
        self._for_frames = CallerFrameRenderer(self._data, backend, provider, self._order, check)
        self._for_source: PlanRenderer | None = None
        self._seeker: Seeker | None = None
        if source is not None:
            with open_planned_clip(self._data, as_source(source)) as clip:
                check_clip(clip, self._data.motion.analysed)
            self._seeker = Seeker(open_planned_clip(self._data, as_source(source)), keep=0)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Free the device and the source."""
        with self._alone():
            for each in (self._for_frames, self._for_source, self._seeker and self._seeker.clip):
                if each:
                    each.close()
            self._for_frames = self._for_source = self._seeker = self._backend = None

    def invalidate(self, index: int | None = None) -> None:
        """Say that the provider's frame with this `index` has changed, or that all have."""
        index = None if index is None else checked_index(self._plan, index)
        with self._alone():
            if self._for_frames:
                self._for_frames.forget(index)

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
        With no frame, the provider's is taken; a source's gives upright RGB of 8 bits, or is like `out`.
        `out` is filled and returned.
        """
        if time is None and index is None and frame is not None:
            time = getattr(frame, "time", None)
        if (index is None) == (time is None):
            raise SettingsError("give an index or a time, and not both")
        index = checked_index(self._plan, index) if index is not None else self._plan.index_at(time or 0)
        if frame is not None and time is not None and self._data.motion.selection:
            self._check_chosen(index, time)
        if out is not None:
            _check_out(out)
            _check_takes_out(frame)
        with self._alone():
            if not (self._backend and self._for_frames):
                raise SettingsError("the renderer is closed")
            if frame is None and not self._has_provider:
                result: UserFrame = self._render_source(self._backend, index, out)
            else:
                result = self._for_frames.render(index, frame)
        if out is None:
            return result
        _check_takes_out(result)  # the kind of a provider's frame is known only now
        assert isinstance(result, np.ndarray)
        if (out.shape, out.dtype.name) != (result.shape, result.dtype.name):
            raise SettingsError(f"out must be of {result.dtype} and have the shape {result.shape}")
        np.copyto(out, result)
        return out

    @contextmanager
    def _alone(self) -> Iterator[None]:
        """A block that other threads wait for. A provider that waited for it would never return."""
        with self._lock:
            if self._is_busy:
                raise SettingsError("a provider must not call its own renderer")
            self._is_busy = True
            try:
                yield
            finally:
                self._is_busy = False

    def _check_chosen(self, index: int, time: float) -> None:
        """Raise RangeError unless a hyperlapse shows the source's frame at `time`, as picture `index`."""
        if index_at(self._data.motion.analysed.timestamps, time) != self._data.analysed_pictures[index]:
            raise RangeError(
                f"the hyperlapse leaves out the frame at {time:g} s; plan.times has those that it shows"
            )

    def _render_source(self, backend: Backend, index: int, like: Array | None) -> Array:
        if self._seeker is None:
            raise SourceError("pass a frame, or give the renderer a source or a provider")
        if self._for_source is None:
            settings = self._data.settings
            info = with_scanned_peak(self._seeker.clip, backend, settings.pre, settings.post)
            provider = FrameProvider.of_clip(self._data, self._seeker)
            self._for_source = PlanRenderer(self._data, info, backend, provider)
        like = np.zeros((1, 1, 3), np.uint8) if like is None else like
        integers = np.zeros((1, 1, *like.shape[2:]), np.uint8 if like.dtype == np.uint8 else np.uint16)
        pixel_format = info_of_user_frame(integers, self._order).format.name
        pixels = to_rgb(self._for_source.render(index), self._for_source.config.result, pixel_format)
        pixels = (pixels / np.float32(65535)).astype(like.dtype) if like.dtype.kind == "f" else pixels.copy()
        return pixels[..., 0] if like.ndim == 2 else pixels


def _check_out(out: Array) -> None:
    if not isinstance(out, np.ndarray) or not out.flags.writeable:
        raise SettingsError("out must be a writable array")
    try:
        info_of_user_frame(out, "rgb")
    except SourceError as error:
        raise SettingsError(f"out must be like a frame, and {error}") from None


def _check_takes_out(frame: UserFrame | None) -> None:
    if frame is not None and not isinstance(frame, np.ndarray):
        raise SettingsError("out must be left out for a PyAV frame")
