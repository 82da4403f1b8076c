"""Background tasks that all count, and run in their order."""

from collections import deque
from collections.abc import Callable
from typing import Any, TypeVar

from ..tasks import IsStale, LatestTaskRunner, Post

T = TypeVar("T")
Task = Callable[[IsStale], T]


class TaskQueue:
    """A task is made on the window's thread once the one before has delivered, so it sees what that did."""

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
