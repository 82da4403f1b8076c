"""The queue of exports."""

from collections.abc import Callable

from PyQt6.QtCore import Qt
from PyQt6.QtWidgets import (
    QListWidget,
    QSizePolicy,
    QWidget,
)

from ...models.exporting.queue import ExportState, QueuedExport
from ...models.session import Session
from ..kit.builders import button, column, list_items, row, tooltip


class QueuePane(QWidget):
    """The exports as a list, with buttons to cancel or retry the selected one."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._queue = queue = session.queue
        self._list = QListWidget()
        self._list.setAccessibleName("Export queue")
        self._list.setWordWrap(True)
        self._list.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Ignored)
        self._list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._list.currentRowChanged.connect(self._enable_buttons)
        self._cancel_button = button(
            "Cancel", lambda: self._with_selected(queue.cancel), name="Cancel export"
        )
        self._retry_button = button("Retry", lambda: self._with_selected(queue.retry))
        self._clear_button = button("Clear", queue.clear_finished, "Forget those that have ended.")
        layout = column(self._list, row(self._cancel_button, self._retry_button, self._clear_button))
        layout.setContentsMargins(0, 0, 0, 0)
        self.setLayout(layout)
        session.events.subscribe(self._refresh, "queue")
        self._enable_buttons()

    def _selected(self) -> QueuedExport | None:
        index = self._list.currentRow()
        return self._queue.items[index] if 0 <= index < len(self._queue.items) else None

    def _with_selected(self, command: Callable[[QueuedExport], None]) -> None:
        if export := self._selected():
            command(export)

    def _enable_buttons(self) -> None:
        export = self._selected()
        self._cancel_button.setEnabled(export is not None and export.is_unfinished)
        self._retry_button.setEnabled(export is not None and export.can_retry)
        self._clear_button.setEnabled(self._queue.items != self._queue.unfinished)

    def _refresh(self) -> None:
        exports = self._queue.items
        has_grown = len(exports) > self._list.count()
        for item, export in zip(list_items(self._list, len(exports)), exports, strict=True):
            running = export.state == ExportState.RUNNING
            status = export.detail if running else f"{export.state}. {export.detail}".strip()
            item.setText(f"{export.name}\n{status}")
            item.setToolTip(tooltip(status))
        if has_grown:
            self._list.setCurrentRow(len(exports) - 1)
        self._enable_buttons()
