"""The presets as large choices, and the choice of an editor."""

from functools import partial

from PyQt6.QtCore import Qt
from PyQt6.QtWidgets import QWidget

from stabilizer.batch.projects.clip import SAME
from stabilizer.settings.export_formats import EXPORTS

from ...models.exporting.plugins import PluginState
from ...models.exporting.presets import (
    EDITOR,
    EDITORS,
    KINDS,
    departs_from_source,
    editor_advice,
    kind_of,
    left_out,
    preset_title,
)
from ...models.session import Session
from ..controls.inputs import ChoiceBox
from ..controls.labels import hint
from ..controls.large_button import LargeButton
from ..kit.builders import TIGHT, button, column, container, eliding_label, row, with_role


class PresetChoices(QWidget):
    """A button for each kind of preset and, under the last, the editor and the state of its plug-in."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.setObjectName("purpose")
        self._session, self._choices, self._plugins = (
            session,
            session.exports.choices,
            session.exports.plugins,
        )
        self._format = next(iter(EDITORS))  # the latest that was shown
        self._buttons = {
            name: LargeButton(kind.icon, kind.title, kind.line, kind.help) for name, kind in KINDS.items()
        }
        for name, each in self._buttons.items():
            each.clicked.connect(partial(self._choose, name))
        self._editors = ChoiceBox({name: preset_title(name) for name in EDITORS})
        self._editors.setAccessibleName("Editor")
        self._editors.chosen.connect(self._choices.choose_preset)
        self._advice, self._state, self._remarks = hint(), eliding_label(), hint()
        self._remarks.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._install = button(
            "Install", self._plugins.install, "Put it where editors look for it.", "Install the plug-in"
        )
        state = row(self._state, self._install)
        state.setStretch(0, 1)
        self._plugin = container(column(state, self._remarks))
        self._for_editor = container(column(self._editors, self._advice, self._plugin))
        self._for_editor.hide()
        layout = column(*self._buttons.values(), self._for_editor)
        layout.setSpacing(2 * TIGHT)
        layout.setContentsMargins(0, 0, 0, 0)
        self.setLayout(layout)

    def refresh(self) -> None:
        preset, clip = self._choices.preset, self._session.clip
        for name, each in self._buttons.items():
            each.setChecked(preset is not None and name == kind_of(preset))
        departs = clip is not None and departs_from_source(clip)
        self._buttons[SAME].line.setText("But for what you changed below" if departs else KINDS[SAME].line)
        if preset in EXPORTS and self._for_editor.isHidden():
            self._plugins.check()
        self._for_editor.setHidden(preset not in EXPORTS)
        if preset in EXPORTS:
            self._format = preset
            self._editors.show_choice(preset, preset_title(preset))
            self._advice.setText("\n".join([editor_advice(preset), *left_out(clip)]))
            self._plugin.setVisible(EXPORTS[preset].for_plugin)
            self._show_plugin(self._plugins.state(preset))

    def _choose(self, kind: str) -> None:
        self._choices.choose_preset(self._format if kind == EDITOR else kind)

    def _show_plugin(self, state: PluginState) -> None:
        is_installed = state == PluginState.INSTALLED
        self._state.setText(state)
        with_role(
            self._state, "success" if is_installed else "warning" if state == PluginState.MISSING else ""
        )
        self._install.setText("Update" if is_installed else "Install")
        self._install.setEnabled(is_installed or state == PluginState.MISSING)
        self._remarks.setText("\n".join(self._plugins.remarks))
        self._remarks.setVisible(bool(self._plugins.remarks))
