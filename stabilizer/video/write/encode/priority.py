"""Undoing the real-time priority that SVT-AV1 takes when it runs as root, as in most containers."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


@contextmanager
def keeping_priority() -> Iterator[None]:
    """Opening it raises its threads and its caller's for good, and all else on the machine then starves."""
    if sys.platform != "linux":
        yield
        return
    policy, priority = os.sched_getscheduler(0), os.sched_getparam(0)
    try:
        yield
    finally:
        if os.sched_getscheduler(0) != policy:
            for thread in (int(each.name) for each in Path("/proc/self/task").iterdir()):
                with suppress(ProcessLookupError):
                    if os.sched_getscheduler(thread) == os.SCHED_FIFO:
                        os.sched_setscheduler(thread, policy, priority)
