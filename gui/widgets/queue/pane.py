"""The queue of exports, as a table under the commands for all of it."""

from PyQt6.QtCore import Qt
from PyQt6.QtGui import QShowEvent
from PyQt6.QtWidgets import (
    QAbstractItemView,
    QStackedWidget,
    QWidget,
)

from ...models.exporting.items import describe_outcomes
from ...models.session import Session
from ..kit.builders import TIGHT, button, column, eliding_label, label, row
from ..kit.progress_bar import ProgressBar
from .view import QueueTable


class QueuePane(QWidget):
    """The table, under the whole queue's progress and the buttons for all of it."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._queue = queue = session.queue
        self._running = queue.running
        self._table = QueueTable(session)
        self._summary, self._bar = eliding_label(), ProgressBar("Progress of the queue", 2 * TIGHT)
        self._cancel = button("Cancel all", queue.cancel_all, "Stop the export that runs, and all that wait.")
        self._retry = button(
            "Retry all",
            session.exports.retry_all,
            "Export what failed or was cancelled, as the clips are now.",
        )
        self._clear = button(
            "Clear finished", queue.clear_finished, "Remove the rows that have ended. Their files stay."
        )
        empty = label("Select clips and press Export. They are listed here.", role="muted", wrap=True)
        empty.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._pages = QStackedWidget()
        self._pages.addWidget(empty)
        self._pages.addWidget(self._table)
        progress = column(self._summary, self._bar)
        progress.setSpacing(TIGHT)
        top = row(progress, self._cancel, self._retry, self._clear)
        top.setStretch(0, 1)
        layout = column(top, self._pages)
        layout.setContentsMargins(0, 0, 0, 0)
        self.setLayout(layout)
        session.events.subscribe(self._refresh, "queue")

    def showEvent(self, event: QShowEvent | None) -> None:  # noqa: N802
        self._refresh()

    def _follow_running(self) -> None:
        """Keep the export that runs in view, but move no row that is aimed at."""
        earlier, self._running = self._running, self._queue.running
        if self._running and self._running is not earlier and not self._table.underMouse():
            self._table.scrollTo(self._table.rows.index(self._queue.items.index(self._running), 0))

    def _refresh(self) -> None:
        if not self.isVisible():
            return
        items, unfinished, summary = self._queue.items, self._queue.unfinished, self._queue.summary
        rows = len(self._table.rows.items)
        self._pages.setCurrentIndex(bool(items))
        self._table.refresh()
        if len(items) > rows and not self._table.underMouse():
            first_new = self._table.rows.index(items.index(unfinished[0]) if unfinished else rows, 0)
            self._table.scrollTo(first_new, QAbstractItemView.ScrollHint.PositionAtTop)
        self._follow_running()
        self._summary.setText(summary.text or describe_outcomes(items) or "The queue is empty")
        self._bar.show_share(summary.share)
        self._bar.setVisible(bool(unfinished))
        self._cancel.setEnabled(bool(unfinished))
        self._retry.setEnabled(any(item.can_retry for item in items))
        self._clear.setEnabled(len(unfinished) < len(items))
