"""What happens to each frame of a clip, worked out from the settings before any pixel moves."""

from dataclasses import replace

from ..core.files import NO_FILES, HeldFiles
from ..core.geometry import Area, Array
from ..core.video_info import VideoInfo
from ..filters.chain import FilterChain
from ..motion.data import FILL_REACH
from ..path.data import PlanData
from ..settings.purposes import for_purpose
from ..settings.schema import Settings, border_mode
from ..warp.placement import PixelRect, Placement
from .conforming import Conforming

STABLE_LABEL = "stable"  # of an output that is just the stabilized video
MAX_CACHE_BYTES = 3 << 29  # 1.5 GiB, for the frames that are kept to fill from


class RenderConfig:
    """Filter chains and output geometry for one clip. Validates the settings; opens no device."""

    def __init__(
        self,
        source: VideoInfo,
        active_area: Area,
        settings: Settings,
        min_zoom: float = 1,
        extent: Array | None = None,
        files: HeldFiles = NO_FILES,
    ) -> None:
        settings = for_purpose(settings)
        self.source, self.active_area, self.settings = source, active_area, settings
        self.pre = FilterChain.before_warp(settings.pre, source, "--pre", files)
        self.placement = Placement.of(self.pre.result, active_area, settings, min_zoom, extent)
        self.post = FilterChain(settings.post, self.placement.result, "--post", files)
        self.fills = border_mode(settings) == "fill"
        # What is filled lies outside the source, so the debug view then shows the warp's result.
        self.draws_on_warp = settings.debug_view and self.fills and not settings.compare
        canvas = self.placement.result if self.draws_on_warp else source
        self.composed = canvas if settings.debug_view else self.post.result
        self.halves: list[PixelRect] = []  # of a comparison: before, then after
        if settings.compare:
            self.composed, self.halves = _side_by_side(source, self.post.result)
        self.conforming = Conforming(self.composed, settings)
        self.result = self.conforming.result

    @classmethod
    def for_plan(cls, plan: PlanData, source: VideoInfo) -> "RenderConfig":
        return cls(
            source, plan.motion.active_area, plan.settings, plan.zooms.min(), plan.output_extent, plan.files
        )

    @property
    def stage(self) -> str:
        """The name of this work in a profile."""
        return "filter and warp" if self.settings.pre or self.settings.post else "warp"

    @property
    def caches_originals(self) -> bool:
        """Whether frames are cached both before and after the pre-filters."""
        return self.settings.compare and bool(self.pre.filters)

    @property
    def reach(self) -> int:
        """How many frames on each side a border is filled from."""
        return reach_for(self.pre.result.frame_bytes + self.caches_originals * self.source.frame_bytes)

    @property
    def cached_frames(self) -> int:
        """How many frames the fill keeps: one with its neighbours, and one that a caller passes."""
        return 2 * self.reach + 2

    @property
    def is_plain_warp(self) -> bool:
        """Whether all there is to do is to warp whole progressive frames, at their own scale."""
        settings = self.settings
        has_more_steps = settings.pre or settings.post or settings.compare or settings.debug_view
        if has_more_steps or border_mode(settings) or settings.size or self.source.field_order:
            return False
        return self.result == self.composed and self.placement.source_rect == (0, 0, *self.source.size)


def reach_for(frame_bytes: int) -> int:
    """The fill's reach for frames of this size: FILL_REACH, or less if their cache would pass its bound."""
    return min(max(MAX_CACHE_BYTES // frame_bytes // 2 - 1, 0), FILL_REACH)


def output_label(settings: Settings) -> str:
    """What goes before the suffix in the output's default name, as in clip.stable.mp4."""
    return "compare" if settings.compare else "debug" if settings.debug_view else STABLE_LABEL


def _side_by_side(before: VideoInfo, after: VideoInfo) -> tuple[VideoInfo, list[PixelRect]]:
    """A comparison's frame, and the rectangles of its halves. `before` gets the height of `after`."""
    old, new = before.geometry, after.geometry
    scaled = old.resized(old.display_size * new.display_size[1] / old.display_size[1], new.pixel_aspect)
    axis = int(new.sideways)  # the stored one that shows as left to right
    mirrored = sum(new.orientation[0]) < 0
    block, size = after.block[axis], list(after.size)
    lengths = [-(-scaled.size[axis] // block) * block, size[axis]]
    starts = [-(-lengths[1] // block) * block, 0] if mirrored else [0, lengths[0]]
    size[axis] = max(starts) + lengths[not mirrored]
    halves = [
        (0, start, size[0], start + length) if axis else (start, 0, start + length, size[1])
        for start, length in zip(starts, lengths, strict=True)
    ]
    return after.with_geometry(replace(new, width=size[0], height=size[1])), halves
