"""What happens to each frame, worked out from the settings before any pixel moves."""

from dataclasses import replace

from ..core.geometry import Area
from ..core.video_info import VideoInfo
from ..filters.chain import FilterChain
from ..settings.schema import Settings, border_mode
from ..warp.placement import PixelRect, Placement


class RenderConfig:
    """Making one checks the settings against the clip, and needs no device."""

    def __init__(self, source: VideoInfo, picture: Area, settings: Settings, least_zoom: float = 1) -> None:
        self.source, self.settings, self.name = source, settings, view_name(settings)
        self.pre = FilterChain.before_warp(settings.pre, source, "--pre")
        self.placement = Placement.of(self.pre.result, picture, settings, least_zoom)
        self.post = FilterChain(settings.post, self.placement.result, "--post")
        self.result = source if settings.debug_view else self.post.result
        self.halves: list[PixelRect] = []  # of a comparison: before, then after
        if settings.compare:
            self.result, self.halves = _side_by_side(source, self.post.result)

    @property
    def stage(self) -> str:
        """What a profile calls this work."""
        return "filter and warp" if self.settings.pre or self.settings.post else "warp"

    @property
    def is_plain_warp(self) -> bool:
        """Whether all there is to do is to warp whole progressive frames, at their own scale."""
        settings = self.settings
        extras = (
            settings.pre,
            settings.post,
            settings.compare,
            settings.debug_view,
            border_mode(settings),
            settings.size,
        )
        return not (any(extras) or self.source.fields) and self.placement.read == (0, 0, *self.source.size)


def view_name(settings: Settings) -> str:
    """What goes before the suffix in the output's name."""
    return "compare" if settings.compare else "debug" if settings.debug_view else "stable"


def _side_by_side(before: VideoInfo, after: VideoInfo) -> tuple[VideoInfo, list[PixelRect]]:
    """The whole, and the windows of its two parts. `before` gets the height of `after`."""
    ours, theirs = before.geometry, after.geometry
    scaled = ours.resized(ours.shown_size * theirs.shown_size[1] / ours.shown_size[1], theirs.pixel_aspect)
    axis, mirrored = int(theirs.sideways), sum(theirs.orientation[0]) < 0
    block, size = after.block[axis], list(after.size)
    lengths = [-(-scaled.size[axis] // block) * block, size[axis]]
    starts = [-(-lengths[1] // block) * block, 0] if mirrored else [0, lengths[0]]
    size[axis] = max(starts) + lengths[not mirrored]
    windows = [
        (0, start, size[0], start + length) if axis else (start, 0, start + length, size[1])
        for start, length in zip(starts, lengths, strict=True)
    ]
    return after.with_geometry(replace(theirs, width=size[0], height=size[1])), windows
