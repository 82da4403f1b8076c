"""Pictures for the viewer and the timeline. All of it runs on background threads."""

from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from stabilizer.api.planning import Plan, plan_data
from stabilizer.backends.base import Backend
from stabilizer.backends.selection import select_backend
from stabilizer.core.errors import DeviceError, SourceError, StabilizerError
from stabilizer.core.frame import Frame
from stabilizer.core.geometry import Array
from stabilizer.core.timing import TIME_TOLERANCE
from stabilizer.core.video_info import VideoInfo
from stabilizer.filters.chain import FilterChain
from stabilizer.pipeline.plan_renderer import PlanRenderer
from stabilizer.rendering.filtering import ChainRunner, with_scanned_peak
from stabilizer.rendering.overlay import DebugOverlay
from stabilizer.rendering.requests import FILL_WINDOW
from stabilizer.video.av_frames import AvFrame, blank, frame_of, to_rgb
from stabilizer.video.read.audio import AudioReader
from stabilizer.video.read.image_sequence import open_clip
from stabilizer.video.read.seeker import Seeker

from .tasks import Stale

THUMBNAILS, THUMBNAIL_BOX = 16, (192, 96)
Box = tuple[int, int] | None  # the room on screen, in its pixels; None for the full size


class ClipSummary(NamedTuple):
    duration: float
    interval: float
    has_audio: bool
    summary: str


class ViewOptions(NamedTuple):
    """What the viewer needs of each frame."""

    box: Box = (960, 540)
    original: bool = False
    result: bool = True
    mesh: bool = False
    points: bool = False


class PreviewRequest(NamedTuple):
    source: Path
    fps: float | None
    device: str | None
    plan: Plan | None
    time: float
    wish: ViewOptions
    hurried: bool


class PreviewImage(NamedTuple):
    bgra: Array  # upright
    size: tuple[float, float]  # that of the full picture, in square pixels


@dataclass
class PreviewFrame:
    request: PreviewRequest
    original: PreviewImage | None = None
    result: PreviewImage | None = None  # None before there is a plan, and outside its range
    mesh: Array | None = None
    matches: tuple[Array, Array, Array] | None = None
    problem: str = ""  # why there is no result


def facts_of(source: Path, fps: float | None) -> ClipSummary:
    with open_clip(source, fps) as clip:
        frames = clip.expected_frames()
        width, height = clip.info.geometry.shown_size.round().astype(int)
        summary = f"{width}\N{MULTIPLICATION SIGN}{height}, {float(clip.rate):.4g} fps, {clip.codec}"
        duration = float(frames / clip.rate) if frames else clip.duration()
        hdr = ", HDR" * clip.info.colour.is_hdr
        return ClipSummary(
            duration, float(1 / clip.rate), bool(AudioReader.channels_of(source)), summary + hdr
        )


class Previewer:
    """Keeps open what the last request used. One thread at a time may call it."""

    def __init__(self) -> None:
        self._seeker: Seeker | None = None
        self._stills: dict[VideoInfo, PlanRenderer] = {}
        self._mappers: dict[VideoInfo, ChainRunner] = {}
        self._devices: dict[str | None, Backend] = {}
        self._infos: dict[tuple[str, ...], VideoInfo] = {}
        self._opened: object = None
        self._plan: Plan | None = None
        self._marker: DebugOverlay | None = None
        self._choice: str | None = None

    def picture(self, request: PreviewRequest) -> PreviewFrame:
        seeker, plan, wish = self._open(request), request.plan, request.wish
        frame, picture = seeker.at(request.time).frame, PreviewFrame(request)
        data = plan_data(plan) if plan else None
        if plan and data and data.times[0] - TIME_TOLERANCE <= request.time < data.end - TIME_TOLERANCE:
            index = data.index_at(request.time)
            try:
                picture.result = self._result(request, plan, index, frame) if wish.result else None
            except StabilizerError as error:
                picture.problem = str(error)
                if isinstance(error, DeviceError):
                    self._opened = None  # a context that has failed may never work again
                    self._devices.clear()
            picture.mesh = plan.mesh(index) if wish.mesh else None
            picture.matches = self._marker.matches(index) if wish.points and self._marker else None
        if wish.original or not picture.result:
            picture.original = self._shown(
                frame, self._info("tonemap" * seeker.clip.info.colour.is_hdr), wish.box
            )
        return picture

    def thumbnails(self, request: PreviewRequest, duration: float, stale: Stale) -> Iterator[PreviewImage]:
        with closing(self), suppress(SourceError):
            for time in (np.arange(THUMBNAILS) + 0.5) * duration / THUMBNAILS:
                if stale():
                    return
                if pixels := self.picture(
                    request._replace(plan=None, time=time, wish=ViewOptions(THUMBNAIL_BOX))
                ).original:
                    yield pixels

    def close(self) -> None:
        self._forget_plan()
        while self._mappers:
            self._mappers.popitem()[1].close()
        if self._seeker:
            self._seeker.clip.close()
        self._seeker, self._opened, self._infos = None, None, {}

    def _forget_plan(self) -> None:
        while self._stills:
            self._stills.popitem()[1].close()
        self._plan = None

    def _open(self, request: PreviewRequest) -> Seeker:
        fills = bool(request.plan and request.plan.settings.border == "fill")
        if not self._seeker or self._opened != (request.source, request.fps, request.device, fills):
            self.close()
            self._seeker = Seeker(open_clip(request.source, request.fps), fills * FILL_WINDOW)
            self._opened, self._choice = (request.source, request.fps, request.device, fills), request.device
        if request.plan is not self._plan:
            self._forget_plan()
            self._plan = request.plan
            self._marker = (
                DebugOverlay(plan_data(request.plan), self._seeker.clip.info.geometry)
                if request.plan
                else None
            )
        return self._seeker

    @property
    def _device(self) -> Backend:
        if self._choice not in self._devices:
            self._devices[self._choice] = select_backend(self._choice)
        return self._devices[self._choice]

    def _info(self, *chains: str) -> VideoInfo:
        assert self._seeker
        clip = self._seeker.clip
        if not (
            clip.info.colour.is_hdr and any("tonemap" in each for each in chains) and self._device.has_filters
        ):
            return clip.info
        if chains not in self._infos:
            self._infos[chains] = with_scanned_peak(clip, self._device, *chains)
        return self._infos[chains]

    def _result(self, request: PreviewRequest, plan: Plan, index: int, frame: Frame) -> PreviewImage:
        settings = plan.settings
        whole = info = self._info(settings.pre, settings.post, "tonemap")
        # These count in the source's own pixels or rows, so they would look different on a smaller copy.
        exact = settings.pre or settings.post or settings.size or settings.border == "fill" or info.fields
        if request.hurried and not exact:
            frame, info = _reduced(frame, info, request.wish.box)
        if info not in self._stills:
            self._stills[info] = PlanRenderer(
                plan_data(plan), info, self._device, self._seeker if info is whole else None
            )
        stills = self._stills[info]
        pixels = self._shown(stills.render(index, frame), stills.config.result, request.wish.box)
        growth = whole.geometry.shown_size[1] / info.geometry.shown_size[1]
        return pixels._replace(size=(pixels.size[0] * growth, pixels.size[1] * growth))

    def _shown(self, frame: Frame, info: VideoInfo, box: Box) -> PreviewImage:
        width, height = info.geometry.shown_size
        if info.colour.is_hdr and (device := self._device).has_filters:
            frame, info = _reduced(frame, info, box)
            with device.reporting_failure():
                if info not in self._mappers:
                    self._mappers[info] = ChainRunner(device, FilterChain("tonemap", info))
                mapper = self._mappers[info]
                frame, info = mapper.filter(frame, 0, blank(mapper.info)), mapper.info
        scale = _fit(info, box)
        size = info.geometry.resized(info.geometry.shown_size * scale, 1).size if scale < 1 else None
        return PreviewImage(np.ascontiguousarray(to_rgb(frame, info, "bgra", size)), (width, height))


def _fit(info: VideoInfo, box: Box) -> float:
    return min(float(np.min(box / info.geometry.shown_size)), 1) if box else 1


def _reduced(frame: Frame, info: VideoInfo, box: Box) -> tuple[Frame, VideoInfo]:
    """By a whole factor, so that resizing the window does not make a form for every size."""
    if (factor := int(1.2 / _fit(info, box))) < 2:
        return frame, info
    assert isinstance(frame, AvFrame)
    width, height = (max(side // (2 * factor), 8) * 2 for side in info.size)
    aspect = info.geometry.pixel_aspect * info.size[0] * height / (info.size[1] * width)
    small = info.with_geometry(replace(info.geometry, width=width, height=height, pixel_aspect=aspect))
    return frame_of(frame.picture, small), replace(small, fields=())
