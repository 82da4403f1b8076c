"""The input for one value, of any declared type."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from PyQt6.QtCore import QEvent, QObject, QSignalBlocker, Qt
from PyQt6.QtGui import QKeyEvent
from PyQt6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDoubleSpinBox,
    QFileDialog,
    QLabel,
    QLineEdit,
    QSlider,
    QToolButton,
    QWidget,
)

from stabilizer.filters.values import File
from stabilizer.settings.values import (
    AUTO,
    Choice,
    FileOrAuto,
    Number,
    NumberOrAuto,
    Ratio,
    Switch,
    ValueType,
)

from ...models.formatting import ASPECTS, UNIT_SYMBOLS, format_value
from ..kit.builders import button, label, row, tooltip
from ..kit.theme import CHECK_BOX_STYLE

AUTOMATIC = "automatic"  # how None is shown
MAX_SLIDER_RANGE = 500  # a number with a wider range gets no slider
SMALL_BUTTON_WIDTH = 20  # pixels


class ValueControl(QWidget):
    """A row with a title, an editor that suits the value's type, perhaps a slider, and a reset button.

    It calls `on_change` with what the user enters. The owner checks that, and answers with `show_value`.
    It has room for a `key_button`, which an owner may show, so that all rows line up.
    """

    def __init__(
        self, title: str, kind: ValueType, default: Any, help: str, on_change: Callable[[Any], object]
    ) -> None:
        super().__init__()
        self._kind = kind
        self._number = kind.number if isinstance(kind, NumberOrAuto) else kind
        self._default = self._value = default
        self._on_change = on_change
        self.slider: QSlider | None = None
        self._slider_exponent = 1  # the power by which the slider's position gives its value
        self.editor = self._build_editor()
        self._reset_button = self._build_reset_button(title)
        self.key_button = _small_button("Keyframe")
        self.key_button.hide()
        inputs = [widget for widget in (self.slider, self.editor) if widget]
        for widget in inputs:
            widget.setAccessibleName(title)
            widget.setAccessibleDescription(help)
            widget.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
            widget.installEventFilter(self)
        if isinstance(kind, File | FileOrAuto):
            browse = button("…", self._browse, name=f"Choose {title}")
            browse.setFixedWidth(28)
            inputs.append(browse)
        buttons = row(self.key_button, self._reset_button)
        buttons.setSpacing(0)
        layout = row(self._build_title(title), *inputs, buttons)
        layout.setStretch(1, 1)
        layout.setContentsMargins(0, 0, 0, 0)
        self.setLayout(layout)
        self.setToolTip(tooltip(help if isinstance(kind, Switch) else f"{help} It may be {kind.allowed}."))
        self.show_value(default)

    def show_value(self, value: Any) -> None:
        """Show a value without calling `on_change`."""
        self._value = value
        self._reset_button.setEnabled(value != self._default)
        editor = self.editor
        with QSignalBlocker(editor):
            if isinstance(editor, QComboBox):
                text = format_value(value, self._kind) or AUTOMATIC
                editor.setCurrentIndex(editor.findText(text))
                editor.setEditText(text)
            elif isinstance(editor, QCheckBox):
                editor.setChecked(value)
                editor.setText("on" if value else "off")
            elif isinstance(editor, QDoubleSpinBox):
                editor.setValue(value)
            elif isinstance(editor, QLineEdit):
                editor.setText(format_value(value, self._kind))
        self._move_slider(value)

    def eventFilter(self, watched: QObject | None, event: QEvent | None) -> bool:  # noqa: N802
        """Pass on the wheel, so that scrolling changes no value, and space, so that it still plays."""
        if not (event and isinstance(watched, QWidget)):
            return False
        scrolls = event.type() == QEvent.Type.Wheel and not watched.hasFocus()
        plays = isinstance(event, QKeyEvent) and event.key() == Qt.Key.Key_Space
        if scrolls or (plays and isinstance(watched, QDoubleSpinBox)):
            event.ignore()
            return True
        return False

    def _build_title(self, title: str) -> QLabel:
        unit = UNIT_SYMBOLS.get(getattr(self._number, "unit", ""))
        widget = label(f"{title} ({unit})" if unit and isinstance(self.editor, QLineEdit) else title)
        widget.setFixedWidth(self.fontMetrics().horizontalAdvance("Tracker's filters") + 14)
        widget.setWordWrap(True)
        return widget

    def _build_reset_button(self, title: str) -> QToolButton:
        widget = _small_button(f"Reset {title}")
        widget.setText("↺")
        widget.setToolTip(tooltip(f"Reset to {format_value(self._default) or AUTOMATIC}"))
        widget.clicked.connect(lambda: self._on_change(self._default))
        return widget

    def _build_editor(self) -> QWidget:
        kind = self._kind
        optional = self._default is None
        if isinstance(kind, Choice):
            combo_box = QComboBox()
            combo_box.addItems([AUTOMATIC, *kind.names] if optional else kind.names)
            combo_box.currentTextChanged.connect(
                lambda text: self._on_change(None if text == AUTOMATIC else text)
            )
            return combo_box
        if isinstance(kind, Ratio):
            return self._build_ratio_box()
        if isinstance(kind, Switch):
            check_box = QCheckBox()
            check_box.setStyleSheet(CHECK_BOX_STYLE)
            check_box.toggled.connect(self._on_change)
            return check_box
        if isinstance(kind, Number) and not optional:
            return self._build_spin_box(kind)
        line_edit = QLineEdit()
        line_edit.setPlaceholderText(AUTOMATIC if optional and not isinstance(kind, File) else "none")
        line_edit.editingFinished.connect(lambda: self._on_typed(line_edit.text().strip()))
        if isinstance(kind, NumberOrAuto | FileOrAuto):
            line_edit.setPlaceholderText(format_value(self._default))
        if isinstance(kind, NumberOrAuto):
            self._add_slider(kind.number, line_edit, self._on_change)
        return line_edit

    def _build_ratio_box(self) -> QComboBox:
        """The usual aspects to choose from. Any other can be typed."""
        combo_box, line_edit = QComboBox(), QLineEdit()
        line_edit.setAccessibleName("Ratio")
        combo_box.setLineEdit(line_edit)
        combo_box.setCompleter(None)
        combo_box.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
        combo_box.addItems([AUTOMATIC, *ASPECTS])
        for signal in (combo_box.currentIndexChanged, line_edit.editingFinished):
            signal.connect(lambda: self._on_typed(combo_box.currentText().strip().removeprefix(AUTOMATIC)))
        return combo_box

    def _build_spin_box(self, kind: Number) -> QDoubleSpinBox:
        spin_box = QDoubleSpinBox()
        spin_box.setDecimals(_decimals(kind))
        spin_box.setRange(kind.low, kind.high)
        spin_box.setSingleStep(_single_step(kind))
        spin_box.setSuffix(f" {UNIT_SYMBOLS.get(kind.unit, kind.unit)}".rstrip())
        spin_box.setKeyboardTracking(False)
        spin_box.valueChanged.connect(lambda value: self._on_change(int(value) if kind.whole else value))
        if kind.high - kind.low <= MAX_SLIDER_RANGE:
            self._add_slider(kind, spin_box, spin_box.setValue)
        return spin_box

    def _add_slider(self, kind: Number, editor: QWidget, on_slide: Callable[[float], object]) -> None:
        editor.setFixedWidth(self.fontMetrics().horizontalAdvance("10.00 px") + 30)
        extent = kind.high - kind.low
        # A default near the low end means that the useful values lie there, so they get more room.
        quadratic = _decimals(kind) and self._as_number(self._default) < kind.low + extent / 8
        self._slider_exponent = 2 if quadratic else 1
        steps = 100 if quadratic else max(round(extent / _single_step(kind)), 1)
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setRange(0, steps)
        self.slider.setPageStep(max(steps // 10, 1))
        self.slider.valueChanged.connect(
            lambda position: on_slide(
                round(kind.low + extent * (position / steps) ** self._slider_exponent, 2)
            )
        )

    def _move_slider(self, value: Any) -> None:
        """Put any slider at this value."""
        if self.slider and isinstance(kind := self._number, Number):
            fraction = (self._as_number(value) - kind.low) / (kind.high - kind.low)
            with QSignalBlocker(self.slider):
                self.slider.setValue(round(fraction ** (1 / self._slider_exponent) * self.slider.maximum()))

    def _as_number(self, value: Any) -> float:
        return self._kind.usual if isinstance(self._kind, NumberOrAuto) and value == AUTO else float(value)

    def _on_typed(self, text: str) -> None:
        if text != format_value(self._value, self._kind):
            value: Any = text or self._default
            if text and isinstance(self._number, Number):
                with suppress(ValueError):  # the value's own check then says what is allowed
                    value = int(text) if self._number.whole else float(text)
            self._on_change(value)

    def _browse(self) -> None:
        if name := QFileDialog.getOpenFileName(self, "Choose a file")[0]:
            self._on_change(name)


def _small_button(name: str) -> QToolButton:
    widget = QToolButton()
    widget.setAccessibleName(name)
    widget.setAutoRaise(True)
    widget.setFixedWidth(SMALL_BUTTON_WIDTH)
    policy = widget.sizePolicy()
    policy.setRetainSizeWhenHidden(True)
    widget.setSizePolicy(policy)
    return widget


def _decimals(kind: Number) -> int:
    return 0 if kind.whole or kind.unit == "percent" else 2


def _single_step(kind: Number) -> float:
    return 1 if not _decimals(kind) else 0.01 if kind.high - kind.low <= 2 else 0.1
