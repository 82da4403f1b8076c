"""Kernel caches on a full disk. The command's tests of its process cover a read-only one."""

import errno
import os
import shutil
from types import SimpleNamespace

import pyopencl.cache
import pyopencl.characterize

from stabilizer.opencl import caches
from stabilizer.opencl.discovery import candidates


def test_if_every_disk_is_full_caching_is_off_and_the_advice_says_why(tmp_path, monkeypatch):
    monkeypatch.setattr(os, "environ", {"XDG_CACHE_HOME": str(tmp_path)})
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=0))
    assert caches.pocl_problem().startswith(f"{tmp_path}/pocl is on a full disk")
    assert caches.pyopencl_environment() == {"PYOPENCL_NO_CACHE": "1"}


def test_a_program_is_built_when_its_binary_cannot_be_cached(monkeypatch):
    attempts = []

    def full_disk(*_, **__):
        attempts.append(1)
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.delenv("PYOPENCL_CACHE_FAILURE_FATAL", raising=False)
    monkeypatch.setattr(pyopencl, "_PYOPENCL_NO_CACHE", False)
    monkeypatch.setattr(pyopencl.characterize, "has_src_build_cache", lambda _: False)
    monkeypatch.setattr(pyopencl.cache, "_create_built_program_from_source_cached", full_disk)
    candidates()[0].open()
    assert attempts
    assert "PYOPENCL_CACHE_FAILURE_FATAL" not in os.environ
