"""Overlapping the stages. PyAV and OpenCL release the GIL, so plain threads are enough.

The threads have ended when a block is left, so whatever they read from may then be closed. An exception
on one is raised again in the caller.
"""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import chain, islice, repeat, takewhile
from queue import SimpleQueue
from typing import TypeVar

from . import profiling
from .errors import CancelledError

T = TypeVar("T")
R = TypeVar("R")
_is_cancelled = ContextVar[Callable[[], bool]]("is_cancelled", default=lambda: False)


@contextmanager
def cancellable(is_cancelled: Callable[[], bool]) -> Iterator[None]:
    """Let another thread stop this one's work in the block, where that reports no progress, as planning."""
    token = _is_cancelled.set(is_cancelled)
    try:
        yield
    finally:
        _is_cancelled.reset(token)


def check_cancelled() -> None:
    """Raise CancelledError if this is in a `cancellable` block that has been cancelled."""
    if _is_cancelled.get()():
        raise CancelledError("cancelled")


def thread_pool(count: int) -> ThreadPoolExecutor:
    """So many threads, whose stages count in the caller's profile."""
    return ThreadPoolExecutor(count, "stabilizer", profiling.active.set, (profiling.active.get(),))


@contextmanager
def parallel_map(
    name: str, workers: Sequence[Callable[[T], R]], items: Iterable[T], depth: int
) -> Iterator[Iterator[R]]:
    """Map `items` through `workers` on threads: their results, in order and at most `depth` ahead.

    Each worker takes one item at a time. `name` is the stage in a profile.
    """
    idle: SimpleQueue[Callable[[T], R]] = SimpleQueue()
    for worker in workers:
        idle.put(worker)

    def work(item: T) -> R:
        worker = idle.get()
        try:
            with profiling.stage(name):
                return worker(item)
        finally:
            idle.put(worker)

    def oldest() -> R:
        with profiling.stage(name, waiting=True):
            return pending.popleft().result()

    def results() -> Iterator[R]:
        for item in items:
            pending.append(pool.submit(work, item))
            if len(pending) > depth:
                yield oldest()
        while pending:
            yield oldest()

    pending: deque[Future[R]] = deque()
    pool = thread_pool(len(workers))
    try:
        yield results()
    finally:
        pool.shutdown(cancel_futures=True)


def batched(items: Iterable[T], size: int) -> Iterator[list[T]]:
    """Lists of `size` items; the last may be shorter."""
    remaining = iter(items)
    return iter(lambda: list(islice(remaining, size)), [])


@contextmanager
def prefetch(name: str, items: Iterator[T], batch: int = 1, ahead: int = 3) -> Iterator[Iterator[T]]:
    """Produce `items` on a thread of their own, so many `ahead`. Handing them over in batches costs less."""
    with parallel_map(
        name, [lambda _: list(islice(items, batch))], repeat(None), -(-ahead // batch)
    ) as batches:
        yield chain.from_iterable(takewhile(bool, batches))


def in_flight(started: Iterator[Callable[[], T]], ahead: int) -> Generator[T, None, None]:
    """The results of work that goes on elsewhere, in order. `started` yields what waits for each.

    It is drawn so many `ahead`, on the caller's thread. If it raises, the earlier results still come first.
    """
    pending: deque[Callable[[], T]] = deque()
    while True:
        try:
            pending.append(next(started))
        except Exception as error:
            while pending:
                yield pending.popleft()()
            if isinstance(error, StopIteration):
                return
            raise
        if len(pending) > ahead:
            yield pending.popleft()()
