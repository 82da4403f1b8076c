import os
import platform
import subprocess
import sys

import pytest

from stabilizer.batch.worker import Worker

pytestmark = pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="the heaps are glibc's")

LIST_HEAPS = """
import ctypes, threading
together = threading.Barrier(6)
threads = [threading.Thread(target=lambda: (bytearray(9999), together.wait())) for _ in range(6)]
for step in ("start", "join"):
    for thread in threads:
        getattr(thread, step)()
ctypes.CDLL(None).malloc_stats()
"""


@pytest.fixture(autouse=True)
def nothing_chosen(monkeypatch):
    monkeypatch.delenv("MALLOC_ARENA_MAX", raising=False)
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")


@pytest.mark.parametrize(("asked", "expected"), [({}, 2), ({"MALLOC_ARENA_MAX": "4"}, 4)])
def test_the_commands_threads_share_two_heaps_unless_the_user_chose(asked, expected, capfd):
    script = f"import stabilizer.cli as cli; cli.run = lambda _: exec({LIST_HEAPS!r}, {{}}); cli.main()"
    subprocess.run([sys.executable, "-c", script], env=os.environ | asked, check=True)
    assert capfd.readouterr().err.count("Arena ") == expected


def list_heaps(_progress):
    exec(LIST_HEAPS, {})


def test_a_workers_do_too(capfd):
    worker = Worker()
    worker.start(list_heaps)
    assert not worker.receive().error
    worker.close()
    assert capfd.readouterr().err.count("Arena ") == 2
