"""The last of the three calls, and the one call that makes all three."""

from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from ..backends import opencv
from ..core.files import PathLike
from ..core.geometry import FULL_FRAME
from ..core.threads import ahead
from ..core.video_info import VideoInfo
from ..filters.chain import FilterChain
from ..motion.motion import Motion
from ..opencl.device import Device
from ..opencl.discovery import DeviceChoice, find_device
from ..path import planning
from ..path.planning import Plan
from ..path.shake import measure_shake
from ..process import trim_heap
from ..rendering.config import RenderConfig
from ..rendering.filtering import with_scanned_peak
from ..rendering.frame_renderer import check_view
from ..rendering.parallel import handed_at_once, shown
from ..rendering.requests import IndexedFrame, RequestBuilder
from ..settings.schema import Settings
from ..video.clip import Clip, TimedFrame
from ..video.read.image_sequence import ImageSequence, open_clip
from ..video.read.reader import VideoReader
from ..video.write.trim import Trim
from .analysis import analyze_clip
from .copying import changes_nothing
from .output import Output, Target
from .pairing import paired, pictures_per_frame
from .report import ProgressCallback, Report

Analyser = Callable[[Clip, Settings, Device | None, ProgressCallback | None], Motion]


def stabilize(
    source: PathLike,
    destination: PathLike | None = None,
    *,
    settings: Settings | None = None,
    device: DeviceChoice = None,
    overwrite: bool = False,
    progress: ProgressCallback | None = None,
) -> Report:
    """Write a steadier copy of a clip.

    `destination` is a file or an existing folder; by default the copy is NAME.stable.EXT beside the source.
    """
    return stabilize_to(
        Path(source), Target(destination, overwrite), settings or Settings(), device, progress
    )


def render(
    source: PathLike,
    plan: Plan,
    destination: PathLike | None = None,
    *,
    device: DeviceChoice = None,
    overwrite: bool = False,
    progress: ProgressCallback | None = None,
) -> Report:
    """Apply a plan to the clip that was analysed, or to the same clip at another size."""
    source = Path(source)
    with Target(destination, overwrite).made_from(source) as target, clip_for(plan, source) as clip:
        return _render(clip, plan, target, find_device(device), progress)


def stabilize_to(
    source: Path,
    target: Target,
    settings: Settings,
    choice: DeviceChoice,
    progress: ProgressCallback | None,
    analyser: Analyser = analyze_clip,
) -> Report:
    with target.made_from(source) as target:
        with open_clip(source, settings.fps, settings.hardware) as clip:
            # All that can be refused is refused before the long part.
            recipe = RenderConfig(clip.info, FULL_FRAME, settings)
            FilterChain.before_warp(settings.track_pre, clip.info, "--track-pre")
            in_software = replace(settings, hardware="off")  # trials are slow
            Output(clip, recipe.result, in_software, target, recipe.name)
            planning.check_plannable(clip.info.geometry.extent, settings)
            check_view(device := find_device(choice), recipe)
            motion = analyser(clip, settings, device, progress)
        del clip  # and its decoder's pictures
        plan = planning.plan(motion, settings)
        with clip_for(plan, source) as clip:
            return _render(clip, plan, target, device, progress)


def clip_for(plan: Plan, source: Path) -> VideoReader | ImageSequence:
    """Numbered images take the rate that they were analysed at."""
    rate = plan.settings.fps or 1 / plan.motion._interval
    return open_clip(source, rate, plan.settings.hardware, beside_encoder=True)


def recipe_for(plan: Plan, info: VideoInfo) -> RenderConfig:
    return RenderConfig(info, plan.motion._picture, plan.settings, plan._zooms.min())


def share_kept(plan: Plan) -> float:
    """The share of the source picture's area, black bars aside, that the most zoomed frame shows."""
    return float((plan._framing.view / plan._framing.half).prod() / plan.zooms.max() ** 2)


def _render(
    clip: Clip, plan: Plan, target: Target, device: Device | None, progress: ProgressCallback | None
) -> Report:
    trim_heap()
    motion, settings, (first, last) = plan.motion, plan.settings, plan._elapsed[[0, -1]].tolist()
    recipe = recipe_for(plan, with_scanned_peak(clip, device, settings.pre, settings.post))
    stride = pictures_per_frame(clip, motion)
    output = Output(clip, recipe.result, settings, target, recipe.name, frames=-(-len(plan) // stride))
    shake_before, shake_after = measure_shake(plan)
    (start, end), to_the_end = plan._span, plan._runs_to_the_end and plan._span[1] == plan._until
    if to_the_end and settings.end and settings.end < clip.stated_duration:  # its sound goes on
        to_the_end, end = False, settings.end
    part = Trim(from_start=start == 0, seconds=None if to_the_end else end - start)
    total = len(plan) // stride
    copied = part == Trim() and output.can_copy and changes_nothing(plan, recipe)
    if copied:
        facts = output.copy((timed for _, timed in paired(clip, plan)), total, progress)
        shake_after = shake_before
    else:
        with _rendered(clip, plan, recipe, device, output.encoding.in_software) as frames:
            facts = output.write(frames, part, total, progress)
    if settings.mode == "lock" and not motion._has_keyframes and len(motion) > 1:
        facts["warnings"] += ("the motion was not analysed in lock mode, so the picture may drift slowly",)
    return Report(
        **facts,
        shake_before=shake_before,
        shake_after=shake_after,
        zoom=1.0 if copied else float(plan.zooms.max()),
        kept=1.0 if copied else share_kept(plan),
        readout=0.0 if copied else plan.readout,
        cuts=tuple(time for time in plan._fitted.cuts if first < time <= last),
        untracked=tuple(
            (max(a, first), min(b, last)) for a, b in plan._fitted.untracked if a < last and b > first
        ),
        device=device.name if device else opencv.NAME,
    )


@contextmanager
def _rendered(
    clip: Clip, plan: Plan, recipe: RenderConfig, device: Device | None, in_software: bool
) -> Iterator[Iterator[TimedFrame]]:
    """The plan's frames of the clip, as they are to be encoded."""
    waiting: deque[TimedFrame] = deque()  # frames are read ahead of what has been shown

    def sources(decoded: Iterator[tuple[int, TimedFrame]]) -> Iterator[IndexedFrame]:
        for index, timed in decoded:
            waiting.append(timed)
            yield index, timed.frame

    tasks = RequestBuilder(plan, recipe.placement, pictures_per_frame(clip, plan.motion))
    with (
        ahead("decode", paired(clip, plan), handed_at_once(device, clip.info, in_software)) as decoded,
        shown(device, recipe, tasks.all(sources(decoded)), for_software_encoder=in_software) as results,
    ):
        yield (waiting.popleft()._replace(frame=frame) for frame in results)
