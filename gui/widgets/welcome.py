"""The page that shows while the project has no clips."""

from functools import partial
from pathlib import Path

from PyQt6.QtCore import Qt
from PyQt6.QtGui import QIcon, QShowEvent
from PyQt6.QtWidgets import QFrame, QWidget

from stabilizer.core.sources import PROJECT_SUFFIX

from .commands import Commands
from .kit.builders import (
    GAP,
    STRETCH,
    TIGHT,
    button,
    column,
    container,
    eliding_label,
    label,
    row,
    scaled_font,
    with_role,
)
from .kit.icons import icon
from .kit.menu_bar import without_mnemonics
from .kit.preferences import Preferences

LOGO_SIZE = 64  # pixels
MAX_RECENT = 5


class WelcomePage(QWidget):
    """Invites a clip, a folder or a card, and lists what was opened lately."""

    def __init__(self, commands: Commands, preferences: Preferences, logo: QIcon) -> None:
        super().__init__()
        self._commands = commands
        self._preferences = preferences
        self._open_button = with_role(button("Open clips…", commands.browse), "primary")
        self._recent = container(column())
        self._column = column(self._build_invitation(logo), self._recent)
        self._column.setSpacing(GAP)
        self.setLayout(column(STRETCH, row(STRETCH, self._column, STRETCH), STRETCH))

    def showEvent(self, event: QShowEvent | None) -> None:  # noqa: N802
        """List the recent files afresh, the projects first."""
        paths = sorted(map(Path, self._preferences.recent_files), key=lambda each: not _is_project(each))
        rows = column(label("Recent", role="heading"), *map(self._build_recent, paths[:MAX_RECENT]))
        rows.setSpacing(TIGHT)
        earlier, self._recent = self._recent, container(rows)
        self._column.replaceWidget(earlier, self._recent)
        earlier.hide()
        earlier.deleteLater()
        self._recent.setVisible(bool(paths))
        self._open_button.setFocus()

    def _build_invitation(self, logo: QIcon) -> QWidget:
        picture = label()
        picture.setPixmap(logo.pixmap(LOGO_SIZE))
        title = label("Drop a clip, a folder or a card here", bold=True)
        title.setFont(scaled_font(title, 1.7))
        about = label("Each clip is steadied at once. Your originals are never changed.", role="muted")
        for each in picture, title, about:
            each.setAlignment(Qt.AlignmentFlag.AlignCenter)
        buttons = row(
            STRETCH,
            self._open_button,
            button("Open a folder or card…", self._commands.browse_folder),
            button("Try the sample clip", self._commands.open_sample),
            STRETCH,
        )
        layout = column(picture, title, about, buttons)
        layout.setSpacing(GAP)
        layout.setContentsMargins(4 * GAP, 2 * GAP, 4 * GAP, 2 * GAP)
        frame = QFrame()
        frame.setObjectName("invitation")
        frame.setLayout(layout)
        return frame

    def _build_recent(self, path: Path) -> QWidget:
        metrics = self.fontMetrics()
        width = 32 * metrics.horizontalAdvance("0")
        name = metrics.elidedText(path.name or str(path), Qt.TextElideMode.ElideMiddle, width - 3 * GAP)
        link = button(without_mnemonics(name), partial(self._commands.open, [path]), str(path), path.name)
        link.setObjectName("recent")
        link.setFlat(True)
        link.setFixedWidth(width)
        kind = (
            "file-document-outline" if _is_project(path) else "filmstrip" if path.suffix else "folder-outline"
        )
        link.setIcon(icon(kind))
        folder = eliding_label(str(path.parent), role="muted")
        folder.setElideMode(Qt.TextElideMode.ElideMiddle)
        return container(row(link, folder))


def _is_project(path: Path) -> bool:
    """By its name alone, as its drive may be asleep."""
    return path.suffix.lower() == PROJECT_SUFFIX
