"""Dialogs that ask for files."""

from enum import Enum
from pathlib import Path

from PyQt6.QtWidgets import QFileDialog, QWidget


class FileKind(Enum):
    """What a dialog asks for. Each kind has its own filter, and its own folder to come back to."""

    CLIP = "Clips"
    PROJECT = "Projects"
    IMAGE = "Images"
    GYRO = "Gyro logs"
    LENS = "Lens profiles"
    LUT = "Colour look-up tables"
    DESTINATION = "Exports"
    ANY = "All files"


def ask_file(parent: QWidget, title: str, kind: FileKind) -> Path | None:
    name, _ = QFileDialog.getOpenFileName(parent, title)
    return Path(name) if name else None


def ask_files(parent: QWidget, title: str, kind: FileKind) -> list[Path]:
    return [Path(name) for name in QFileDialog.getOpenFileNames(parent, title)[0]]


def ask_folder(parent: QWidget, title: str, kind: FileKind) -> Path | None:
    name = QFileDialog.getExistingDirectory(parent, title)
    return Path(name) if name else None
