"""The commands that need Qt beside the session: a dialog or the preferences."""

import time
from collections.abc import Sequence
from pathlib import Path

from PyQt6.QtWidgets import QWidget

from stabilizer.batch.projects.clip import SAMPLE_CLIP
from stabilizer.batch.projects.destinations import is_on_card, videos_folder
from stabilizer.core.sources import PROJECT_SUFFIX, is_project

from ..models.session import Session
from .kit.dialogs import Answer, FileKind, ask, ask_files, ask_folder, ask_save_file, confirm
from .kit.preferences import Preferences
from .kit.theme import apply_theme
from .recovery import Recovery


class Commands:
    """What menus, buttons and the window itself do to open, save and choose. Dialogs belong to `window`."""

    def __init__(
        self, session: Session, preferences: Preferences, recovery: Recovery, window: QWidget
    ) -> None:
        self._session = session
        self._preferences = preferences
        self._recovery = recovery
        self._window = window

    def new_project(self) -> None:
        if self._may_discard_project():
            self._session.load(None)

    def open(self, paths: Sequence[Path]) -> None:
        """Open a project in place of the present one, and add any clips to it."""
        paths = [path.absolute() for path in paths]
        projects = [path for path in paths if is_project(path)]
        if projects and not self._may_discard_project():
            return
        if projects:
            self._session.load(projects[0])
            if self._session.project.path == projects[0]:
                self._preferences.add_recent_file(projects[0])
        if clips := [path for path in paths if path not in projects]:
            self._session.bin.add(clips)
            self._preferences.add_recent_file(clips[0])

    def open_sample(self) -> None:
        self._session.bin.add([SAMPLE_CLIP])

    def browse(self) -> None:
        """Ask for files, and open them."""
        self.open(ask_files(self._window, "Open clips or a project", FileKind.CLIP_OR_PROJECT))

    def browse_folder(self) -> None:
        if folder := ask_folder(self._window, "Open a folder or a card", FileKind.CLIP):
            self.open([folder])

    def can_recover(self) -> bool:
        return self._recovery.has_more

    def recover(self) -> None:
        """Open the unsaved work that another window left, in place of the present project."""
        if self._may_discard_project():
            self._session.notices.dismiss()
            self._recovery.recover(self._session)
            self._session.events.emit("notice")  # the offer may be over

    def save(self) -> bool:
        """Save the project, asking for a name if it has none. Returns whether it was saved."""
        path = self._session.project.path
        return self._save_to(path) if path else self.save_as()

    def save_as(self) -> bool:
        path = ask_save_file(self._window, "Save project", FileKind.PROJECT, self._offered_path())
        return path is not None and self._save_to(path)

    def choose_theme(self, name: str) -> None:
        self._preferences.theme = name
        apply_theme(name)

    def choose_device(self, choice: str | None) -> None:
        self._preferences.device = choice
        self._session.choose_device(choice)

    def may_close(self) -> bool:
        """Whether the window may close. It asks about any unfinished export, then about unsaved work."""
        if count := len(self._session.queue.unfinished):
            one, several = (
                "An export has not finished. Stop it",
                f"{count} exports have not finished. Stop them",
            )
            if not confirm(self._window, f"{one if count == 1 else several} and close?"):
                return False
        return self._may_discard_project()

    def _may_discard_project(self) -> bool:
        if not self._session.project.unsaved:
            return True
        answers = Answer.Save | Answer.Discard | Answer.Cancel
        answer = ask(self._window, "Save the changes to this project?", answers)
        return answer == Answer.Discard or (answer == Answer.Save and self.save())

    def _offered_path(self) -> Path:
        """A shoot is named for its day. The last folder may be a card's, which will be formatted."""
        project, clip = self._session.project, self._session.clip
        if project.path:
            return project.path
        name = (
            clip.source.stem if clip and len(project.clips) == 1 else time.strftime("%Y-%m-%d")
        ) + PROJECT_SUFFIX
        if clip and is_on_card(clip.source):
            return Path(self._preferences.folder(FileKind.PROJECT.name.lower()) or videos_folder(), name)
        return Path(name)

    def _save_to(self, path: Path) -> bool:
        self._session.save(path)
        project = self._session.project
        if is_saved := project.path == path and not project.unsaved:
            self._preferences.add_recent_file(path)
            self._session.notices.show_info(f"Saved {path}")
        return is_saved
