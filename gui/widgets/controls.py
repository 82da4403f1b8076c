"""A control for any declared value: a setting, or a filter's option."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any

from PyQt6.QtCore import QEvent, QObject, QSignalBlocker, Qt
from PyQt6.QtGui import QKeyEvent
from PyQt6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDoubleSpinBox,
    QFileDialog,
    QLineEdit,
    QSlider,
    QToolButton,
    QWidget,
)

from stabilizer.filters.values import File
from stabilizer.settings.values import Choice, Number, Switch, ValueType

from ..models.entry import DECLARED, spelled
from ..models.session import Session
from .parts import button, column, label, row, tip
from .theme import CHECK

AUTOMATIC = "automatic"
_UNITS = {"seconds": "s", "percent": "%", "milliseconds": "ms", "degrees": "°", "pixels": "px"}
_TITLES = {
    "max_zoom": "Zoom limit", "crf": "Quality (CRF)", "fps": "Frame rate", "track_pre": "Tracker's filters",
    "prores_profile": "ProRes profile", "preset": "Encoder speed",
}  # fmt: skip
_EXAMPLES = {
    "size": "automatic, or 1920x1080",
    "aspect": "automatic, or 16:9",
    "bitrate": "automatic, or 20M",
    "crf": "automatic, or 18",
    "end": "the clip's end",
}
_LONGEST_SLIDER = 1000


class Control(QWidget):
    def __init__(
        self, title: str, kind: ValueType, default: Any, help: str, changed: Callable[[Any], object]
    ) -> None:
        super().__init__()
        self._kind, self._default, self._changed, self._value = kind, default, changed, default
        self.slider: QSlider | None = None
        self._curve = 1  # the power by which the slider's place gives its value
        self.editor = self._editor()
        self.reset = QToolButton()
        self.reset.setText("↺")
        self.reset.setAutoRaise(True)
        self.reset.setAccessibleName(f"Reset {title}")
        self.reset.setToolTip(tip(f"Reset to {spelled(default) or AUTOMATIC}"))
        self.reset.clicked.connect(lambda: changed(default))
        unit = _UNITS.get(getattr(kind, "unit", ""), "") if isinstance(self.editor, QLineEdit) else ""
        caption = label(f"{title} ({unit})" if unit else title)
        caption.setFixedWidth(self.fontMetrics().horizontalAdvance("Tracker's filters") + 14)
        caption.setWordWrap(True)
        inputs = [each for each in (self.slider, self.editor) if each]
        for each in inputs:
            each.setAccessibleName(title)
            each.setAccessibleDescription(help)
            each.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
            each.installEventFilter(self)
        if isinstance(kind, File):
            inputs.append(button("…", self._browse, name=f"Choose {title}"))
            inputs[-1].setFixedWidth(28)
        layout = row(caption, *inputs, self.reset)
        layout.setStretch(1, 1)
        layout.setContentsMargins(0, 0, 0, 0)
        self.setLayout(layout)
        self.setToolTip(tip(help if isinstance(kind, Switch) else f"{help} It may be {kind.allowed}."))
        self.display(default)

    def display(self, value: Any) -> None:
        self._value = value
        self.reset.setEnabled(value != self._default)
        with QSignalBlocker(editor := self.editor):
            if isinstance(editor, QComboBox):
                editor.setCurrentText(value or AUTOMATIC)
            elif isinstance(editor, QCheckBox):
                editor.setChecked(value)
                editor.setText("on" if value else "off")
            elif isinstance(editor, QDoubleSpinBox):
                editor.setValue(value)
                if self.slider:
                    with QSignalBlocker(self.slider):
                        share = (value - editor.minimum()) / (editor.maximum() - editor.minimum())
                        self.slider.setValue(round(share ** (1 / self._curve) * self.slider.maximum()))
            elif isinstance(editor, QLineEdit):
                editor.setText(spelled(value, self._kind))

    def eventFilter(self, watched: QObject | None, event: QEvent | None) -> bool:  # noqa: N802
        """Scrolling the panel changes nothing under the pointer, and space in a number still plays."""
        if not (event and isinstance(watched, QWidget)):
            return False
        scrolls = event.type() == QEvent.Type.Wheel and not watched.hasFocus()
        plays = isinstance(event, QKeyEvent) and event.key() == Qt.Key.Key_Space
        if scrolls or (plays and isinstance(watched, QDoubleSpinBox)):
            event.ignore()
            return True
        return False

    def _editor(self) -> QWidget:
        kind = self._kind
        if isinstance(kind, Choice):
            combo = QComboBox()
            combo.addItems([AUTOMATIC] * (self._default is None) + list(kind.names))
            combo.currentTextChanged.connect(lambda text: self._changed(None if text == AUTOMATIC else text))
            return combo
        if isinstance(kind, Switch):
            check = QCheckBox()
            check.setStyleSheet(CHECK)
            check.toggled.connect(self._changed)
            return check
        if isinstance(kind, Number) and self._default is not None:
            return self._number(kind)
        line = QLineEdit()
        line.setPlaceholderText(AUTOMATIC if self._default is None and not isinstance(kind, File) else "none")
        line.editingFinished.connect(lambda: self._typed(line.text().strip()))
        return line

    def _number(self, kind: Number) -> QWidget:
        spin, span = QDoubleSpinBox(), kind.high - kind.low
        decimals = 0 if kind.whole or kind.unit == "percent" else 2
        spin.setDecimals(decimals)
        spin.setRange(kind.low, kind.high)
        spin.setSingleStep(1 if not decimals else 0.01 if span <= 2 else 0.1)
        spin.setSuffix(f" {_UNITS.get(kind.unit, kind.unit)}".rstrip())
        spin.setKeyboardTracking(False)
        spin.valueChanged.connect(lambda value: self._changed(int(value) if kind.whole else value))
        if span <= _LONGEST_SLIDER:
            spin.setFixedWidth(self.fontMetrics().horizontalAdvance("10.00 px") + 30)
            self.slider = QSlider(Qt.Orientation.Horizontal)
            # A default near the low end means that the useful values lie there, so they get more room.
            self._curve = 2 if decimals and self._default < kind.low + span / 8 else 1
            steps = 100 if self._curve > 1 else max(round(span / spin.singleStep()), 1)
            self.slider.setRange(0, steps)
            self.slider.setPageStep(max(steps // 10, 1))
            self.slider.valueChanged.connect(
                lambda at: spin.setValue(kind.low + span * (at / steps) ** self._curve)
            )
        return spin

    def _typed(self, text: str) -> None:
        if text != spelled(self._value, self._kind):
            value: Any = text or self._default
            if text and isinstance(self._kind, Number):
                with suppress(ValueError):  # the value's own check then says what is allowed
                    value = int(text) if self._kind.whole else float(text)
            self._changed(value)

    def _browse(self) -> None:
        if name := QFileDialog.getOpenFileName(self, "Choose a file")[0]:
            self._changed(name)


class SettingControls(QWidget):
    """They follow the clip in the viewer."""

    def __init__(self, session: Session, names: Iterable[str], *, headings: bool = False) -> None:
        super().__init__()
        self._session, self.controls = session, {name: self._control(session, name) for name in names}
        layout, heading = column(), ""
        for name, control in self.controls.items():
            if headings and heading != (heading := DECLARED[name].heading):
                layout.addSpacing(6)
                layout.addWidget(label(heading, bold=True))
            layout.addWidget(control)
        layout.setContentsMargins(0, 0, 0, 0)
        self.setLayout(layout)
        session.on(self._refresh, "project")

    @staticmethod
    def _control(session: Session, name: str) -> Control:
        each, title = DECLARED[name], _TITLES.get(name) or name.replace("_", " ").capitalize()
        control = Control(
            title, each.kind, each.default, each.help, lambda value: session.change(name, value)
        )
        control.setObjectName(name)
        if name == "max_zoom" and isinstance(control.editor, QDoubleSpinBox):
            control.editor.setSuffix(" \N{MULTIPLICATION SIGN}")
        if name in _EXAMPLES and isinstance(control.editor, QLineEdit):
            control.editor.setPlaceholderText(_EXAMPLES[name])
        return control

    def _refresh(self) -> None:
        if entry := self._session.entry:
            for name, control in self.controls.items():
                control.display(getattr(entry.settings, name))
