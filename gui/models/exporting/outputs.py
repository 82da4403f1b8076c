"""The names that an export would get."""

from collections.abc import Callable
from pathlib import Path

from stabilizer.batch.exports import output_paths
from stabilizer.batch.projects.jobs import export_among

from ..events import EventBus
from ..tasks import LatestTaskRunner, Post
from .request import ExportRequest


def planned_outputs(request: ExportRequest) -> list[Path]:
    """The files that a request for one clip would write now, if that can be told. This looks at files."""
    return output_paths(export_among(request.clips[0], request.project), request.overwrite)


class NextOutputs:
    """The files that the current clip's export would write. They are worked out in the background."""

    def __init__(self, post: Post, events: EventBus, request: Callable[[], ExportRequest | None]) -> None:
        self.paths: list[Path] = []
        self._events = events
        self._request = request
        self._runner = LatestTaskRunner("outputs", post, lambda _: self._show([]))

    def update(self) -> None:
        if request := self._request():
            self._runner.submit(lambda _: planned_outputs(request), self._show)

    def close(self) -> None:
        self._runner.close()

    def _show(self, paths: list[Path]) -> None:
        if paths != self.paths:
            self.paths = paths
            self._events.emit("export")
