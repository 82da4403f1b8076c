"""Tracking a hyperlapse's pictures directly, which takes out the errors that add up along chained tracks."""

from collections import deque

import numpy as np

from ...backends.base import Backend
from ...core import profiling
from ...core.frame import Frame
from ...core.geometry import Array, as_complex, as_pairs
from ...core.opencv import cv2
from ...core.video_info import VideoInfo
from ...fill.greys import small_grey
from ...motion.cut_edits import with_edited_cuts
from ...motion.data import MotionData
from ...motion.direct_tracks import as_entries, packed
from ...motion.file import with_entries
from ...motion.tracks import Tracks
from ...path.hyperlapse.deriving import chained_choice, choice_key, direct_tracks
from ...path.planning import pictures_in_range
from ...settings.schema import Settings
from ..planning import found_fit
from .meter import Measurement, Meter

MIN_SPEED = 3  # a shorter chain is as good
PATCH = 15  # units along the side of what is matched
MAX_CHANGE = 3.0  # units; a match that is further from the chain's end is of something else


class _DirectTracker(Meter):
    """Refines the end of each chained track by Lucas-Kanade. It keeps three small pictures at a time."""

    def __init__(self, info: VideoInfo, settings: Settings, _: Backend, motion: MotionData | None) -> None:
        assert motion is not None
        among = pictures_in_range(motion, settings)
        self._key = choice_key(motion, among, settings)
        fit = with_edited_cuts(found_fit(motion, settings), motion, settings)
        self._chosen, self._chained = chained_choice(motion, fit, among, settings)
        self._geometry, self._extent = info.geometry, motion.geometry.extent
        self._size = np.maximum(self._extent.round(), 2).astype(int)
        self._times = set(motion.times[self._chosen].tolist())
        self._greys: deque[Array] = deque(maxlen=3)
        self._tracks: list[tuple[Array, Array]] = []

    def add(self, picture: Frame, time: float) -> None:
        if time in self._times:
            with profiling.stage("track"):
                self._push(small_grey(picture, self._geometry, tuple(self._size)))

    def finish(self, motion: MotionData) -> MotionData:
        self._push(self._greys[-1])
        return with_entries(motion, as_entries(self._chosen, self._tracks), {"direct": self._key})

    def _push(self, grey: Array) -> None:
        """Take the next picture, and track the one before it. At either end, no track leads to the spare."""
        self._greys.extend([grey] * (1 if self._greys else 2))
        if len(self._greys) == 3:
            (earlier, own, later), (tracks, labels) = self._greys, next(self._chained)
            before = self._refined(own, earlier, tracks.now, tracks.before)
            after = self._refined(own, later, tracks.now, tracks.after)
            self._tracks.append(packed(Tracks.of(before, tracks.now, after), labels))

    def _refined(self, own: Array, other: Array, corners: Array, guesses: Array) -> Array:
        """Where the `corners` of one picture lie in the `other`, near the `guesses`, or else NaN."""
        known, ends = ~np.isnan(guesses), guesses.copy()
        if known.any():
            starts, near = (
                ((as_pairs(each[known]) / self._extent + 0.5) * self._size - 0.5).astype(np.float32)
                for each in (corners, guesses)
            )
            pixels, found, _ = cv2.calcOpticalFlowPyrLK(
                own,
                other,
                starts,
                near,
                winSize=(PATCH, PATCH),
                maxLevel=0,
                flags=cv2.OPTFLOW_USE_INITIAL_FLOW,
            )
            places = as_complex(((pixels + 0.5) / self._size - 0.5) * self._extent)
            is_match = (found.ravel() > 0) & (np.abs(places - guesses[known]) < MAX_CHANGE)
            ends[known] = np.where(is_match, places, np.nan)
        return ends


def _is_in(motion: MotionData, settings: Settings) -> bool:
    if motion.signature.interlaced:  # its chains pass through fields, which lie at two heights
        return True
    return direct_tracks(motion, pictures_in_range(motion, settings), settings) is not None


DIRECT_TRACKS = Measurement(
    name="this speed",
    is_asked_for=lambda settings: settings.speed >= MIN_SPEED and not settings.hold,
    is_in=_is_in,
    meter=_DirectTracker,
    without_it="the hyperlapse is a little less steady",
    comes_last=True,
)
