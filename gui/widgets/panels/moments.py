"""A list of things that lie at some time in the clip."""

from collections.abc import Callable, Sequence
from typing import Generic, NamedTuple, TypeVar

from PyQt6.QtCore import QSignalBlocker, QSize, Qt
from PyQt6.QtGui import QIcon
from PyQt6.QtWidgets import QListWidget

from ...models.session import Session
from ..controls.form import Control
from ..controls.labels import hint
from ..kit.builders import ICON_SIZE, LayoutItem, column, list_items, tooltip

T = TypeVar("T")


class Entry(NamedTuple):
    """How an item is listed."""

    text: str
    icon: QIcon
    time: float | None  # where a click takes the playhead


class ItemList(QListWidget):
    """A list of a fixed height, which says how to fill it while it is empty."""

    def __init__(self, name: str, lines: int, when_empty: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setFixedHeight(lines * self.fontMetrics().height())
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setIconSize(QSize(ICON_SIZE, ICON_SIZE))
        self._hint = hint(when_empty)
        self._hint.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.setLayout(column(self._hint))

    def show_texts(self, texts: Sequence[str]) -> None:
        """Its items are kept, since one may be in the middle of its own signal."""
        self._hint.setVisible(not texts)
        for item, text in zip(list_items(self, len(texts)), texts, strict=True):
            item.setText(text)
            item.setToolTip(tooltip(text))


class MomentList(Control, Generic[T]):
    """Lists what some settings hold. A click, or Enter, takes the playhead to an item's time."""

    def __init__(
        self, session: Session, names: Sequence[str], view: ItemList, describe: Callable[[T], Entry]
    ) -> None:
        super().__init__(*names)
        self._session, self._view, self._describe = session, view, describe
        self._items: Sequence[T] = ()
        self._entries: list[Entry] = []
        view.itemClicked.connect(self._go_to_selected)
        view.itemActivated.connect(self._go_to_selected)

    @property
    def selected(self) -> T | None:
        row = self._view.currentRow()
        return self._items[row] if 0 <= row < len(self._items) else None

    def reset(self) -> None:
        self._session.edit_clip(lambda clip: clip.with_settings(**dict.fromkeys(self.names, ())))

    def _lay_out(self, *below: LayoutItem) -> None:
        layout = column(self._view, *below)
        layout.setContentsMargins(0, 0, 0, 0)
        self.setLayout(layout)

    def _show_items(self, items: Sequence[T], selected: T | None) -> None:
        entries, clip = [*map(self._describe, items)], self._session.clip
        with QSignalBlocker(self._view):
            if entries != self._entries:
                self._view.show_texts([entry.text for entry in entries])
                for item, entry in zip(list_items(self._view, len(entries)), entries, strict=True):
                    item.setIcon(entry.icon)
            self._items, self._entries = items, entries
            self._view.setCurrentRow(items.index(selected) if selected in items else -1)
        self._set_is_default(not (clip and any(getattr(clip.settings, name) for name in self.names)))

    def _go_to_selected(self) -> None:
        if self.selected is not None and (time := self._entries[self._view.currentRow()].time) is not None:
            self._session.playhead.pause_at(time)
