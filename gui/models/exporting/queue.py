"""The queue of exports, which run one at a time in a worker process."""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from stabilizer import Progress
from stabilizer.batch.exports import ExportResult
from stabilizer.batch.projects.clip import ProjectClip
from stabilizer.batch.worker import WorkFunction

from ..events import EventBus
from ..notices import NoticeBoard
from ..progress import ProgressEstimator
from ..tasks import IsStale, LatestTaskRunner, Post, run_in_process


class ExportState(StrEnum):
    """How far an export has come. The value is its label."""

    WAITING = "Waiting"
    RUNNING = "Running"
    DONE = "Done"
    FAILED = "Failed"
    CANCELLED = "Cancelled"


@dataclass(eq=False)
class QueuedExport:
    """A row of the queue: the call that a worker is to make, and what has come of it."""

    name: str
    clips: tuple[ProjectClip, ...]  # as they were when it was queued
    work: WorkFunction  # returns an ExportResult
    arguments: tuple[object, ...]
    state: ExportState = ExportState.WAITING
    detail: str = ""  # its progress, its result or its error
    share: float | None = None  # that is done, while it runs
    output: Path | None = None

    @property
    def is_unfinished(self) -> bool:
        return self.state in (ExportState.WAITING, ExportState.RUNNING)

    @property
    def can_retry(self) -> bool:
        return self.state in (ExportState.FAILED, ExportState.CANCELLED)


class QueueSummary(NamedTuple):
    """The whole queue in a line."""

    text: str = ""  # empty while nothing waits or runs
    share: float | None = None  # that is done, if that is known


class ExportQueue:
    """Runs exports in order, and shows a notice as each ends. Those that have ended stay until cleared.

    One is passed over while a clip of it `is_being_analysed`, as it would only do that a second time.
    """

    def __init__(
        self,
        post: Post,
        events: EventBus,
        notices: NoticeBoard,
        is_being_analysed: Callable[[ProjectClip], bool],
    ) -> None:
        self.items: list[QueuedExport] = []
        self._post = post
        self._events = events
        self._notices = notices
        self._is_being_analysed = is_being_analysed
        self._cancelled = threading.Event()  # of the latest export: whether by the user, and not by closing
        self._runner = LatestTaskRunner("export", post, self._on_failed)
        events.subscribe(self._start_next, "analyses")

    @property
    def running(self) -> QueuedExport | None:
        return next((item for item in self.items if item.state == ExportState.RUNNING), None)

    @property
    def unfinished(self) -> list[QueuedExport]:
        return [item for item in self.items if item.is_unfinished]

    @property
    def summary(self) -> QueueSummary:
        if not (unfinished := self.unfinished):
            return QueueSummary()
        ended = len(self.items) - len(unfinished)
        share = (ended + sum(item.share or 0 for item in unfinished)) / len(self.items)
        return QueueSummary(f"Exporting {ended + 1} of {len(self.items)}", share)

    def cancel_all(self) -> None:
        for item in reversed(self.unfinished):
            self.cancel(item)

    def add(self, item: QueuedExport) -> None:
        """Queue an export, unless the same one is waiting or running, as after a double click."""
        if not any(other.arguments == item.arguments for other in self.unfinished):
            self.items.append(item)
        self._advance()

    def cancel(self, item: QueuedExport) -> None:
        if item.state == ExportState.RUNNING:
            self._cancelled.set()
            self._runner.cancel()
        if item.is_unfinished:
            item.state, item.detail = ExportState.CANCELLED, ""
        self._advance()

    def retry(self, item: QueuedExport) -> None:
        if item.can_retry:
            item.state, item.detail = ExportState.WAITING, ""
        self._advance()

    def clear_finished(self) -> None:
        self.items = self.unfinished
        self._events.emit("queue")

    def close(self) -> None:
        self._runner.close()

    def _advance(self) -> None:
        self._start_next()
        self._events.emit("queue")

    def _start_next(self) -> None:
        ready = (item for item in self.unfinished if not any(map(self._is_being_analysed, item.clips)))
        if not self.running and (item := next(ready, None)):
            self._start(item)
            self._events.emit("queue")

    def _start(self, item: QueuedExport) -> None:
        estimator = ProgressEstimator("Starting")
        cancelled = self._cancelled = threading.Event()
        item.state = ExportState.RUNNING
        item.detail, item.share = estimator.text, estimator.share

        def show_progress(progress: Progress) -> None:
            if item.state == ExportState.RUNNING:
                estimator.update(progress)
                item.detail, item.share = estimator.text, estimator.share
                self._events.emit("queue")

        def post_progress(progress: Progress) -> None:
            self._post(lambda: show_progress(progress))

        def export(is_stale: IsStale) -> ExportResult:
            result: ExportResult = run_in_process(
                item.work, item.arguments, is_stale, post_progress, cancelled.is_set
            )
            return result

        self._runner.submit(export, self._on_done)

    def _on_done(self, result: ExportResult) -> None:
        if item := self.running:
            item.state = ExportState.DONE
            item.detail = "; ".join([f"Wrote {result.path}", *result.warnings])
            item.output = result.path
            self._notices.show_info(item.detail, item.output)
        self._advance()

    def _on_failed(self, error: str) -> None:
        if item := self.running:
            item.state, item.detail = ExportState.FAILED, error
            self._notices.show_error(f"The export failed: {error}")
        self._advance()
