"""The order in which the bin lists the clips, and which it leaves out."""

from collections import Counter
from collections.abc import Callable, Sequence
from enum import StrEnum
from typing import Any

from stabilizer.batch.projects.clip import ProjectClip

from ..events import EventBus
from ..project.editor import ProjectEditor
from .rows import Row, Rows
from .scanning import natural_key


class SortOrder(StrEnum):
    """The value is its label."""

    PROJECT = "Project order"
    ATTENTION = "Needs attention"
    NAME = "Name"
    RECORDED = "Time recorded"
    LENGTH = "Length"
    SHAKE = "Shake removed"
    KEPT = "Picture kept"


# The least comes first, which of the figures is the worst. None is for a value that is not known yet.
_VALUES: dict[SortOrder, Callable[[Row], Any]] = {
    SortOrder.ATTENTION: lambda row: None if row.urgency is None else -row.urgency,
    SortOrder.NAME: lambda row: natural_key(row.clip.source.name),
    SortOrder.RECORDED: lambda row: row.source.recorded,
    SortOrder.LENGTH: lambda row: row.length,
    SortOrder.SHAKE: lambda row: row.figures and row.figures.shake_removed,
    SortOrder.KEPT: lambda row: row.figures and row.figures.share_kept,
}


class Listing:
    """The clips as they are shown. It is a view, and no edit of the project.

    Rows are sorted by the values that they had at the last `settle`, so nothing moves between those calls.
    """

    def __init__(self, editor: ProjectEditor, events: EventBus, rows: Rows) -> None:
        self.order = SortOrder.PROJECT
        self.is_reversed = False
        self.filter = ""
        self._editor = editor
        self._events = events
        self._rows = rows
        self._values: dict[int, Any] = {}  # by the clip's key
        self._made_of: Sequence[ProjectClip] | None = None
        self._sorted: list[ProjectClip] = []
        self._shown: list[ProjectClip] = []
        self._versions: dict[int, int] = {}

    @property
    def sorted(self) -> list[ProjectClip]:
        """All the clips, in the order that is chosen."""
        self._update()
        return self._sorted

    @property
    def shown(self) -> list[ProjectClip]:
        """Those of them that the filter lets through."""
        self._update()
        return self._shown

    def name(self, clip: ProjectClip) -> str:
        """That of its first file. A second version of the same files has a number."""
        self._update()
        version = self._versions.get(clip.key, 1)
        return clip.source.name + f" ({version})" * (version > 1)

    def sort_by(self, order: SortOrder, *, reverse: bool = False) -> None:
        self.order, self.is_reversed = order, reverse
        self._values = self._known_values()
        self._changed()

    def filter_by(self, text: str) -> None:
        """Show only the clips that have each of these words in the name of a file."""
        self.filter = text
        self._changed()

    def settle(self) -> None:
        """Sort by what is known now. The current clip keeps its place, so that Next goes on from there."""
        values, current = self._values | self._known_values(), self._editor.clip
        if current and current.key in self._values:
            values[current.key] = self._values[current.key]
        if values != self._values:
            self._values = values
            self._changed()

    def _known_values(self) -> dict[int, Any]:
        if not (value_of := _VALUES.get(self.order)):
            return {}
        values = ((clip.key, value_of(self._rows.of(clip))) for clip in self._editor.project.clips)
        return {key: value for key, value in values if value is not None}

    def _changed(self) -> None:
        self._made_of = None
        self._events.emit("bin")

    def _update(self) -> None:
        clips, values = self._editor.project.clips, self._values
        if clips is self._made_of:
            return
        self._made_of = clips
        known = sorted((each for each in clips if each.key in values), key=lambda each: values[each.key])
        unknown = [each for each in clips if each.key not in values]
        if self.is_reversed:
            (unknown if self.order == SortOrder.PROJECT else known).reverse()
        self._sorted = known + unknown
        words = self.filter.casefold().split()
        self._shown = [clip for clip in self._sorted if all(word in _names(clip) for word in words)]
        seen: Counter[object] = Counter()
        self._versions = {}
        for clip in sorted(clips, key=lambda each: each.key):  # so that a move renames nothing
            seen[clip.parts] += 1
            self._versions[clip.key] = seen[clip.parts]


def _names(clip: ProjectClip) -> str:
    return " ".join(part.name for part in clip.parts).casefold()
