"""The library is a guest: importing and calling it leaves the caller's process as it was."""

import json
import os
import subprocess
import sys
from importlib import metadata

import pytest

from tests.media import make_clip, small_pictures

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(sys.platform != "linux", reason="it reads the C library's state"),
]

CALLER = """
import ctypes, json, os, signal, sys
from itertools import takewhile

import numpy

libc = ctypes.CDLL(None)

def c_handler(number):
    action = (ctypes.c_size_t * 32)()
    libc.sigaction(number, None, action)
    return action[0]

def state():
    environ = ctypes.POINTER(ctypes.c_char_p).in_dll(libc, "environ")
    return {
        "os.environ": dict(os.environ),
        "C environ": sorted(map(os.fsdecode, takewhile(bool, environ))),
        "nice": os.nice(0),
        "policy": os.sched_getscheduler(0),
        "blocked signals": sorted(signal.pthread_sigmask(signal.SIG_BLOCK, [])),
        "Python's handlers": {each.name: repr(signal.getsignal(each)) for each in signal.Signals},
        # PoCL needs its own for SIGFPE.
        "C handlers": {each.name: c_handler(each) for each in signal.Signals if each != signal.SIGFPE},
    }

signal.signal(signal.SIGUSR1, lambda *_: None)
before = state()

import stabilizer

stabilizer.stabilize("in.mp4", "out.mp4", settings=stabilizer.Settings(post="unsharp", codec=sys.argv[1]))

from stabilizer.filters import Sobel
from stabilizer.opencl.discovery import candidates

for each in candidates():
    Sobel().apply(numpy.zeros((8, 8), numpy.uint8), device=each.number)
print(json.dumps([before, state(), [each.name for each in candidates()]]))
"""


@pytest.mark.parametrize(("codec", "has_cache"), [("av1", True), ("h264", False)])
def test_the_callers_process_is_left_as_it_was(codec, has_cache, tmp_path):
    clip = make_clip(tmp_path / "in.mp4", small_pictures(frames=6))
    # Only what says where to find runtimes and caches.
    kept = ("PATH", "HOME", "XDG_CACHE_HOME", "LD_LIBRARY_PATH", "OCL_ICD_VENDORS", "STABILIZER_CACHE")
    environment = {name: os.environ[name] for name in kept if name in os.environ}
    if not has_cache:
        environment["XDG_CACHE_HOME"] = str(clip)  # a file, so no folder can be made in it
    printed = subprocess.check_output([sys.executable, "-c", CALLER, codec], cwd=tmp_path, env=environment)
    before, after, devices = json.loads(printed)
    for name in before:
        assert after[name] == before[name], name
    if any(metadata.distributions(name="intel-opencl-rt")):
        assert any("Intel(R) OpenCL" in name for name in devices)
