"""The root of one window's models."""

from contextlib import suppress
from operator import call
from pathlib import Path
from typing import Any

from stabilizer import StabilizerError
from stabilizer.batch.projects.clip import ProjectClip
from stabilizer.batch.projects.file import read_project, write_project
from stabilizer.core.files import reporting_write_errors

from .analysis.scheduler import Analyses
from .bin.clips import ClipBin
from .bin.looks import Looks
from .bin.scanning import can_open
from .bin.sharing import SettingsSharing
from .devices import DeviceSelection
from .editors.camera import CameraEditor
from .editors.cuts import CutEditor
from .editors.framing import FramingEditor
from .editors.keyframes import KeyframeEditor
from .editors.marks import MarkEditor
from .editors.picking import Picker
from .editors.range import RangeEditor
from .editors.style import StyleEditor
from .events import EventBus
from .exporting.choices import ExportChoices
from .exporting.exports import Exports
from .exporting.queue import ExportQueue
from .notices import NoticeBoard
from .preview.pipeline import PreviewPipeline
from .project.autosave import Autosave
from .project.editor import ClipChange, ProjectEditor
from .project.project import Project
from .tasks import Post, Wait
from .timeline.flags import Flags
from .timeline.timecode import Timecode
from .timeline.view import TimelineView
from .viewer.mask_images import MaskImages
from .viewer.picture_state import PictureState
from .viewer.tools import ToolChoice


class Session:
    """Holds a window's models, and keeps the preview and the recovery file in step with the project.

    Only the window's thread may call it or them. `post` brings results from other threads back to that one.
    """

    def __init__(self, post: Post, recovery_file: Path, wait: Wait = call) -> None:
        self.post = post
        self.wait = wait
        self.events = events = EventBus()
        self.notices = notices = NoticeBoard(events)
        self.devices = DeviceSelection(post, events, notices)
        self.editor = editor = ProjectEditor(events, notices, self._follow_project)
        edit_clip = self.edit_clip

        self.analyses = Analyses(post, events, self.devices)
        self.preview = preview = PreviewPipeline(post, events, notices, self.devices, self.analyses)
        self.playhead = preview.playhead
        self.view = TimelineView(events, self.playhead)

        choices = ExportChoices(editor, lambda: self.bin.selected)
        self.bin: ClipBin = ClipBin(
            post, editor, events, notices, self.analyses, lambda: self.queue.items, choices.for_new_clips
        )
        looks = Looks(recovery_file.with_name("looks"), post, events, notices)
        self.sharing = SettingsSharing(
            editor, events, notices, self.playhead, looks, lambda: self.bin.selected
        )

        self.tools = ToolChoice(events, self.playhead)
        self.picture_state = PictureState(events, notices, preview, self.analyses)
        self.keyframes = KeyframeEditor(preview, edit_clip)
        self.style = StyleEditor(preview, edit_clip, events)
        self.range = RangeEditor(preview, edit_clip)
        self.cuts = CutEditor(preview, edit_clip)
        self.flags = Flags(preview, self.cuts)
        self.marks = MarkEditor(preview, edit_clip, events)
        self.mask_images = MaskImages(post, events, self.marks)
        self.framing = FramingEditor(preview, self.keyframes)
        self.camera = CameraEditor(preview, events, notices, edit_clip, editor.withdraw)
        self.picker = Picker(post, notices, preview, self.marks)

        self.queue = ExportQueue(post, events, notices, self.analyses.is_under_way)
        self.exports = Exports(post, events, editor, self.devices, self.queue, choices, self.bin.rows.of)

        self.revealed = ""  # the setting that was last to be brought into view
        self._autosave = Autosave(recovery_file, post, notices)
        events.subscribe(self._share_the_machine, "queue", "playhead")
        events.subscribe(lambda: self.analyses.hurry(self.queue.awaited), "queue")

    @property
    def project(self) -> Project:
        return self.editor.project

    @property
    def clip(self) -> ProjectClip | None:
        """The current clip: the one in the viewer, which the panels edit."""
        return self.editor.clip

    @property
    def timecode(self) -> Timecode:
        """The current clip's. Its `format` gives a time as the timeline shows it."""
        return Timecode.of(self.preview.clip_summary)

    def close(self, *, keep_unsaved: bool = False) -> None:
        """Stop all work and wait for it. With `keep_unsaved`, the recovery file stays."""
        with suppress(StabilizerError):  # it has been told of already, and the workers must still be stopped
            self._autosave.close(keep=self.project if keep_unsaved else None)
        self.sharing.looks.close()
        self.events.emit("closing")
        self.events.unsubscribe_all()
        self.preview.cancel()  # so that they wind down while the export does
        self.analyses.cancel()
        self.queue.close()
        self.exports.close()
        self.analyses.close()
        self.preview.close()
        self.mask_images.close()
        self.picker.close()
        self.bin.close()
        self.devices.close()

    def load(self, path: Path | None) -> None:
        """Replace the project with that in a file, or with an empty one. It shows its first good clip."""
        with self.editor.reporting_errors():
            clips = self.wait(lambda: read_project(path)) if path else ()
            good = (clip for clip in clips if can_open(clip.parts))
            self.editor.open(Project(clips, path), self.wait(lambda: next(good, None)) if clips[1:] else None)

    def recover(self, abandoned: Path, project: Project) -> bool:
        """Open the project from the recovery file of a window that is gone. Returns whether that worked."""
        with self.editor.reporting_errors(), reporting_write_errors(abandoned):
            self._autosave.take_over(abandoned, project)
            self.editor.open(project)
        return self.project is project

    def save(self, path: Path) -> None:
        project, clips = self.project, self.project.clips
        with self.editor.reporting_errors():
            self.wait(lambda: write_project(clips, path))
            project.mark_saved(clips, path)
            self.editor.refresh()

    def edit_clip(self, change: ClipChange, merge_key: str = "") -> None:
        """Replace the current clip with what `change` makes of it. See Project.edit for `merge_key`."""
        self.editor.edit_clip(lambda clip: self.preview.keeping_analysis(clip, change(clip)), merge_key)

    def change_setting(self, name: str, value: Any) -> None:
        """Change a setting or, if it has keyframes, set one at the playhead."""
        merge_key = name if isinstance(value, float) else ""  # a slider sends many
        self.keyframes.change({name: value}, merge_key)

    def reveal(self, name: str) -> None:
        """Have the panels bring a setting's control into view."""
        self.revealed = name
        self.events.emit("reveal")

    def choose_device(self, choice: str | None) -> None:
        self.devices.choice = choice
        self.notices.clear()
        self.analyses.use_new_device()
        self.preview.frames.render()

    def _share_the_machine(self) -> None:
        self.analyses.hold_others(bool(self.queue.running or self.playhead.speed or self.playhead.scrubbing))

    def _follow_project(self, was_chosen: bool) -> None:
        with self.view.changing_to(self.clip):
            self.preview.set_clip(self.clip, retry=was_chosen)
        self.analyses.follow(self.project.clips)
        self._autosave.update(self.project)
