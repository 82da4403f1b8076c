"""The places in the current clip that deserve a look."""

from typing import NamedTuple

from stabilizer.core.timing import TIME_TOLERANCE
from stabilizer.preview import SpanKind, value_at

from ..editors.cuts import CutEditor, CutState
from ..preview.pipeline import PreviewPipeline

FlagKind = SpanKind | CutState  # of the latter only REMOVED, which leaves no trace in a plan
LIMIT_GAP = 1.0  # seconds. The path meets the zoom limit in brief touches, and nearer ones are one stretch


class Flag(NamedTuple):
    """A stretch, in seconds from the clip's first frame. A cut or a drop has no length."""

    start: float
    end: float
    kind: FlagKind

    @property
    def title(self) -> str:
        return "Removed cut" if self.kind == CutState.REMOVED else self.kind.value


class Flags:
    """The plan's spans and the removed cuts, as far as they concern the export."""

    def __init__(self, preview: PreviewPipeline, cuts: CutEditor) -> None:
        self._preview = preview
        self._playhead = preview.playhead
        self._cuts = cuts
        self._basis: object = None
        self._all: list[Flag] = []

    @property
    def all(self) -> list[Flag]:
        """In order of their starts. It is the same list until something changes."""
        basis = self._preview.spans, self._preview.clip, self._playhead.duration
        if basis != self._basis:
            self._basis, self._all = basis, sorted(self._find())
        return self._all

    @property
    def here(self) -> list[Flag]:
        """Those at the playhead, the shortest first."""
        playhead = self._playhead
        found = (
            flag for flag in self.all if flag.start <= playhead.time < flag.end or playhead.is_at(flag.start)
        )
        return sorted(found, key=lambda flag: flag.end - flag.start)

    def like(self, flag: Flag) -> Flag | None:
        """The flag that a new plan has in the place of an earlier one."""
        same = (each for each in self.all if each.kind == flag.kind)
        return next((each for each in same if each.start <= flag.end and flag.start <= each.end), None)

    def _find(self) -> list[Flag]:
        if not (clip := self._preview.clip):
            return []
        flags = [
            Flag(cut.time, cut.time, cut.state) for cut in self._cuts.all if cut.state == CutState.REMOVED
        ]
        limited: list[Flag] = []
        for start, end, kind in self._preview.spans:
            if kind == SpanKind.UNLEVELLED and value_at(clip.settings, "roll", (start + end) / 2):
                continue  # it is levelled by hand
            if kind == SpanKind.CROP_LIMITED and limited and start < limited[-1].end + LIMIT_GAP:
                start = limited.pop().start
            (limited if kind == SpanKind.CROP_LIMITED else flags).append(Flag(start, end, kind))
        first, last = self._playhead.in_point, self._playhead.range_end
        return [
            Flag(max(start, first), min(end, last), kind)
            for start, end, kind in (*flags, *limited)
            if end > first + TIME_TOLERANCE and start < last - TIME_TOLERANCE
        ]
