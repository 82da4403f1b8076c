"""The control for one value, of any declared type."""

from collections.abc import Callable
from typing import Any

from PyQt6.QtCore import QSignalBlocker, Qt
from PyQt6.QtWidgets import QInputDialog, QSizePolicy, QToolTip, QWidget

from stabilizer.filters.values import File
from stabilizer.settings.values import AUTO, OFF, Choice, FileOrAuto, NumberOrAuto, Ratio, Switch, ValueType

from ...models.wording.messages import capitalised
from ...models.wording.notation import Notation
from ...models.wording.words import Words
from ..kit import dialogs
from ..kit.builders import column, eliding_label, row, tooltip
from ..kit.dialogs import FileKind
from .form import Control, session_of
from .inputs import ChoiceBox, Field, Slider, Toggle
from .labels import small_button

CURVED_STEPS = 100  # of a slider that gives its low end more room
TITLE_SHARE, INPUT_SHARE = 42, 58  # of a row's width


class ValueControl(Control):
    """A row with a title, an input that suits the value's type, and a reset. A number may have a slider.

    It calls `on_change` with what the user enters, and the owner answers with `show_value`.
    """

    def __init__(
        self,
        words: Words,
        kind: ValueType,
        default: Any,
        on_change: Callable[[Any], object],
        file_kind: FileKind = FileKind.ANY,
    ) -> None:
        super().__init__()
        self._words, title = words, words.title
        self._notation = self._build_notation(kind)
        self._default = self._value = default
        self._on_change = on_change
        self._file_kind = file_kind
        self._reason = ""
        self.slider = self._build_slider()
        self.editor = self._build_editor()
        self._title, self._reason_label = eliding_label(title), eliding_label(role="muted")
        self._reset_button = small_button("restore", f"Reset {title}", self.reset)
        self.key_button = small_button("rhombus-outline", f"Keyframe for {title}", lambda: None)
        self._reason_button = small_button(
            "information-outline", f"Why {title} is disabled", self._tell_reason
        )
        self._lay_out()
        for widget in self._inputs:
            widget.setAccessibleName(title)
        self._show_help()
        self.show_value(default)

    def show_value(self, value: Any) -> None:
        """Show a value without calling `on_change`."""
        self._value, editor, text = value, self.editor, self._notation.text(value)
        if isinstance(editor, ChoiceBox):
            editor.show_choice(value, text)
        elif isinstance(editor, Field):
            editor.show_text("" if value is None else text)
        elif isinstance(editor, Toggle):
            with QSignalBlocker(editor):
                editor.setChecked(value not in (False, OFF))
        self._move_slider()
        self._set_is_default(not self._differs())
        self._reset_button.setVisible(not self.is_default)
        self._reset_button.setToolTip(tooltip(self._reset_help()))

    def show_default(self) -> None:
        self.show_value(self._default)

    def show_reason(self, reason: str) -> None:
        """Disable the inputs, and say why they would have no effect. With no reason, enable them."""
        if reason == self._reason:
            return
        self._reason = reason
        for widget in self._title, self.key_button, *self._inputs:
            widget.setEnabled(not reason)
        if self.slider:  # the reason takes its place
            self._reason_label.setText(reason)
            self.slider.setVisible(not reason)
            self._reason_label.setVisible(bool(reason))
        else:
            self._reason_button.setToolTip(tooltip(reason))
            self._reason_button.setVisible(bool(reason))
        self._show_help()

    def reset(self) -> None:
        self._on_change(self._default)

    def _differs(self) -> bool:
        return self._value != self._default and not isinstance(self._notation.kind, File)  # one is needed

    def _reset_help(self) -> str:
        return f"Reset to {self._notation.text(self._default)}"

    @property
    def _inputs(self) -> list[QWidget]:
        return [widget for widget in (self.slider, self.editor) if widget is not None]

    def _tell_reason(self) -> None:
        QToolTip.showText(self.mapToGlobal(self._reason_button.geometry().center()), tooltip(self._reason))

    def _show_help(self) -> None:
        help = self._words.help
        self.setToolTip((self._reason and tooltip(f"Not available. {self._reason}")) + tooltip(help))
        for widget in self._inputs:
            widget.setAccessibleDescription(f"{self._reason} {help}".strip())

    # Building

    def _build_notation(self, kind: ValueType) -> Notation:
        return Notation(kind, self._words)

    def _lay_out(self) -> None:
        is_wide = not (self.slider or isinstance(self.editor, Toggle))
        named = row(self._title, self._reason_button, self.key_button)
        named.setSpacing(0)
        top = row(named, self.editor, self._reset_button)
        top.setSpacing(2)
        top.setStretch(0, TITLE_SHARE)
        top.setStretch(1, INPUT_SHARE * is_wide)
        layout = column(top)
        layout.setSpacing(0)
        layout.setContentsMargins(0, 0, 0, 0)
        self.setLayout(layout)
        for button in self._reason_button, self.key_button:
            button.setSizePolicy(QSizePolicy())  # the title has its room while it is hidden
            button.hide()
        if self.slider:
            metrics = self.fontMetrics()
            self.editor.setFixedWidth(metrics.horizontalAdvance("-10.5 ms") + metrics.height())
            under = row(self.slider, self._reason_label)
            under.setContentsMargins(0, 0, self._reset_button.width() + 2, 0)
            layout.addLayout(under)
            for widget in self.slider, self._reason_label:
                widget.setFixedHeight(max(self.slider.sizeHint().height(), metrics.height()) + 2)
            self._reason_label.hide()

    def _build_editor(self) -> QWidget:
        kind, choices = self._notation.kind, self._notation.choices(optional=self._default is None)
        if isinstance(kind, Switch) or (isinstance(kind, Choice) and {*kind.names} == {OFF, AUTO}):
            toggle, values = Toggle(), (False, True) if isinstance(kind, Switch) else (OFF, AUTO)
            toggle.toggled.connect(lambda on: self._on_change(values[on]))
            return toggle
        if isinstance(kind, Choice):
            box = ChoiceBox(choices)
        elif isinstance(kind, File | FileOrAuto):
            box = ChoiceBox(self._words.labels, ("Choose a file…", self._ask_for_file))
        elif isinstance(kind, Ratio) or (len(choices) > 1 and not self._notation.number):
            box = ChoiceBox(choices, ("Other…", self._ask_for_text))
        else:
            return self._build_field()
        box.chosen.connect(self._on_change)
        return box

    def _build_field(self) -> Field:
        field = Field()
        if self._default is None:
            field.setPlaceholderText(self._notation.text(None))
        if self.slider:
            field.setAlignment(Qt.AlignmentFlag.AlignRight)
        field.entered.connect(self._on_typed)
        field.stepped.connect(self._step)
        return field

    def _build_slider(self) -> Slider | None:
        if self._default is None or not (span := self._notation.span):
            return None
        (low, high), step = span, self._notation.step
        # A default near the low end means that the useful values lie there, so they get more room.
        is_curved = step < 1 and (self._notation.number_of(self._default) or 0) < low + (high - low) / 8
        steps = CURVED_STEPS if is_curved else round((high - low) / step)
        shares = ((position / steps) ** (1 + is_curved) for position in range(steps + 1))
        self._stops = [round(low + (high - low) * share, 2) for share in shares]  # the slider's numbers
        slider = Slider(0, steps)
        slider.valueChanged.connect(lambda at: self._on_change(self._notation.value_of(self._stops[at])))
        return slider

    # Input

    def _move_slider(self) -> None:
        """Several of its positions may give one number, so it stays where it is if that is right."""
        if self.slider:
            number = self._notation.number_of(self._value) or 0
            distances = [abs(stop - number) for stop in self._stops]
            if distances[self.slider.value()] > min(distances):
                self.slider.show_position(distances.index(min(distances)))

    def _on_typed(self, text: str) -> None:
        empty = AUTO if isinstance(self._notation.kind, NumberOrAuto) else self._default
        try:
            value = self._notation.value(text) if text else empty
        except ValueError:
            if session := session_of(self):
                session.notices.show_error(f"{self._words.title} must be {self._notation.allowed}.")
        else:
            self._on_change(value)

    def _step(self, steps: int) -> None:
        notation = self._notation
        if (allowed := notation.number) and (number := notation.number_of(self._value)) is not None:
            self._on_change(
                notation.value_of(min(max(number + steps * notation.step, allowed.low), allowed.high))
            )

    def _ask_for_file(self) -> None:
        if path := dialogs.ask_file(self, f"Choose the {self._words.title.lower()}", self._file_kind):
            self._on_change(self._notation.kind.accept(path))

    def _ask_for_text(self) -> None:
        text, accepted = QInputDialog.getText(
            self, self._words.title, f"{capitalised(self._notation.allowed)}:"
        )
        if accepted and text.strip():
            self._on_typed(text)
