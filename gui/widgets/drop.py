"""Files that are dragged onto the window."""

from collections.abc import Sequence
from pathlib import Path

from PyQt6.QtCore import QPoint, QRect, Qt
from PyQt6.QtGui import QDropEvent
from PyQt6.QtWidgets import QLabel, QWidget

from stabilizer.core.sources import is_project

from .kit.builders import TIGHT


class DropHint(QLabel):
    """Covers the place where a drop will land, and says what it will do."""

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self.setObjectName("drop")
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.setWordWrap(True)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.hide()

    def announce(self, paths: Sequence[Path], page: QWidget, bin_pane: QWidget) -> None:
        """Clips go to the bin, and a project takes the whole page."""
        project = next(filter(is_project, paths), None)
        what = paths[0].name or str(paths[0]) if len(paths) == 1 else f"{len(paths)} items"
        self.setText(f"Open the project {project.stem}" if project else f"Add {what} to the bin")
        place = bin_pane if bin_pane.isVisible() and not project else page
        area = QRect(place.mapTo(self.parentWidget(), QPoint()), place.size())
        self.setGeometry(area.adjusted(TIGHT, TIGHT, -TIGHT, -TIGHT))
        self.raise_()
        self.show()


def dropped_paths(event: QDropEvent) -> list[Path]:
    data = event.mimeData()
    return [Path(url.toLocalFile()) for url in data.urls() if url.isLocalFile()] if data else []
