"""What the window remembers from one run to the next."""

import os
from pathlib import Path

from PyQt6.QtCore import QByteArray, QObject, QSettings

from stabilizer.core.sources import PROJECT_SUFFIX

from .theme import THEMES

MAX_RECENT_FILES = 8  # projects, and as many clips and folders


class Preferences(QObject):
    """The theme, the device, recent files and folders, and the window's layout, kept in an INI file."""

    def __init__(self, path: Path, window: QObject) -> None:
        QObject.__init__(self, window)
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
    def geometry(self) -> QByteArray:
        stored = self._store.value("geometry")
        return stored if isinstance(stored, QByteArray) else QByteArray()

    @geometry.setter
    def geometry(self, geometry: QByteArray) -> None:
        self._store.setValue("geometry", geometry)

    @property
    def recent_files(self) -> list[str]:
        """The newest comes first."""
        return list(self._store.value("recent", [], list))

    def add_recent_file(self, path: Path) -> None:
        """Clips never push a project out."""
        names = [*dict.fromkeys([str(path), *self.recent_files])]
        projects = [name for name in names if name.lower().endswith(PROJECT_SUFFIX)]
        others = [name for name in names if name not in projects]
        kept = projects[:MAX_RECENT_FILES] + others[:MAX_RECENT_FILES]
        self._store.setValue("recent", [name for name in names if name in kept])

    @property
    def hidden_panes(self) -> set[str]:
        return set(self._store.value("panes/hidden", [], list))

    @hidden_panes.setter
    def hidden_panes(self, names: set[str]) -> None:
        self._store.setValue("panes/hidden", sorted(names))

    def pane_size(self, name: str) -> int:
        """The pixels that it was dragged to, or else 0."""
        size = str(self._store.value(f"panes/{name}"))
        return int(size) if size.isdecimal() else 0

    def set_pane_size(self, name: str, size: int) -> None:
        self._store.setValue(f"panes/{name}", size)

    def forget_panes(self) -> None:
        self._store.remove("panes")

    def is_on(self, name: str, default: bool) -> bool:
        return bool(self._store.value(name, default, bool))

    def switch(self, name: str, is_on: bool) -> None:
        self._store.setValue(name, is_on)

    def folder(self, kind: str) -> str:
        """Where a dialog last found this kind of file. It is empty if none has, or if the folder is gone."""
        name = str(self._store.value(f"folders/{kind}", ""))
        return name if os.path.isdir(name) else ""  # noqa: PTH112

    def set_folder(self, kind: str, folder: Path | None) -> None:
        self._store.setValue(f"folders/{kind}", str(folder or ""))

    def flush(self) -> None:
        self._store.sync()
