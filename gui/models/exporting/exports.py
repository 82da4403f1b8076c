"""The commands that export clips."""

from collections.abc import Sequence

from stabilizer import SettingsError
from stabilizer.batch.chapters import are_chapters
from stabilizer.batch.exports import export_clip, export_joined
from stabilizer.batch.projects.clip import ProjectClip
from stabilizer.filters import XFade

from ..devices import DeviceSelection
from ..formatting import format_command
from ..project_editor import ProjectEditor
from .queue import ExportQueue, QueuedExport


class Exports:
    """Turns clips into rows of the queue."""

    def __init__(self, editor: ProjectEditor, devices: DeviceSelection, queue: ExportQueue) -> None:
        self._editor = editor
        self._devices = devices
        self._queue = queue
        self.overwrite = False  # whether an export may replace a file

    def export(self, clips: Sequence[ProjectClip]) -> None:
        for clip in clips:
            arguments = clip.export_job(), self._devices.choice, self.overwrite
            self._queue.add(QueuedExport(clip.name, (clip,), export_clip, arguments))

    def export_all(self) -> None:
        self.export(self._editor.project.clips)

    def export_joined(self, transition: str, seconds: float) -> None:
        clips = self._editor.project.clips
        jobs = tuple(clip.export_job() for clip in clips)
        arguments = jobs, XFade(transition, seconds), self._devices.choice, self.overwrite
        self._queue.add(QueuedExport(f"{len(jobs)} clips, joined", clips, export_joined, arguments))

    def set_one_file(self, one_file: bool) -> None:
        """Choose whether a recording is exported as one file, or as one for each chapter."""

        def change(clip: ProjectClip) -> ProjectClip:
            if not (one_file or are_chapters(clip.parts)):
                raise SettingsError(
                    "Only the chapters of a GoPro or DJI camera can each have their own file."
                )
            return clip.with_settings(as_one=one_file)

        self._editor.edit_clip(change)

    def command_line(self) -> str:
        """The command that does the same as exporting the current clip."""
        clip = self._editor.clip
        return format_command(clip, self._devices.choice, overwrite=self.overwrite) if clip else ""
