"""Saved looks: settings files in the state folder, each named by the user."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote

from stabilizer import Settings, load_settings, save_settings
from stabilizer.batch.projects.clip import LOOK_SETTINGS
from stabilizer.core.files import reporting_write_errors

from ..events import EventBus
from ..notices import NoticeBoard
from ..tasks import IsStale, Post, TaskQueue
from .scanning import natural_key

SUFFIX = ".toml"
MAX_NAME_LENGTH = 48  # characters, which then fit a file's name in any script
# What some system keeps out of a file's name, hides, or takes for a device.
_UNSAFE = re.compile(r'[\x00-\x1f%/\\:*?"<>|]|^\.|^(?=(con|prn|aux|nul|com\d|lpt\d)(\.|$)).', re.IGNORECASE)


class Looks:
    """The looks in a folder. All reading and writing is done in the background."""

    def __init__(self, folder: Path, post: Post, events: EventBus, notices: NoticeBoard) -> None:
        self.folder = folder
        self._files: dict[str, Path] = {}  # by the look's name
        self._events = events
        self._notices = notices
        self._tasks = TaskQueue("looks", post, notices.show_error)
        self.refresh()

    @property
    def names(self) -> list[str]:
        return sorted(self._files, key=natural_key)

    def close(self) -> None:
        self._tasks.close()

    def refresh(self) -> None:
        """List the folder again, as another window may have changed it."""
        self._change(lambda: None, "")

    def named_like(self, name: str) -> str | None:
        """The look that saving under this name would replace. Many file systems ignore the case."""
        return next((each for each in self._files if each.casefold() == name.casefold()), None)

    def save(self, name: str, settings: Settings) -> None:
        """Keep those of the settings that make a look."""
        name = self.named_like(name) or name
        escaped = _UNSAFE.sub(lambda found: f"%{ord(found[0]):02X}", name)
        path = self._files.get(name, self.folder / (escaped + SUFFIX))
        look = replace(Settings(), **{each: getattr(settings, each) for each in LOOK_SETTINGS})

        def write() -> None:
            with reporting_write_errors(self.folder):
                self.folder.mkdir(parents=True, exist_ok=True)
            save_settings(look, path, overwrite=True)

        self._change(write, f"Saved the look “{name}”. The command reads it with --settings {path}")

    def load(self, name: str, on_loaded: Callable[[Settings], object]) -> None:
        path = self._files[name]
        self._tasks.add(lambda: lambda _: load_settings(path), on_loaded)

    def delete(self, name: str) -> None:
        path = self._files[name]
        self._change(lambda: path.unlink(missing_ok=True), f"Deleted the look “{name}”.")

    def _change(self, change: Callable[[], object], news: str) -> None:
        def task(_: IsStale) -> dict[str, Path]:
            change()
            with suppress(OSError):
                return {unquote(path.stem): path for path in self.folder.glob(f"[!.]*{SUFFIX}")}
            return {}

        def show(files: dict[str, Path]) -> None:
            self._files = files
            self._events.emit("looks")
            if news:
                self._notices.show_info(news)

        self._tasks.add(lambda: task, show)
