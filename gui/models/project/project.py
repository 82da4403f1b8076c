"""The list of clips being worked on, with its undo history."""

import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from stabilizer.batch.projects.clip import ProjectClip

Clips = tuple[ProjectClip, ...]
MERGE_INTERVAL = 1.0  # seconds within which changes to one control are undone together
_UNEDITED = ProjectClip(Path())


class Project:
    """The clips, their earlier and later states, and the file that they were read from or saved to."""

    def __init__(self, clips: Clips = (), path: Path | None = None, *, is_saved: bool = True) -> None:
        self.clips = clips
        self.path = path
        self.first_folder: Path | None = None  # a destination that it began with, which is no edit
        self.undo_stack: list[Clips] = []
        self.redo_stack: list[Clips] = []
        self._saved_clips = clips if is_saved else None
        self._merge_key = ""
        self._edited_at = 0.0
        self._before_drag: tuple[Clips, list[Clips], list[Clips]] | None = None  # with both stacks

    @property
    def unsaved(self) -> bool:
        """Whether closing would lose work. Without a file, clips that were only opened do not count."""
        if self.path:
            return self.clips != self._saved_clips
        unedited = _UNEDITED, replace(_UNEDITED, destination=self.first_folder)
        return any(
            replace(clip, source=_UNEDITED.source, later_parts=()) not in unedited for clip in self.clips
        )

    def holds(self, path: Path) -> bool:
        """Whether a path is the project's file, one of its clips, or a folder with one."""
        return path == self.path or any(
            part.is_relative_to(path) for clip in self.clips for part in clip.parts
        )

    def edit(self, clips: Sequence[ProjectClip], merge_key: str = "") -> None:
        """Replace the clips. Edits that follow closely with one `merge_key` undo as one."""
        if [(clip, clip.key) for clip in clips] == [(clip, clip.key) for clip in self.clips]:
            return
        now = time.monotonic()
        merges = merge_key and merge_key == self._merge_key and now < self._edited_at + MERGE_INTERVAL
        if self._before_drag:
            self.undo_stack[:] = [*self._before_drag[1], self._before_drag[0]]
        elif not merges:
            self.undo_stack.append(self.clips)
        self.redo_stack.clear()
        self.clips = tuple(clips)
        self._merge_key = merge_key
        self._edited_at = now

    def begin_drag(self) -> None:
        """Make all edits until `end_drag` one step of undo, however long that takes."""
        self._before_drag = self.clips, [*self.undo_stack], [*self.redo_stack]

    def end_drag(self, *, cancel: bool = False) -> None:
        """A drag that is cancelled, or that ends where it began, leaves no trace in the history."""
        if self._before_drag and (cancel or self.clips == self._before_drag[0]):
            self.clips, self.undo_stack, self.redo_stack = self._before_drag
        self._before_drag, self._merge_key = None, ""

    def undo(self) -> None:
        self._restore(self.undo_stack, self.redo_stack)

    def redo(self) -> None:
        self._restore(self.redo_stack, self.undo_stack)

    def withdraw(self, clips: Sequence[ProjectClip]) -> None:
        """Replace the clips, to take an edit back. If it was the latest, the history forgets it too."""
        if self.undo_stack and self.undo_stack[-1] == tuple(clips):
            self.undo_stack.pop()
        self.clips, self._merge_key = tuple(clips), ""

    def mark_saved(self, clips: Clips, path: Path) -> None:
        """Note that this state of the clips is now in this file."""
        self.path = path
        self._saved_clips = clips

    def _restore(self, source: list[Clips], opposite: list[Clips]) -> None:
        self._before_drag = None
        if source:
            opposite.append(self.clips)
            self.clips = source.pop()
            self._merge_key = ""
