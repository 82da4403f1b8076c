"""What to write and where, and the queue."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from PyQt6.QtCore import Qt
from PyQt6.QtWidgets import (
    QApplication,
    QComboBox,
    QDoubleSpinBox,
    QFileDialog,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QWidget,
)

from stabilizer.settings.schema import accept
from stabilizer.settings.values import EXPORTS, TRANSITIONS, Choice, Rate, Switch

from ..models.entry import VIDEO
from ..models.exports import CANCELLED, FAILED, RUNNING, Export, destination_of
from ..models.session import Session
from .controls import Control, SettingControls
from .parts import boxed, button, column, label, row, tip

IN_VIEW = ("codec", "crf", "size")
PURPOSES = {
    VIDEO: "A new, steady video.",
    "json": "The whole correction, for your own code.",
    "csv": "The moves of each frame, for a spreadsheet.",
    "vidstab": "Transforms for FFmpeg's vid.stab.",
    "mlt": "MLT XML, for Shotcut or melt.",
    "kdenlive": "A project for Kdenlive.",
    "blender": "A script for Blender's video sequencer.",
    "after-effects": "Keyframes to paste into After Effects.",
    "fusion": "A node for DaVinci Resolve or Fusion.",
    "stmap": "A map of each frame, for a compositor.",
}


class ExportPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, queue = session, session.queue
        self._format = Control(
            "Format", Choice((VIDEO, *EXPORTS)), VIDEO, "A new video, or the correction for an editor.",
            lambda name: session.edit(lambda entry: replace(entry, format=name)),
        )  # fmt: skip
        self._purpose = label(wrap=True)
        self._rate = Control(
            "Timeline's rate", Rate(), None, "The editor's frame rate, if it is not the clip's.",
            lambda rate: session.edit(
                lambda entry: replace(entry, timeline_fps=rate and accept("timeline_fps", Rate(), rate))
            ),
        )  # fmt: skip
        self._replace = Control(
            "Replace files", Switch(), False, "Replace an earlier export, and do not number the new one.",
            self._set_overwrite,
        )  # fmt: skip
        self._encoding, self._destination = SettingControls(session, IN_VIEW), QLineEdit()
        self._destination.setAccessibleName("Destination")
        self._destination.setToolTip(tip("A folder, or a file whose ending chooses the container."))
        self._destination.editingFinished.connect(lambda: self.set_destination(self._destination.text()))
        transition, seconds, self._list = QComboBox(), QDoubleSpinBox(), QListWidget()
        transition.addItems(TRANSITIONS)
        transition.setAccessibleName("Transition")
        seconds.setRange(0, 60)
        seconds.setSingleStep(0.25)
        seconds.setValue(1)
        seconds.setSuffix(" s")
        seconds.setAccessibleName("Length of the transition")
        join = button(
            "Join all", lambda: session.join(transition.currentText(), seconds.value()),
            "Stabilize every clip and write them as one, in the order of the list of clips.",
        )  # fmt: skip
        to_all = button("Apply to all", session.apply_to_all, "Apply these settings to all clips.")
        export_all = button("Export all", lambda: session.export(session.project.entries))
        self._many = boxed(column(row(to_all, export_all), row(transition, seconds, join)))
        self._list.setAccessibleName("Export queue")
        self._list.setWordWrap(True)
        self._list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._list.currentRowChanged.connect(self._enable)
        self._cancel = button("Cancel", lambda: self._on_chosen(queue.cancel), name="Cancel export")
        self._retry = button("Retry", lambda: self._on_chosen(queue.retry))
        self._clear = button("Clear", queue.clear, "Forget those that have ended.")
        self.setLayout(
            column(
                self._format, self._purpose, self._rate, self._encoding, self._replace,
                row(label("Save to"), self._destination, button("Folder…", self._browse)),
                button("Copy as command", self.copy_command, "The same job, for a terminal."),
                label("Queue", bold=True), self._many, self._list,
                row(self._cancel, self._retry, self._clear),
            )
        )  # fmt: skip
        session.on(self._refresh, "project")
        session.on(self._show_queue, "queue")
        self._enable()

    def copy_command(self) -> None:
        if clipboard := QApplication.clipboard():
            clipboard.setText(self._session.command())
            self._session.say(f"Copied: {self._session.command()}", bad=False)

    def _set_overwrite(self, on: bool) -> None:
        self._session.overwrite = on
        self._replace.display(on)

    def set_destination(self, text: str) -> None:
        place = Path(text).expanduser() if text.startswith("~/") else Path(text)
        self._session.edit(
            lambda entry: replace(entry, destination=entry.source.parent / place if text else None)
        )

    def _browse(self) -> None:
        if name := QFileDialog.getExistingDirectory(self, "Save to", self._destination.placeholderText()):
            self.set_destination(name)

    def _chosen(self) -> Export | None:
        items, at = self._session.queue.items, self._list.currentRow()
        return items[at] if 0 <= at < len(items) else None

    def _on_chosen(self, act: Callable[[Export], None]) -> None:
        if item := self._chosen():
            act(item)

    def _enable(self) -> None:
        item = self._chosen()
        self._cancel.setEnabled(item in self._session.queue.unfinished)
        self._clear.setEnabled(self._session.queue.items != self._session.queue.unfinished)
        self._retry.setEnabled(item is not None and item.state in (FAILED, CANCELLED))

    def _refresh(self) -> None:
        if entry := self._session.entry:
            self._format.display(entry.format)
            self._destination.setText(str(entry.destination or ""))
            self._destination.setPlaceholderText(str(destination_of(replace(entry, destination=None))))
            for name in ("codec", "crf"):
                self._encoding.controls[name].setVisible(entry.format == VIDEO)
            self._purpose.setText(PURPOSES[entry.format])
            self._rate.display(entry.timeline_fps)
            self._rate.setVisible(entry.format != VIDEO)
        self._many.setVisible(len(self._session.project.entries) > 1)

    def _show_queue(self) -> None:
        items, had = self._session.queue.items, self._list.count()
        while self._list.count() > len(items):
            self._list.takeItem(len(items))
        for at, each in enumerate(items):
            state = each.detail if each.state == RUNNING else f"{each.state}. {each.detail}".strip()
            item = self._list.item(at) or QListWidgetItem(self._list)
            item.setText(f"{each.name}\n{state}")
            item.setToolTip(tip(state))
        if len(items) > had:
            self._list.setCurrentRow(len(items) - 1)
        self._enable()
