"""Slow work, kept off the window's thread."""

import logging
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from stabilizer.batch.worker import Done, Note, Work, Worker
from stabilizer.core.errors import CancelledError, StabilizerError, one_line
from stabilizer.pipeline.report import Progress

T = TypeVar("T")
Post = Callable[[Callable[[], object]], object]  # runs its argument on the window's thread
Stale = Callable[[], bool]
POLL = 0.05  # seconds


class LatestTaskRunner:
    """A thread on which only the latest request counts."""

    def __init__(self, name: str, post: Post, failed: Callable[[str], object]) -> None:
        self._pool, self._post, self._failed = ThreadPoolExecutor(1, f"gui-{name}"), post, failed
        self._latest = self._dropped = 0

    def submit(self, work: Callable[[Stale], T], done: Callable[[T], object], *, late: bool = False) -> None:
        """A `late` result is delivered although a newer request waits, or scrubbing would show nothing."""
        self._latest = turn = self._latest + 1

        def stale() -> bool:
            return turn != self._latest

        def deliver(receiver: Callable[[Any], object], value: object) -> None:
            self._post(lambda: (turn > self._dropped if late else not stale()) and receiver(value))

        def run() -> None:
            try:
                if not stale():
                    deliver(done, work(stale))
            except StabilizerError as error:
                deliver(self._failed, str(error))
            except Exception as error:
                logging.getLogger(__name__).debug("background work failed", exc_info=True)
                deliver(self._failed, one_line(error))

        self._pool.submit(run)

    def drop(self) -> None:
        self._latest = self._dropped = self._latest + 1

    def close(self, last: Callable[[], object] = lambda: None) -> None:
        self.drop()
        self._pool.submit(last)
        self._pool.shutdown()


def in_process(
    work: Work, arguments: tuple[object, ...], stale: Stale, tell: Callable[[Progress], object]
) -> Any:
    """A process of its own cannot hold the interpreter's lock, nor take the window down with it."""
    worker = Worker(background=True)
    try:
        worker.start(work, *arguments)
        while not stale():
            match worker.receive() if worker.connection.poll(POLL) else None:
                case Progress() as progress:
                    tell(progress)
                case Note(text):
                    logging.getLogger(__name__).warning("%s", text)
                case Done(result, error):
                    if error:
                        raise StabilizerError(error)
                    return result
        raise CancelledError("cancelled")
    finally:
        worker.close()
