"""Choosing what is written of the selected clips, and where."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from stabilizer import SettingsError
from stabilizer.batch.chapters import are_chapters
from stabilizer.batch.exports import is_folder
from stabilizer.batch.projects.clip import ProjectClip
from stabilizer.settings.schema import accept
from stabilizer.settings.values import Rate

from ..project.editor import ClipChange, ProjectEditor


class ExportChoices:
    """Edits the preset, encoder and destination of all the selected clips, each as one step of undo."""

    def __init__(self, editor: ProjectEditor, selected: Callable[[], Sequence[ProjectClip]]) -> None:
        self.last_folder: Path | None = None  # that was chosen, which a new project begins with
        self.on_folder_chosen: Callable[[Path | None], object] = lambda _: None
        self._editor = editor
        self.selected = selected

    @property
    def preset(self) -> str | None:
        """That of the selected clips, or None if they differ."""
        presets = {clip.preset for clip in self.selected()}
        return presets.pop() if len(presets) == 1 else None

    def choose_preset(self, preset: str) -> None:
        self._edit(lambda clip: clip.with_preset(preset))

    def change_setting(self, name: str, value: Any) -> None:
        self._edit(lambda clip: clip.with_settings(**{name: value}))

    def set_timeline_fps(self, rate: float | None) -> None:
        self._edit(lambda clip: replace(clip, timeline_fps=rate and accept("timeline_fps", Rate(), rate)))

    def set_destination(self, text: str) -> None:
        """Take a folder or a file, or nothing for the default. A relative one counts from that default."""
        path = Path(text).expanduser() if text.startswith("~/") else Path(text)
        is_for_several = len(self.selected()) > 1

        def change(clip: ProjectClip) -> ProjectClip:
            destination = clip.default_folder / path if text else None
            if destination and is_for_several and not is_folder(destination):
                raise SettingsError(f"{path.name} names one file, but several clips need a folder.")
            return replace(clip, destination=destination)

        if self._edit(change) and (not text or (path.is_absolute() and is_folder(path))):
            self.last_folder = path if text else None
            self.on_folder_chosen(self.last_folder)

    def set_one_file(self, one_file: bool) -> None:
        """Choose whether a recording is exported as one file, or as one for each chapter."""

        def change(clip: ProjectClip) -> ProjectClip:
            if clip.later_parts and not (one_file or are_chapters(clip.parts)):
                raise SettingsError(
                    "Only the chapters of a GoPro or DJI camera can each have their own file."
                )
            return clip.with_settings(as_one=one_file) if clip.later_parts else clip

        self._edit(change)

    @property
    def are_alike(self) -> bool:
        """Whether all clips have the same preset and folder. A file's name is for its clip alone."""
        clips = self._editor.project.clips
        folders = [each for each in {clip.destination for clip in clips} if not each or is_folder(each)]
        return len({clip.preset for clip in clips}) <= 1 and len(folders) <= 1

    def give_to_all(self, model: ProjectClip) -> bool:
        """Give every clip this one's preset, folder and encoder. Returns whether that worked."""
        return self._editor.edit_clips(self._editor.project.clips, lambda clip: clip.exported_like(model))

    def for_new_clips(self) -> ClipChange:
        """What gives an added clip the preset and the folder that all of the project's clips have, if any."""
        clips = self._editor.project.clips
        presets = {clip.preset for clip in clips}
        folders = {clip.destination for clip in clips} or {self.last_folder}
        preset = presets.pop() if len(presets) == 1 else None
        folder = folders.pop() if len(folders) == 1 else None
        folder = folder if folder and is_folder(folder) else None
        if not clips:
            self._editor.project.first_folder = folder

        def change(clip: ProjectClip) -> ProjectClip:
            clip = replace(clip, destination=folder) if folder else clip
            return clip.with_preset(preset) if preset else clip

        return change

    def _edit(self, change: ClipChange) -> bool:
        return self._editor.edit_clips(self.selected(), change)
