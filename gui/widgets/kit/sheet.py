"""A window to read in, beside the main one."""

from PyQt6.QtCore import QSize, Qt
from PyQt6.QtWidgets import QDialog, QPushButton, QWidget

from .builders import MARGIN, STRETCH, button, column, row

SCREEN_SHARE = 0.9  # the most that a window takes at first


class Sheet(QDialog):
    """Its content over a row of buttons, of which the last closes it. `size` is in characters and lines.

    It blocks nothing, and is deleted when it closes.
    """

    def __init__(
        self, parent: QWidget, title: str, content: QWidget, *buttons: QWidget, size: tuple[int, int] = (0, 0)
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        layout = column(content, row(STRETCH, *buttons, button("Close", self.close)))
        layout.setContentsMargins(MARGIN, MARGIN, MARGIN, MARGIN)
        self.setLayout(layout)
        for each in self.findChildren(QPushButton):
            each.setAutoDefault(False)  # or Enter in a search would press one
        metrics = self.fontMetrics()
        if all(size):
            wanted = QSize(size[0] * metrics.horizontalAdvance("0"), size[1] * metrics.height())
            self.resize(fitting_screen(parent, wanted))


def fitting_screen(widget: QWidget, size: QSize) -> QSize:
    """A size, made smaller if it leaves no room for a title bar on the widget's screen."""
    screen = widget.screen()
    return size.boundedTo(screen.availableSize() * SCREEN_SHARE) if screen else size
