"""Running slow work on a background thread, and bringing its result back to the window's."""

import logging
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from stabilizer import StabilizerError
from stabilizer.core.errors import error_message

T = TypeVar("T")
Post = Callable[[Callable[[], object]], object]  # runs its argument on the window's thread
Wait = Callable[[Callable[[], Any]], Any]  # gives its argument's result, but keeps the window drawing
IsStale = Callable[[], bool]  # whether a task has been cancelled, or a newer one submitted
Task = Callable[[IsStale], T]
# Seconds in which the window shows a change, before the work that this starts may compete with it.
PAINT_TIME = 0.06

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
        task: Task[T],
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


class TaskQueue:
    """A background thread on which every task runs, in order.

    A task is made on the window's thread once the one before has delivered, so it sees what that did.
    """

    def __init__(self, name: str, post: Post, on_error: Callable[[str], object]) -> None:
        self._runner = LatestTaskRunner(name, post, lambda error: self._finish(on_error, error))
        self._unfinished: deque[tuple[Callable[[], Task[Any]], Callable[[Any], object]]] = deque()

    @property
    def is_busy(self) -> bool:
        return bool(self._unfinished)

    def add(self, make: Callable[[], Task[T]], on_result: Callable[[T], object]) -> None:
        self._unfinished.append((make, on_result))
        if len(self._unfinished) == 1:
            self._start()

    def cancel(self) -> None:
        """Deliver nothing from the tasks so far."""
        self._runner.cancel()
        self._unfinished.clear()

    def close(self) -> None:
        self._runner.close()

    def _start(self) -> None:
        make, on_result = self._unfinished[0]
        self._runner.submit(make(), lambda result: self._finish(on_result, result))

    def _finish(self, receiver: Callable[[Any], object], value: object) -> None:
        try:
            receiver(value)
        finally:
            self._unfinished.popleft()
            if self._unfinished:
                self._start()
