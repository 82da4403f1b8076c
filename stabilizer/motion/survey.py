"""Collecting what analysis needs from the decoded pictures themselves, apart from tracks."""

from array import array
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..core.frame import Frame
from ..core.geometry import FULL_FRAME, Array
from ..core.spool import in_blocks, spooled
from ..core.video_info import VideoInfo
from .cuts import Transition
from .letterbox import LetterboxDetector
from .samples import SampledFigures, Sampler
from .signature import ClipSignature, has_thumbnail, thumbnail
from .stereo import StereoDetector
from .transitions.finding import find_transitions

LETTERBOX_EVERY = 8  # pictures


class SurveyedStretch(NamedTuple):
    """All that a `FrameSurvey` may need of some pictures, wherever in the clip they prove to lie."""

    overlap: int  # how many of them belong to the stretch before
    times: list[float]
    thumbnails: Array  # of every picture
    letterboxes: list[LetterboxDetector]  # which take the pictures after the overlap in turn
    figures: SampledFigures
    stereo: StereoDetector


class StretchSurvey:
    """Surveys a stretch of a clip, without knowing how many pictures come before it."""

    def __init__(self, info: VideoInfo) -> None:
        self._geometry, self._overlap = info.geometry, 0
        self._times: list[float] = []
        self._thumbnails: list[Array] = []
        self._letterboxes = [LetterboxDetector(info.picture_info) for _ in range(LETTERBOX_EVERY)]
        self._sampler, self._stereo = Sampler(info.picture_info.geometry), StereoDetector(info.geometry)

    def add(self, time: float, picture: Frame, *, is_overlap: bool) -> None:
        if is_overlap:
            self._overlap += 1
        else:
            index = len(self._times) - self._overlap
            self._letterboxes[index % LETTERBOX_EVERY].add(picture)
            if has_thumbnail(index):
                self._stereo.add(picture)
        self._thumbnails.append(thumbnail(picture, self._geometry))
        self._sampler.add(picture)
        self._times.append(time)

    def finish(self) -> SurveyedStretch:
        thumbnails, figures = np.array(self._thumbnails), self._sampler.figures()
        return SurveyedStretch(
            self._overlap, self._times, thumbnails, self._letterboxes, figures, self._stereo
        )


class FrameSurvey:
    """Collects a clip's times, thumbnails and letterbox, and some figures of each picture as it goes by."""

    def __init__(self, info: VideoInfo) -> None:
        self._info = info
        self.times = array("d")  # of each picture, in seconds from the first frame. They rise
        self._thumbnails: dict[int, Array] = {}
        self._letterbox = LetterboxDetector(info.picture_info)
        self.sampler = Sampler(info.picture_info.geometry)
        self.stereo = StereoDetector(info.geometry)
        self.active_area = FULL_FRAME  # as far as the pictures so far show
        self.end: float | None = None  # of the latest frame, in seconds from the first

    def add(self, time: float, picture: Frame) -> None:
        """Take the next picture, at `time` seconds from the clip's first frame."""
        index = len(self.times)
        if has_thumbnail(index):
            self._thumbnails[index] = thumbnail(picture, self._info.geometry)
            self.stereo.add(picture)
        if index % LETTERBOX_EVERY == 0:
            self._letterbox.add(picture)
            self.active_area = self._letterbox.active_area
        self.sampler.add(picture)
        self._add_time(time)

    def extend(self, stretch: SurveyedStretch) -> None:
        """Take the next stretch's survey in place of its pictures."""
        self._letterbox.merge(stretch.letterboxes[-len(self.times) % LETTERBOX_EVERY])
        self.active_area = self._letterbox.active_area
        self.stereo.merge(stretch.stereo)
        self.sampler.extend(stretch.figures, stretch.overlap)
        for row in range(stretch.overlap, len(stretch.times)):
            if has_thumbnail(index := len(self.times)):
                self._thumbnails[index] = stretch.thumbnails[row].copy()
            self._add_time(stretch.times[row])

    def _add_time(self, time: float) -> None:
        self.times.append(max(time, self.times[-1] + 1e-6) if self.times else time)

    def transitions(self) -> tuple[Transition, ...]:
        """The dissolves and fades, sought inside any letterbox, whose edges would outweigh the scene."""
        _, _, stored, noise = self.sampler.figures()

        def upright(some: Array) -> Array:
            return np.moveaxis(self._info.geometry.upright(np.moveaxis(some, 0, 2)), 2, 0)

        size = upright(stored[:1]).shape[:0:-1]
        low, high = np.reshape(self.active_area, (2, 2)) * size
        # Some samples lie a little beyond their cell.
        (left, top), (right, bottom) = (
            np.ceil(low + (low > 0) / 2).astype(int),
            np.floor(high - (high < size) / 2).astype(int),
        )
        inside = spooled(upright(each)[:, top:bottom, left:right] for each in in_blocks(stored))
        return find_transitions(inside, noise, np.array(self.times))

    def signature(self, origin: float, *, to_the_end: bool) -> ClipSignature:
        return replace(self.signature_of_first(len(self.times), origin), to_the_end=to_the_end, end=self.end)

    def signature_of_first(self, count: int, origin: float) -> ClipSignature:
        """That of only the first pictures. Another thread may go on adding more."""
        thumbnails = {index: each for index, each in self._thumbnails.copy().items() if index < count}
        return ClipSignature(
            self._info.geometry,
            origin,
            np.array(self.times[:count]),
            thumbnails,
            to_the_end=False,
            interlaced=bool(self._info.field_order),
            sampling=self._info.format.kind,
        )
