"""The controls for the current clip's settings, with a keyframe button for those that can have keyframes."""

from collections.abc import Iterable

from PyQt6.QtWidgets import QDoubleSpinBox, QLineEdit, QWidget

from stabilizer.batch.projects.clip import DECLARATIONS
from stabilizer.settings.schema import KEYFRAMES

from ...models.formatting import FACTORS, TIMES, setting_title
from ...models.session import Session
from ..kit.builders import column, label, tooltip
from ..kit.icons import icon
from ..kit.theme import KEYFRAME_COLOUR, MUTED
from .value import ValueControl

_PLACEHOLDERS = {
    "size": "automatic, or 1920x1080",
    "bitrate": "automatic, or 20M",
    "crf": "automatic, or 18",
    "end": "the clip's end",
}


class SettingControl(ValueControl):
    """The control for one setting. It shows the value at the playhead."""

    def __init__(self, session: Session, name: str) -> None:
        declaration, title = DECLARATIONS[name], setting_title(name)
        super().__init__(
            title=title,
            kind=declaration.kind,
            default=declaration.default,
            help=declaration.help,
            on_change=lambda value: session.change_setting(name, value),
        )
        self._name = name
        self._keyframes = session.keyframes
        self.setObjectName(name)
        if name in FACTORS and isinstance(self.editor, QDoubleSpinBox):
            self.editor.setSuffix(f" {TIMES}")
        if name == "speed" and isinstance(self.editor, QDoubleSpinBox):
            self.editor.setSingleStep(1)
        if name in _PLACEHOLDERS and isinstance(self.editor, QLineEdit):
            self.editor.setPlaceholderText(_PLACEHOLDERS[name])
        if name in KEYFRAMES.kinds:
            self.key_button.setAccessibleName(f"Keyframe for {title}")
            self.key_button.clicked.connect(lambda: session.keyframes.toggle(name))
            self.key_button.show()
            self._show_key()
            session.events.subscribe(self._follow_playhead, "playhead")
        session.events.subscribe(self._refresh, "project")

    def _refresh(self) -> None:
        self.show_value(self._keyframes.value(self._name))
        self._show_key()

    def _follow_playhead(self) -> None:
        if self._keyframes.of(self._name):
            self._refresh()

    def _show_key(self) -> None:
        if self._name in KEYFRAMES.kinds:
            is_keyed, is_here = bool(self._keyframes.of(self._name)), bool(self._keyframes.here(self._name))
            self.key_button.setIcon(
                icon("rhombus" if is_here else "rhombus-outline", KEYFRAME_COLOUR if is_keyed else MUTED)
            )
            self.key_button.setToolTip(
                tooltip(f"{'Remove the' if is_here else 'Set a'} keyframe at the playhead")
            )


class SettingControls(QWidget):
    """A column of controls for the named settings, under their headings if asked."""

    def __init__(self, session: Session, names: Iterable[str], *, headings: bool = False) -> None:
        super().__init__()
        self.controls = {name: SettingControl(session, name) for name in names}
        layout = column()
        heading = ""
        for name, control in self.controls.items():
            if headings and heading != DECLARATIONS[name].heading:
                heading = DECLARATIONS[name].heading
                layout.addSpacing(6)
                layout.addWidget(label(heading, bold=True))
            layout.addWidget(control)
        layout.setContentsMargins(0, 0, 0, 0)
        self.setLayout(layout)
