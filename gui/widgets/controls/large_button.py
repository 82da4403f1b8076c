"""The button for one of a few main choices."""

from PyQt6.QtCore import QSize, Qt
from PyQt6.QtWidgets import QPushButton

from ..kit.builders import MARGIN, TIGHT, column, eliding_label, tooltip
from ..kit.icons import icon


class LargeButton(QPushButton):
    """An icon, a title and a line under it. Only its owner ticks it."""

    def __init__(self, icon_name: str, title: str, line: str, help: str = "") -> None:
        super().__init__()
        height = self.fontMetrics().height()
        self.setCheckable(True)
        self.setAccessibleName(title)
        self.setAccessibleDescription(help or line)
        self.setToolTip(help and tooltip(help))
        self.setIcon(icon(icon_name))
        self.setIconSize(QSize(side := round(1.6 * height), side))
        self.setStyleSheet(f"QPushButton {{ text-align: left; padding-left: {MARGIN}px }}")
        heading, self.line = eliding_label(title, role="heading"), eliding_label(line, role="muted")
        texts = column(heading, self.line)
        texts.setSpacing(0)
        texts.setContentsMargins(side + 2 * MARGIN + TIGHT, 2 * TIGHT, TIGHT, 2 * TIGHT)
        self.setLayout(texts)
        self.set_compact(False)
        for text in heading, self.line:
            text.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)

    def set_compact(self, is_compact: bool) -> None:
        """Leave the line under the title out, or show it."""
        self.line.setVisible(not is_compact)
        self.setFixedHeight((2 - is_compact) * self.fontMetrics().height() + 5 * TIGHT)

    def nextCheckState(self) -> None:  # noqa: N802
        """A second click does not untick it."""
