"""Running slow work in another process."""

import logging
from collections.abc import Callable
from typing import Any

from stabilizer import CancelledError, StabilizerError
from stabilizer.batch.worker import LogMessage, Worker, WorkFunction, WorkResult

from .tasks import IsStale

POLL_INTERVAL = 0.05  # seconds

log = logging.getLogger(__name__)


class WorkerSlot:
    """A worker process that is started when it is needed, and kept from one call to the next.

    A process of its own cannot hold the interpreter's lock, nor take the window down with it. One thread at a
    time may use the slot, and someone must close it.
    """

    def __init__(self) -> None:
        self._worker: Worker | None = None
        self.pid = 0  # of the latest process, even if that has ended

    def run(
        self,
        work: WorkFunction,
        arguments: tuple[object, ...],
        is_stale: IsStale,
        on_message: Callable[[Any], object],
        is_cancelled: Callable[[], bool] = lambda: False,
        to_tell: Callable[[], object] = lambda: None,
    ) -> Any:
        """Run `work` and return its result. Once it is stale, the process ends and CancelledError is raised.

        `on_message` gets each Progress, and all else that the call sends. The call is told each new value of
        `to_tell`. A long export keeps its segments when it is stopped, unless it `is_cancelled` by then.
        """
        if not (self._worker and self._worker.alive):
            self.close()
            self._worker = Worker(background=True)
            self.pid = self._worker.pid
        try:
            self._worker.submit(work, *arguments)
            outcome = _follow(self._worker, is_stale, on_message, to_tell)
        except BaseException:
            self.close(cancelled=is_cancelled())
            raise
        if outcome.error:
            self.close()  # a device that has failed may never work again in that process
            raise StabilizerError(outcome.error)
        return outcome.result

    def close(self, *, cancelled: bool = False) -> None:
        """End the process, if there is one. A later call starts another."""
        if self._worker:
            self._worker.close(cancelled=cancelled)
        self._worker = None


def _follow(
    worker: Worker, is_stale: IsStale, on_message: Callable[[Any], object], to_tell: Callable[[], object]
) -> WorkResult:
    """Carry the messages of a call, both ways, until it ends."""
    told = None
    while not is_stale():
        if (news := to_tell()) != told:
            worker.tell(told := news)
        if worker.connection.poll(POLL_INTERVAL):
            match worker.receive():
                case LogMessage(text):
                    log.warning("%s", text)
                case WorkResult() as outcome:
                    return outcome
                case message:
                    on_message(message)
    raise CancelledError("cancelled")
