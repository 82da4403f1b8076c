"""Telling whether a clip's files have changed, without reading all of them."""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from ...core.errors import CancelledError, SourceError, StabilizerError
from ..numbering import files_of

SAMPLE = 1 << 14  # bytes


def fingerprint(path: Path) -> str:
    """A digest of the size, date, first, middle and last bytes of a file, or of each numbered image in turn.

    Inodes and change times are left out: remounting a card or tagging a file alters those.
    Raises OSError if a file is missing.
    """
    digest = hashlib.sha256()
    for each in (files := files_of(path)):
        facts = each.stat()
        digest.update(ascii((each.name * (files != [path]), facts.st_size, facts.st_mtime_ns)).encode())
        if each.is_file():  # opening a pipe would wait for ever
            with each.open("rb", buffering=0) as file:
                for start in (0, facts.st_size // 2, max(facts.st_size - SAMPLE, 0)):
                    file.seek(start)
                    digest.update(file.read(SAMPLE))
    return digest.hexdigest()


@contextmanager
def watching(*sources: Path) -> Iterator[Callable[[], None]]:
    """Yield a check that raises SourceError if a source has changed since the block began.

    Enter it before opening the sources, and call the check before keeping a result. If the block fails
    after a source has changed, the change is reported as the cause.
    """
    before = {source: _stamp_if_readable(source) for source in sources}

    def check() -> None:
        for source, known in before.items():
            if _stamp_if_readable(source) != known:
                raise SourceError(
                    f"{source}: changed while it was being read; if it is being copied, wait and try again"
                )

    try:
        yield check
    except StabilizerError as error:
        if not isinstance(error, CancelledError):
            check()
        raise


def _stamp_if_readable(path: Path) -> str | None:
    try:
        return fingerprint(path)
    except (OSError, ValueError):  # opening the clip says what is wrong
        return None
