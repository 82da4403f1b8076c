"""A batch on this machine."""

import logging
from collections import deque
from collections.abc import Callable, Generator, Sequence
from functools import partial
from multiprocessing.connection import wait

from ..core.part_folders import discard_parts
from ..pipeline.report import Progress
from .job import Job, Outcome, failure, run_job
from .worker import Done, Note, Work, Worker

Watcher = Callable[[Job, Progress], object]


def run_locally(
    jobs: Sequence[Job], count: int, watch: Watcher, work: Work = run_job
) -> Generator[Outcome, None, None]:
    """Yield each outcome as it comes. Closing the generator stops the rest."""
    waiting, workers, busy = deque(jobs), dict[int, Worker](), dict[int, Job]()
    try:
        while waiting or busy:
            for slot in (each for each in range(count) if each not in busy):
                while waiting and (output := waiting[0].finished()):
                    yield Outcome(waiting.popleft().source, "skipped", output)
                if waiting:
                    if slot in workers and not workers[slot].alive:  # no fault of the next clip's
                        workers.pop(slot).close()
                    workers[slot], busy[slot] = workers.get(slot) or Worker(), waiting.popleft()
                    workers[slot].start(partial(work, slot=slot), busy[slot])
            ready = wait([workers[slot].connection for slot in busy]) if busy else []
            for slot in [each for each in busy if workers[each].connection in ready]:
                match workers[slot].receive():
                    case Progress() as progress:
                        watch(busy[slot], progress)
                    case Note(text):
                        logging.getLogger(__name__).warning("%s", text)
                    case Done(outcome, error, crashed):
                        job = busy.pop(slot)
                        if crashed:
                            _tidy(job, workers.pop(slot))
                        yield outcome or failure(job, error)
    finally:
        for worker in workers.values():
            worker.interrupt()
        for worker in workers.values():
            worker.close()
        for slot, job in busy.items():  # in case it had to be killed
            _tidy(job, workers[slot])


def _tidy(job: Job, worker: Worker) -> None:
    discard_parts(job.destination if job.stem else job.destination.parent, worker.pid)
