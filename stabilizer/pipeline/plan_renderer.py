"""Rendering any one frame of a plan."""

from ..backends.base import Backend
from ..core.errors import MotionError
from ..core.frame import Frame
from ..core.video_info import VideoInfo
from ..path.data import PlanData
from ..rendering.config import RenderConfig
from ..rendering.filtering import Allocator
from ..rendering.frame_renderer import FrameRenderer
from ..rendering.requests import IndexedFrame, RequestBuilder
from ..video.av_frames import blank_av_frame
from ..video.read.seeker import Seeker
from .pairing import pictures_per_frame


class PlanRenderer:
    """Applies a plan to single frames like `info`, at any size. The public Renderer and previews use it.

    With a `seeker` it can read the frames itself, and their neighbours to fill a border.
    """

    def __init__(
        self, plan: PlanData, info: VideoInfo, backend: Backend, seeker: Seeker | None = None
    ) -> None:
        self._plan, self._backend, self._seeker = plan, backend, seeker
        self._refuse(plan.motion.signature.check_aspect(info.geometry))
        self.config = RenderConfig.for_plan(plan, info)
        self._pictures_per_frame = pictures_per_frame(seeker.clip, plan.motion) if seeker else 1
        self._requests = RequestBuilder(plan, self.config.placement, self._pictures_per_frame)
        with backend.reporting_failure():
            self._renderer = FrameRenderer(backend, self.config)

    def check_frame(self, index: int, frame: Frame) -> None:
        """Raise MotionError if a caller's frame plainly is not picture `index`."""
        signature, picture = self._plan.motion.signature, self._plan.pictures[index]
        self._refuse(signature.check_retouched(picture, frame, self.config.source.geometry))

    def render(self, index: int, frame: Frame | None = None, allocate: Allocator = blank_av_frame) -> Frame:
        """The output frame that holds picture `index`, from `frame` or else from the seeker's."""
        index -= index % self._pictures_per_frame

        def neighbour(distance: int) -> IndexedFrame | None:
            other = index + distance * self._pictures_per_frame
            return (other, self._read(other)) if self._seeker and 0 <= other < len(self._plan) else None

        with self._backend.reporting_failure():
            request = self._requests.request(index, frame or self._read(index), neighbour)
            return self._renderer.render(request, allocate(self.config.result))

    def close(self) -> None:
        self._renderer.close()

    def _read(self, index: int) -> Frame:
        assert self._seeker
        # A little way into the picture, since a proxy's timestamps are rounded otherwise than the clip's.
        return self._seeker.at(self._plan.times[index] + self._plan.motion.interval / 4).frame

    def _refuse(self, difference: str | None) -> None:
        if difference:
            raise MotionError(f"{self._plan.motion.name}: is not of these frames: {difference}")
