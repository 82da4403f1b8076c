"""File locks, and asking the operating system whether a file is in use."""

import ctypes
import errno
import os
import sys
from contextlib import suppress
from pathlib import Path

_GENERIC_WRITE, _DELETE, _OPEN_EXISTING = 0x40000000, 0x10000, 3
_INVALID_HANDLE, _SHARING_VIOLATION = -1, 32


def try_lock(descriptor: int) -> bool:
    """Lock an open file until it is closed or its process dies. False if another holds the lock."""
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError as error:  # any other error is a network drive that has no locks
        return error.errno not in (errno.EAGAIN, errno.EACCES)
    return True


def unlock_and_remove(descriptor: int, path: Path) -> None:
    """Close and delete a lock file, in the order that is safe here.

    Windows removes no open file. Elsewhere, a closed one might already be locked by its next owner.
    """
    if sys.platform == "win32":
        os.close(descriptor)
    with suppress(OSError):
        path.unlink()
    if sys.platform != "win32":
        os.close(descriptor)


def check_not_in_use(path: Path) -> None:
    """Raise OSError for a file that Windows would refuse to replace: one that is open, or read-only."""
    if sys.platform == "win32":
        kernel = ctypes.WinDLL("kernel32", use_last_error=True)
        kernel.CreateFileW.restype = ctypes.c_ssize_t
        # With no sharing, this fails while any program has the file open.
        handle = kernel.CreateFileW(str(path), _GENERIC_WRITE | _DELETE, 0, None, _OPEN_EXISTING, 0, None)
        if handle != _INVALID_HANDLE:
            kernel.CloseHandle(ctypes.c_ssize_t(handle))
        elif (code := ctypes.get_last_error()) == _SHARING_VIOLATION:
            raise OSError(errno.EBUSY, "another program has it open; close it there, or choose another name")
        else:
            raise ctypes.WinError(code)
