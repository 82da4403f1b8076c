"""All that an editor does with the proxies of the clip in view."""

from contextlib import ExitStack
from functools import partial

import numpy as np

from ...api.planning import plan_data
from ...core.geometry import Array
from ...core.timing import TIME_TOLERANCE
from ...path.data import PlanData
from ...video.read.opening import open_clip
from ..composer import StandIn, is_planned
from ..data import PreviewRequest
from ..display import Display, resized_info
from .filler import ProxyFiller
from .filmstrip import Filmstrip
from .store import ProxyStore

CHOSEN_NEAR = 3  # a hyperlapse's frames either way, among which one that has a proxy is looked for


class ClipProxies:
    """The store of a request's clip, with a decoder to fill it. Raises SourceError if there is no clip.

    Its own thread fills it, updates the filmstrip and closes it. Any may ask for a stand-in.
    """

    def __init__(self, request: PreviewRequest) -> None:
        with ExitStack() as opened:
            clip = opened.enter_context(open_clip(request.source, request.fps))
            self._display = Display(request.device)
            opened.callback(self._display.close)
            self.info = self._display.info_of(clip)
            self.store = opened.enter_context(ProxyStore(clip))
            self.filler = ProxyFiller(clip, self.store)
            self.filmstrip = Filmstrip(self.store)
            self.close = opened.pop_all().close

    def update_filmstrip(self) -> bool:
        return self.filmstrip.update(self._display, resized_info(self.info, self.store.info.size))

    def stand_in(self, request: PreviewRequest, within: float = np.inf) -> StandIn | None:
        """The proxy that best stands in for a request's frame, if it is less than `within` seconds away."""
        plan = plan_data(request.plan) if request.plan else None
        preferred = partial(_are_alike, plan, request) if plan else None
        while (slot := self.store.nearest(request.time, preferred)) is not None:
            time = self.store.time_of(slot)
            if abs(time - request.time) >= within:
                break
            if frame := self.store.read(slot):
                return StandIn(time, frame)
        return None


def _are_alike(plan: PlanData, request: PreviewRequest, times: Array) -> Array:
    """Which times are framed as the request's is: steadied by the plan, or not."""
    alike: Array = is_planned(plan, times) == is_planned(plan, np.array(request.time))
    if plan.motion.selection and request.view.result:  # only its chosen frames have a correction
        index = np.searchsorted(plan.times, request.time)
        chosen = plan.times[max(index - CHOSEN_NEAR, 0) : index + CHOSEN_NEAR]
        is_chosen = (np.abs(times[:, None] - chosen) <= TIME_TOLERANCE).any(1)
        if is_planned(plan, np.array(request.time)) and is_chosen.any():
            return np.asarray(is_chosen)
    return alike
