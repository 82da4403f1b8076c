"""Measuring the fill's trust: during analysis, or afterwards from the motion's stored tracks."""

from collections import deque
from collections.abc import Iterator
from concurrent.futures import Executor, Future
from functools import partial
from itertools import islice

from ...backends.base import Backend
from ...core import profiling
from ...core.frame import Frame
from ...core.geometry import FULL_FRAME, Area, Array, Geometry
from ...core.threads import batched
from ...core.video_info import VideoInfo
from ...fill.flow_cache import BATCH
from ...fill.greys import small_grey
from ...fill.trust import CAPACITY, TrustRecorder
from ...motion.data import MotionData
from ...motion.file import with_fill_trust
from ...motion.tracks import Tracks
from ...settings.schema import Settings
from .meter import Measurement, Meter


class _TrustAfterAnalysis(Meter):
    """Measures the trust in a further pass. It needs each picture's tracks, and so the motion."""

    def __init__(self, info: VideoInfo, _: Settings, backend: Backend, motion: MotionData | None) -> None:
        assert motion is not None
        prober = backend.prober(motion.geometry.extent, motion.active_area, CAPACITY)
        self._recorder, self._active_area = TrustRecorder(prober), motion.active_area
        self._shrink = partial(small_grey, geometry=info.geometry, size=prober.size)
        self._tracks = motion.tracks(range(len(motion)))
        self._greys: list[Array] = []

    def add(self, picture: Frame, time: float) -> None:
        if len(self._greys) == BATCH:
            self._measure()
        self._greys.append(self._shrink(picture))

    def finish(self, motion: MotionData) -> MotionData:
        self._measure()
        return with_fill_trust(motion, self._recorder.finish(self._active_area))

    def _measure(self) -> None:
        greys, self._greys = self._greys, []
        with profiling.stage("trust"):
            self._recorder.add(greys, [*islice(self._tracks, len(greys))], self._active_area)


FILL_TRUST = Measurement(
    name="full frame",
    is_asked_for=lambda settings: settings.full_frame,
    is_in=lambda motion, _: motion.fill_trust is not None,
    meter=_TrustAfterAnalysis,
    without_it="the picture is cropped and nothing is filled",
)


class TrustDuringAnalysis:
    """Measures the trust of each picture that analysis sees. The pictures run ahead of their tracks."""

    def __init__(self, geometry: Geometry, backend: Backend, helpers: Executor) -> None:
        prober = backend.prober(geometry.extent, FULL_FRAME, CAPACITY)
        self._recorder, self._helpers = TrustRecorder(prober), helpers
        self._shrink = partial(small_grey, geometry=geometry, size=prober.size)
        self._waiting: deque[tuple[Future[Array], Area]] = deque()
        self._measuring: Future[None] | None = None

    def add_picture(self, picture: Frame, active_area: Area) -> None:
        """Take the next picture, and the active area as it is known by then."""
        self._waiting.append((self._helpers.submit(self._shrink, picture), active_area))

    def measuring(self, tracks: Iterator[Tracks]) -> Iterator[Tracks]:
        """Pass on the pictures' tracks, and measure each batch meanwhile."""
        for batch in batched(tracks, BATCH):
            greys, areas = zip(*(self._waiting.popleft() for _ in batch), strict=True)
            self._wait()
            self._measuring = self._helpers.submit(
                self._recorder.add, [each.result() for each in greys], batch, areas[-1]
            )
            yield from batch

    def finish(self, active_area: Area) -> Array:
        self._wait()
        return self._recorder.finish(active_area)

    def _wait(self) -> None:
        with profiling.stage("trust"):
            if self._measuring:
                self._measuring.result()
