"""A batch on a Dask cluster, whose workers see the clips under the same paths."""

import logging
from collections.abc import Generator, Sequence
from dataclasses import asdict, replace
from itertools import count
from pathlib import Path
from typing import Any

from ..api.settings_file import with_files
from ..core.errors import StabilizerError
from ..pipeline.report import Progress
from .cache import Cache, Recorder
from .connection import connect
from .dry_run import existing_output
from .job import Job, Outcome, failure, run_job
from .local import Watcher
from .worker import throttled

TOPIC = "stabilizer-progress"
WORKER_OPTIONS = "--nthreads 1 --memory-limit 0 --dashboard-address 127.0.0.1:0"
SLOT = "stabilizer-slot"

log = logging.getLogger(__name__)


def run_on_cluster(jobs: Sequence[Job], address: str, watch: Watcher) -> Generator[Outcome, None, None]:
    client = connect(address)
    import distributed

    def submit(number: int) -> Any:
        # That the name is free was settled here. If a worker dies just after taking it, the next one
        # writes it again, or its report and its warnings would be lost.
        job = jobs[number]
        paths: dict[str, Any] = {"source": job.source.absolute(), "destination": job.destination.absolute()}
        settings = with_files(job.settings, Path.absolute)
        sent = replace(job, **paths, settings=settings, overwrite=True, may_skip=False)
        running.add(number)
        recorders[number] = Cache().recorder(job.source, job.settings, job.place)
        return client.submit(_run_remotely, sent, number, topic, pure=False)

    def told(event: tuple[float, tuple[int, dict[str, Any]]]) -> None:
        number, progress = event[1]
        if number in running:  # news may come after the result
            watch(jobs[number], Progress(**progress))

    def ended(number: int, future: Any) -> Outcome | None:
        """None if its workers died. Even a finished result may be lost with one, and be made again."""
        try:
            return _received(jobs[number], future.result(), recorders[number])
        except distributed.KilledWorker:
            return None
        except Exception as error:
            if client.status != "running":
                raise StabilizerError(
                    f"the Dask scheduler at {address} is gone; run it again to go on"
                ) from error
            return failure(jobs[number], f"failed on the cluster: {error}")
        finally:
            running.discard(number)

    recorders: dict[int, Recorder] = {}
    with client:
        topic, futures, suspects, running = f"{TOPIC}-{client.id}", {}, [], set[int]()
        client.subscribe_topic(topic, told)
        if not client.nthreads():
            log.warning(
                "the cluster has no worker yet; start one with: dask worker %s %s", address, WORKER_OPTIONS
            )
        for number, job in enumerate(jobs):
            if outcome := _settled(job):
                yield outcome
            else:
                futures[submit(number)] = number
        for future in distributed.as_completed(list(futures), loop=client.loop):
            if outcome := ended(number := futures.pop(future), future):
                yield outcome
            else:
                suspects.append(number)  # it may only have shared a worker with a clip that crashes
        for number in suspects:
            yield ended(number, submit(number)) or failure(jobs[number], "every worker that took it died")


def _settled(job: Job) -> Outcome | None:
    if output := job.finished():
        return Outcome(job.source, "skipped", output)
    if not job.overwrite and (taken := existing_output(job)):
        return failure(job, f"{taken}: already exists; ask to overwrite it, or choose another name")
    return None


def _received(job: Job, outcome: Outcome, record: Recorder) -> Outcome:
    """With its paths as the user gave them."""
    if not outcome.output:
        cause = outcome.error.removeprefix(f"{outcome.source}: ")
        return failure(job, cause, disk_full=outcome.disk_full)
    # The worker's own cache may be on another machine.
    record(outcome.output, outcome.output)
    paths: dict[str, Any] = {"source": job.source, "output": job.as_given(outcome.output)}
    return replace(outcome, **paths, report=outcome.report and replace(outcome.report, **paths))


def _run_remotely(job: Job, number: int, topic: str) -> Outcome:
    import distributed

    worker = distributed.get_worker()
    task = worker.state.tasks[worker.get_current_task()]

    def tell(progress: Progress) -> None:
        if task.state == "cancelled":  # the client has left, and Dask cannot stop a thread
            progress.cancel()
        worker.log_event(topic, (number, asdict(progress)))

    slot = distributed.get_client().run_on_scheduler(_claim_slot, worker.address)
    return run_job(job, throttled(tell), slot=slot)


def _claim_slot(address: str, dask_scheduler: Any) -> int:
    """The worker's number on its machine, which picks its GPU: the lowest that no other worker there holds.

    It runs on the scheduler, one call at a time. The number is freed when the scheduler forgets the worker.
    """
    workers = dask_scheduler.workers
    worker = workers[address]
    taken = {each.extra.get(SLOT) for each in workers.values() if each.host == worker.host}
    return int(worker.extra.setdefault(SLOT, next(slot for slot in count() if slot not in taken)))
