"""Adding and removing the current clip's cuts."""

from enum import StrEnum
from typing import Any, NamedTuple

from stabilizer import SettingsError
from stabilizer.preview import NEAR_SECONDS

from .base import ClipEditor


class CutState(StrEnum):
    """The value is its label."""

    FOUND = "Found"
    ADDED = "Added by hand"
    REMOVED = "Removed by hand"


class Cut(NamedTuple):
    time: float
    state: CutState


class CutEditor(ClipEditor):
    """Adds and removes cuts. Each takes back the other where it can, so the settings hold only changes."""

    @property
    def all(self) -> list[Cut]:
        settings, summary = self._settings, self._preview.plan_summary
        found = {round(time, 4) for time in summary.found_cuts} if summary else set()
        times = {
            CutState.FOUND: found - {*settings.remove_cut},  # the plan may be one edit behind
            CutState.ADDED: {*settings.add_cut},
            CutState.REMOVED: {*settings.remove_cut},
        }
        return sorted(Cut(time, state) for state, own in times.items() for time in own)

    @property
    def near(self) -> Cut | None:
        """The cut that `remove` would remove."""

        def distance(cut: Cut) -> float:
            return abs(cut.time - self._playhead.time)

        cuts = [cut for cut in self.all if cut.state != CutState.REMOVED and distance(cut) <= NEAR_SECONDS]
        return min(cuts, key=distance, default=None)

    @property
    def can_add(self) -> bool:
        """Whether no shot begins with the playhead's frame."""
        near = self.near
        return self._playhead.index > 0 and not (near and self._playhead.is_at(near.time))

    def add(self) -> None:
        """Begin a shot with the playhead's frame."""

        def changes() -> dict[str, Any]:
            if not self.can_add:
                raise SettingsError("A shot begins at this frame already.")
            removed = self._settings.remove_cut
            others = tuple(time for time in removed if not self._playhead.is_at(time))
            if others != removed:
                return {"remove_cut": others}
            return {"add_cut": (*self._settings.add_cut, self._playhead.moment)}

        self._edit(changes)

    def remove(self) -> None:
        def changes() -> dict[str, Any]:
            if not (cut := self.near):
                raise SettingsError("There is no cut near the playhead.")
            if cut.state == CutState.ADDED:
                return {"add_cut": [time for time in self._settings.add_cut if time != cut.time]}
            return {"remove_cut": (*self._settings.remove_cut, cut.time)}

        self._edit(changes)
