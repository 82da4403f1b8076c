"""Rendering a plan on the caller's own frames: those that are passed, and those that a provider gives."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from ..backends.base import Backend
from ..core.errors import SettingsError, SourceError
from ..core.frame import Frame
from ..core.video_info import VideoInfo
from ..path.data import PlanData
from ..pipeline.plan_renderer import FrameProvider, PlanRenderer
from ..settings.schema import border_mode
from ..video.read.user_frames import (
    UserFrame,
    as_frame,
    as_user_frame,
    blank_like,
    info_of_user_frame,
    placeholder_for,
)

UserProvider = Callable[[int], UserFrame | None]  # from the plan's index to that picture, if there is one


class CallerFrameRenderer:
    """Renders arrays and PyAV frames, each into its own kind. It starts afresh when their format changes."""

    def __init__(
        self, plan: PlanData, backend: Backend, provider: UserProvider | None, order: str, check: bool
    ) -> None:
        self._plan, self._backend, self._provider = plan, backend, provider
        self._order, self._check = order, check
        self._renderer: PlanRenderer | None = None
        self._kinds: dict[int, UserFrame] = {}  # a placeholder for each cached frame, by its index

    def render(self, index: int, given: UserFrame | None) -> UserFrame:
        """Picture `index`, from the frame that is `given` or else from the provider's."""
        if self._provider is None and border_mode(self._plan.settings) == "fill":
            raise SettingsError(
                "to fill the border of your own frames, the renderer needs those around them: "
                "give it a provider, or plan with another border"
            )
        provided, frame = given is None, None
        if provided and self._renderer and self._renderer.holds(index):
            renderer, like = self._renderer, self._kinds[index]
        else:
            if given is None and (given := self._ask(index)) is None:
                raise SourceError(f"the provider has no frame for index {index}")
            renderer = self._renderer_for(self._describe(given))
            frame, like = self._checked(index, given, renderer), placeholder_for(given)
            if provided:
                self._kinds[index] = like
        result = renderer.render(index, frame, partial(blank_like, like), provided=provided)
        self._kinds = {each: kind for each, kind in self._kinds.items() if renderer.holds(each)}
        return as_user_frame(result, like, self._order)

    def forget(self, index: int | None) -> None:
        """Ask the provider again for this picture, or for all."""
        if self._renderer:
            self._renderer.forget(index)

    def close(self) -> None:
        if self._renderer:
            self._renderer.close()
        self._renderer = None

    def _renderer_for(self, info: VideoInfo) -> PlanRenderer:
        if not self._renderer or self._renderer.config.source != info:
            self.close()
            self._renderer = PlanRenderer(self._plan, info, self._backend, FrameProvider(self._neighbour))
        return self._renderer

    def _ask(self, index: int) -> UserFrame | None:
        return None if self._provider is None else self._provider(index)

    def _neighbour(self, index: int) -> Frame | None:
        if (given := self._ask(index)) is None:
            return None
        assert self._renderer
        found, wanted = (
            "{}x{} {}".format(*info.size, info.format.name)
            for info in (self._describe(given), self._renderer.config.source)
        )
        if found != wanted:
            raise SourceError(f"the provider's frame {index} is {found}, but the one to render is {wanted}")
        self._kinds[index] = placeholder_for(given)
        return self._checked(index, given, self._renderer)

    def _checked(self, index: int, given: UserFrame, renderer: PlanRenderer) -> Frame:
        frame = as_frame(given, renderer.config.source, self._order)
        if self._check:
            renderer.check_frame(index, frame)
        return frame

    def _describe(self, frame: UserFrame) -> VideoInfo:
        """A frame does not say that its pixels are not square, so at the analysed size it gets the clip's."""
        info, analysed = info_of_user_frame(frame, self._order), self._plan.motion.geometry
        if sorted(info.size) != sorted(analysed.size):
            return info
        pixel_aspect = analysed.pixel_aspect ** (1 if info.size == analysed.size else -1)
        return replace(info, geometry=replace(info.geometry, pixel_aspect=pixel_aspect))
