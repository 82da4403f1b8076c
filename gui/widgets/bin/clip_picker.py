"""The dialog that asks which clips are the parts of one recording."""

from collections.abc import Sequence

from PyQt6.QtCore import Qt
from PyQt6.QtWidgets import QDialog, QListWidget, QWidget

from stabilizer.batch.projects.clip import ProjectClip

from ..kit.builders import STRETCH, button, column, label, list_items, row
from ..kit.theme import CHECK_BOX_STYLE


class ClipPicker(QDialog):
    """A project's clips, each with a tick. At first those from the `current` one on are ticked."""

    def __init__(self, parent: QWidget, clips: Sequence[ProjectClip], current: ProjectClip | None) -> None:
        super().__init__(parent)
        self.setWindowTitle("Take as one recording")
        self._clips = clips
        names = QListWidget()
        names.setAccessibleName("Parts")
        names.setStyleSheet(CHECK_BOX_STYLE)
        self._items = list_items(names, len(clips))
        # The last clip could begin no recording.
        first = next((index for index, clip in enumerate(clips[:-1]) if clip is current), 0)
        for index, (item, clip) in enumerate(zip(self._items, clips, strict=True)):
            item.setText(clip.name)
            item.setCheckState(Qt.CheckState.Checked if index >= first else Qt.CheckState.Unchecked)
        accept = button("Take as one", self.accept)
        accept.setDefault(True)
        names.itemChanged.connect(lambda: accept.setEnabled(len(self.ticked) > 1))
        about = "The ticked clips get one path and one file, in this order and with the first one's settings."
        self.setLayout(
            column(label(about, wrap=True), names, row(STRETCH, button("Cancel", self.reject), accept))
        )

    @property
    def ticked(self) -> list[ProjectClip]:
        pairs = zip(self._items, self._clips, strict=True)
        return [clip for item, clip in pairs if item.checkState() == Qt.CheckState.Checked]
