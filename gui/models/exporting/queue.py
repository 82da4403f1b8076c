"""The queue of exports, which run one at a time in a worker process."""

import threading
import time
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from statistics import fmean
from typing import NamedTuple

from stabilizer import Progress, StabilizerError
from stabilizer.batch.exports import ExportResult
from stabilizer.batch.projects.clip import ProjectClip
from stabilizer.core.part_folders import discard_parts

from ..events import EventBus
from ..notices import NoticeBoard
from ..tasks import IsStale, LatestTaskRunner, Post
from ..wording.formatting import format_length, without_name
from ..wording.messages import in_window_words
from ..worker_slot import WorkerSlot
from .items import ExportState, QueuedExport, describe_outcomes
from .request import ExportRequest


class QueueSummary(NamedTuple):
    """The whole queue in a line."""

    text: str = ""  # empty while nothing waits or runs
    share: float | None = None  # that is done


class _Run(NamedTuple):
    """The export that the worker has, which may be winding down after it was cancelled."""

    item: QueuedExport
    cancelled: threading.Event
    began_at: float


class ExportQueue:
    """Runs exports in order, and shows one notice when all have ended. Those stay until they are cleared.

    One is passed over while a clip of it `is_being_analysed`, as it would only do that a second time.
    Every command names its item, and every message from the worker its run, so none can reach another.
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
        self._round: list[QueuedExport] = []  # all that were queued since it was last idle
        self._run: _Run | None = None
        self._worker = WorkerSlot()
        self._runner = LatestTaskRunner("export", post, self._on_failed)
        events.subscribe(self._start_next, "analyses")

    @property
    def running(self) -> QueuedExport | None:
        return self._run.item if self._run and self._run.item.state == ExportState.RUNNING else None

    @property
    def unfinished(self) -> list[QueuedExport]:
        return [item for item in self.items if item.is_unfinished]

    @property
    def awaited(self) -> tuple[ProjectClip, ...]:
        """The next export's clips, if nothing runs because they are being analysed."""
        return () if self._run else next((item.clips for item in self.items if item.is_unfinished), ())

    @property
    def summary(self) -> QueueSummary:
        costs = self._costs()
        left = [cost * (1 - (item.share or 0)) for item, cost in costs.items() if item.is_unfinished]
        if not left:
            return QueueSummary()
        text = f"Exporting {len(costs) - len(left) + 1} of {len(costs)}" if len(costs) > 1 else "Exporting"
        if times := self.times_left():
            text += f", {format_length(sum(times.values()))} left"
        return QueueSummary(text, 1 - sum(left) / sum(costs.values()))

    def times_left(self) -> dict[QueuedExport, float]:
        """The seconds that each unfinished export still needs, at the pace so far. Empty until that shows."""
        costs, running = self._costs(), self.running
        seconds = {item: item.seconds_spent for item in costs if item.state == ExportState.DONE}
        if running and running.seconds_left is not None:
            seconds[running] = running.seconds_spent + running.seconds_left
        if not seconds:
            return {}
        pace = sum(seconds.values()) / sum(costs[item] for item in seconds)
        return {
            item: item.seconds_left or pace * cost * (1 - (item.share or 0))
            for item, cost in costs.items()
            if item.is_unfinished
        }

    def add(self, items: Iterable[QueuedExport]) -> None:
        """Queue exports, but none that waits, runs or has just failed, as after a double click."""
        pending = (item for item in self.items if item.is_unfinished or (item.error and item in self._round))
        asked = {item.clips[0].key: item.request for item in pending}
        new = [item for item in items if asked.get(item.clips[0].key) != item.request]
        self.items += new
        self._round += new
        self._advance()

    def cancel(self, *items: QueuedExport) -> None:
        """One that has ended meanwhile is left as it is."""
        for item in items:
            if self._run and item is self.running:
                self._run.cancelled.set()
            if item.is_unfinished:
                item.state, item.share, item.seconds_left = ExportState.CANCELLED, None, None
        self._advance()

    def cancel_all(self) -> None:
        self.cancel(*self.items)

    def retry(self, requests: Mapping[QueuedExport, ExportRequest]) -> None:
        """Have exports that failed or were cancelled wait again, each with its new request."""
        for item, request in requests.items():
            if item.can_retry:
                item.request, item.state, item.error = request, ExportState.WAITING, ""
                if item not in self._round:
                    self._round.append(item)
        self._advance()

    def clear_finished(self) -> None:
        self.items = self.unfinished
        self._events.emit("queue")

    def close(self) -> None:
        self._runner.close(self._worker.close)

    def _costs(self) -> dict[QueuedExport, float]:
        """Those of this round's exports that are or will be written. An unknown one is the others' mean."""
        counted = [item for item in self._round if not item.can_retry]
        usual = fmean([item.cost for item in counted if item.cost] or [1])
        return {item: item.cost or usual for item in counted}

    def _advance(self) -> None:
        self._start_next()
        if self._round and not (self._run or self.unfinished):
            self._runner.submit(lambda _: self._worker.close())  # which frees its memory
            self._announce([*self._round])
            self._round.clear()
        self._events.emit("queue")

    def _start_next(self) -> None:
        ready = (item for item in self.unfinished if not any(map(self._is_being_analysed, item.clips)))
        if not self._run and (item := next(ready, None)):
            item.state, item.share = ExportState.RUNNING, 0.0
            self._run = _Run(item, threading.Event(), time.monotonic())
            self._runner.submit(partial(self._export, self._run, item.request), self._on_done)
            self._events.emit("queue")

    def _export(self, run: _Run, request: ExportRequest, is_closing: IsStale) -> ExportResult:
        """This runs on the queue's thread."""
        work, arguments, progress = request.prepare()
        is_cancelled = run.cancelled.is_set

        def on_message(message: object) -> None:
            if isinstance(message, Progress):
                progress.update(message)
                self._post(partial(self._show_progress, run, progress.share, progress.seconds_left))

        try:
            result: ExportResult = self._worker.run(
                work, arguments, lambda: is_cancelled() or is_closing(), on_message, is_cancelled
            )
        except StabilizerError:
            discard_parts(request.folder, self._worker.pid)  # in case the worker was killed
            raise
        return result

    def _show_progress(self, run: _Run, share: float, seconds_left: float | None) -> None:
        if run is self._run and (item := self.running):
            item.share, item.seconds_left = share, seconds_left
            item.seconds_spent = time.monotonic() - run.began_at
            self._events.emit("queue")

    def _on_done(self, result: ExportResult) -> None:
        """One that was cancelled too late is done all the same, since its file is there."""
        if (run := self._run) and run.item.state != ExportState.WAITING:
            run.item.state, run.item.seconds_spent = ExportState.DONE, time.monotonic() - run.began_at
            run.item.output, run.item.warnings = result.path, tuple(map(in_window_words, result.warnings))
            run.item.later_outputs = result.later_paths
        self._end_run()

    def _on_failed(self, error: str) -> None:
        if item := self.running:
            item.state, item.error = ExportState.FAILED, in_window_words(error)
        self._end_run()

    def _end_run(self) -> None:
        if self._run:
            self._run.item.share = self._run.item.seconds_left = None
        self._run = None
        self._advance()

    def _announce(self, ended: list[QueuedExport]) -> None:
        first, written = ended[0], [item.output for item in ended if item.output]
        if len(ended) > 1 and (written or any(item.error for item in ended)):
            text = f"Exports: {describe_outcomes(ended)}."
            if any(item.error for item in ended):
                self._notices.show_error(f"{text} The queue says why.")
            else:
                self._notices.show_info(text, written[-1])
        elif first.error:
            self._notices.show_error(
                f"The export of {first.name} failed: {without_name(first.error, first.clips[0].parts)}"
            )
        elif first.output:
            self._notices.show_info("; ".join([first.written, *first.warnings]), first.output)
