"""Dialogs that ask for files, and showing a file in the system's file manager."""

import sys
from collections.abc import Iterable, Mapping
from enum import Enum
from pathlib import Path

from PyQt6.QtCore import QProcess, Qt, QUrl
from PyQt6.QtGui import QDesktopServices
from PyQt6.QtWidgets import QApplication, QFileDialog, QMessageBox, QWidget

from stabilizer.batch.scan import CLIP_SUFFIXES, SEQUENCE_SUFFIXES
from stabilizer.core.sources import PROJECT_SUFFIX

from .preferences import Preferences

Answer = QMessageBox.StandardButton


class FileKind(Enum):
    """What a dialog asks for. Each kind has its own filter, and its own folder to come back to."""

    CLIP = "Clips"
    PROJECT = "Projects"
    CLIP_OR_PROJECT = "Clips and projects"
    IMAGE = "Images"
    GYRO = "Gyro logs"
    LENS = "Lens profiles"
    LUT = "Colour look-up tables"
    DESTINATION = "Exports"
    ANY = "All files"


_SUFFIXES: dict[FileKind, Iterable[str]] = {
    FileKind.CLIP: {*CLIP_SUFFIXES, *SEQUENCE_SUFFIXES},
    FileKind.PROJECT: [PROJECT_SUFFIX],
    FileKind.CLIP_OR_PROJECT: {*CLIP_SUFFIXES, *SEQUENCE_SUFFIXES, PROJECT_SUFFIX},
    FileKind.IMAGE: {*SEQUENCE_SUFFIXES, ".bmp", ".webp"},
    FileKind.GYRO: {".gcsv", *CLIP_SUFFIXES},  # a camera keeps its record in the clip
    FileKind.LENS: [".json"],
    FileKind.LUT: [".cube"],
}


def ask_file(parent: QWidget, title: str, kind: FileKind) -> Path | None:
    name, _ = QFileDialog.getOpenFileName(parent, title, _folder(parent, kind), *_filters(kind))
    return _remembered(parent, kind, name)


def ask_files(parent: QWidget, title: str, kind: FileKind) -> list[Path]:
    names, _ = QFileDialog.getOpenFileNames(parent, title, _folder(parent, kind), *_filters(kind))
    _remembered(parent, kind, names[0] if names else "")
    return [Path(name) for name in names]


def ask_folder(parent: QWidget, title: str, kind: FileKind) -> Path | None:
    if name := QFileDialog.getExistingDirectory(parent, title, _folder(parent, kind)):
        _remember(parent, kind, Path(name))
    return Path(name) if name else None


def ask_save_file(parent: QWidget, title: str, kind: FileKind, offered: Path) -> Path | None:
    """Ask where to write. A bare name is `offered` in the kind's folder. A kind with one ending adds that."""
    start = Path(_folder(parent, kind), offered)
    name, _ = QFileDialog.getSaveFileName(parent, title, str(start), *_filters(kind))
    path, suffixes = _remembered(parent, kind, name), [*_SUFFIXES.get(kind, ())]
    if not path or len(suffixes) != 1 or path.suffix.lower() in suffixes:
        return path
    path = Path(name + suffixes[0])  # the dialog did not ask about replacing this one
    return path if not path.exists() or confirm(parent, f"Replace {path.name}?") else None


def ask(parent: QWidget, text: str, answers: Answer, labels: Mapping[Answer, str] | None = None) -> int:
    box = QMessageBox(QMessageBox.Icon.NoIcon, "Stabilizer", text, answers, parent)
    for each, label in (labels or {}).items():
        if button := box.button(each):
            button.setText(label)
    box.setTextFormat(Qt.TextFormat.PlainText)
    answer = box.exec()
    box.deleteLater()
    return answer


def confirm(parent: QWidget, question: str) -> bool:
    return ask(parent, question, Answer.Yes | Answer.No) == Answer.Yes


def name_filter(kind: FileKind) -> str:
    """The kind's endings, then all files. Some of Linux's dialogs mind the case, so both are listed there."""
    suffixes = sorted(_SUFFIXES.get(kind, ()))
    if sys.platform == "linux" and len(suffixes) > 1:
        suffixes = ["".join(f"[{c}{c.upper()}]" if c.isalpha() else c for c in each) for each in suffixes]
    elif sys.platform == "linux":  # a dialog that saves may add the first as it is
        suffixes += [each.upper() for each in suffixes]
    patterns = " ".join(f"*{each}" for each in suffixes)
    return f"{kind.value} ({patterns});;" * bool(suffixes) + f"{FileKind.ANY.value} (*)"


def show_in_folder(path: Path) -> None:
    """Open the file manager with this file selected or, where that cannot be done, on its folder."""
    path = path.absolute()

    def open_folder() -> None:
        QDesktopServices.openUrl(QUrl.fromLocalFile(str(path if path.is_dir() else path.parent)))

    if not path.is_file():
        open_folder()
    elif sys.platform == "win32":
        QProcess.startDetached("explorer", ["/select,", str(path)])
    elif sys.platform == "darwin":
        QProcess.startDetached("open", ["-R", str(path)])
    else:
        process = QProcess(QApplication.instance())
        process.errorOccurred.connect(lambda: open_folder())
        process.finished.connect(lambda status: open_folder() if status else None)
        process.finished.connect(process.deleteLater)
        service = "org.freedesktop.FileManager1"
        call = f"--dest={service}", "/org/freedesktop/FileManager1", f"{service}.ShowItems"
        process.start("dbus-send", ["--print-reply", *call, f"array:string:{path.as_uri()}", "string:"])


def _filters(kind: FileKind) -> tuple[str, str, QFileDialog.Option]:
    """A dialog's last arguments. It starts on the first filter, and shows only their names."""
    return name_filter(kind), "", QFileDialog.Option.HideNameFilterDetails


def _folder(parent: QWidget, kind: FileKind) -> str:
    """Where the last file of this kind was or, for the first, the last of any, even a dropped one."""
    preferences = Preferences.of(parent)
    if preferences is None:
        return ""
    folder = preferences.folder(_key(kind)) or preferences.folder(_key(FileKind.ANY))
    return folder or next((str(Path(name).parent) for name in preferences.recent_files), "")


def _remembered(parent: QWidget, kind: FileKind, name: str) -> Path | None:
    if name:
        _remember(parent, kind, Path(name).parent)
    return Path(name) if name else None


def _remember(parent: QWidget, kind: FileKind, folder: Path) -> None:
    if preferences := Preferences.of(parent):
        for each in kind, FileKind.ANY:
            preferences.set_folder(_key(each), folder)


def _key(kind: FileKind) -> str:
    return (FileKind.CLIP if kind is FileKind.CLIP_OR_PROJECT else kind).name.lower()
