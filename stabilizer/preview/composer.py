"""Putting a PreviewFrame together: the original, the result and what is drawn over them."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..api.planning import Plan, plan_data
from ..core.errors import CancelledError, DeviceError, SourceError, StabilizerError
from ..core.frame import Frame
from ..core.geometry import Array
from ..core.timing import TIME_TOLERANCE, index_at
from ..core.video_info import VideoInfo
from ..path.data import PlanData
from ..pipeline.plan_renderer import FrameProvider, PlanRenderer, config_for
from ..rendering.overlay import DebugOverlay
from ..settings.schema import border_mode
from ..video.read.seeker import Seeker
from .data import PreviewFrame, PreviewImage, PreviewRequest, TrackedPoints
from .display import Display, downscaled_info, resized_info, scaled


class StandIn(NamedTuple):
    """A frame of the clip that is at hand, at any size, in place of the one that was asked for."""

    time: float
    frame: Frame


class Composer:
    """Answers PreviewRequests with the same FrameRenderer as a file. One thread at a time may call it.

    The backend and the renderers stay open for as long as the requests can use them.
    """

    def __init__(self) -> None:
        self._display = Display(None)
        self._info: VideoInfo | None = None
        # These belong to the plan.
        self._plan: Plan | None = None
        self._renderers: dict[tuple[VideoInfo, Seeker | None], PlanRenderer] = {}
        self._overlay: DebugOverlay | None = None

    def display(self, device: str | None) -> Display:
        if device != self._display.device:
            self.close()
            self._display = Display(device)
        return self._display

    def compose(self, request: PreviewRequest, info: VideoInfo, frames: Seeker | StandIn) -> PreviewFrame:
        """The frame for a clip like `info`. A failure to stabilize goes in the frame's error.

        With a stand-in it is a quick likeness: of that frame's time, and with no border filled from others.
        """
        self._prepare(request, info)
        is_exact = isinstance(frames, Seeker)
        preview = PreviewFrame(
            request, frames.time if isinstance(frames, StandIn) else request.time, is_exact
        )
        if request.plan and is_planned(plan_data(request.plan), np.array(preview.time)):
            self._add_planned_parts(preview, plan_data(request.plan), info, frames)
        if request.view.original or not preview.result:
            frame = frames.at(preview.time).frame if isinstance(frames, Seeker) else frames.frame
            own = info if frame.size == info.size else resized_info(info, frame.size)
            image = self._display.image(frame, own, request.view.max_size, quick=not is_exact)
            preview.original = _shown_as(image, info)
        return preview

    def close(self) -> None:
        """Close the renderers. A later request opens them again."""
        self._close_renderers()
        self._display.close()

    def _close_renderers(self) -> None:
        while self._renderers:
            self._renderers.popitem()[1].close()
        self._plan = self._overlay = None

    def _prepare(self, request: PreviewRequest, info: VideoInfo) -> None:
        self.display(request.device)
        if info != self._info:
            self.close()
            self._info = info
        if (plan := request.plan) is not self._plan:
            self._close_renderers()
            self._plan = plan
            self._overlay = DebugOverlay(plan_data(plan), info.geometry) if plan else None

    def _add_planned_parts(
        self, preview: PreviewFrame, plan: PlanData, info: VideoInfo, frames: Seeker | StandIn
    ) -> None:
        view, index = preview.request.view, index_at(plan.times, preview.time)
        if plan.motion.selection:
            if not (view.result or view.mesh or view.points):
                return  # so that any frame can be seen, and marked
            if preview.is_exact:
                preview.time = float(plan.times[index])
        if view.mesh:
            preview.mesh = plan.mesh(index)
        if not plan.motion.selection or abs(preview.time - plan.times[index]) <= TIME_TOLERANCE:
            if view.points and self._overlay:
                _, positions, labels = self._overlay.matches(index)
                preview.points = TrackedPoints(positions, labels)
            preview.subjects = plan.subject_boxes(index)
        try:
            if view.result:
                preview.result = self._stabilized(preview.request, plan, index, info, frames)
        except (CancelledError, SourceError):
            raise
        except StabilizerError as error:
            preview.error = str(error)
            if isinstance(error, DeviceError):  # a context that has failed may never work again
                self.close()
                self._display = Display(self._display.device)

    def _stabilized(
        self, request: PreviewRequest, plan: PlanData, index: int, info: VideoInfo, frames: Seeker | StandIn
    ) -> PreviewImage:
        settings, max_size, used = plan.settings, request.view.max_size, info
        # These count in the source's own pixels, so they would look different on a smaller copy.
        needs_full_size = settings.pre or settings.post or settings.size
        if isinstance(frames, StandIn):
            sizes = downscaled_info(info, max_size).size, frames.frame.size
            used = resized_info(info, info.size if needs_full_size else min(sizes))
        elif request.may_downscale and not (needs_full_size or info.field_order):
            used = downscaled_info(info, max_size)
        renderer = self._renderer(plan, used, frames if isinstance(frames, Seeker) else None)
        given = scaled(frames.frame, used) if isinstance(frames, StandIn) else None
        result = renderer.start(index, given)()
        image = self._display.image(result, renderer.config.result, max_size, quick=given is not None)
        return image if used.size == info.size else _shown_as(image, config_for(plan, info).result)

    def _renderer(self, plan: PlanData, info: VideoInfo, seeker: Seeker | None) -> PlanRenderer:
        if (info, seeker) not in self._renderers:
            provider = FrameProvider(lambda _: None)
            if seeker:
                read, stride = FrameProvider.of_clip(plan, seeker)
                provider = FrameProvider(lambda index: scaled(read(index), info), stride)
            elif border_mode(plan.settings) == "fill":
                plan = replace(plan, settings=replace(plan.settings, full_frame=False, border="mirror"))
            self._renderers[info, seeker] = PlanRenderer(plan, info, self._display.backend, provider)
        return self._renderers[info, seeker]


def is_planned(plan: PlanData, times: Array) -> Array:
    """Which of these times lie in the plan's range. Its motion may be of any part of the clip."""
    pictures, motion = plan.analysed_range, plan.motion.analysed
    start, end = motion.edges[[pictures.start, pictures.stop]] - TIME_TOLERANCE
    has_no_end = motion.signature.to_the_end and pictures.stop == len(motion)  # a header may state more
    return np.asarray((times >= start) & ((times < end) | has_no_end))


def _shown_as(image: PreviewImage, info: VideoInfo) -> PreviewImage:
    """An image of a smaller copy, in the place of one of a frame like `info`."""
    width, height = info.geometry.display_size
    return image._replace(full_size=(width, height))
