"""What a clip asks of analysis."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

from stabilizer import Settings
from stabilizer.batch.projects.clip import ProjectClip
from stabilizer.preview import as_exported, measuring_values
from stabilizer.settings.schema import tracking_values

# Most of a day's clips have equal settings.
_tracking_values, _measuring_values = lru_cache(tracking_values), lru_cache(measuring_values)


@dataclass(frozen=True, eq=False)
class Needs:
    """A clip, and two keys. Equal `tracking` means the same tracks, and equal `measuring` one motion."""

    clip: ProjectClip

    @cached_property
    def settings(self) -> Settings:
        """Those that show what its export will."""
        return as_exported(self.clip.used_settings, self.clip.format)[0]

    @cached_property
    def tracking(self) -> tuple[object, dict[str, Any]]:
        return self.clip.parts, _tracking_values(self.clip.settings)

    @cached_property
    def measuring(self) -> tuple[object, dict[str, Any]]:
        """All that it asks, of which anything but the `tracking` can be added to a motion."""
        return self.clip.parts, _measuring_values(self.settings)
