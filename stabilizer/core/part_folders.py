"""The hidden `.part` folders in which outputs are made.

An output has one such folder, beside it. Whoever holds the lock file in that folder is the output's only
writer. The system releases the lock of a process that dies, so what it left can be told from work in hand.
"""

import hashlib
import os
import secrets
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from .locks import try_lock, unlock_and_remove

PARTS, LOCK = ".stabilizer-*.part", "lock"
ATTEMPTS = 5
# Seconds without a write. Some network drives do not show one machine's locks to another.
ABANDONED_AFTER = 3600


@contextmanager
def claim_part_folder(output: Path) -> Iterator[Path]:
    """Yield a free name in the output's part folder, which is removed afterwards.

    Raises BlockingIOError if another run has the folder.
    """
    digest = hashlib.sha256(os.fsencode(os.path.normcase(output.name))).hexdigest()[:12]
    with _locked(part := output.with_name(PARTS.replace("*", digest))):
        _empty(part)
        yield part / f"{os.getpid()}-{secrets.token_hex(4)}.part"


def discard_abandoned(folder: Path) -> None:
    """Remove what killed runs left in a folder long ago."""
    for part in folder.glob(PARTS):
        with suppress(OSError):
            if max(each.lstat().st_ctime for each in (part, *part.glob("*"))) < time.time() - ABANDONED_AFTER:
                _discard(part)


def discard_parts(folder: Path, process: int) -> None:
    """Remove what a process that has died was writing in a folder."""
    for written in [*folder.glob(f"{PARTS}/{process}-*")]:
        with suppress(OSError):
            _discard(written.parent)


def _discard(part: Path) -> None:
    if part.is_file():
        part.unlink()
    with _locked(part):
        pass


@contextmanager
def _locked(part: Path) -> Iterator[None]:
    """Hold a part folder for the block, and remove it afterwards."""
    try:
        descriptor = _lock(part)
        try:
            yield
        finally:
            _empty(part)
            unlock_and_remove(descriptor, part / LOCK)
    finally:
        with suppress(OSError):  # another run's lock is in it
            part.rmdir()


def _lock(part: Path) -> int:
    """Make a part folder and lock it. Returns the lock file's descriptor."""
    for attempts_left in reversed(range(ATTEMPTS)):  # its last owner may be removing the folder just now
        with suppress(FileExistsError):
            part.mkdir()
        if part.is_symlink():  # emptying it would harm what it points to
            raise FileExistsError(0, f"{part.name} is in the way")
        try:
            descriptor = os.open(part / LOCK, os.O_RDWR | os.O_CREAT, 0o666)
        except FileNotFoundError:
            if attempts_left:
                continue
            raise
        held = try_lock(descriptor)
        with suppress(FileNotFoundError):
            if held and os.path.samestat(os.fstat(descriptor), (part / LOCK).stat()):
                return descriptor
        os.close(descriptor)
        if not held:
            break
    raise BlockingIOError(0, "another run is writing it")


def _empty(part: Path) -> None:
    for path in [each for each in part.glob("*") if each.name != LOCK]:
        with suppress(OSError):
            shutil.rmtree(path) if path.is_dir() else path.unlink()
