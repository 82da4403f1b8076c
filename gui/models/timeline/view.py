"""The part of the clip that the timeline shows."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from stabilizer.batch.projects.clip import ProjectClip

from ..events import EventBus
from ..playhead import Playhead

LEAST_FRAMES = 8  # in view
MARGIN = 0.05  # of the view, that is left beside a time which is brought into it


class _Place(NamedTuple):
    """Where a clip was left."""

    time: float = 0.0
    start: float = 0.0
    length: float = math.inf


class TimelineView:
    """Zoom and scroll, in seconds. It follows the playhead, and "view" tells of a change."""

    def __init__(self, events: EventBus, playhead: Playhead) -> None:
        self._events = events
        self._playhead = playhead
        self._start, self._length = 0.0, math.inf  # as asked for, which the clip may not have room for
        self._followed: float | None = None  # the playhead's time when it was last seen
        self._key: int | None = None
        self._places: dict[int | None, _Place] = {}  # by the clips' keys
        events.subscribe(self._follow_playhead, "playhead")

    @property
    def length(self) -> float:
        return min(self._length, self._whole)

    @property
    def start(self) -> float:
        return max(min(self._start, self._whole - self.length), 0)

    @property
    def end(self) -> float:
        return self.start + self.length

    @property
    def zoom(self) -> float:
        """From 0 for the whole clip to 1 for single frames, in even steps of scale."""
        most = math.log(self._whole / self._least)
        return math.log(self._whole / self.length) / most if most > 0 else 0

    def show(self, start: float, length: float) -> None:
        before = self.start, self.length
        self._length = max(length, self._least) if length < self._whole * (1 - 1e-9) else math.inf
        self._start = start
        if (self.start, self.length) != before:
            self._events.emit("view")

    def fit(self) -> None:
        self.show(0, math.inf)

    def scroll(self, seconds: float) -> None:
        self.show(self.start + seconds, self.length)

    def zoom_by(self, factor: float, about: float | None = None) -> None:
        """Enlarge about a time, which stays where it is. By default that is the playhead's."""
        time = self._playhead.time if about is None else about
        share = (time - self.start) / self.length if self.start <= time <= self.end else 0.5
        length = min(max(self.length / factor, self._least), self._whole)
        self.show(time - share * length, length)

    def set_zoom(self, zoom: float) -> None:
        self.zoom_by(self.length / (self._whole * (self._least / self._whole) ** zoom))

    def show_stretch(self, start: float, end: float) -> None:
        length = max((end - start) * (1 + 2 * MARGIN), self._least)
        self.show((start + end - length) / 2, length)

    @contextmanager
    def changing_to(self, clip: ProjectClip | None) -> Iterator[None]:
        """Around a change of the current clip: each comes back with the playhead and zoom that it had."""
        key = clip.key if clip else None
        if key == self._key:
            yield
            return
        if self._playhead.duration:
            self._places[self._key] = _Place(self._playhead.time, self._start, self._length)
        yield
        self._key, self._followed = key, None
        time, self._start, self._length = self._places.get(key, _Place())
        self._playhead.resume(time)
        self._events.emit("view")

    @property
    def _whole(self) -> float:
        return self._playhead.duration or 1

    @property
    def _least(self) -> float:
        return self._whole * min(LEAST_FRAMES / len(self._playhead.frame_times), 1)

    def _follow_playhead(self) -> None:
        """Playback turns the page, and a jump out of view is centred. A drag scrolls by itself."""
        playhead, before = self._playhead, self._followed
        if not playhead.duration or playhead.time == before:
            return
        self._followed = time = playhead.time
        if playhead.scrubbing or self.start <= time < self.end:
            return
        share = 0.5 if not playhead.speed else MARGIN if playhead.speed > 0 else 1 - MARGIN
        self.show(time - share * self.length, self.length)
