"""Detecting that a clip's files have changed, without reading all of them."""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from ...core.errors import CancelledError, SourceError, StabilizerError
from ...core.sources import Source, parts_of
from ..numbering import files_of

SAMPLE_SIZE = 1 << 14  # bytes that are read at each place in a file


def file_state(path: Path) -> tuple[int, ...]:
    """A file's device, inode, size, and modification and change times in nanoseconds.

    It reads no content, and is for comparing within one run; `fingerprint` is for storing.
    Raises OSError if the file is missing.
    """
    stat = path.stat()
    return stat.st_dev, stat.st_ino, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns


def file_states(paths: list[Path]) -> tuple[tuple[int, ...], ...]:
    """The `file_state` of each file. It is empty if one has gone."""
    try:
        return tuple(map(file_state, paths))
    except OSError:
        return ()


def fingerprint(path: Path) -> str:
    """A digest of the size, date, first, middle and last bytes of a file, or of each numbered image in turn.

    Inodes and change times are left out: remounting a card or tagging a file alters those.
    Raises OSError if a file is missing.
    """
    digest = hashlib.sha256()
    files = files_of(path)
    is_sequence = files != [path]
    for each in files:
        stat = each.stat()
        digest.update(ascii((each.name if is_sequence else "", stat.st_size, stat.st_mtime_ns)).encode())
        if each.is_file():  # opening a pipe would wait for ever
            with each.open("rb", buffering=0) as file:
                for start in (0, stat.st_size // 2, max(stat.st_size - SAMPLE_SIZE, 0)):
                    file.seek(start)
                    digest.update(file.read(SAMPLE_SIZE))
    return digest.hexdigest()


@contextmanager
def watch_for_changes(*sources: Source) -> Iterator[Callable[[], None]]:
    """Yield a check that raises SourceError if a source has changed since the block began.

    Enter it before opening the sources, and call the check before keeping a result. If the block fails
    after a source has changed, the change is reported as the cause.
    """
    before = {part: _fingerprint_if_readable(part) for source in sources for part in parts_of(source)}

    def check() -> None:
        for source, known in before.items():
            if (now := _fingerprint_if_readable(source)) is None and known:
                raise SourceError(f"{source}: went away while it was being read")
            if now != known:
                raise SourceError(
                    f"{source}: changed while it was being read; if it is being copied, wait and try again"
                )

    try:
        yield check
    except StabilizerError as error:
        if not isinstance(error, CancelledError):
            check()
        raise


def _fingerprint_if_readable(path: Path) -> str | None:
    try:
        return fingerprint(path)
    except (OSError, ValueError):  # opening the clip says what is wrong
        return None
