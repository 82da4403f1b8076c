"""Giving freed memory back. glibc keeps it, so the encoder's would come on top of analysis's."""

import ctypes
import os
import sys

M_ARENA_MAX = -8  # from malloc.h


def share_heaps() -> None:
    """Each of a decoder's threads would get a heap of its own, and no trim frees the top of those.

    It holds for the whole process, so the library leaves it to whoever owns that.
    """
    if "MALLOC_ARENA_MAX" not in os.environ:
        _call_glibc("mallopt", M_ARENA_MAX, 2)


def trim_heap() -> None:
    _call_glibc("malloc_trim", 0)


def _call_glibc(name: str, *arguments: int) -> None:
    if sys.platform == "linux" and (function := getattr(ctypes.CDLL(None), name, None)):
        function(*arguments)
