"""Drafts of a motion, for a preview that grows while the clip is analysed."""

from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from typing import Protocol

from ..backends.base import Backend
from ..motion.data import MotionData
from ..motion.file import motion_name
from ..motion.fit.fitter import CameraFitter
from ..motion.recorder import MotionRecorder
from ..motion.survey import FrameSurvey
from ..motion.tracks import Tracks
from ..video.clip import Clip, TimedFrame


class Watcher(Protocol):
    """Follows an analysis as it goes. It has no effect on the result."""

    def see(self, frame: TimedFrame) -> None:
        """Take each frame as it is decoded, on the decoder's thread."""

    def wants_draft(self, frames: int) -> bool:
        """Whether to make a draft of the frames that have been tracked so far."""

    def take_draft(self, motion: MotionData) -> None: ...


def with_drafts(
    tracks: Iterable[Tracks],
    watcher: Watcher,
    clip: Clip,
    survey: FrameSurvey,
    recorder: MotionRecorder,
    backend: Backend,
) -> Iterator[Tracks]:
    """Pass the tracks on to the fit that fills `recorder`, and give the watcher the drafts that it wants.

    The fit holds pictures back until their scene is settled, so a draft fits those apart. It has no gyro,
    lens, transitions or optional measurements.
    """
    extent, per_frame = clip.info.geometry.extent, len(clip.info.field_order) or 1
    held_back: deque[Tracks] = deque()
    for count, latest in enumerate(tracks, 1):
        held_back.append(latest)
        while len(held_back) > count - len(recorder):
            held_back.popleft()
        if count % per_frame == 0 and watcher.wants_draft(count // per_frame):
            fitter = CameraFitter(extent, estimators=backend.estimators(extent))
            with closing(recorder.copy()) as draft:
                # A lock's reference pictures lie before the first that this fitter sees.
                for picture in fitter.fit(replace(each, reference=None) for each in held_back):
                    draft.add(*picture)
                signature = survey.signature_of_first(count, clip.origin)
                watcher.take_draft(draft.finish(motion_name(clip.source), signature, survey.active_area))
        yield latest
