"""The commands that export clips."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Protocol

from stabilizer.batch.exports import VIDEO
from stabilizer.batch.projects.clip import SAME, ProjectClip
from stabilizer.filters import XFade

from ..devices import DeviceSelection
from ..events import EventBus
from ..project.editor import ProjectEditor
from ..tasks import Post
from .choices import ExportChoices
from .command import format_command
from .items import ExportState, QueuedExport
from .outputs import NextOutputs
from .plugins import Plugins
from .queue import ExportQueue
from .request import ExportRequest, renewed


class KnownClip(Protocol):
    """What has been found out about a clip's files."""

    @property
    def work(self) -> float | None:
        """What the time for its export grows with, if that is known."""

    @property
    def obstacle(self) -> str:
        """Why it cannot be read. Empty if it can, or if that is not known yet."""


class Exports:
    """Turns clips into rows of the queue."""

    def __init__(
        self,
        post: Post,
        events: EventBus,
        editor: ProjectEditor,
        devices: DeviceSelection,
        queue: ExportQueue,
        choices: ExportChoices,
        known: Callable[[ProjectClip], KnownClip],
    ) -> None:
        self.overwrite = False  # whether an export may replace a file
        self.choices = choices
        self.next_outputs = NextOutputs(post, events, self._current_request)
        self.plugins = Plugins(post, events)
        self._editor = editor
        self._devices = devices
        self._queue = queue
        self._selected = choices.selected
        self._known = known

    def export(self, clips: Sequence[ProjectClip]) -> None:
        """One that cannot be read gets a row that has failed already."""
        self._queue.add(map(self._item, clips))

    def export_selected(self) -> None:
        self.export(self._selected())

    def export_all(self) -> None:
        self.export(self._editor.project.clips)

    def export_joined(self, transition: str, seconds: float) -> None:
        """Write the selected clips as one video, with the first one's preset."""
        first = (clips := self._selected())[0]
        preset = first.preset if first.format == VIDEO else SAME
        alike = (clip.with_preset(preset) for clip in clips)
        cost = 2 * sum(self._known(clip).work or 0 for clip in clips)  # each is encoded twice
        self._queue.add([QueuedExport(self._request(*alike, transition=XFade(transition, seconds)), cost)])

    def retry(self, items: Iterable[QueuedExport]) -> None:
        """Try exports again, with their clips as those are now. Each keeps its preset."""
        items = [item for item in items if item.can_retry]
        requests = renewed([item.request for item in items], self._editor.project.clips)
        requests = [replace(each, device=self._devices.choice, overwrite=self.overwrite) for each in requests]
        self._queue.retry(dict(zip(items, requests, strict=True)))

    def retry_all(self) -> None:
        self.retry(self._queue.items)

    def command_line(self) -> str:
        """The command that does the same as exporting the current clip."""
        request = self._current_request()
        return format_command(request) if request else ""

    def close(self) -> None:
        self.next_outputs.close()
        self.plugins.close()

    def _item(self, clip: ProjectClip) -> QueuedExport:
        known = self._known(clip)
        state = ExportState.FAILED if known.obstacle else ExportState.WAITING
        return QueuedExport(self._request(clip), known.work, state, error=known.obstacle)

    def _current_request(self) -> ExportRequest | None:
        return self._request(self._editor.clip) if self._editor.clip else None

    def _request(self, *clips: ProjectClip, transition: XFade | None = None) -> ExportRequest:
        project = self._editor.project.clips
        return ExportRequest(clips, project, self._devices.choice, self.overwrite, transition)
