"""Collecting what analysis needs from the decoded pictures themselves, apart from tracks."""

from array import array

import numpy as np

from ..core.frame import Frame
from ..core.geometry import Area, Array
from ..core.video_info import VideoInfo
from .letterbox import LetterboxDetector
from .samples import Sampler, sharpness
from .signature import ClipSignature, has_thumbnail, thumbnail

LETTERBOX_EVERY = 8  # pictures


class FrameSurvey:
    """Collects a clip's times, thumbnails, sharpness and letterbox as its pictures go by."""

    def __init__(self, info: VideoInfo) -> None:
        self._info = info
        self._times = array("d")
        self._thumbnails: dict[int, Array] = {}
        self._letterbox = LetterboxDetector(info.picture_info)
        self._sampler = Sampler(info.picture_info.geometry)
        self._sharpness = array("f")
        self.end: float | None = None  # of the latest frame, in seconds from the first

    def add(self, time: float, picture: Frame) -> None:
        """Take the next picture, at `time` seconds from the clip's first frame."""
        index = len(self._times)
        if has_thumbnail(index):
            self._thumbnails[index] = thumbnail(picture, self._info.geometry)
        if index % LETTERBOX_EVERY == 0:
            self._letterbox.add(picture)
        self._sharpness.append(sharpness(self._sampler(picture)))
        self._times.append(max(time, self._times[-1] + 1e-6) if self._times else time)

    @property
    def active_area(self) -> Area:
        return self._letterbox.active_area

    @property
    def sharpness(self) -> Array:
        return np.array(self._sharpness)

    def signature(self, origin: float, *, to_the_end: bool) -> ClipSignature:
        times, interlaced = np.array(self._times), bool(self._info.field_order)
        return ClipSignature(
            self._info.geometry, origin, times, self._thumbnails, to_the_end, interlaced, self.end
        )
