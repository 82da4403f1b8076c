"""Running slow work off the window's thread: on another thread, or in another process."""

import logging
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from stabilizer import CancelledError, StabilizerError
from stabilizer.batch.worker import LogMessage, Worker, WorkFunction, WorkResult
from stabilizer.core.errors import error_message

T = TypeVar("T")
Post = Callable[[Callable[[], object]], object]  # runs its argument on the window's thread
Wait = Callable[[Callable[[], Any]], Any]  # gives its argument's result, but keeps the window drawing
IsStale = Callable[[], bool]  # whether a task has been cancelled, or a newer one submitted
POLL_INTERVAL = 0.05  # seconds

log = logging.getLogger(__name__)


class LatestTaskRunner:
    """A background thread on which only the latest task counts.

    Older tasks that have not begun are skipped. Results and errors arrive on the window's thread.
    """

    def __init__(self, name: str, post: Post, on_error: Callable[[str], object]) -> None:
        self._pool = ThreadPoolExecutor(1, f"gui-{name}")
        self._post = post
        self._on_error = on_error
        self._latest = 0  # tasks are numbered from 1
        self._cancelled_up_to = 0

    def submit(
        self,
        task: Callable[[IsStale], T],
        on_result: Callable[[T], object] = lambda _: None,
        *,
        deliver_superseded: bool = False,
    ) -> None:
        """Run `task` in the background, and pass what it returns to `on_result`.

        With `deliver_superseded` that happens even if a newer task waits, or scrubbing would show nothing.
        """
        self._latest += 1
        number = self._latest

        def is_stale() -> bool:
            return number != self._latest

        def is_wanted() -> bool:
            return number > self._cancelled_up_to if deliver_superseded else not is_stale()

        def deliver(receiver: Callable[[Any], object], value: object) -> None:
            self._post(lambda: receiver(value) if is_wanted() else None)

        def run() -> None:
            try:
                if not is_stale():
                    deliver(on_result, task(is_stale))
            except StabilizerError as error:
                deliver(self._on_error, str(error))
            except Exception as error:
                log.debug("background work failed", exc_info=True)
                deliver(self._on_error, error_message(error))

        self._pool.submit(run)

    def cancel(self) -> None:
        """Make every task so far stale, and deliver nothing from them. It does not wait."""
        self._latest += 1
        self._cancelled_up_to = self._latest

    def cancellation(self) -> Callable[[], bool]:
        """A function that tells whether `cancel` has been called since. A newer task does not count."""
        before = self._cancelled_up_to
        return lambda: self._cancelled_up_to != before

    def wait(self) -> None:
        """Return once every task so far has ended or been skipped."""
        self._pool.submit(lambda: None).result()

    def close(self, clean_up: Callable[[], object] = lambda: None) -> None:
        """Cancel, run `clean_up` on the background thread, and wait for that thread to end."""
        self.cancel()
        self._pool.submit(clean_up)
        self._pool.shutdown()


class WorkerSlot:
    """A worker process that is started when it is needed, and kept from one call to the next.

    A process of its own cannot hold the interpreter's lock, nor take the window down with it. One thread at a
    time may use the slot, and someone must close it.
    """

    def __init__(self) -> None:
        self._worker: Worker | None = None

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
