"""Bringing a setting's control into view."""

from PyQt6.QtCore import QPoint, QRect, Qt, QTimer
from PyQt6.QtWidgets import QFrame, QScrollArea, QTabWidget, QWidget

from ..controls.form import Control, ancestors, settle_layouts
from ..controls.group import Group
from ..kit.builders import GAP, TIGHT
from ..kit.theme import ACCENT

HIGHLIGHT_TIME = 1800  # milliseconds
_HIGHLIGHT_STYLE = f"border: 2px solid {ACCENT}; border-radius: 5px; background: rgba(47, 140, 255, 35)"


class Revealer:
    """Shows a control's tab, opens its groups, scrolls to it and highlights it for a moment."""

    def __init__(self, tabs: QTabWidget) -> None:
        self._tabs = tabs
        self._highlight: QWidget = QFrame(tabs)
        self._highlight.setObjectName("revealed")
        self._highlight.setStyleSheet(_HIGHLIGHT_STYLE)
        self._highlight.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self._highlight.hide()
        self._timer = QTimer(tabs)
        self._timer.setSingleShot(True)
        self._timer.timeout.connect(self._highlight.hide)

    def reveal(self, name: str) -> None:
        """`name` is a setting's, a tab's title, or any widget's object name."""
        controls = (control for control in self._tabs.findChildren(Control) if name in control.names)
        widget = next(controls, None) or self._tabs.findChild(QWidget, name)
        if widget is None:
            return
        *_, page = (each for each in (widget, *ancestors(widget, QWidget)) if self._tabs.indexOf(each) >= 0)
        focus = self._tabs.focusWidget()
        if page is not self._tabs.currentWidget() and focus is not None and focus.hasFocus():
            self._tabs.setFocus()  # Qt would hand it to the page's first control, which Space then presses
        self._tabs.setCurrentWidget(page)
        for group in ancestors(widget, Group):
            group.expand(animate=False)
        if widget is not page and isinstance(page, QScrollArea):
            self._scroll_to(widget, page)

    def _scroll_to(self, widget: QWidget, page: QScrollArea) -> None:
        panel = page.widget()
        assert panel
        settle_layouts(widget)
        shown = next(each for each in (widget, *ancestors(widget, QWidget)) if each.isVisibleTo(panel))
        page.ensureWidgetVisible(shown, 0, 2 * GAP)
        self._highlight.setParent(panel)
        area = QRect(shown.mapTo(panel, QPoint()), shown.size())
        self._highlight.setGeometry(area.adjusted(-2 * TIGHT, -TIGHT, TIGHT, TIGHT) & panel.rect())
        self._highlight.show()
        self._timer.start(HIGHLIGHT_TIME)
