"""Decoding a clip for the sake of its proxies, a frame at a time, so that the caller sets the pace."""

from collections.abc import Iterator
from contextlib import suppress
from math import ceil

import numpy as np

from ...core.errors import SourceError
from ...core.geometry import Array
from ...video.clip import Clip, TimedFrame
from ...video.read.reader import VideoReader
from .store import SLOTS, ProxyStore

SURVEY_LEVELS = 8  # the survey halves the clip so many times
OVERVIEW_LEVELS = 4  # these give enough for a filmstrip
MIN_SURVEY_STEP = 1.0  # seconds, in any further level


class ProxyFiller:
    """Fills a store from an open clip: with sync frames all over it, and with the frames between.

    If the clip can no longer be read, it has nothing more to do.
    """

    def __init__(self, clip: Clip, store: ProxyStore) -> None:
        self._clip, self._store = clip, store
        self._survey = self._surveyed()
        self.has_overview = False  # whether the survey has come to its finer levels
        # A slot may stay empty: beyond the end, in a long frame, or when the disk is full.
        self._untried = np.arange(SLOTS) < ceil(store.duration / store.spacing)
        self._unread: Iterator[TimedFrame] | None = None
        self._start = self._reached = 0.0  # the time that `_unread` was asked for, and that it has come to

    def survey(self) -> bool:
        """Add a sync frame, from coarse to fine over the whole clip. False if there are no more."""
        if timed := self._next(self._survey):
            self._unread = None
            self._store.add(timed.time, timed.frame)
        return timed is not None

    def fill(self, time: float) -> bool:
        """Decode a frame on the way to the first gap from `time`, or else before it. False if all is done."""
        store = self._store
        gap = self._gap_from(store.slot_at(time))
        if gap is None:
            if self._unread:
                self._rest()
            return False
        goal = gap * store.spacing
        is_far = goal < self._start or self._clip.seeking_saves(max(self._start, self._reached), goal)
        if is_far or not self._unread:
            self._unread = self._clip.decoded_frames(goal)
            self._start = self._reached = goal
        timed = self._next(self._unread)
        if timed:
            store.add(timed.time, timed.frame)
            self._reached = timed.time
        stop = store.slot_at(timed.time) + 1 if timed else None
        self._untried[store.slot_at(self._start) : stop] = False
        return True

    def _next(self, frames: Iterator[TimedFrame]) -> TimedFrame | None:
        try:
            return next(frames, None)
        except (SourceError, OSError):
            self._untried[:] = False
            return None

    def _gap_from(self, slot: int) -> int | None:
        """The first slot of a gap, from this one on or else from the start.

        The narrow gaps that a variable rate leaves are not worth a seek, but reading goes on through them.
        """
        filled = self._store.filled
        is_wanted = _widened(~_widened(filled))
        if self._unread:
            is_wanted[self._store.slot_at(self._reached) :][:2] = True
        gaps = np.flatnonzero(is_wanted & self._untried & ~filled)
        return int(gaps[np.searchsorted(gaps, slot) % len(gaps)]) if len(gaps) else None

    def _rest(self) -> None:
        """Free the decoder's frames, which at 4K take hundreds of megabytes."""
        self._unread = None
        if isinstance(self._clip, VideoReader):
            with suppress(SourceError):
                self._clip.stop_decoding()

    def _surveyed(self) -> Iterator[TimedFrame]:
        yield from self._sync_frames()
        self._rest()

    def _sync_frames(self) -> Iterator[TimedFrame]:
        clip, store = self._clip, self._store
        if not store.has(0):
            yield from filter(None, [clip.sync_frame(0)])
        misses: list[float] = []  # by how much each sync frame lay before the time that was asked for
        for level in range(1, SURVEY_LEVELS + 1 if clip.can_seek else 0):
            step = store.duration / 2**level
            self.has_overview = level > OVERVIEW_LEVELS
            if self.has_overview and step < max(MIN_SURVEY_STEP, np.median(misses or 0)):
                return
            for time in np.arange(1, 2**level, 2) * step:
                earlier = np.flatnonzero(store.filled[: store.slot_at(time) + 1])
                known = store.time_of(earlier[-1]) if len(earlier) else 0
                is_new = time - known > step / 2 and clip.seeking_saves(known, time)
                if is_new and (timed := clip.sync_frame(time)):
                    misses.append(time - timed.time)
                    yield timed


def _widened(flags: Array) -> Array:
    """Whether any of `flags` (n,) is true, at each place or beside it."""
    return np.asarray(np.convolve(flags, np.ones(3), "same") > 0)
