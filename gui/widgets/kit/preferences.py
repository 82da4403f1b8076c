"""What the window remembers from one run to the next."""

import os
from collections.abc import Sequence
from pathlib import Path

from PyQt6.QtCore import QByteArray, QObject, QSettings

from .theme import THEMES

MAX_RECENT_FILES = 10


class Preferences(QObject):
    """The theme, the device, recent files and folders, and the window's layout, kept in an INI file."""

    def __init__(self, path: Path, window: QObject | None = None) -> None:
        super().__init__(window)
        self._store = QSettings(str(path), QSettings.Format.IniFormat)

    @staticmethod
    def of(widget: QObject | None) -> "Preferences | None":
        """Those of the window that a widget is in, or that its dialog belongs to."""
        while widget is not None and (parent := widget.parent()) is not None:
            widget = parent
        return None if widget is None else widget.findChild(Preferences)

    @property
    def theme(self) -> str:
        return str(self._store.value("theme", THEMES[0]))

    @theme.setter
    def theme(self, name: str) -> None:
        self._store.setValue("theme", name)

    @property
    def device(self) -> str | None:
        return self._store.value("device") or None

    @device.setter
    def device(self, choice: str | None) -> None:
        self._store.setValue("device", choice or "")

    @property
    def geometry(self) -> QByteArray | None:
        return self._store.value("geometry") or None

    @geometry.setter
    def geometry(self, geometry: QByteArray) -> None:
        self._store.setValue("geometry", geometry)

    @property
    def recent_files(self) -> list[str]:
        """The newest comes first."""
        return list(self._store.value("recent", [], list))

    def add_recent_files(self, paths: Sequence[Path]) -> None:
        distinct = dict.fromkeys([*map(str, paths), *self.recent_files])
        self._store.setValue("recent", list(distinct)[:MAX_RECENT_FILES])

    def folder(self, kind: str) -> str:
        """Where a dialog last found this kind of file. It is empty if none has, or if the folder is gone."""
        name = str(self._store.value(f"folders/{kind}", ""))
        return name if os.path.isdir(name) else ""  # noqa: PTH112

    def set_folder(self, kind: str, folder: Path) -> None:
        self._store.setValue(f"folders/{kind}", str(folder))

    def flush(self) -> None:
        self._store.sync()
