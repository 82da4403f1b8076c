"""Finding the unsaved work of windows that did not close."""

import secrets
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from PyQt6.QtCore import QLockFile

from stabilizer import StabilizerError
from stabilizer.core.sources import PROJECT_SUFFIX

from ..models.project.autosave import read_recovery_file
from ..models.project.project import Project
from ..models.session import Session


class Recovery:
    """A state folder's recovery files. Each has a lock, which shows that its window is alive."""

    def __init__(self, folder: Path) -> None:
        self.file = folder / f"unsaved-{secrets.token_hex(8)}{PROJECT_SUFFIX}"  # this window's
        self.lock = _lock_for(self.file)
        self.lock.tryLock(0)
        self.has_more = False  # whether work was left over at the last look
        self._folder = folder

    def recover(self, session: Session, wanted: Sequence[Path] = ()) -> list[Path]:
        """Open the latest work that was left; if files are `wanted`, only work on one of those.

        Returns those of them that are still to be opened.
        """
        found, self.has_more = None, False
        for path in self._abandoned():
            try:
                project = session.wait(partial(read_recovery_file, path))
            except StabilizerError as error:
                self._set_aside(path, session, str(error))
                continue
            if not found and (not wanted or any(map(project.holds, wanted))):
                found = project if session.recover(path, project) else None
            else:
                self.has_more = True
        if found:
            shown = next((clip for clip in found.clips if {*clip.parts} & {*wanted}), None)
            session.editor.refresh(select=shown)
        self._tell(session, found)
        # A folder is looked through again, as it may be another card by now.
        return [path for path in wanted if not (found and found.holds(path)) or path.is_dir()]

    def _tell(self, session: Session, found: Project | None) -> None:
        back = "The window did not close properly last time. Your unsaved work is back. " * bool(found)
        more = "Unsaved work from another window is waiting." * self.has_more
        if text := (back + more).strip():
            session.notices.show_info(text)

    def _abandoned(self) -> Iterator[Path]:
        """The files whose windows are gone, the latest first. Each is locked while it is looked at."""
        paths = {each.with_suffix(PROJECT_SUFFIX) for each in self._folder.glob("unsaved-*.*")} - {self.file}
        for path in sorted(paths, key=_modified_at, reverse=True):
            if (lock := _lock_for(path)).tryLock(0):
                try:
                    if path.exists():  # or only a lock was left, which goes now
                        yield path
                finally:
                    lock.unlock()

    def _set_aside(self, path: Path, session: Session, error: str) -> None:
        """Keep a file that cannot be read, since a person may be able to mend it."""
        kept = path
        with suppress(OSError):
            kept = path.replace(path.with_name(path.name.replace("unsaved", "damaged", 1)))
        reason = error.removeprefix(f"{path}: ")
        session.notices.show_error(f"Unsaved work could not be brought back, and is kept as {kept}: {reason}")


def _lock_for(recovery_file: Path) -> QLockFile:
    lock = QLockFile(str(recovery_file.with_suffix(".lock")))
    lock.setStaleLockTime(0)  # only the death of its process makes it stale
    return lock


def _modified_at(path: Path) -> float:
    with suppress(OSError):
        return path.stat().st_mtime
    return 0
