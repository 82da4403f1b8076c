"""What the window remembers from one run to the next."""

from collections.abc import Sequence
from pathlib import Path

from PyQt6.QtCore import QByteArray, QSettings

from .theme import THEMES

MAX_RECENT_FILES = 10


class Preferences:
    """The theme, the device, the recent files and the window's geometry, kept in an INI file."""

    def __init__(self, path: Path) -> None:
        self._store = QSettings(str(path), QSettings.Format.IniFormat)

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

    def flush(self) -> None:
        self._store.sync()
