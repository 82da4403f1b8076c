"""Calling functions on a Dask cluster's workers: both ends of a task, with its progress and its errors."""

import logging
import threading
import time
from collections.abc import Callable, Collection
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import nullcontext, suppress
from dataclasses import asdict
from itertools import count
from math import inf
from typing import TYPE_CHECKING, Any, NamedTuple
from uuid import uuid4
from weakref import WeakValueDictionary

from ..core import profiling
from ..core.errors import StabilizerError, error_message
from ..core.memory import BUDGET_SHARE, budget_bytes, claimed_bytes
from ..pipeline.report import Progress, ProgressCallback, throttled
from ..process import allow_heap_trimming
from .broadcast import forget_removed
from .job import Job, WorkersDiedError
from .profile_snapshot import ProfileSnapshot
from .running import note_failure

if TYPE_CHECKING:
    import distributed

PROGRESS_TOPIC = "stabilizer-progress"
SLOT_KEY = "stabilizer-slot"  # in what the scheduler holds about each worker
WORKER_OPTIONS = "--nthreads 1 --memory-limit 0 --dashboard-address 127.0.0.1:0"  # see docs/cluster.md
POLL_SECONDS, CENSUS_SECONDS = 0.1, 1.0
# Whole clips come last, and fill the time in which a long one is fitted, planned or joined.
PIECE_RANK, SIZING_RANK = 1, 2
TASKS_EACH = 2  # of a long clip's pieces, for each thread of the cluster: one runs, and one waits

Work = Callable[..., Any]  # it takes a job, its own arguments, a ProgressCallback and the worker's slot

log = logging.getLogger(__name__)


class Reply(NamedTuple):
    """What a task sends back."""

    worker: str  # its address
    value: Any = None
    error: StabilizerError | None = None
    profile: ProfileSnapshot | None = None


class Task(Future[Reply]):
    """The client's handle on a task. `about` names its work in an error message.

    Its reply is fetched as soon as there is one, so that it is not lost with its worker.
    """

    def __init__(
        self, sent: "distributed.Future[Reply]", about: str, on_progress: ProgressCallback | None
    ) -> None:
        super().__init__()
        self._about, self.on_progress = about, on_progress
        self._sent = [sent]  # until it is dropped
        sent.add_done_callback(self._fetch)

    def drop(self) -> None:
        """Let Dask forget it. If it is running, it stops at its next report of progress."""
        with suppress(IndexError):
            self._sent.pop().release()

    def _fetch(self, sent: "distributed.Future[Reply]") -> None:
        import distributed

        if not self._sent:
            return
        try:
            reply = sent.result()
        except distributed.KilledWorker:
            reply = Reply("", error=WorkersDiedError(f"every worker that took {self._about} died"))
        except Exception as error:
            reply = Reply("", error=StabilizerError(f"failed on the cluster: {error}"))
        self.drop()
        self.set_result(reply)


class Tasks:
    """The tasks of a client of the scheduler at `address`. Any thread may submit them and wait for them."""

    def __init__(self, client: "distributed.Client", address: str) -> None:
        self._client, self._address = client, address
        self._topic = f"{PROGRESS_TOPIC}-{client.id}"
        self._numbers = count()
        self._tasks: WeakValueDictionary[int, Task] = WeakValueDictionary()  # by their numbers
        self._stopped = threading.Event()
        self._workers: dict[str, int] | None = None
        self._asked = -inf  # when the scheduler was asked for those
        client.subscribe_topic(self._topic, self._on_event)

    def workers(self) -> dict[str, int]:
        """The threads of each worker, by its address, as of a moment ago. It warns if there is none."""
        self.check_running()
        if time.monotonic() > self._asked + CENSUS_SECONDS:
            self._asked, before = time.monotonic(), self._workers
            with suppress(OSError, RuntimeError):  # `check_running` will soon find the scheduler gone
                self._workers = self._client.nthreads()
            if self._workers == {} and before != {}:
                advice = "the cluster has no worker %s; start one with: dask worker %s %s"
                log.warning(advice, "left" if before else "yet", self._address, WORKER_OPTIONS)
        return self._workers or {}

    def threads(self) -> int:
        """How many tasks can run at once, when there is a worker."""
        return sum(self.workers().values()) or 1

    def submit(
        self,
        work: Work,
        job: Job,
        *arguments: object,
        rank: int = 0,
        about: str = "it",
        on_progress: ProgressCallback | None = None,
        prefer: Collection[str] = (),
    ) -> Task:
        """Have a worker call `work`, if possible one of those in `prefer`. The highest `rank` goes first."""
        self.check_running()
        number = next(self._numbers)
        future = self._client.submit(
            _run_on_worker,
            _Call(work, job, arguments, self._topic if on_progress else None, number),
            key=f"{work.__name__.strip('_')}-{uuid4().hex}",
            priority=rank + 1 / (number + 2),
            workers=[*prefer] or None,
            allow_other_workers=bool(prefer),
        )
        self._tasks[number] = task = Task(future, about, on_progress)
        return task

    def result(self, task: Task) -> Any:
        """Wait for a task's value, or raise its error. Its profile is added to this thread's."""
        try:
            self.wait([task])
        finally:
            task.drop()
        _, value, error, used = task.result()
        if used and (profile := profiling.active.get()):
            used.add_to(profile)
        if error:
            raise error
        return value

    def wait(self, tasks: Collection[Task], meanwhile: Callable[[], object] = lambda: None) -> set[Task]:
        """Those of `tasks` that have ended, once one has. It calls `meanwhile` now and then."""
        while not wait(tasks, POLL_SECONDS, FIRST_COMPLETED).done:
            self.check_running()
            meanwhile()
        return {each for each in tasks if each.done()}

    def stop(self) -> None:
        """Unwind each thread that waits or submits, as Ctrl-C would."""
        self._stopped.set()

    def check_running(self) -> None:
        if self._stopped.is_set():
            raise KeyboardInterrupt
        if self._client.status != "running":
            raise StabilizerError(f"the Dask scheduler at {self._address} is gone; run it again to go on")

    def _on_event(self, event: tuple[float, tuple[int, dict[str, Any]]]) -> None:
        _timestamp, (number, progress) = event
        task = self._tasks.get(number)
        if task and task.on_progress and not task.done():  # progress may arrive after that
            with suppress(KeyboardInterrupt, StabilizerError):  # whoever waits for it will stop too
                task.on_progress(Progress(**progress))


class _Call:
    """A task's one argument. Dask would search a tuple or a dataclass, and rebuild it."""

    def __init__(
        self, work: Work, job: Job, arguments: tuple[object, ...], topic: str | None, number: int
    ) -> None:
        self.work, self.job, self.arguments, self.topic, self.number = work, job, arguments, topic, number


def _run_on_worker(call: _Call) -> Reply:
    import distributed

    allow_heap_trimming()
    forget_removed()
    worker = distributed.get_worker()
    task = worker.state.tasks[worker.get_current_task()]

    def publish(progress: Progress) -> None:
        # Dask cannot stop a thread. A cancellation would remove the segments that a next run can use.
        if task.state == "cancelled":
            raise StabilizerError("is no longer wanted")
        if call.topic:
            worker.log_event(call.topic, (call.number, asdict(progress)))

    slot, share = distributed.get_client().run_on_scheduler(_place_on_machine, worker.address)
    budget = worker_budget(call.job.settings.memory_budget, share, worker.memory_manager.memory_limit)
    reply = Reply(worker.address)
    with profiling.profiling() if call.job.profiled else nullcontext() as profile:
        try:
            value = call.work(call.job.with_budget(budget), *call.arguments, throttled(publish), slot)
            reply = reply._replace(value=value)
        except Exception as error:
            note_failure(call.job, error)
            # A new one, since its cause may not pickle.
            kind = type(error) if isinstance(error, StabilizerError) else StabilizerError
            reply = reply._replace(error=kind(error_message(error)))
    return reply._replace(profile=ProfileSnapshot.of(profile)) if profile else reply


def worker_budget(megabytes: int | None, share: float, limit: int | None) -> int:
    """The bytes for all of a worker's threads: its `share` of the machine's budget, within Dask's `limit`.

    Dask holds a worker's tasks back at 80% of that limit, and ends it at 95%.
    """
    import psutil

    budget = share * budget_bytes(megabytes)
    if limit:
        budget = min(budget, BUDGET_SHARE * (limit - psutil.Process().memory_info().rss + claimed_bytes()))
    return max(int(budget), 0)


def _place_on_machine(address: str, dask_scheduler: Any) -> tuple[int, float]:
    """A worker's slot, and its share of the threads of its machine's workers."""
    worker, workers = dask_scheduler.workers[address], dask_scheduler.workers.values()
    threads = sum(each.nthreads for each in workers if each.host == worker.host)
    return claim_slot(address, dask_scheduler), worker.nthreads / threads


def claim_slot(address: str, dask_scheduler: Any) -> int:
    """A worker's number on its machine, which picks its GPU: the lowest that no other worker there holds.

    It runs on the scheduler, one call at a time. The number is freed when the scheduler forgets the worker.
    """
    workers = dask_scheduler.workers
    worker = workers[address]
    taken = {each.extra.get(SLOT_KEY) for each in workers.values() if each.host == worker.host}
    lowest_free = next(slot for slot in count() if slot not in taken)
    return int(worker.extra.setdefault(SLOT_KEY, lowest_free))
