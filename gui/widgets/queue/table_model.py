"""The queue's rows, as a Qt model."""

from enum import IntEnum
from typing import Any, NamedTuple

from PyQt6.QtCore import QAbstractTableModel, QModelIndex, Qt

from ...models.exporting.items import ExportState, QueuedExport
from ...models.exporting.presets import preset_title
from ...models.exporting.queue import ExportQueue
from ...models.wording.formatting import counted, format_length, without_name
from ...models.wording.messages import sentence
from ..kit.builders import tooltip
from ..kit.icons import icon
from ..kit.theme import ERROR, MUTED, SUCCESS, WARNING

Role = Qt.ItemDataRole
_ROOT = QModelIndex()
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


class Column(IntEnum):
    """The table's columns. Each button has its own, so none moves under the pointer when an export ends."""

    CLIP = 0
    PRESET = 1
    STATE = 2
    TIME = 3
    DETAILS = 4
    FOLDER = 5
    RETRY = 6
    CANCEL = 7


class RowButton(NamedTuple):
    """What a button's cell shows."""

    text: str
    icon: str


HEADINGS = {Column.CLIP: "Clip", Column.PRESET: "Preset", Column.STATE: "State", Column.TIME: "Time left"}
BUTTONS = {
    Column.DETAILS: RowButton("Details", "text-box-outline"),
    Column.FOLDER: RowButton("Show in folder", "folder-open-outline"),
    Column.RETRY: RowButton("Retry", "refresh"),
    Column.CANCEL: RowButton("Cancel", "close"),
}
_STATE_ICONS = {
    ExportState.WAITING: ("clock-outline", MUTED),
    ExportState.DONE: ("check-circle", SUCCESS),
    ExportState.FAILED: ("alert-circle", ERROR),
    ExportState.CANCELLED: ("cancel", MUTED),
}


def is_offered(column: int, item: QueuedExport) -> bool:
    """Whether a row has the button of this column now."""
    offered: dict[int, object] = {
        Column.DETAILS: item.output or item.error,
        Column.FOLDER: item.output,
        Column.RETRY: item.can_retry,
        Column.CANCEL: item.is_unfinished,
    }
    return bool(offered.get(column))


def details(item: QueuedExport) -> list[str]:
    """All that there is to say of an export, in paragraphs."""
    if item.output:
        return [item.written, *map(sentence, item.warnings)]
    return [item.error or str(item.state)]


class QueueModel(QAbstractTableModel):
    """The queue's items. A row stays its item's until that is cleared."""

    def __init__(self, queue: ExportQueue) -> None:
        super().__init__()
        self.items: list[QueuedExport] = []
        self._queue = queue
        self._times: dict[QueuedExport, float] = {}

    def refresh(self) -> None:
        """Items are only ever added at the end, or taken away."""
        now = set(self._queue.items)
        for number in reversed(range(len(self.items))):
            if self.items[number] not in now:
                self.beginRemoveRows(_ROOT, number, number)
                del self.items[number]
                self.endRemoveRows()
        if len(now) > len(self.items):
            self.beginInsertRows(_ROOT, len(self.items), len(now) - 1)
            self.items = [*self._queue.items]
            self.endInsertRows()
        self._times = self._queue.times_left()

    def item_at(self, index: QModelIndex) -> QueuedExport | None:
        return self.items[index.row()] if index.isValid() else None

    def rowCount(self, parent: QModelIndex = _ROOT) -> int:  # noqa: N802
        return 0 if parent.isValid() else len(self.items)

    def columnCount(self, parent: QModelIndex = _ROOT) -> int:  # noqa: N802
        return len(Column)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:  # noqa: N802
        if orientation == Qt.Orientation.Horizontal and role == Role.DisplayRole:
            return HEADINGS.get(Column(section), "")
        return RIGHT if (section, role) == (Column.TIME, Role.TextAlignmentRole) else None

    def data(self, index: QModelIndex, role: int = Role.DisplayRole) -> Any:
        item, column = self.items[index.row()], Column(index.column())
        if column in BUTTONS:
            text = f"{BUTTONS[column].text}: {item.name}" if is_offered(column, item) else ""
            by_role: dict[int, str] = {
                Role.AccessibleTextRole: text,
                Role.ToolTipRole: text and tooltip(text),
            }
            return by_role.get(role)
        if role == Role.AccessibleTextRole and column == Column.STATE and item.error:
            return f"{item.state}: {self.text(item, column)}"
        if role in (Role.DisplayRole, Role.AccessibleTextRole):
            return self.text(item, column)
        if role == Role.DecorationRole and column == Column.STATE and item.state in _STATE_ICONS:
            return icon("alert", WARNING) if item.warnings else icon(*_STATE_ICONS[item.state])
        if role == Role.ToolTipRole and column != Column.TIME:
            sources = [str(clip.source) for clip in item.clips]
            lines = {Column.CLIP: sources, Column.STATE: details(item)}.get(column, [self.text(item, column)])
            return "".join(map(tooltip, lines))
        return None

    def text(self, item: QueuedExport, column: Column) -> str:
        if column == Column.CLIP:
            return item.name
        if column == Column.PRESET:
            return preset_title(item.clips[0].preset)
        if column == Column.TIME:
            return format_length(self._times[item]) if item in self._times else ""
        if item.state == ExportState.RUNNING:
            return f"{item.share:.0%}" if item.share else "Starting"
        if item.error:
            return without_name(item.error, item.clips[0].parts)
        count = len(item.warnings)
        return f"{item.state}, with {counted(count, 'note')}" if count else str(item.state)
