"""A chain of filters, given as text or as values."""

from collections.abc import Sequence

from ..core.errors import SettingsError
from ..core.video_info import VideoInfo
from .base import Filter, spec_of, stage_of
from .stages import StageChain, labelled
from .syntax import parse


class FilterChain(StageChain):
    """Filters in order, checked against a clip's format. `label` names the chain in errors."""

    def __init__(self, filters: str | Sequence[Filter], source: VideoInfo, label: str = "") -> None:
        with labelled(label):
            self.filters = parse(filters) if isinstance(filters, str) else tuple(filters)
            super().__init__([stage_of(each) for each in self.filters], source)

    @classmethod
    def before_warp(cls, filters: str, source: VideoInfo, label: str) -> "FilterChain":
        """A chain that must keep the frame's geometry, since the motion was measured in it."""
        chain = cls(filters, source, label)
        for spec in map(spec_of, chain.filters):
            if spec.reshapes:
                raise SettingsError(
                    f"{label}: {spec.name} changes the size or the orientation, "
                    "so it cannot come before the warp; use --post"
                )
        return chain
