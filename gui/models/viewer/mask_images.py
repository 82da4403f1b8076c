"""Reading the current clip's mask images, for the viewer to show."""

from contextlib import suppress
from pathlib import Path

from stabilizer import StabilizerError
from stabilizer.core.geometry import Array
from stabilizer.preview import read_mask

from ..editors.marks import MarkEditor
from ..events import EventBus
from ..tasks import LatestTaskRunner, Post


class MaskImages:
    """What each mask image marks, read in the background. "masks" tells of a change."""

    def __init__(self, post: Post, events: EventBus, marks: MarkEditor) -> None:
        self.bitmaps: dict[Path, Array] = {}
        self._events = events
        self._marks = marks
        self._paths: set[Path] = set()
        self._runner = LatestTaskRunner("masks", post, lambda _: None)
        events.subscribe(self._follow_marks, "project")

    def close(self) -> None:
        self._runner.close()

    def _follow_marks(self) -> None:
        paths = {mark.shape for mark in self._marks.all if isinstance(mark.shape, Path)}
        if paths != self._paths:
            self._paths = paths
            self._runner.submit(lambda _: _read(paths), self._on_read)

    def _on_read(self, bitmaps: dict[Path, Array]) -> None:
        self.bitmaps = bitmaps
        self._events.emit("masks")


def _read(paths: set[Path]) -> dict[Path, Array]:
    bitmaps = {}
    for path in paths:
        with suppress(StabilizerError):  # planning reports it
            bitmaps[path] = read_mask(path)
    return bitmaps
