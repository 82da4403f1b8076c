"""A list of things that lie at some time in the clip."""

from collections.abc import Callable, Sequence
from typing import Generic, TypeVar

from PyQt6.QtCore import QSignalBlocker, Qt
from PyQt6.QtWidgets import QListWidget

from ...models.playhead import Playhead
from ..kit.builders import list_items, tooltip

T = TypeVar("T")
HEIGHT = 96  # pixels


class MomentList(QListWidget, Generic[T]):
    """A row for each item. A click, or Enter, takes the playhead to the item's time, if it has one."""

    def __init__(
        self,
        name: str,
        playhead: Playhead,
        describe: Callable[[T], str],
        time_of: Callable[[T], float | None],
    ) -> None:
        super().__init__()
        self._playhead = playhead
        self._describe = describe
        self._time_of = time_of
        self._items: Sequence[T] = ()
        self.setAccessibleName(name)
        self.setFixedHeight(HEIGHT)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.itemClicked.connect(self._go_to_selected)
        self.itemActivated.connect(self._go_to_selected)

    @property
    def selected(self) -> T | None:
        return self._items[self.currentRow()] if self.currentRow() >= 0 else None

    def show_items(self, items: Sequence[T]) -> None:
        """An item that is new or has changed becomes the selected one. Or else the same row stays so."""
        new_rows = [row for row, item in enumerate(items) if item not in self._items]
        row = new_rows[0] if new_rows else min(max(self.currentRow(), 0), len(items) - 1)
        self._items = items
        with QSignalBlocker(self):
            for entry, item in zip(list_items(self, len(items)), items, strict=True):
                entry.setText(self._describe(item))
                entry.setToolTip(tooltip(entry.text()))
            self.setCurrentRow(row)

    def _go_to_selected(self) -> None:
        if (item := self.selected) is not None and (time := self._time_of(item)) is not None:
            self._playhead.pause()
            self._playhead.seek(time)
