"""Measuring the tilt of a few pictures a second, by their straight lines."""

import numpy as np

from ...backends.base import Backend
from ...core.frame import Frame
from ...core.geometry import as_complex
from ...core.opencv import cv2
from ...core.video_info import VideoInfo
from ...fill.greys import small_grey
from ...motion.data import MotionData
from ...motion.file import with_tilt_evidence
from ...settings.schema import Settings
from .meter import Measurement, Meter

INTERVAL = 0.25  # seconds between the pictures that are measured


class _TiltMeter(Meter):
    def __init__(self, info: VideoInfo, _: Settings, __: Backend, ___: MotionData | None) -> None:
        self._geometry = info.geometry
        self._evidence: list[tuple[float, float]] = []
        self._due = -np.inf

    def add(self, picture: Frame, time: float) -> None:
        self._evidence.append(self._measure(picture) if time >= self._due else (0, 0))
        if time >= self._due:
            self._due = time + INTERVAL

    def finish(self, motion: MotionData) -> MotionData:
        return with_tilt_evidence(motion, np.array(self._evidence))

    def _measure(self, picture: Frame) -> tuple[float, float]:
        width, height = np.maximum(self._geometry.extent.round(), 2).astype(int).tolist()
        grey = np.ascontiguousarray(small_grey(picture, self._geometry, (width, height)))
        found = cv2.createLineSegmentDetector().detect(grey)[0]
        spans = np.diff(as_complex(np.reshape([] if found is None else found, (-1, 2, 2)))).ravel()
        leans = np.angle(-(spans**2)) / 2
        leans = leans[(np.abs(leans) < np.pi / 4) & (np.abs(spans) > 25)]
        return (float(np.median(leans)), 1) if len(leans) > 5 else (0, 0)


HORIZON = Measurement(
    name="the horizon",
    is_asked_for=lambda settings: settings.horizon == "auto",
    is_in=lambda motion, _: motion.tilt_evidence is not None,
    meter=_TiltMeter,
    without_it="nothing is levelled",
)
