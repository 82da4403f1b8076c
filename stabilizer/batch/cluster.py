"""Running a batch on a Dask cluster, whose workers see the clips under the same absolute paths."""

import logging
from collections.abc import Generator, Sequence
from dataclasses import asdict, replace
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..api.settings_file import with_files
from ..core.errors import StabilizerError
from ..pipeline.report import Progress
from ..process import allow_heap_trimming
from .cache import OutputRecord
from .connection import connect
from .job import Job, JobProgressCallback, Outcome, run_job
from .queue import JobQueue
from .worker import throttled

if TYPE_CHECKING:
    from distributed import Client, Future

PROGRESS_TOPIC = "stabilizer-progress"
SLOT_KEY = "stabilizer-slot"  # in what the scheduler holds about each worker
WORKER_OPTIONS = "--nthreads 1 --memory-limit 0 --dashboard-address 127.0.0.1:0"  # see docs/cluster.md

log = logging.getLogger(__name__)


def run_on_cluster(
    jobs: Sequence[Job], address: str, on_progress: JobProgressCallback
) -> Generator[Outcome, None, None]:
    """Yield each job's outcome as it ends. Closing the generator stops the rest."""
    with connect(address) as client:
        yield from _ClusterBatch(jobs, client, address, on_progress).run()


class _ClusterBatch:
    """The client's side of a batch on a cluster. Messages name a job by a number."""

    def __init__(
        self, jobs: Sequence[Job], client: "Client", address: str, on_progress: JobProgressCallback
    ) -> None:
        self._queue = JobQueue(jobs)
        self._jobs: dict[int, Job] = {}  # that have been sent, and have not ended
        self._numbers = count()
        self._client = client
        self._address = address
        self._on_progress = on_progress
        self._topic = f"{PROGRESS_TOPIC}-{client.id}"
        # The jobs that are running. They are recorded here, as a worker's cache may be on another machine.
        self._records: dict[int, OutputRecord] = {}

    def run(self) -> Generator[Outcome, None, None]:
        import distributed

        self._client.subscribe_topic(self._topic, self._on_event)
        if not self._client.nthreads():
            advice = "the cluster has no worker yet; start one with: dask worker %s %s"
            log.warning(advice, self._address, WORKER_OPTIONS)

        indices: dict[Any, int] = {}  # by their futures
        running = distributed.as_completed(loop=self._client.loop)
        killed: list[int] = []
        while self._queue or indices or killed:
            if self._queue:
                if isinstance(taken := self._queue.take(check_name=True), Job):
                    self._jobs[index := next(self._numbers)] = taken
                    indices[future := self._submit(index)] = index
                    running.add(future)
                else:
                    yield taken
            elif indices:
                index = indices.pop(future := next(running))
                if outcome := self._collect(index, future):
                    yield from self._queue.settle(self._jobs.pop(index), outcome)
                else:
                    killed.append(index)
            else:  # each is tried once more by itself: it may have shared a worker with a clip that crashes
                index = killed.pop(0)
                outcome = self._collect(index, self._submit(index))
                job = self._jobs.pop(index)
                yield from self._queue.settle(
                    job, outcome or Outcome.failed(job, "every worker that took it died")
                )

    def _submit(self, index: int) -> Any:
        """Send a job to the scheduler, and return its Future."""
        job = self._jobs[index]
        self._records[index] = job.output_record()
        return self._client.submit(_run_on_worker, _for_worker(job), index, self._topic, pure=False)

    def _collect(self, index: int, future: "Future[Outcome]") -> Outcome | None:
        """Wait for a job's outcome. Returns None if Dask gave the job up because its workers died.

        Even a finished result may be lost with its worker, and is then made again.
        """
        import distributed

        job = self._jobs[index]
        try:
            outcome = future.result()
            if outcome.output:
                self._records[index].save(outcome.output, outcome.output)
            return _with_users_paths(outcome, job)
        except distributed.KilledWorker:
            return None
        except Exception as error:
            if self._client.status != "running":
                raise StabilizerError(
                    f"the Dask scheduler at {self._address} is gone; run it again to go on"
                ) from error
            return Outcome.failed(job, f"failed on the cluster: {error}")
        finally:
            del self._records[index]

    def _on_event(self, event: tuple[float, tuple[int, dict[str, Any]]]) -> None:
        _timestamp, (index, progress) = event
        if job := self._jobs.get(index):  # progress may arrive after the result
            self._on_progress(job, Progress(**progress))


def _for_worker(job: Job) -> Job:
    """The job with absolute paths, and set to write its output whatever it finds there.

    The client has checked that the name is free. If a worker dies just after taking it, the next one must
    write the output again, or its report and its warnings would be lost.
    """
    return replace(
        job,
        source=job.source.absolute(),
        parts=tuple(each.absolute() for each in job.parts),
        split_from=tuple(each.absolute() for each in job.split_from),
        destination=job.destination.absolute(),
        settings=with_files(job.settings, Path.absolute),
        overwrite=True,
        may_skip=False,
    )


def _with_users_paths(outcome: Outcome, job: Job) -> Outcome:
    """A worker's outcome, with its absolute paths spelt as they are in `job`."""
    if outcome.plan:
        return outcome
    if not outcome.output:
        failure = Outcome.failed(job, outcome.cause, disk_full=outcome.disk_full)
        return replace(failure, blames_source=outcome.blames_source)
    output = job.display_path(outcome.output)
    report = outcome.report and replace(outcome.report, source=job.source, output=output, parts=job.parts)
    return replace(outcome, source=job.source, output=output, report=report, parts=job.parts)


def _run_on_worker(job: Job, index: int, topic: str) -> Outcome:
    """The Dask task: it does a job, and publishes its progress under `topic`."""
    import distributed

    allow_heap_trimming()
    worker = distributed.get_worker()
    task = worker.state.tasks[worker.get_current_task()]

    def publish(progress: Progress) -> None:
        if task.state == "cancelled":  # the client has left, and Dask cannot stop a thread
            progress.cancel()
        worker.log_event(topic, (index, asdict(progress)))

    slot = distributed.get_client().run_on_scheduler(claim_slot, worker.address)
    return run_job(job, throttled(publish), slot=slot)


def claim_slot(address: str, dask_scheduler: Any) -> int:
    """A worker's number on its machine, which picks its GPU: the lowest that no other worker there holds.

    It runs on the scheduler, one call at a time. The number is freed when the scheduler forgets the worker.
    """
    workers = dask_scheduler.workers
    worker = workers[address]
    taken = {each.extra.get(SLOT_KEY) for each in workers.values() if each.host == worker.host}
    lowest_free = next(slot for slot in count() if slot not in taken)
    return int(worker.extra.setdefault(SLOT_KEY, lowest_free))
