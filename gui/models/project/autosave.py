"""Keeping unsaved work in a recovery file, so that it outlives a crash."""

import json
import time
from contextlib import suppress
from pathlib import Path

from stabilizer.batch.projects.file import project_text, read_project
from stabilizer.core.files import write_text

from ..notices import NoticeBoard
from ..tasks import PAINT_TIME, LatestTaskRunner, Post
from .project import Clips, Project

_ORIGIN = "# Unsaved changes to "  # begins the first line, if the project has a file of its own
Work = tuple[Clips, Path | None]


class Autosave:
    """One window's recovery file. It is a project file, and exists only while no other holds the clips."""

    def __init__(self, path: Path, post: Post, notices: NoticeBoard) -> None:
        self._path = path
        self._work: Work | None = None
        self._notices = notices
        self._runner = LatestTaskRunner("recovery", post, self._on_failed)

    def update(self, project: Project) -> None:
        """Write or remove the file in the background."""
        if (work := _work_in(project)) != self._work:
            self._work = work
            self._runner.submit(lambda _: self._store_soon(work))

    def take_over(self, abandoned: Path, project: Project) -> None:
        """Make the file that another window left, which holds this project, this one's."""
        self._runner.wait()  # or a removal that is still to come could hit it
        abandoned.replace(self._path)
        self._work = _work_in(project)

    def close(self, keep: Project | None) -> None:
        """Remove the file, unless there is a project to `keep` and it has unsaved work."""
        self._runner.close()
        self._store(_work_in(keep) if keep else None)

    def _store_soon(self, work: Work | None) -> None:
        time.sleep(PAINT_TIME)
        self._store(work)

    def _store(self, work: Work | None) -> None:
        if work is None:
            with suppress(OSError):  # a read-only folder refuses even if there is no such file
                self._path.unlink()
        else:
            clips, origin = work
            heading = f"{_ORIGIN}{json.dumps(str(origin))}\n" if origin else ""
            write_text(self._path, heading + project_text(clips, self._path), overwrite=True)

    def _on_failed(self, error: str) -> None:
        self._notices.show_error(f"Unsaved work would not outlive a crash: {error}")


def read_recovery_file(path: Path) -> Project:
    """The project in one, under the name that it had. Raises SettingsError."""
    clips, origin = read_project(path), None
    with suppress(OSError, ValueError, TypeError), path.open(encoding="utf-8") as file:
        origin = Path(json.loads(file.readline().removeprefix(_ORIGIN)))
    return Project(clips, origin, is_saved=False)


def _work_in(project: Project) -> Work | None:
    """A bin that was only filled counts, although closing does not ask about one. A lone clip does not."""
    has_work = (not project.path and len(project.clips) > 1) or project.unsaved
    return (project.clips, project.path) if has_work else None
