"""The commands on the project's list of clips."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from stabilizer.batch.projects.clip import ProjectClip

from ..events import EventBus
from ..notices import NoticeBoard
from ..project_editor import ProjectEditor
from .recordings import find_clips, joined, split


class ClipBin:
    """The project's clips as the bin lists them."""

    def __init__(self, editor: ProjectEditor, events: EventBus, notices: NoticeBoard) -> None:
        self._editor = editor
        self._events = events
        self._notices = notices

    @property
    def clips(self) -> tuple[ProjectClip, ...]:
        return self._editor.project.clips

    @property
    def selected(self) -> tuple[ProjectClip, ...]:
        """The clips that commands act on, in the project's order. The current one is always among them."""
        return (self._editor.clip,) if self._editor.clip else ()

    def add(self, paths: Sequence[Path]) -> None:
        with self._editor.reporting_errors():
            added = find_clips(paths)
            self._editor.edit([*self.clips, *added], select=added[0])

    def remove(self) -> None:
        self._editor.edit([clip for clip in self.clips if clip is not self._editor.clip])

    def move(self, offset: int) -> None:
        clips, index = list(self.clips), self._index()
        clips.insert(max(index + offset, 0), clips.pop(index))
        self._editor.edit(clips)

    def show(self, clip: ProjectClip) -> None:
        """Make a clip the current one."""
        self._editor.refresh(select=clip)

    def show_neighbour(self, offset: int) -> None:
        self.show(self.clips[(self._index() + offset) % len(self.clips)])

    def relink(self, source: Path) -> None:
        """Give the current clip a new source. Other lost clips are looked for in the same folder."""
        index = self._index()
        clips = [clip.relinked_in(source.parent) for clip in self.clips]
        clips[index] = replace(clips[index], source=source)
        self._editor.edit(clips, select=clips[index])

    def take_as_one(self, parts: Sequence[ProjectClip]) -> None:
        """Make these clips one recording, in the first one's place."""
        recording, keys = joined(parts), [clip.key for clip in parts]
        kept = (clip for clip in self.clips if clip.key not in keys[1:])
        self._editor.edit([recording if clip.key == keys[0] else clip for clip in kept], select=recording)

    def split_recording(self) -> None:
        """Make each part of the current clip a clip of its own."""
        clips, index = list(self.clips), self._index()
        clips[index : index + 1] = split(clips[index])
        self._editor.edit(clips, select=clips[index])

    def apply_to_all(self) -> None:
        if current := self._editor.clip:
            self._editor.edit_clips(self.clips, lambda clip: clip.with_choices_of(current))
            self._notices.show_info(
                "Every clip has these settings now. "
                "Each keeps its own range, masks, subjects, keyframes, cuts, position, roll and gyro."
            )

    def _index(self) -> int:
        return next(index for index, clip in enumerate(self.clips) if clip is self._editor.clip)
