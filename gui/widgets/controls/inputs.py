"""The inputs that controls are made of. The wheel changes none of them, so it always scrolls the panel."""

from collections.abc import Callable, Mapping
from typing import Any

from PyQt6.QtCore import QEvent, QPointF, QRect, QSignalBlocker, Qt, pyqtSignal
from PyQt6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QWheelEvent
from PyQt6.QtWidgets import (
    QComboBox,
    QLineEdit,
    QSlider,
    QStyle,
    QStyleOptionComboBox,
    QStyleOptionSlider,
    QStylePainter,
)
from superqt import QToggleSwitch
from superqt.switch import QStyleOptionToggleSwitch

from .form import session_of

_STEPS: dict[int, int] = {
    Qt.Key.Key_Up: 1,
    Qt.Key.Key_Down: -1,
    Qt.Key.Key_PageUp: 10,
    Qt.Key.Key_PageDown: -10,
}


class Slider(QSlider):
    """A click on its groove goes there, and a drag is one step of undo."""

    def __init__(self, low: int, high: int) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self.setRange(low, high)
        self.setPageStep(max((high - low) // 10, 1))
        self._is_held = False

    def handle_at(self, position: int) -> QRect:
        option = QStyleOptionSlider()
        self.initStyleOption(option)
        option.sliderPosition = position
        style = self.style()
        assert style
        return style.subControlRect(
            QStyle.ComplexControl.CC_Slider, option, QStyle.SubControl.SC_SliderHandle, self
        )

    def show_position(self, position: int) -> None:
        with QSignalBlocker(self):
            self.setValue(position)

    def mousePressEvent(self, event: QMouseEvent | None) -> None:  # noqa: N802
        if not event or event.button() != Qt.MouseButton.LeftButton:
            return
        self._hold(True)
        x, handle = round(event.position().x()), self.handle_at(self.value())
        if not handle.left() <= x <= handle.right():
            low, high = self.minimum(), self.maximum()
            first, last = (self.handle_at(end).center().x() for end in (low, high))
            self.setValue(QStyle.sliderValueFromPosition(low, high, x - first, last - first))
            x = self.handle_at(self.value()).center().x()
        grip, button = QPointF(x, handle.center().y()), event.button()  # Qt drags only from the handle
        super().mousePressEvent(QMouseEvent(event.type(), grip, grip, button, button, event.modifiers()))

    def mouseReleaseEvent(self, event: QMouseEvent | None) -> None:  # noqa: N802
        super().mouseReleaseEvent(event)
        if event and event.button() == Qt.MouseButton.LeftButton:
            self._hold(False)

    def changeEvent(self, event: QEvent | None) -> None:  # noqa: N802
        if not self.isEnabled():  # it will get no release
            self._hold(False)
        super().changeEvent(event)

    def wheelEvent(self, event: QWheelEvent | None) -> None:  # noqa: N802
        if event:
            event.ignore()

    def _hold(self, is_held: bool) -> None:
        was_held, self._is_held = self._is_held, is_held
        if is_held != was_held and (session := session_of(self)):
            if is_held:
                session.editor.begin_drag()
            else:
                session.editor.end_drag()


class Field(QLineEdit):
    """A line of text. What is being typed outlasts a refresh, but not a change of clip."""

    entered = pyqtSignal(str, arguments=["text"])
    stepped = pyqtSignal(int, arguments=["steps"])

    def __init__(self) -> None:
        super().__init__()
        self._shown = ""
        self._is_typing = False
        self._typed_for: int | None = None  # the clip's key
        self.textChanged.connect(self._begin_typing)
        self.editingFinished.connect(self._finish_typing)

    def show_text(self, text: str) -> None:
        self._shown = text
        if not self._is_typing or self._typed_for != self._clip_key():
            self._revert()

    def keyPressEvent(self, event: QKeyEvent | None) -> None:  # noqa: N802
        if event and event.key() in _STEPS:
            self._finish_typing()
            self.stepped.emit(_STEPS[event.key()])
            return
        if event and event.key() == Qt.Key.Key_Escape:
            self._revert()
        super().keyPressEvent(event)

    def _clip_key(self) -> int | None:
        session = session_of(self)
        return session.clip.key if session and session.clip else None

    def _begin_typing(self) -> None:
        if not self._is_typing:
            self._is_typing, self._typed_for = True, self._clip_key()

    def _finish_typing(self) -> None:
        text = self.text().strip()
        counts = self._is_typing and self._typed_for == self._clip_key() and text != self._shown
        self._revert()
        if counts:
            self.entered.emit(text)

    def _revert(self) -> None:
        if self.text() != self._shown:
            self.setText(self._shown)
            self.home(False)
        self._is_typing = False


class ChoiceBox(QComboBox):
    """A list of labelled values. One that is not on offer is listed while it is the value."""

    chosen = pyqtSignal(object, arguments=["value"])

    def __init__(
        self, choices: Mapping[Any, str], other: tuple[str, Callable[[], object]] | None = None
    ) -> None:
        """`other` is the text and the command of a last row, which asks for any other value."""
        super().__init__()
        self._choices, self._other = choices, other
        self._rows: dict[Any, str] = {}
        self._index = -1
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMaxVisibleItems(16)
        self.currentIndexChanged.connect(self._on_chosen)

    def show_choice(self, value: Any, text: str) -> None:
        rows = {**self._choices, value: text}
        with QSignalBlocker(self):
            if rows != self._rows:
                self._rows = rows
                self.clear()
                self.addItems([*rows.values(), *(self._other or ())[:1]])
            self._index = [*rows].index(value)
            self.setCurrentIndex(self._index)

    def showPopup(self) -> None:  # noqa: N802
        if view := self.view():
            view.setMinimumWidth(view.sizeHintForColumn(0) + 2 * self.fontMetrics().height())
        super().showPopup()

    def paintEvent(self, _: QPaintEvent | None) -> None:  # noqa: N802
        """Qt would cut a long text off in the middle of a letter."""
        option = QStyleOptionComboBox()
        self.initStyleOption(option)
        room = self.width() - self.height() - 2
        option.currentText = self.fontMetrics().elidedText(
            option.currentText, Qt.TextElideMode.ElideRight, room
        )
        painter = QStylePainter(self)
        painter.drawComplexControl(QStyle.ComplexControl.CC_ComboBox, option)
        painter.drawControl(QStyle.ControlElement.CE_ComboBoxLabel, option)
        painter.end()

    def wheelEvent(self, event: QWheelEvent | None) -> None:  # noqa: N802
        if event:
            event.ignore()

    def _on_chosen(self, index: int) -> None:
        if index < len(self._rows):
            self.chosen.emit([*self._rows][index])
        elif self._other:
            with QSignalBlocker(self):
                self.setCurrentIndex(self._index)
            self._other[1]()


class Toggle(QToggleSwitch):
    """A switch as tall as the text, which shows when it has the focus."""

    def __init__(self) -> None:
        super().__init__()
        height = self.fontMetrics().height() + 2
        self.switchHeight, self.switchWidth, self.handleSize = height, 2 * height - 2, height - 4
        self.setAnimationDuration(0)
        self.setFixedSize(2 * height + 2, height + 4)

    def paintEvent(self, event: QPaintEvent | None) -> None:  # noqa: N802
        super().paintEvent(event)
        if self.hasFocus():
            with QPainter(self) as painter:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                painter.setPen(self.palette().text().color())
                radius = self.height() / 2
                painter.drawRoundedRect(self.rect().toRectF().adjusted(0.5, 0.5, -0.5, -0.5), radius, radius)

    def _vertical_offset(self, opt: QStyleOptionToggleSwitch) -> int:
        """superqt draws it below the middle."""
        return int(self.height() - opt.switch_height) // 2
