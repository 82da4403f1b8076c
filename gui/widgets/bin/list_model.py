"""The bin's rows as a Qt model."""

import html
from typing import Any

from PyQt6.QtCore import QAbstractListModel, QModelIndex, QObject, Qt

from stabilizer.batch.projects.clip import ProjectClip

from ...models.bin.clips import ClipBin
from ...models.bin.rows import Row

Role = Qt.ItemDataRole
_ROOT = QModelIndex()


class ClipListModel(QAbstractListModel):
    """The clips that the listing showed at the last `sync`. A row is made when it is asked for."""

    def __init__(self, clip_bin: ClipBin, parent: QObject) -> None:
        super().__init__(parent)
        self.clips: list[ProjectClip] = []
        self._bin = clip_bin

    def sync(self) -> None:
        """Catch up with the listing."""
        clips = self._bin.listing.shown
        if [clip.key for clip in clips] == [clip.key for clip in self.clips]:
            self.clips = clips
            return
        self.beginResetModel()
        self.clips = clips
        self.endResetModel()

    def row_at(self, index: QModelIndex) -> Row:
        return self._bin.rows.of(self.clips[index.row()])

    def rowCount(self, parent: QModelIndex = _ROOT) -> int:  # noqa: N802
        return 0 if parent.isValid() else len(self.clips)

    def data(self, index: QModelIndex, role: int = Role.DisplayRole) -> Any:
        if not index.isValid():
            return None
        clip = self.clips[index.row()]
        match role:
            case Role.DisplayRole:
                return self._bin.listing.name(clip)
            case Role.AccessibleTextRole:
                return "\n".join([self._bin.listing.name(clip), *self.row_at(index).description])
            case Role.ToolTipRole:
                lines = self._bin.listing.name(clip), *self.row_at(index).description, str(clip.source.parent)
                name, *others = map(html.escape, lines)
                return f"<p style='white-space: pre'><b>{name}</b></p><p>{'<br>'.join(others)}</p>"
        return None

    def flags(self, index: QModelIndex) -> Qt.ItemFlag:
        """A row can be dragged to between others, but not onto one."""
        if not index.isValid():
            return Qt.ItemFlag.ItemIsDropEnabled
        return super().flags(index) | Qt.ItemFlag.ItemIsDragEnabled

    def supportedDropActions(self) -> Qt.DropAction:  # noqa: N802
        return Qt.DropAction.MoveAction
