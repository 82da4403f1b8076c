"""Controls under a heading that folds them away."""

from PyQt6.QtCore import QPoint, Qt
from PyQt6.QtGui import QColor, QPainter, QPaintEvent
from PyQt6.QtWidgets import QWIDGETSIZE_MAX, QScrollArea, QSizePolicy, QWidget
from superqt import QCollapsible

from ..kit.builders import STRETCH, column, container, row
from ..kit.icons import icon
from ..kit.menu_bar import without_mnemonics
from ..kit.theme import ACCENT, colours
from .form import Control, ancestors, one_step, settle_layouts
from .labels import small_button

_HEADING_STYLE = "QPushButton { text-align: left; padding: 6px 0; border: none }"


class Group(QCollapsible):
    """A heading that folds its controls away, with a button that resets them while any is changed."""

    def __init__(self, title: str, *widgets: QWidget, expanded: bool = False) -> None:
        super().__init__(without_mnemonics(title), None, icon("chevron-down"), icon("chevron-right"))
        heading, layout, empty = self.toggleButton(), self.layout(), self.content()
        assert layout
        heading.setAccessibleName(title)
        heading.setStyleSheet(_HEADING_STYLE)
        help = "Something here is changed. Click to reset the whole group."
        self._reset_button = small_button("restore", f"Reset the group {title}", self.reset, help)
        self._reset_button.setIcon(icon("restore", ACCENT))
        corner = row(STRETCH, self._reset_button)
        corner.setContentsMargins(0, 0, 0, 0)
        heading.setLayout(corner)

        layout.removeWidget(empty)
        empty.deleteLater()
        self.setContent(content := container(column(*widgets)))
        content.setContentsMargins(4, 2, 0, 8)
        layout.setContentsMargins(0, 1, 0, 0)
        layout.setSpacing(0)
        layout.setAlignment(Qt.AlignmentFlag(0))
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Preferred)
        self.setDuration(0)
        self.toggled.connect(self._show_content)
        heading.clicked.connect(self._scroll_to_content)
        if expanded:
            self.expand(animate=False)
        else:
            self.collapse(animate=False)

        self._controls = self.findChildren(Control)
        for control in self._controls:
            control.default_changed.connect(self._show_sign)
        self._show_sign()

    def reset(self) -> None:
        with one_step(self):
            for control in self._controls:
                if not control.is_default:
                    control.reset()

    def paintEvent(self, _: QPaintEvent | None) -> None:  # noqa: N802
        """A line parts it from whatever is above it."""
        panel = next((page.widget() for page in ancestors(self, QScrollArea)), None) or self
        if self.mapToGlobal(QPoint()).y() - panel.mapToGlobal(QPoint()).y() > self.fontMetrics().height():
            with QPainter(self) as painter:
                painter.fillRect(0, 0, self.width(), 1, QColor(colours().line))

    def _show_content(self, expanded: bool) -> None:
        """superqt only limits its height, which cuts off what grows and lets Tab reach what is folded."""
        self.content().setMaximumHeight(QWIDGETSIZE_MAX)
        self.content().setVisible(expanded)

    def _scroll_to_content(self) -> None:
        """What was unfolded may lie below the panel's end. The heading stays in view."""
        if self.isExpanded() and (page := next(ancestors(self, QScrollArea), None)):
            settle_layouts(self)
            panel = page.widget()
            assert panel
            top = panel.mapFromGlobal(self.mapToGlobal(QPoint())).y()
            for y in top + self.height(), top:
                page.ensureVisible(0, y, 0, 0)

    def _show_sign(self) -> None:
        self._reset_button.setVisible(not all(control.is_default for control in self._controls))
