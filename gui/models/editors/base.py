"""What the editors of a clip's settings have in common."""

from collections.abc import Callable
from typing import Any

from stabilizer import Settings
from stabilizer.batch.projects.clip import ProjectClip

from ..preview.pipeline import PreviewPipeline

EditClip = Callable[[Callable[[ProjectClip], ProjectClip], str], None]  # as ProjectEditor.edit_clip
_DEFAULTS = Settings()


class ClipEditor:
    """Reads and changes a part of the current clip's settings, at the playhead."""

    def __init__(self, preview: PreviewPipeline, edit_clip: EditClip) -> None:
        self._preview = preview
        self._playhead = preview.playhead
        self._edit_clip = edit_clip

    @property
    def _settings(self) -> Settings:
        return self._preview.clip.settings if self._preview.clip else _DEFAULTS

    def _edit(self, changes: Callable[[], dict[str, Any]], merge_key: str = "") -> None:
        """Make one step that can be undone. `changes` runs inside it, so its SettingsError is a notice."""
        self._edit_clip(lambda clip: clip.with_settings(**changes()), merge_key)
