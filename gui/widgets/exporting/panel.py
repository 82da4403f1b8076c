"""The Export tab."""

from PyQt6.QtGui import QShowEvent
from PyQt6.QtWidgets import QWidget

from stabilizer.batch.exports import VIDEO
from stabilizer.batch.projects.clip import DECLARATIONS

from ...models.session import Session
from ..controls.group import Group
from ..kit.builders import STRETCH, action_button, column, row
from ..kit.menu_bar import Menus
from .destination import Destination
from .joining import Joining
from .presets import PresetChoices
from .settings import GROUPS, ExportSettings

EXPORT_SETTINGS = "purpose", *(name for names in GROUPS.values() for name in names)


class ExportPanel(QWidget):
    """What to write of the selected clips and where, over the settings that few will need."""

    def __init__(self, session: Session, menus: Menus) -> None:
        super().__init__()
        self._session = session
        self._running = session.queue.running
        self._parts = presets, destination, settings, joining = (
            PresetChoices(session), Destination(session), ExportSettings(session), Joining(session),
        )  # fmt: skip
        self._joining = Group("Join clips", joining)
        groups = column(settings, self._joining)
        groups.setSpacing(0)
        command = row(action_button(menus.actions["Copy as command"], with_text=True), STRETCH)
        self.setLayout(column(presets, destination, groups, command, STRETCH))
        session.events.subscribe(self._follow_project, "project", "selection")
        session.events.subscribe(self._follow_queue, "queue")
        session.events.subscribe(self._refresh, "export")

    @property
    def is_default(self) -> bool:
        """Its controls cannot say, as they are refreshed only while they show."""
        clip, names = self._session.clip, DECLARATIONS.keys() & EXPORT_SETTINGS
        return not clip or (
            clip.format == VIDEO
            and all(getattr(clip.settings, name) == DECLARATIONS[name].default for name in names)
        )

    def showEvent(self, event: QShowEvent | None) -> None:  # noqa: N802
        self._follow_project()

    def _follow_project(self) -> None:
        if self.isVisible():
            self._session.exports.next_outputs.update()
            self._refresh()

    def _follow_queue(self) -> None:
        """An export that has ended may have taken the name."""
        if self._running is not self._session.queue.running:
            self._running = self._session.queue.running
            self._follow_project()

    def _refresh(self) -> None:
        self._joining.setVisible(len(self._session.project.clips) > 1)
        for part in self._parts:
            part.refresh()
