"""Collecting what analysis needs from the decoded pictures themselves, apart from tracks."""

from array import array

import numpy as np

from ..core.frame import Frame
from ..core.geometry import FULL_FRAME, Array
from ..core.video_info import VideoInfo
from .cuts import Transition
from .letterbox import LetterboxDetector
from .samples import Sampler
from .signature import ClipSignature, has_thumbnail, thumbnail
from .stereo import StereoDetector
from .transitions.finding import find_transitions

LETTERBOX_EVERY = 8  # pictures


class FrameSurvey:
    """Collects a clip's times, thumbnails and letterbox, and some figures of each picture as it goes by."""

    def __init__(self, info: VideoInfo) -> None:
        self._info = info
        self._times = array("d")
        self._thumbnails: dict[int, Array] = {}
        self._letterbox = LetterboxDetector(info.picture_info)
        self.sampler = Sampler(info.picture_info.geometry)
        self.stereo = StereoDetector(info.geometry)
        self.active_area = FULL_FRAME  # as far as the pictures so far show
        self.end: float | None = None  # of the latest frame, in seconds from the first

    def add(self, time: float, picture: Frame) -> None:
        """Take the next picture, at `time` seconds from the clip's first frame."""
        index = len(self._times)
        if has_thumbnail(index):
            self._thumbnails[index] = thumbnail(picture, self._info.geometry)
            self.stereo.add(picture)
        if index % LETTERBOX_EVERY == 0:
            self._letterbox.add(picture)
            self.active_area = self._letterbox.active_area
        self.sampler.add(picture)
        self._times.append(max(time, self._times[-1] + 1e-6) if self._times else time)

    def transitions(self) -> tuple[Transition, ...]:
        """The dissolves and fades, sought inside any letterbox, whose edges would outweigh the scene."""
        _, _, stored, noise = self.sampler.figures()
        upright = np.moveaxis(self._info.geometry.upright(np.moveaxis(stored, 0, 2)), 2, 0)
        size = upright.shape[:0:-1]
        low, high = np.reshape(self.active_area, (2, 2)) * size
        # Some samples lie a little beyond their cell.
        (left, top), (right, bottom) = (
            np.ceil(low + (low > 0) / 2).astype(int),
            np.floor(high - (high < size) / 2).astype(int),
        )
        return find_transitions(upright[:, top:bottom, left:right], noise, np.array(self._times))

    def signature(self, origin: float, *, to_the_end: bool) -> ClipSignature:
        times, interlaced = np.array(self._times), bool(self._info.field_order)
        return ClipSignature(
            self._info.geometry, origin, times, self._thumbnails, to_the_end, interlaced, self.end
        )
