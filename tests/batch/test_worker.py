from multiprocessing.process import BaseProcess
from pathlib import Path
from types import SimpleNamespace

from stabilizer import Progress
from stabilizer.batch import worker
from stabilizer.core.files import atomic_write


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
