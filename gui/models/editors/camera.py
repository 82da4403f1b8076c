"""Choosing the gyro's log and the lens's profile."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from stabilizer.batch.projects.clip import ProjectClip
from stabilizer.settings.values import AUTO, OFF

from ..events import EventBus
from ..notices import NoticeBoard
from ..preview.pipeline import PreviewPipeline


class _Trial(NamedTuple):
    """A file that was chosen, and is not yet known to be of use."""

    clip: int  # its key
    name: str  # of the setting
    file: Path
    earlier: Path | str


class CameraEditor:
    """Edits the settings `gyro` and `lens`. A file that proves unusable gives way to the earlier choice."""

    def __init__(
        self,
        preview: PreviewPipeline,
        events: EventBus,
        notices: NoticeBoard,
        edit: Callable[[Callable[[ProjectClip], ProjectClip]], object],
        withdraw: Callable[[str, object, object], object],
    ) -> None:
        self._preview, self._notices, self._edit, self._withdraw = preview, notices, edit, withdraw
        self._trials: dict[str, _Trial] = {}  # by their settings
        self._switched_off: dict[int, Path | str] = {}  # what `gyro` was before, by the clip's key
        events.subscribe(self._on_notice, "notice")
        events.subscribe(self._on_analysis, "analysis")

    @property
    def uses_gyro(self) -> bool:
        return bool(self._preview.clip and self._preview.clip.settings.gyro != OFF)

    def switch_gyro(self, on: bool) -> None:
        """Turn the gyro off, or on again with the log that it had."""
        if (clip := self._preview.clip) and on != self.uses_gyro:
            self.choose("gyro", self._switched_off.get(clip.key, AUTO) if on else OFF)

    def choose(self, name: str, value: Path | str) -> None:
        """Give `gyro` or `lens` a file, auto or off."""
        if not (before := self._preview.clip):
            return
        self._edit(lambda clip: clip.with_settings(**{name: value}))
        earlier, chosen = (getattr(each.settings, name) for each in (before, self._preview.clip or before))
        if name == "gyro" and earlier != OFF:
            self._switched_off[before.key] = earlier
        if isinstance(chosen, Path) and chosen != earlier:
            self._trials[name] = _Trial(before.key, name, chosen, earlier)

    def _on_analysis(self) -> None:
        if self._preview.is_analysed:
            self._trials.clear()

    def _on_notice(self) -> None:
        notice, clip = self._notices.current, self._preview.clip
        for key, name, file, earlier in [*self._trials.values()]:
            if notice and notice.is_error and notice.text.startswith(f"{file}:") and clip and clip.key == key:
                del self._trials[name]
                self._withdraw(name, file, earlier)
