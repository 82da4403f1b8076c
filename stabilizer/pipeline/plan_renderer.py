"""Rendering any one frame of a plan."""

from collections.abc import Callable
from typing import NamedTuple, Self

from ..backends.base import Backend
from ..core.errors import MotionError
from ..core.frame import Frame
from ..core.video_info import VideoInfo
from ..path.data import PlanData
from ..rendering.config import RenderConfig
from ..rendering.filtering import Allocator
from ..rendering.frame_cache import PASSED
from ..rendering.frame_renderer import FrameRenderer
from ..rendering.requests import RenderRequest, RequestBuilder
from ..video.av_frames import blank_av_frame
from ..video.read.seeker import Seeker
from .pairing import pictures_per_frame


class FrameProvider(NamedTuple):
    """Where a renderer gets any frame of a plan from."""

    # The frame whose first picture has this index, or None if there is none. It may change at the next call.
    read: Callable[[int], Frame | None]
    pictures_per_frame: int = 1

    @classmethod
    def of_clip(cls, plan: PlanData, seeker: Seeker) -> Self:
        """The provider of the frames of a clip that the plan was made for."""
        # A little way into the picture, since a proxy's timestamps are rounded otherwise than the clip's.
        times = plan.times + plan.motion.interval / 4
        return cls(lambda index: seeker.at(times[index]).frame, pictures_per_frame(seeker.clip, plan.motion))


class PlanRenderer:
    """Applies a plan to single frames like `info`, at any size. The public Renderer and previews use it.

    The `provider` gives the frames that are not passed to it, and those that a border is filled from.
    """

    def __init__(self, plan: PlanData, info: VideoInfo, backend: Backend, provider: FrameProvider) -> None:
        self._plan, self._backend = plan, backend
        self._read, self._stride = provider
        self._refuse(plan.motion.signature.check_aspect(info.geometry))
        self.config = RenderConfig.for_plan(plan, info)
        with backend.reporting_failure():
            self._requests = RequestBuilder(plan, self.config, backend, self._stride)
            self._renderer = FrameRenderer(backend, self.config)
        self._cache = self._renderer.cache

    def check_frame(self, index: int, frame: Frame) -> None:
        """Raise MotionError if a caller's frame plainly is not picture `index`."""
        signature, picture = self._plan.motion.signature, self._plan.pictures[index]
        self._refuse(signature.check_retouched(picture, frame, self.config.source.geometry))

    def render(
        self,
        index: int,
        frame: Frame | None = None,
        allocate: Allocator = blank_av_frame,
        *,
        provided: bool = False,
    ) -> Frame:
        """The output frame that holds picture `index`, from `frame` or else from the provider's.

        `frame` fills no other frame's border, unless it is `provided`: the provider's own.
        """
        index -= index % self._stride
        request = self._requests.request(index)
        with self._backend.reporting_failure():
            if self._cache:
                request = self._cached(request, frame, provided)
            else:
                request = request._replace(frame=frame or self._read(index))
            return self._renderer.render(request, allocate(self.config.result))

    def holds(self, index: int) -> bool:
        """Whether the frame of this picture is cached."""
        return bool(self._cache and index // self._stride in self._cache)

    def forget(self, index: int | None = None) -> None:
        """Drop the frame of this picture from the cache, or all frames."""
        if self._cache:
            self._cache.forget(None if index is None else index // self._stride)

    def close(self) -> None:
        self._renderer.close()

    def _cached(self, request: RenderRequest, frame: Frame | None, provided: bool) -> RenderRequest:
        """Cache all that a request reads, and return the request to render."""
        assert self._cache
        own = PASSED if frame and not provided else request.number
        if frame:  # first, since the provider may reuse its memory
            self._cache.store(own, frame, request.time)
        for number in request.span:  # rising and with no gaps, as suits a decoder
            if number in self._cache or (frame and number == request.number):
                continue
            if neighbour := self._read(number * self._stride):
                self._cache.store(number, neighbour, self._requests.time(number * self._stride))
        return request._replace(number=own)

    def _refuse(self, difference: str | None) -> None:
        if difference:
            raise MotionError(f"{self._plan.motion.name}: is not of these frames: {difference}")
