"""Profiling: the time in each stage, in waiting for another, and in each kernel."""

import threading
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass


@dataclass
class KernelUse:
    """The totals of one kernel."""

    launches: int = 0
    seconds: float = 0.0
    bytes: int = 0  # of the planes that it was given: the least that it can have moved


class Profile:
    """The times that are collected inside a `profiling` block, in seconds."""

    def __init__(self) -> None:
        self.seconds = 0.0
        self.busy: dict[str, float] = defaultdict(float)
        self.waits: dict[tuple[str, str], float] = defaultdict(float)  # by who waited, and for whom
        self.kernels: dict[str, KernelUse] = defaultdict(KernelUse)
        self.lock = threading.Lock()


active: ContextVar[Profile | None] = ContextVar("profile", default=None)
_stage: ContextVar[str | None] = ContextVar("stage", default=None)


@contextmanager
def profiling() -> Iterator[Profile]:
    """Profile all stages and kernels that run in the block."""
    profile, start = Profile(), time.perf_counter()
    token = active.set(profile)
    try:
        yield profile
    finally:
        active.reset(token)
        profile.seconds = time.perf_counter() - start


@contextmanager
def stage(name: str, *, waiting: bool = False) -> Iterator[None]:
    """Count the block as this stage's work or, if `waiting`, as a wait for it."""
    if (profile := active.get()) is None:
        yield
        return
    outer, token, start = _stage.get(), _stage.set(name), time.perf_counter()
    try:
        yield
    finally:
        _stage.reset(token)
        seconds = time.perf_counter() - start
        with profile.lock:
            if outer:
                profile.busy[outer] -= seconds
            if waiting:
                profile.waits[outer or "caller", name] += seconds
            else:
                profile.busy[name] += seconds
