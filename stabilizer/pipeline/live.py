"""Stabilizing frames as they arrive."""

from collections import deque
from contextlib import closing
from dataclasses import replace
from fractions import Fraction
from math import isfinite
from typing import NamedTuple, Self

from ..core import profiling
from ..core.errors import SettingsError, SourceError
from ..core.frame import Frame
from ..core.geometry import FULL_FRAME
from ..core.video_info import VideoInfo
from ..motion.fit.fitter import CameraFitter
from ..opencl.device import Device
from ..opencl.discovery import DeviceChoice, find_device
from ..path.live import LivePlanner
from ..rendering.config import RenderConfig
from ..rendering.filtering import reporting_failure
from ..rendering.frame_renderer import view_on
from ..rendering.requests import RenderRequest, WarpRequest
from ..settings.schema import Settings, accept
from ..settings.values import Number, Rate
from ..track.tracker import Tracker
from ..video.read.interlace import FieldOrder, FieldWatcher
from ..video.read.user_frames import (
    UserFrame,
    as_frame,
    as_user_frame,
    blank_like,
    checked_order,
    describe,
    flag_of,
    time_of,
    token_for,
)
from ..warp.placement import in_field
from .analysis import pictures_of, pictures_on, registered

LOOKAHEAD = Number(0, 300, "frames", whole=True)
# These need the whole clip, or frames that are not kept.
UNSUITED = ("start", "end", "track_pre", "readout", "debug_view")
FIRST_INTERVAL = 1 / 30  # seconds; a guess, to place the first frame's second field


class Live:
    """Push a frame, get a frame, `lookahead` frames later. The zoom is fixed at the settings' limit.

    Frames are as `analyze` takes them, and come back of the same kind. You may reuse your buffer.
    """

    def __init__(
        self,
        settings: Settings | None = None,
        *,
        lookahead: int = 15,
        rate: float | Fraction | None = None,
        order: str = "rgb",
        device: DeviceChoice = None,
    ) -> None:
        self._settings, plain = settings or Settings(), Settings()
        unsuited = [name for name in UNSUITED if getattr(self._settings, name) != getattr(plain, name)]
        for name in unsuited + ["border fill"] * (self._settings.border == "fill"):
            raise SettingsError(f"{name.replace('_', ' ')} does not work on live frames")
        self._lookahead, self._order = accept("lookahead", LOOKAHEAD, lookahead), checked_order(order)
        self._rate = self._settings.fps if rate is None else accept("rate", Rate(), str(rate))
        self._device, self._closed, self._pixel_aspect = find_device(device), False, 1.0
        self._stream: _Stream | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def push(self, frame: UserFrame, time: float | None = None) -> UserFrame | None:
        """None while the look-ahead fills. `time` is in seconds."""
        if self._closed:
            raise SettingsError("the live stabilizer is closed")
        with reporting_failure(self._device):
            if self._stream is None:
                info = describe(frame, self._order)
                info = replace(info, geometry=replace(info.geometry, pixel_aspect=self._pixel_aspect))
                self._stream = _Stream(info, flag_of(frame), self._settings, self._device, self._order)
            self._stream.take(frame, time_of(frame, self._stream.taken, time, self._rate))
            return self._stream.give() if len(self._stream.waiting) > self._lookahead else None

    def flush(self) -> list[UserFrame]:
        """The frames that are still inside. The next push begins a new stream, of any size."""
        stream, self._stream = self._stream, None
        if stream is None:
            return []
        with reporting_failure(self._device), closing(stream):
            return [stream.give() for _ in range(len(stream.waiting))]

    def close(self) -> None:
        """Drops any frames that were not flushed."""
        if self._stream:
            self._stream.close()
        self._stream, self._device, self._closed = None, None, True


class _Waiting(NamedTuple):
    frame: Frame
    like: UserFrame
    time: float


class _Stream:
    """The frames between `push` and their result. It starts afresh if they prove to have other fields."""

    def __init__(
        self, info: VideoInfo, flagged: FieldOrder, settings: Settings, device: Device | None, order: str
    ) -> None:
        self._info, self._flagged, self._order = info, flagged, order
        self._settings, self._device, self._watcher = settings, device, FieldWatcher(flagged)
        self._steadier = self._new_steadier()
        self.waiting: deque[_Waiting] = deque()
        self.taken, self._first, self._latest = 0, 0.0, 0.0

    def take(self, picture: UserFrame, time: float) -> None:
        if not isfinite(time) or (self.taken and time <= self._latest):
            raise SourceError(f"timestamps must rise, but frame {self.taken} has {time:g} s")
        frame = as_frame(picture, self._info, self._order, copy=True)
        self._first, self._latest = self._first if self.taken else time, time
        self._watcher.add(frame)
        if self._watcher.order != self._steadier.recipe.source.fields:
            self.close()
            self._steadier = self._new_steadier()
            for each in self.waiting:
                self._steadier.measure(each.frame, each.time)
        self._steadier.measure(frame, time - self._first)
        self.waiting.append(_Waiting(frame, token_for(picture), time - self._first))
        self.taken += 1

    def give(self) -> UserFrame:
        (frame, like, time), info = self.waiting.popleft(), self._steadier.recipe.result
        result = self._steadier.show(frame, time, blank_like(like, info))
        return as_user_frame(result, like, self._order, info.signalled_fields)

    def close(self) -> None:
        self._steadier.view.close()

    def _new_steadier(self) -> "_Steadier":
        fields = self._watcher.order
        info = replace(self._info, fields=fields, segments=() if fields else self._flagged)
        return _Steadier(info, self._settings, self._device)


class _Steadier:
    """Tracks, plans and warps frames of one form. Each is measured, and some time later shown."""

    def __init__(self, info: VideoInfo, settings: Settings, device: Device | None) -> None:
        self._info, extent, seen = info, info.geometry.extent, info.of_pictures
        self.recipe = RenderConfig(
            info, FULL_FRAME, settings, 1 if settings.zoom == "none" else settings.max_zoom
        )
        self.view = view_on(device, self.recipe)
        self._tracker = Tracker(
            pictures_on(device, seen, settings, 1), seen.geometry, keyframes=settings.mode == "lock"
        )
        self._fitter = CameraFitter.masked(extent, settings.ignore, settings.hold)
        self._planner = LivePlanner(extent, settings)
        self._measured = 0  # pictures
        self._latest: float | None = None

    def measure(self, frame: Frame, time: float) -> None:
        pictures = pictures_of(frame, self._info)
        seconds = (FIRST_INTERVAL if self._latest is None else time - self._latest) / len(pictures)
        for picture in pictures:
            with profiling.stage("track"):
                tracks = self._tracker.push([picture])
            for earlier in tracks:
                with profiling.stage("fit"):
                    both = enumerate([earlier, *self._tracker.flush()], self._measured - 1)
                    fit = self._fitter.push([registered(each, index, self._info) for index, each in both])[0]
                with profiling.stage("plan"):
                    self._planner.add(fit, seconds)
            self._measured += 1
        self._latest = time

    def show(self, frame: Frame, time: float, out: Frame) -> Frame:
        placement, warps = self.recipe.placement, []
        with profiling.stage("plan"):
            for parity in self._info.fields or (None,):
                offsets = placement.offsets(self._planner.next_mesh())
                warps.append(
                    WarpRequest(
                        offsets if parity is None else in_field(offsets, parity, placement.result.size[1])
                    )
                )
        with profiling.stage(self.recipe.stage):
            return self.view.show(RenderRequest(frame, time, warps), out)
