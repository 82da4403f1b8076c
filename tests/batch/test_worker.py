import signal
import subprocess
import sys
import threading
from multiprocessing.process import BaseProcess
from pathlib import Path
from types import SimpleNamespace

import pytest

from stabilizer import Progress
from stabilizer.batch import worker
from stabilizer.core.files import atomic_write
from tests.batch.helpers import ROOT


def write_for_ever(path, progress):
    with atomic_write(path, overwrite=False):
        while True:
            progress(Progress(stage="render", done=1, total=None))


def test_on_windows_a_cancelled_worker_removes_its_part(monkeypatch):
    monkeypatch.setattr(worker, "sys", SimpleNamespace(platform="win32"))
    monkeypatch.setattr(BaseProcess, "terminate", BaseProcess.kill)  # TerminateProcess runs no clean-up
    monkeypatch.setattr(worker, "GRACE_PERIOD", 120)  # however busy the machine is
    writer = worker.Worker()
    writer.submit(write_for_ever, Path("out.mp4"))
    assert isinstance(writer.receive(), Progress)
    assert [*Path().glob("*.part")]
    writer.close()
    assert [*Path().iterdir()] == []


def hang(progress):
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTERM])
    worker.GRACE_PERIOD = 0.1
    progress(Progress(stage="render", done=1, total=None))
    threading.Event().wait()


@pytest.mark.slow
def test_a_worker_that_hangs_does_not_outlive_a_parent_that_is_killed():
    script = (
        f"import os; from {__name__} import hang, worker; hung = worker.Worker(); hung.submit(hang);"
        "print(hung.receive().stage, flush=True); os.kill(os.getpid(), 9)"
    )
    # This waits for the end of the output, which the worker shares.
    done = subprocess.run([sys.executable, "-c", script], cwd=ROOT, capture_output=True, timeout=120)
    assert (done.stdout, done.stderr) == (b"render\n", b"")
