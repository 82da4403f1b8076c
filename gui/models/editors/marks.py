"""Editing what is marked in the current clip's picture: regions to ignore, and subjects."""

import math
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from stabilizer import SettingsError
from stabilizer.batch.projects.clip import DECLARATIONS, is_in_range
from stabilizer.core.timing import index_at, within
from stabilizer.settings.purposes import is_reframed
from stabilizer.settings.regions import Rectangle, Region, Shape, TimedRegion, shape_of
from stabilizer.settings.schema import MARKS, REGIONS, accept

from ..events import EventBus
from ..preview.pipeline import PreviewPipeline
from .base import ClipEditor, EditClip


class Mark(NamedTuple):
    """One region of one of the settings in REGIONS."""

    kind: str  # that setting's name
    region: Region
    start: float  # when a mask begins, or the time of the frame that a subject is marked in
    end: float  # infinite if it has none
    is_used: bool  # a subject's mark is not, outside the in and out points

    @property
    def shape(self) -> Shape:
        return shape_of(self.region)

    @property
    def is_subject(self) -> bool:
        return self.kind in MARKS

    @property
    def has_range(self) -> bool:
        return self.end < math.inf or (self.start > 0 and not self.is_subject)

    @property
    def is_timed(self) -> bool:
        """Whether it has a place on the timeline."""
        return self.is_subject or self.has_range


class _Selection(NamedTuple):
    """A mark, and where it stood among its clip's, so that it is known again after an edit or an undo."""

    clip: int  # its key
    mark: Mark
    place: int
    kinds: list[str]  # of all the marks


class MarkEditor(ClipEditor):
    """A subject is marked in the playhead's frame. A mask is for the whole clip, until it gets a range."""

    def __init__(self, preview: PreviewPipeline, edit_clip: EditClip, events: EventBus) -> None:
        super().__init__(preview, edit_clip)
        self._events = events
        self._selection: _Selection | None = None

    @property
    def selected(self) -> Mark | None:
        """The mark that the viewer, the timeline and the list show as chosen. "tool" tells of a change."""
        chosen, clip = self._selection, self._preview.clip
        if not (chosen and clip and chosen.clip == clip.key):
            return None
        if chosen.mark in (marks := self.all):
            return chosen.mark
        return marks[chosen.place] if [mark.kind for mark in marks] == chosen.kinds else None

    def select(self, mark: Mark | None) -> None:
        marks, clip = self.all, self._preview.clip
        self._selection = None
        if clip and mark and mark in marks:
            self._selection = _Selection(clip.key, mark, marks.index(mark), [each.kind for each in marks])
        self._events.emit("tool")

    @property
    def aspect_to_follow(self) -> str:
        """The aspect that a mark to follow brings with it, as the whole picture has no room to. Or empty."""
        frame = self._preview.frame
        image = frame and (frame.original or frame.result)
        if is_reframed(self._settings):
            return ""
        return "1:1" if image and image.full_size[0] < image.full_size[1] else "9:16"

    @property
    def all(self) -> list[Mark]:
        return [self._mark(kind, region) for kind in REGIONS for region in getattr(self._settings, kind)]

    @property
    def timed(self) -> list[Mark]:
        return [mark for mark in self.all if mark.is_timed]

    def shown_at(self, time: float) -> list[Mark]:
        """The masks that hold in the frame at `time`, and the subjects' marks that were made in it."""
        times = self._playhead.frame_times
        index = index_at(times, time)
        edges = np.append(times[index : index + 2], self._playhead.duration)[:2]
        return [
            mark
            for mark in self.all
            if (
                index_at(times, mark.start) == index
                if mark.is_subject
                else within(edges, mark.start, mark.end)
            )
        ]

    def add(self, kind: str, given: object, time: float | None = None) -> None:
        """Add a rectangle or a mask image, as the setting takes it, and select it.

        A subject's mark is at `time`, or at the playhead. It replaces an earlier one in the same frame.
        """

        def changes() -> dict[str, Any]:
            (region,) = accept(kind, DECLARATIONS[kind].kind, [given])
            others = [mark for mark in self.all if mark.kind == kind]
            if kind in MARKS and not isinstance(region, TimedRegion):
                region = TimedRegion(region, self._playhead.moment if time is None else time, None)
                others = [mark for mark in others if mark not in self.shown_at(region.start)]
            if not self._mark(kind, region).is_used:
                raise SettingsError("Place the mark between the in and out points.")
            shape = {"aspect": self.aspect_to_follow} if kind == "follow" and self.aspect_to_follow else {}
            return {kind: [*(mark.region for mark in others), region]} | shape

        before = self.all
        self._edit(changes)
        if added := [mark for mark in self.all if mark not in before]:
            self.select(added[0])

    def remove(self, mark: Mark) -> None:
        self._replace(mark)

    def reshape(self, mark: Mark, box: Rectangle, merge_key: str = "") -> None:
        """Give a mark another rectangle. Its time, or its range of time, stays."""
        region = replace(mark.region, shape=box) if isinstance(mark.region, TimedRegion) else box
        self._replace(mark, region, merge_key=merge_key)

    def start_here(self, mark: Mark) -> None:
        """Begin a mask with the playhead's frame. An end that this has passed is cleared."""
        start = self._playhead.moment
        self._set_range(mark, start, mark.end if mark.end > start else math.inf)

    def can_end_here(self, mark: Mark) -> bool:
        """A subject's range begins at its mark, which cannot move."""
        return not mark.is_subject or mark.start < self._playhead.frame_end

    def end_here(self, mark: Mark) -> None:
        """End a range with the playhead's frame. A mask's start that lies ahead is cleared."""
        end = self._playhead.frame_end
        if self.can_end_here(mark):
            self._set_range(mark, mark.start if mark.start < end else 0, end)

    def clear_range(self, mark: Mark) -> None:
        self._set_range(mark, mark.start if mark.is_subject else 0, math.inf)

    def _set_range(self, mark: Mark, start: float, end: float) -> None:
        if mark.is_subject:
            self._replace(mark, TimedRegion(mark.shape, start, None if end == math.inf else end))
        else:
            self._replace(
                mark, TimedRegion(mark.shape, start, end) if start or end < math.inf else mark.shape
            )

    def _replace(self, mark: Mark, *new: Region, merge_key: str = "") -> None:
        regions = list(getattr(self._settings, mark.kind))
        if mark.region not in regions:  # an undo has taken it away meanwhile
            return
        was_selected = mark == self.selected
        index = regions.index(mark.region)
        regions[index : index + 1] = new
        self._edit(lambda: {mark.kind: regions}, merge_key)
        if was_selected:
            self.select(self.selected if new else None)

    def _mark(self, kind: str, region: Region) -> Mark:
        if isinstance(region, TimedRegion):
            is_used = kind not in MARKS or is_in_range(region, self._settings)
            return Mark(kind, region, region.start, region.end or math.inf, is_used)
        return Mark(kind, region, round(self._playhead.first_time, 4) if kind in MARKS else 0, math.inf, True)
