"""Undoing the real-time priority that SVT-AV1 takes when it runs as root, as in most containers."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


@contextmanager
def restoring_priority() -> Iterator[None]:
    """Undo a change that the block makes to the scheduling of the calling thread, and of threads it starts.

    Opening SVT-AV1 raises its caller and its workers for good, and all else on the machine then starves.
    The host program's own real-time threads are left alone.
    """
    if sys.platform != "linux":
        yield
        return

    def scheduling(thread: int) -> tuple[int, os.sched_param]:
        return os.sched_getscheduler(thread), os.sched_getparam(thread)

    caller = 0  # as the scheduler's calls name it
    original = scheduling(caller)
    existing_threads = _thread_ids()
    try:
        yield
    finally:
        raised = scheduling(caller)
        if raised != original:
            os.sched_setscheduler(caller, *original)
            for thread in _thread_ids() - existing_threads:
                with suppress(ProcessLookupError):  # it has ended since
                    if scheduling(thread) == raised:  # any other was started by the host in the meantime
                        os.sched_setscheduler(thread, *original)


def _thread_ids() -> set[int]:
    """The kernel's identifiers of the process's threads. There are none where /proc is not mounted."""
    with suppress(OSError):
        return {int(each.name) for each in Path("/proc/self/task").iterdir()}
    return set()
