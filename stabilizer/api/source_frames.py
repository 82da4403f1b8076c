"""Rendering a plan on the frames of its clip, as arrays, planes or PyAV frames."""

import threading
from functools import partial

import numpy as np

from ..backends.base import Backend
from ..core.frame import Frame
from ..core.sources import Source
from ..imaging.packing import packed_info
from ..path.data import PlanData
from ..pipeline.hdr_scan import info_to_render
from ..pipeline.opening import open_planned_clip
from ..pipeline.pairing import check_clip, pictures_per_frame
from ..pipeline.plan_renderer import FrameProvider, PlanRenderer, seek_times
from ..rendering.results import ARRAYS, Form
from ..video.read.seekers import Seekers
from ..video.read.user_frames import (
    UserFrame,
    WritableFrame,
    as_user_frame,
    frame_in,
    info_of_user_frame,
    placeholder_at,
)
from ..video.user_planes import Planes
from .caller_format import PendingUserFrame


class SourceFrameRenderer:
    """Renders any frame of a clip, for any threads. Raises MotionError if the plan is another clip's."""

    def __init__(self, plan: PlanData, source: Source, backend: Backend, order: str) -> None:
        self._plan, self._backend, self._order = plan, backend, order
        clip = open_planned_clip(plan, source, beside_encoder=False)
        try:
            check_clip(clip, plan.motion.analysed)
        except BaseException:
            clip.close()
            raise
        self._seekers = Seekers(clip, partial(open_planned_clip, plan, source))
        self.pictures_per_frame = pictures_per_frame(clip, plan.motion)
        self._times = seek_times(plan)
        self._timings = np.zeros((len(plan), 2), np.int64)  # the pts and duration of frames that were read
        self._eight_bits = np.zeros((1, 1, 3), np.uint8)
        self._making = threading.Lock()
        self._made: PlanRenderer | None = None

    def start(self, index: int, out: WritableFrame | None) -> PendingUserFrame:
        """Queue picture `index` as an upright array like `out`, or as stored planes; in `out` if it suits."""
        like, renderer = self._eight_bits if out is None else out, self._renderer()
        info, form = renderer.config.result, ARRAYS
        if not isinstance(like, Planes):
            layout = info_of_user_frame(like, self._order).format
            info, form = packed_info(info, layout), Form(pyav=False, packed=layout)
        target = frame_in(out, info, like)
        pending = renderer.start(index, None, form, target, borrow=True)

        def result() -> UserFrame:
            rendered = pending()
            return like if target else as_user_frame(rendered, info, like, self._order)

        return result

    def start_pyav(self, index: int) -> PendingUserFrame:
        """Queue picture `index` as a PyAV frame that is stored and timed like the clip's."""
        renderer = self._renderer()
        pending, info = renderer.start(index, borrow=True), renderer.config.result
        pts, duration = self._timings[index - index % self.pictures_per_frame].tolist()
        like = placeholder_at(pts, duration, self._seekers.clip.time_base)
        return lambda: as_user_frame(pending(), info, like, self._order)

    def close(self) -> None:
        if self._made:
            self._made.close()
        self._made = None
        self._seekers.close()

    def _renderer(self) -> PlanRenderer:
        """It is made at its first use, as a caller may only ever pass frames of its own."""
        with self._making:
            if not self._made:
                settings = self._plan.settings
                info = info_to_render(self._seekers.clip, self._backend, settings)
                provider = FrameProvider(self._read, self.pictures_per_frame)
                self._made = PlanRenderer(self._plan, info, self._backend, provider)
            return self._made

    def _read(self, index: int) -> Frame:
        timed = self._seekers.at(float(self._times[index]))
        self._timings[index] = timed.pts, timed.duration
        return timed.frame
