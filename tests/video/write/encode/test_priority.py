"""SVT-AV1's real-time priority is undone. A stand-in for the scheduler lets any user test that."""

import os
import subprocess
import sys
import threading
from contextlib import contextmanager, suppress

import psutil
import pytest

from stabilizer import Settings, stabilize
from stabilizer.video.write.encode import encoder
from stabilizer.video.write.encode.priority import restoring_priority
from tests.media import make_clip, small_pictures

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux's priorities are restored")

NORMAL, HOST_AUDIO, SVT_AV1 = (0, 0), (1, 10), (1, 99)  # a policy, where 1 is SCHED_FIFO, and a priority


class FakeScheduler:
    """The scheduling of the process's threads, kept in a table and never applied."""

    def __init__(self):
        self._table = {}
        self._threads = []
        self._stop = threading.Event()

    def get(self, thread=0):
        return self._table.get(thread or threading.get_native_id(), NORMAL)

    def set(self, scheduling, thread=0):
        self._table[thread or threading.get_native_id()] = scheduling

    def start_thread(self, scheduling):
        thread = threading.Thread(target=self._stop.wait)
        thread.start()
        self._threads.append(thread)
        self.set(scheduling, thread.native_id)
        return thread.native_id

    def stop_threads(self):
        self._stop.set()
        for thread in self._threads:
            thread.join()


def thread_ids():
    return {thread.id for thread in psutil.Process().threads()}


@pytest.fixture
def scheduler(monkeypatch):
    fake = FakeScheduler()
    monkeypatch.setattr(os, "sched_getscheduler", lambda thread: fake.get(thread)[0])
    monkeypatch.setattr(os, "sched_getparam", lambda thread: os.sched_param(fake.get(thread)[1]))
    monkeypatch.setattr(
        os,
        "sched_setscheduler",
        lambda thread, policy, param: fake.set((policy, param.sched_priority), thread),
    )
    yield fake
    fake.stop_threads()


@pytest.mark.parametrize("original", [NORMAL, HOST_AUDIO])
def test_the_caller_and_the_encoders_threads_are_restored(original, scheduler):
    scheduler.set(original)
    with restoring_priority():
        scheduler.set(SVT_AV1)
        worker = scheduler.start_thread(SVT_AV1)
    assert scheduler.get() == scheduler.get(worker) == original


def test_the_hosts_real_time_threads_are_left_alone(scheduler):
    existing = scheduler.start_thread(SVT_AV1)
    with restoring_priority():
        scheduler.set(SVT_AV1)
        started_meanwhile = scheduler.start_thread(HOST_AUDIO)
    assert (scheduler.get(existing), scheduler.get(started_meanwhile)) == (SVT_AV1, HOST_AUDIO)


def test_an_encoder_that_fails_to_open_is_undone_too(scheduler):
    def fail_to_open():
        scheduler.set(SVT_AV1)
        raise ValueError("refused")

    with pytest.raises(ValueError, match="refused"), restoring_priority():
        fail_to_open()
    assert scheduler.get() == NORMAL


def test_av1_is_opened_under_the_guard_for_trials_and_for_the_output(tmp_path, monkeypatch):
    """The guard must be around the very call that starts SVT-AV1's threads."""
    source = make_clip(tmp_path / "in.mkv", small_pictures(), codec="libsvtav1")
    started = []

    @contextmanager
    def watched_guard():
        before = thread_ids()
        with restoring_priority():
            yield
        started.append(bool(thread_ids() - before))

    monkeypatch.setattr(encoder, "restoring_priority", watched_guard)
    stabilize(source, settings=Settings(crf=30))
    assert started == [True]
    stabilize(source, overwrite=True)
    assert len(started) > 2
    assert all(started)


def test_av1_leaves_no_thread_at_real_time_priority(tmp_path):
    """With the real scheduler, where this user may raise a priority at all."""
    raise_priority = "import os; os.sched_setscheduler(0, os.SCHED_FIFO, os.sched_param(99)); os._exit(0)"
    if subprocess.run([sys.executable, "-S", "-c", raise_priority], capture_output=True).returncode:
        pytest.skip("SVT-AV1 cannot take a real-time priority here")
    usual, seen = os.sched_getscheduler(0), set()

    def record_policies(_):
        for thread in thread_ids():
            with suppress(ProcessLookupError):
                seen.add(os.sched_getscheduler(thread))

    settings = Settings(codec="av1", preset="ultrafast")
    stabilize(make_clip(tmp_path / "in.mp4"), settings=settings, progress=record_policies)
    assert seen == {usual}
