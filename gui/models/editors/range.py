"""Editing the current clip's in and out points."""

from .base import ClipEditor


class RangeEditor(ClipEditor):
    """Sets the part of the clip that is exported."""

    def set(self, start: float, end: float | None) -> None:
        self._edit(lambda: {"start": start, "end": end})

    def start_here(self) -> None:
        self.set(*self._playhead.range_starting_here())

    def end_here(self) -> None:
        self.set(*self._playhead.range_ending_here())
