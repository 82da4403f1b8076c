"""Measuring each picture's sharpness, for a motion file that has none."""

from ...backends.base import Backend
from ...core.frame import Frame
from ...core.video_info import VideoInfo
from ...motion.data import MotionData
from ...motion.file import with_entries
from ...motion.samples import Sampler
from ...settings.schema import Settings
from .meter import Measurement, Meter


class _SharpnessMeter(Meter):
    def __init__(self, info: VideoInfo, _: Settings, __: Backend, ___: MotionData | None) -> None:
        self._sampler = Sampler(info.picture_info.geometry)

    def add(self, picture: Frame, time: float) -> None:
        self._sampler.add(picture)

    def finish(self, motion: MotionData) -> MotionData:
        sharpness = self._sampler.figures().sharpness.astype("<f4")
        return with_entries(motion, {"sharpness": sharpness}, {"sharpness": True})


SHARPNESS = Measurement(
    name="sharpness",
    is_asked_for=lambda settings: settings.skip_blurred or settings.speed > 1,
    is_in=lambda motion, _: motion.sharpness is not None,
    meter=_SharpnessMeter,
    without_it="no frame is passed over for its blur",
)
