"""The commands that need Qt beside the session: a dialog, the clipboard or the preferences."""

from collections.abc import Sequence
from pathlib import Path

from PyQt6.QtCore import Qt
from PyQt6.QtWidgets import (
    QAbstractSpinBox,
    QComboBox,
    QFileDialog,
    QLineEdit,
    QMessageBox,
    QWidget,
)

from stabilizer import __version__
from stabilizer.batch.projects.clip import SAMPLE_CLIP
from stabilizer.core.sources import PROJECT_SUFFIX, is_project

from ..models.session import Session
from .kit.preferences import Preferences
from .kit.theme import apply_theme

Answer = QMessageBox.StandardButton


class Commands:
    """What menus, buttons and the window itself do to open, save, export and choose.

    Dialogs belong to `window`. The focus goes to `viewer` when it must leave an input.
    """

    def __init__(self, session: Session, preferences: Preferences, window: QWidget, viewer: QWidget) -> None:
        self._session = session
        self._preferences = preferences
        self._window = window
        self._viewer = viewer

    def new_project(self) -> None:
        if self._may_discard_project():
            self._session.load(None)

    def open(self, paths: Sequence[Path]) -> None:
        """Open a project in place of the present one, and add any clips to it."""
        paths = [path.absolute() for path in paths]
        projects = [path for path in paths if is_project(path)]
        if projects and self._may_discard_project():
            self._session.load(projects[0])
        if clips := [path for path in paths if path not in projects]:
            self._session.bin.add(clips)
        self._preferences.add_recent_files(paths)

    def open_sample(self) -> None:
        self.open([SAMPLE_CLIP])

    def browse(self) -> None:
        """Ask for files, and open them."""
        recent = self._preferences.recent_files
        folder = str(Path(recent[0]).parent) if recent else ""
        names, _ = QFileDialog.getOpenFileNames(self._window, "Open clips or a project", folder)
        self.open([Path(name) for name in names])

    def save(self) -> bool:
        """Save the project, asking for a name if it has none. Returns whether it was saved."""
        path = self._session.project.path
        return self._save_to(path) if path else self.save_as()

    def save_as(self) -> bool:
        path = self._ask_project_path()
        return path is not None and self._save_to(path)

    def choose_theme(self, name: str) -> None:
        self._preferences.theme = name
        apply_theme(name)

    def choose_device(self, choice: str | None) -> None:
        self._preferences.device = choice
        self._session.choose_device(choice)

    def show_about(self) -> None:
        self._ask(f"Stabilizer {__version__}\nSteadier video, with no gyro data.", Answer.Ok)

    def finish_typing(self) -> None:
        """Take the focus from a text input, so that a value still being typed counts."""
        if isinstance(self._window.focusWidget(), QLineEdit | QAbstractSpinBox | QComboBox):
            self._viewer.setFocus()

    def may_close(self) -> bool:
        """Whether the window may close. It asks about any unfinished export, then about unsaved work."""
        if self._session.queue.unfinished and not self._confirm(
            "An export has not finished. Stop it and close?"
        ):
            return False
        return self._may_discard_project()

    def _may_discard_project(self) -> bool:
        if not self._session.project.unsaved:
            return True
        answer = self._ask("Save the changes to this project?", Answer.Save | Answer.Discard | Answer.Cancel)
        return answer == Answer.Discard or (answer == Answer.Save and self.save())

    def _ask_project_path(self) -> Path | None:
        clip = self._session.clip
        named_after = clip.source if clip else Path("project")
        offered = self._session.project.path or named_after.with_suffix(PROJECT_SUFFIX)
        name, _ = QFileDialog.getSaveFileName(
            self._window, "Save project", str(offered), f"Projects (*{PROJECT_SUFFIX})"
        )
        if not name:
            return None
        if Path(name).suffix.lower() == PROJECT_SUFFIX:
            return Path(name)
        path = Path(name + PROJECT_SUFFIX)  # the dialog did not ask about replacing this one
        return path if not path.exists() or self._confirm(f"Replace {path.name}?") else None

    def _save_to(self, path: Path) -> bool:
        self._session.save(path)
        self._preferences.add_recent_files([path])
        project = self._session.project
        return project.path == path and not project.unsaved

    def _confirm(self, question: str) -> bool:
        return self._ask(question, Answer.Yes | Answer.No) == Answer.Yes

    def _ask(self, text: str, answers: Answer) -> int:
        box = QMessageBox(QMessageBox.Icon.NoIcon, "Stabilizer", text, answers, self._window)
        box.setTextFormat(Qt.TextFormat.PlainText)
        return box.exec()
