"""Rendering a plan into a file."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from ..backends.base import Backend
from ..backends.selection import select_backend
from ..core.sources import Source
from ..motion.drops import dropped_frames
from ..opencl.discovery import DeviceChoice
from ..path.data import PlanData
from ..path.finishing.filled import measure_share_filled
from ..path.finishing.shake import measure_shake
from ..process import trim_heap
from ..rendering.config import RenderConfig, output_label
from ..video.clip import Clip, TimedFrame
from ..video.write.trim import Trim
from .chapters import Chapter
from .copying import changes_nothing
from .findings import plan_warnings, reach_warnings
from .gyro.reports import CameraReport
from .hdr_scan import info_to_render
from .opening import open_planned_clip
from .output import OutputTarget, OutputWriter
from .pairing import paired_frames, pictures_per_frame
from .planning import check_times_in
from .rendered_frames import rendered_stretch
from .report import ProgressCallback, Report
from .segments.data import SegmentExecutor, segments_of
from .segments.writing import SegmentedWriter
from .selection.planned import PlannedFrames
from .selection.retiming import retimed, usual_rate


def render_file(
    source: Source,
    plan: PlanData,
    target: OutputTarget,
    device: DeviceChoice,
    progress: ProgressCallback | None,
) -> Report:
    """Open a clip, and render a plan on it."""
    with target.made_from(source) as target, open_planned_clip(plan, source) as clip:
        clip.check_single_view()
        if not plan.motion.analysed.signature.to_the_end:
            check_times_in(clip, plan.settings)
        return render_clip(clip, plan, target, select_backend(device), progress)


def render_clip(
    clip: Clip,
    plan: PlanData,
    target: OutputTarget,
    backend: Backend,
    progress: ProgressCallback | None,
    chapter: Chapter | None = None,
    *,
    executor: SegmentExecutor | None = None,
    keeps_motion: bool = False,
) -> Report:
    """Render a plan on an open clip, or one `chapter` of it. If that would change nothing, it is copied.

    A long one is rendered in segments; `SegmentedWriter` explains the last two arguments.
    """
    trim_heap()  # or the encoder's memory would come on top of what analysis has freed
    settings, stride = plan.settings, pictures_per_frame(clip, plan.motion)
    config = RenderConfig.for_plan(plan, info_to_render(clip, backend, settings))
    written, pictures = (chapter.clip, chapter.pictures(plan)) if chapter else (clip, range(len(plan)))
    planned = PlannedFrames.of(plan, pictures[::stride])
    if planned.retimed:
        written.rate = usual_rate(written, stride * plan.motion.interval)  # the output takes its rate
    output = OutputWriter(
        written,
        config.result,
        settings,
        target,
        output_label(settings),
        frames=len(planned.times),
        planned=planned,
    )
    shake_before, shake_after = measure_shake(plan)
    trim, total = _trim_of(plan, clip), len(pictures) // stride

    def on_its_clock(frames: Iterator[TimedFrame]) -> Iterator[TimedFrame]:
        if not plan.motion.selection:
            frames = map(clip.trimmer(settings.start, settings.end), frames)
        frames = chapter.own_frames(frames) if chapter else frames
        return retimed(frames, written) if planned.retimed else frames

    if trim == Trim() and output.can_copy and changes_nothing(plan, config):
        report = output.copy(
            on_its_clock(timed for _, timed in paired_frames(clip, plan, pictures)), total, progress
        )
        report = replace(report, shake_after=shake_before)
    else:
        if segments := segments_of(pictures[::stride], plan.cuts, output.encoding):
            writer = SegmentedWriter(
                clip, chapter, plan, config.source, output, backend, progress, executor, keeps_motion
            )
            report = writer.write(segments, lambda frames: output.store(on_its_clock(frames), trim))
        else:
            in_software = output.encoding.in_software
            with rendered_stretch(
                clip, plan, config, backend, pictures, for_software_encoder=in_software
            ) as frames:
                report = output.write(on_its_clock(timed for _, timed in frames), trim, total, progress)
        report = _with_framing(
            replace(report, shake_after=shake_after, readout=1000 * plan.readout), plan, config
        )
    blurred = int(planned.skipped.sum()) if settings.skip_blurred else None
    report = replace(
        report,
        shake_before=shake_before,
        device=backend.name,
        speed=settings.speed,
        blurred=blurred,
        **CameraReport.of_plan(plan, clip.info.geometry)._asdict(),
    )
    return _with_tracking(report, plan, pictures)


def _trim_of(plan: PlanData, clip: Clip) -> Trim:
    """The part of the clip that the plan covers, for the streams that are copied."""
    if plan.motion.selection:
        return Trim(retimed=True)
    start, end = plan.span
    to_the_end = plan.runs_to_the_end and end == plan.end
    if to_the_end and plan.settings.end and plan.settings.end < clip.stated_duration:  # its audio goes on
        to_the_end, end = False, plan.settings.end
    return Trim(from_start=start == 0, seconds=None if to_the_end else end - start)


def _with_framing(report: Report, plan: PlanData, config: RenderConfig) -> Report:
    """The report with the zoom, and the shares that are kept and filled."""
    warnings = report.warnings + reach_warnings(config, plan.motion.pictures_per_frame)
    return replace(
        report,
        warnings=warnings,
        zoom=float(plan.zooms.max()),
        shake_zoom=plan.shake_zoom,
        level_zoom=plan.level_zoom,
        kept=plan.share_kept,
        mean_kept=float(plan.shares_kept.mean()),
        filled=measure_share_filled(plan),
    )


def _with_tracking(report: Report, plan: PlanData, pictures: range) -> Report:
    """The report with the cuts, the dropped frames and the troubled stretches of some pictures."""
    motion, warnings = plan.motion, report.warnings + plan_warnings(plan)
    first, last = plan.times[[max(pictures.start - 1, 0), pictures.stop - 1]].tolist()
    if plan.settings.mode == "lock" and not motion.analysed.has_reference_tracks and len(motion) > 1:
        warnings += ("the motion was not analysed in lock mode, so the picture may drift slowly",)
    begin, end = plan.edges[[pictures.start, pictures.stop]].tolist()
    return replace(
        report,
        warnings=warnings,
        reduced=_between(plan.reduced_spans, begin, end),
        lost=_between(plan.lost_spans, begin, end),
        unlevelled=_between(plan.unlevelled_spans, begin, end),
        cuts=tuple(time for time in plan.fit.cut_times(motion.times) if first < time <= last),
        dropped=tuple(each for each in dropped_frames(motion.analysed) if first < each[0] <= last),
        untracked=_between(plan.fit.untracked_spans(motion.times), first, last),
    )


def _between(
    spans: Iterable[tuple[float, float]], first: float, last: float
) -> tuple[tuple[float, float], ...]:
    """The parts of the spans that lie from the time `first` to `last`."""
    return tuple((max(start, first), min(end, last)) for start, end in spans if start < last and end > first)
