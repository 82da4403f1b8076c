"""Where the keyboard goes, so that the playback keys work after any click, and Tab reaches everything."""

from collections.abc import Iterator, Sequence

from PyQt6 import sip
from PyQt6.QtCore import QEvent, QObject, Qt
from PyQt6.QtGui import QKeyEvent
from PyQt6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSlider,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QLayout,
    QLineEdit,
    QListView,
    QMainWindow,
    QMenuBar,
    QScrollArea,
    QTabBar,
    QWidget,
)

from .controls.form import ancestors

Key = Qt.Key
_PLAYBACK_KEYS = Key.Key_Space, Key.Key_J, Key.Key_K, Key.Key_L
_CONTROLS = QAbstractButton, QAbstractItemView, QAbstractSlider, QAbstractSpinBox, QComboBox, QTabBar


class Keyboard(QObject):
    """Decides who has a window's keys. Playback has them while the focus is at `home`, or on no control.

    A field has them until Enter or Esc. Another control has those that work it, unless the mouse gave it
    the focus. Only the control with the focus is watched, so those that are made later need no setting up.
    """

    def __init__(self, window: QMainWindow, home: QWidget) -> None:
        QObject.__init__(self, window)
        self._window = window
        self._home = home
        self._watched: QWidget | None = None
        self._was_clicked = False
        self._left_field: QWidget | None = None  # from which Tab goes on
        window.setFocusPolicy(Qt.FocusPolicy.ClickFocus)  # so that a click on anything at all ends typing
        application: object = QApplication.instance()
        assert isinstance(application, QApplication)
        application.focusChanged.connect(self._on_focus_changed)

    def finish_typing(self) -> None:
        """Take the focus from a field, so that a value still being typed counts."""
        if _line_of(field := self._window.focusWidget()):
            self._home.setFocus()
            self._left_field = field

    def escape(self) -> bool:
        """Go home, and take back what was being typed. Returns whether that was in a field."""
        focus = self._window.focusWidget()
        if line := _line_of(focus):
            while line.isModified() and line.isUndoAvailable():
                line.undo()
        self._home.setFocus()
        self._left_field = focus if line else None
        return line is not None

    def enter(self) -> None:
        """Press the button, open the list or leave the field that has the focus."""
        focus = self._window.focusWidget()
        if isinstance(focus, QAbstractButton):
            focus.click()
        elif isinstance(focus, QComboBox) and not focus.isEditable():
            focus.showPopup()
        else:
            self.finish_typing()

    def tab(self, forwards: bool) -> bool:
        """Go to the next control as they are laid out. Qt's own order is that in which they were made."""
        origin = self._place
        widgets = [*_as_laid_out(self._window, origin)][:: 1 if forwards else -1]
        start = widgets.index(origin) + 1 if origin in widgets else 0
        stop = next(filter(_is_tab_stop, widgets[start:] + widgets[:start]), None)
        if stop is not None:  # a list with no rows is false
            self._go_to(stop, forwards)
        return stop is not None

    def next_pane(self, panes: Sequence[QWidget], forwards: bool) -> None:
        """Go to the next pane: to its main view if it has one, or else to its first control."""
        focus = self._place
        panes = [pane for pane in panes if tab_stops(pane)][:: 1 if forwards else -1]
        inside = (at for at, pane in enumerate(panes) if focus is not None and pane.isAncestorOf(focus))
        here = next(inside, -1)
        pane = panes[(here + 1) % len(panes)]
        stops = tab_stops(pane)
        self._go_to(next((each for each in stops if 4 * _area(each) > _area(pane)), stops[0]), forwards)

    def eventFilter(self, watched: QObject | None, event: QEvent | None) -> bool:  # noqa: N802
        assert event is not None
        if event.type() == QEvent.Type.MouseButtonPress:
            self._was_clicked = True
        elif event.type() == QEvent.Type.MouseButtonRelease and isinstance(watched, QAbstractSpinBox):
            self.finish_typing()  # it was on an arrow, since the text is a widget of its own
        elif isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride:
            if isinstance(watched, QAbstractSpinBox) and event.key() in _PLAYBACK_KEYS:  # no number has them
                event.ignore()
                return True
            if not self._was_clicked and _works(watched, event):
                event.accept()
                return True
        return False

    @property
    def _place(self) -> QWidget | None:
        """Where the user is, for going on from there."""
        field = self._left_field
        return self._window.focusWidget() if field is None or sip.isdeleted(field) else field

    def _go_to(self, widget: QWidget, forwards: bool) -> None:
        self._window.setAttribute(Qt.WidgetAttribute.WA_KeyboardFocusChange)
        widget.setFocus(Qt.FocusReason.TabFocusReason if forwards else Qt.FocusReason.BacktabFocusReason)
        self._left_field, self._was_clicked = None, False
        for area in ancestors(widget, QScrollArea):
            area.ensureWidgetVisible(widget)

    def _on_focus_changed(self, _: QWidget | None, new: QWidget | None) -> None:
        old = self._watched if self._watched is not None and not sip.isdeleted(self._watched) else None
        if new is None or new is old or new.window() is not self._window or isinstance(new, QMenuBar):
            return
        clicked = QApplication.mouseButtons() != Qt.MouseButton.NoButton
        if clicked and _needs_no_keys(new):
            goes_back = old is not None and old.isVisible() and not (_line_of(old) or _needs_no_keys(old))
            if (target := old if goes_back else self._home) is not None and target.isVisible():
                target.setFocus()
                self._was_clicked = True
                return
        if old is not None:
            QObject.removeEventFilter(old, self)
            if isinstance(old, QComboBox):
                old.activated.disconnect(self.finish_typing)
        self._watched, self._was_clicked, self._left_field = new, clicked, None
        if isinstance(new, _CONTROLS):
            QObject.installEventFilter(new, self)
        if isinstance(new, QComboBox):
            new.activated.connect(self.finish_typing)


def tab_stops(pane: QWidget) -> list[QWidget]:
    """What Tab visits in a widget, in order."""
    return [*filter(_is_tab_stop, _as_laid_out(pane))]


def _is_tab_stop(widget: QWidget) -> bool:
    takes_tab = widget.focusPolicy().value & Qt.FocusPolicy.TabFocus.value
    return bool(takes_tab) and widget.isVisible() and widget.isEnabled() and widget.focusProxy() is None


def _as_laid_out(widget: QWidget, also: QWidget | None = None) -> Iterator[QWidget]:
    """A widget and all in it that is not hidden, and `also` even if it is."""
    yield widget
    children = [each for each in widget.children() if isinstance(each, QWidget) and not each.isWindow()]
    children.sort(key=lambda each: (each.y(), each.x()))
    for child in dict.fromkeys([*_in_layout(widget.layout()), *children]):
        if not child.isHidden() or child is also:
            yield from _as_laid_out(child, also)


def _in_layout(layout: QLayout | None) -> Iterator[QWidget]:
    for index in range(layout.count() if layout else 0):
        if layout and (item := layout.itemAt(index)):
            widget = item.widget()
            yield from _in_layout(item.layout()) if widget is None else [widget]


def _area(widget: QWidget) -> int:
    return widget.width() * widget.height()


def _line_of(widget: QWidget | None) -> QLineEdit | None:
    """Where the text is typed, if the widget is a field."""
    if isinstance(widget, QAbstractSpinBox | QComboBox):
        return widget.findChild(QLineEdit)
    return widget if isinstance(widget, QLineEdit) else None


def _needs_no_keys(widget: QWidget) -> bool:
    """Whether a click does all that there is to do with it."""
    return isinstance(widget, QAbstractButton | QTabBar | QScrollArea | QMainWindow)


def _works(control: QObject | None, event: QKeyEvent) -> bool:
    """Whether a key is one of those with which a control is worked."""
    key, modifiers = event.key(), event.modifiers() & ~Qt.KeyboardModifier.KeypadModifier
    if modifiers != Qt.KeyboardModifier.NoModifier:
        opens = modifiers == Qt.KeyboardModifier.AltModifier and key == Key.Key_Down
        return opens and isinstance(control, QComboBox)
    if key == Key.Key_Space and isinstance(control, QAbstractItemView):
        return control.currentIndex().data(Qt.ItemDataRole.CheckStateRole) is not None
    if isinstance(control, QAbstractButton):
        is_one_of_a_group = control.autoExclusive() or control.group() is not None
        return key == Key.Key_Space or (is_one_of_a_group and key in (Key.Key_Left, Key.Key_Right))
    if key in (Key.Key_Left, Key.Key_Right):
        return not isinstance(control, QListView | QComboBox)
    return key in (Key.Key_Home, Key.Key_End)
