"""The heap is tuned and trimmed in our own processes, and never in a caller's."""

import os
import platform
import subprocess
import sys

import pytest

from stabilizer.batch.worker import Worker

pytestmark = pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="the arenas are glibc's")

LIST_ARENAS = """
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


@pytest.mark.parametrize(("environment", "expected"), [({}, 2), ({"MALLOC_ARENA_MAX": "4"}, 4)])
def test_the_commands_threads_share_two_arenas_unless_the_user_chose(environment, expected, capfd):
    script = f"import stabilizer.cli as cli; cli.run = lambda _: exec({LIST_ARENAS!r}, {{}}); cli.main()"
    subprocess.run([sys.executable, "-c", script], env=os.environ | environment, check=True)
    assert capfd.readouterr().err.count("Arena ") == expected


def list_arenas(_progress):
    exec(LIST_ARENAS, {})


def test_a_workers_do_too(capfd):
    worker = Worker()
    worker.submit(list_arenas)
    assert not worker.receive().error
    worker.close()
    assert capfd.readouterr().err.count("Arena ") == 2


@pytest.mark.parametrize(
    ("entry_point", "expected"),
    [
        ("cli.main()", ["mallopt", "malloc_trim"]),
        ("import stabilizer.cli as cli; cli.gui_main()", ["mallopt", "malloc_trim"]),
        ("import stabilizer.api.rendering; process.trim_heap()", []),
    ],
    ids=["command", "window", "library"],
)
def test_only_an_entry_point_lets_the_heap_be_trimmed(entry_point, expected):
    script = (
        "from stabilizer import cli, process; process._call_glibc = lambda name, *_: print(name);"
        f"cli.run = lambda _: process.trim_heap(); {entry_point}"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split() == expected
