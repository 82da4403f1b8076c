"""Editing the open project, and choosing its current clip."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager

from stabilizer import StabilizerError
from stabilizer.batch.projects.clip import ProjectClip

from ..events import EventBus
from ..notices import NoticeBoard
from .project import Project

ClipChange = Callable[[ProjectClip], ProjectClip]


class ProjectEditor:
    """The open project and its current clip. Each edit is one step of the history.

    `on_change` runs before the widgets hear of a change. It is told whether the user chose the current clip.
    """

    def __init__(self, events: EventBus, notices: NoticeBoard, on_change: Callable[[bool], object]) -> None:
        self.project = Project()
        self.clip: ProjectClip | None = None  # the one in the viewer, which the panels edit
        self._events = events
        self._notices = notices
        self._on_change = on_change

    def open(self, project: Project, select: ProjectClip | None = None) -> None:
        self.project = project
        self.refresh(select)

    def edit(self, clips: Sequence[ProjectClip], select: ProjectClip | None = None) -> None:
        """Replace the list of clips, and perhaps choose the current one."""
        self.project.edit(clips)
        self.refresh(select)

    def edit_clips(self, clips: Iterable[ProjectClip], change: ClipChange, merge_key: str = "") -> bool:
        """Replace these clips with what `change` makes of them. See Project.edit for `merge_key`.

        If it raises StabilizerError for any, that is shown, no clip changes, and the result is False.
        """
        keys = {clip.key for clip in clips}
        with self.reporting_errors():
            edited = [change(clip) if clip.key in keys else clip for clip in self.project.clips]
            self.project.edit(edited, merge_key)
            self._clear_error()
            self.refresh()
            return True
        return False

    def edit_clip(self, change: ClipChange, merge_key: str = "") -> None:
        """The same for the current clip."""
        self.edit_clips([self.clip] if self.clip else [], change, merge_key)

    def withdraw(self, name: str, value: object, earlier: object) -> None:
        """Give a setting of the current clip its `earlier` value, if it has this one. A notice stays."""
        if (current := self.clip) and getattr(current.settings, name) == value:
            restored = current.with_settings(**{name: earlier})
            self.project.withdraw([restored if clip is current else clip for clip in self.project.clips])
            self.refresh()

    def begin_drag(self) -> None:
        """Make all edits until `end_drag` one step of undo."""
        self.project.begin_drag()

    def end_drag(self, *, cancel: bool = False) -> None:
        """End the drag, if there is one. With `cancel`, as for Esc, its edits are taken back."""
        before = self.project.clips
        self.project.end_drag(cancel=cancel)
        if self.project.clips is not before:
            self.refresh()

    def undo(self) -> None:
        self._move_in_history(self.project.undo)

    def redo(self) -> None:
        self._move_in_history(self.project.redo)

    def refresh(self, select: ProjectClip | None = None) -> None:
        """Pass a change of the project on. Without `select` the current clip stays, or else the first is."""
        clips, wanted = self.project.clips, select or self.clip
        same_clip = (clip for clip in clips if wanted and clip.key == wanted.key)
        self.clip = next(same_clip, clips[0] if clips else None)
        self._on_change(select is not None)
        self._events.emit("project")

    @contextmanager
    def reporting_errors(self) -> Iterator[None]:
        """Show a StabilizerError as a notice, and have the controls go back to the project's values."""
        try:
            yield
        except StabilizerError as error:
            self._notices.show_error(str(error))
            self._events.emit("project")

    def _clear_error(self) -> None:
        notice = self._notices.current
        if notice and notice.is_error and not notice.clip_is_unreadable:  # no edit mends such a clip
            self._notices.dismiss()

    def _move_in_history(self, move: Callable[[], None]) -> None:
        """Undo or redo. If that changes just one clip, it becomes the current one."""
        before = {id(clip) for clip in self.project.clips}
        move()
        self._clear_error()
        changed = [clip for clip in self.project.clips if id(clip) not in before]
        self.refresh(select=changed[0] if len(changed) == 1 else None)
