"""Measuring the tilt of a few pictures a second, by their straight lines."""

from concurrent.futures import Future, ThreadPoolExecutor

import numpy as np

from ...backends.base import Backend
from ...core import profiling
from ...core.frame import Frame
from ...core.geometry import LONG_SIDE
from ...core.video_info import VideoInfo
from ...fill.greys import small_grey
from ...motion.data import MotionData
from ...motion.file import with_tilt_evidence
from ...motion.horizon.evidence import Lines, tilt_evidence
from ...motion.horizon.lines import MaskedPicture
from ...motion.horizon.tilt import has_tilts
from ...settings.schema import Settings
from ...settings.values import OFF
from .meter import Measurement, Meter

INTERVAL = 0.3  # seconds, at least, between the pictures that are measured


class _TiltMeter(Meter):
    """Finds lines on a thread of its own. It judges them at the end, when the steps are known."""

    def __init__(self, info: VideoInfo, _: Settings, __: Backend, ___: MotionData | None) -> None:
        self._geometry = info.geometry
        self._black = 0 if info.full_range else 16
        self._pixel = max(LONG_SIDE / float(info.geometry.display_size.max()), 1)
        self._helper = ThreadPoolExecutor(1, thread_name_prefix="stabilizer")
        self._lines: dict[int, Future[Lines]] = {}
        self._count, self._due = 0, -np.inf

    def add(self, picture: Frame, time: float) -> None:
        if time >= self._due:
            if self._lines:
                next(reversed(self._lines.values())).result()  # so that frames do not pile up
            self._lines[self._count] = self._helper.submit(self._find_lines, picture)
            self._due = time + INTERVAL
        self._count += 1

    def finish(self, motion: MotionData) -> MotionData:
        lines = {picture: found.result() for picture, found in self._lines.items()}
        with profiling.stage("horizon"):
            return with_tilt_evidence(motion, tilt_evidence(lines, motion.fit.steps))

    def close(self) -> None:
        self._helper.shutdown()

    def _find_lines(self, picture: Frame) -> Lines:
        width, height = np.maximum(np.round(self._geometry.extent / self._pixel), 2).astype(int).tolist()
        with profiling.stage("horizon"):
            grey = np.ascontiguousarray(small_grey(picture, self._geometry, (width, height)))
            return Lines.of(MaskedPicture.of(grey, self._black, self._pixel))


HORIZON = Measurement(
    name="the horizon",
    is_asked_for=lambda settings: settings.horizon == "auto",
    is_in=lambda motion, settings: has_tilts(motion, None if settings.gyro == OFF else motion.gyro),
    meter=_TiltMeter,
    without_it="nothing is levelled",
)
