"""Where the selected clips are saved, and under which name."""

from PyQt6.QtCore import Qt
from PyQt6.QtWidgets import QWidget

from stabilizer.batch.projects.destinations import is_on_card

from ...models.session import Session
from ..controls.inputs import Field
from ..controls.labels import hint, small_button
from ..kit import dialogs
from ..kit.builders import STRETCH, TIGHT, column, eliding_label, label, row, tooltip

HELP = "A folder, or for one clip a file whose ending chooses its kind, or images as frames/%05d.png."


class Destination(QWidget):
    """A field with a button to browse, over the name of the file that an export would write."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._choices = session, session.exports.choices
        self._field = Field()
        self._field.setAccessibleName("Destination")
        self._field.setAccessibleDescription(HELP)
        self._field.entered.connect(self._choices.set_destination)
        self._reset = small_button(
            "restore", "Reset the destination", lambda: self._choices.set_destination("")
        )
        self._name, self._remark = eliding_label(), hint("Exports are kept off the camera's card.")
        self._name.setElideMode(Qt.TextElideMode.ElideMiddle)
        self._name.setAccessibleName("File name")
        inputs = row(self._field, small_button("folder-open-outline", "Choose the folder", self._browse))
        inputs.setSpacing(TIGHT)
        heading = row(label("Save to", role="heading"), STRETCH, self._reset)
        layout = column(heading, inputs, self._name, self._remark)
        layout.setSpacing(TIGHT)
        layout.setContentsMargins(0, 0, 0, 0)
        self.setLayout(layout)

    def refresh(self) -> None:
        if not (clip := self._session.clip):
            return
        selected, paths = self._session.bin.selected, self._session.exports.next_outputs.paths
        differ = any(each.destination != clip.destination for each in selected)
        spares_card = not clip.destination and is_on_card(clip.source)
        default = clip.default_folder
        is_beside = default == clip.source.parent
        self._field.show_text("" if differ else str(clip.destination or ""))
        self._field.setPlaceholderText(
            "Several places" if differ else "Beside each clip" if is_beside else str(default)
        )
        self._field.setToolTip(tooltip(str(clip.destination or default)) + tooltip(HELP))
        self._reset.setVisible(any(each.destination for each in selected))
        others = sum(len(each.parts) if each.writes_chapters else 1 for each in selected) - 1
        name = paths[0].name + f" and {others} more" * (others > 0) if paths else ""
        self._name.setText(name)
        self._name.setAccessibleDescription(name)
        self._name.setToolTip("".join(tooltip(str(path)) for path in paths))
        self._remark.setVisible(spares_card and not differ)

    def _browse(self) -> None:
        if folder := dialogs.ask_folder(self, "Save to", dialogs.FileKind.DESTINATION):
            self._choices.set_destination(str(folder))
