"""The Export tab."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from PyQt6.QtWidgets import (
    QComboBox,
    QDoubleSpinBox,
    QFileDialog,
    QLineEdit,
    QWidget,
)

from stabilizer.batch.exports import VIDEO
from stabilizer.settings.export_formats import EXPORTS
from stabilizer.settings.schema import accept
from stabilizer.settings.values import TRANSITIONS, Choice, Rate, Switch

from ...models.session import Session
from ..controls.settings import SettingControls
from ..controls.value import ValueControl
from ..kit.builders import STRETCH, button, column, container, label, row, tooltip
from ..kit.menu_bar import Menus

ENCODER_SETTINGS = ("codec", "crf", "skip_blurred")  # shown only for a video
EXPORT_SETTINGS = (*ENCODER_SETTINGS, "size")
PART_SETTINGS = "as_one", "chapters"  # the list of clips and the switch for one file stand for these
FORMAT_DESCRIPTIONS = {VIDEO: "A new, steady video."} | {
    name: each.description for name, each in EXPORTS.items()
}


class ExportPanel(QWidget):
    """What to write of the current clip and where, the commands on all the clips, and the export queue."""

    def __init__(self, session: Session, menus: Menus) -> None:
        super().__init__()
        self._session = session
        self._format = ValueControl(
            title="Format",
            kind=Choice((VIDEO, *EXPORTS)),
            default=VIDEO,
            help="A new video, or the correction for an editor.",
            on_change=lambda name: session.edit_clip(lambda clip: replace(clip, format=name)),
        )
        self._format_description = label(wrap=True)
        self._timeline_fps = ValueControl(
            title="Timeline's rate",
            kind=Rate(),
            default=None,
            help="The editor's frame rate, if it is not the clip's.",
            on_change=self._set_timeline_fps,
        )
        self._settings = SettingControls(session, EXPORT_SETTINGS)
        self._one_file = _switch(
            "One file",
            "Write the recording as one file, and not one for each chapter.",
            session.exports.set_one_file,
        )
        self._overwrite = _switch(
            "Replace files", "Replace an earlier export, and do not number the new one.", self._set_overwrite
        )
        self._destination = QLineEdit()
        self._destination.setAccessibleName("Destination")
        self._destination.setToolTip(
            tooltip("A folder, a file whose ending chooses the container, or images as frames/%05d.png.")
        )
        self._destination.editingFinished.connect(lambda: self.set_destination(self._destination.text()))
        self._all_clips = _all_clips_controls(session)
        layout = column(
            self._format,
            self._format_description,
            self._timeline_fps,
            self._settings,
            self._one_file,
            self._overwrite,
            row(label("Save to"), self._destination, button("Folder…", self._browse)),
            button(
                "Copy as command", menus.actions["Copy as command"].trigger, "The same job, for a terminal."
            ),
            self._all_clips,
            STRETCH,
        )
        self.setLayout(layout)
        session.events.subscribe(self._refresh, "project")

    def set_destination(self, text: str) -> None:
        """Take a typed file or folder. A relative one counts from the clip's folder."""
        path = Path(text).expanduser() if text.startswith("~/") else Path(text)
        self._session.edit_clip(
            lambda clip: replace(clip, destination=clip.source.parent / path if text else None)
        )

    def _set_timeline_fps(self, text: str | None) -> None:
        self._session.edit_clip(
            lambda clip: replace(clip, timeline_fps=accept("timeline_fps", Rate(), text) if text else None)
        )

    def _set_overwrite(self, overwrite: bool) -> None:
        self._session.exports.overwrite = overwrite
        self._overwrite.show_value(overwrite)

    def _browse(self) -> None:
        if name := QFileDialog.getExistingDirectory(self, "Save to", self._destination.placeholderText()):
            self.set_destination(name)

    def _refresh(self) -> None:
        if clip := self._session.clip:
            self._format.show_value(clip.format)
            self._format_description.setText(FORMAT_DESCRIPTIONS[clip.format])
            self._timeline_fps.show_value(clip.timeline_fps)
            self._timeline_fps.setVisible(clip.format != VIDEO)
            for name in ENCODER_SETTINGS:
                self._settings.controls[name].setVisible(clip.format == VIDEO)
            self._one_file.show_value(not clip.writes_chapters)
            self._one_file.setVisible(bool(clip.later_parts))
            self._one_file.setEnabled(clip.may_write_chapters)
            self._destination.setText(str(clip.destination or ""))
            self._destination.setPlaceholderText(str(clip.default_folder))
        self._all_clips.setVisible(len(self._session.project.clips) > 1)


def _switch(title: str, help: str, on_change: Callable[[bool], object]) -> ValueControl:
    return ValueControl(title, Switch(), False, help, on_change)


def _all_clips_controls(session: Session) -> QWidget:
    """The buttons that apply settings to all the clips, export them, and join them."""
    transition = QComboBox()
    transition.addItems(TRANSITIONS)
    transition.setAccessibleName("Transition")
    seconds = QDoubleSpinBox()
    seconds.setRange(0, 60)
    seconds.setSingleStep(0.25)
    seconds.setValue(1)
    seconds.setSuffix(" s")
    seconds.setAccessibleName("Length of the transition")
    join = button(
        "Join all",
        lambda: session.exports.export_joined(transition.currentText(), seconds.value()),
        "Stabilize every clip and write them as one, in the order of the list of clips.",
    )
    export_all = button("Export all", session.exports.export_all)
    return container(column(export_all, row(transition, seconds, join)))
