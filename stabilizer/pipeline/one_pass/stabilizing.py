"""One pass from start to finish: the checks, and then all stages at once."""

from collections.abc import Iterator
from contextlib import ExitStack, closing
from dataclasses import replace
from itertools import chain
from pathlib import Path

from ...backends.base import Backend
from ...backends.selection import select_backend
from ...core.errors import SettingsError
from ...core.geometry import Area, Geometry
from ...core.sources import Source, is_pipe
from ...core.threads import prefetch
from ...core.timing import TIME_TOLERANCE
from ...motion.fit.guide import Guide
from ...motion.lens.bending import Bending
from ...motion.lens.model import Lens
from ...motion.lens.profile import read_profile
from ...opencl.discovery import DeviceChoice
from ...path.one_pass.planner import OnePassPlanner
from ...process import map_large_blocks
from ...rendering.config import output_label
from ...settings.regions import TimedRegion
from ...settings.schema import NOT_ONE_PASS, Settings, as_switched_on, switched_on
from ...settings.values import AUTO
from ...video.clip import Clip
from ...video.read.opening import open_clip
from ...video.read.pipes.reader import PipeReader, open_pipe
from ...video.write.trim import Trim
from ..findings import reach_warnings, removal_warning
from ..gyro.embedded import telemetry_formats
from ..gyro.finding import logs_beside
from ..gyro.reports import lens_report
from ..hdr_scan import info_to_render
from ..output import OutputTarget, OutputWriter
from ..report import LensReport, ProgressCallback, Report
from ..stabilizing import check_settings
from .measuring import RunningAnalysis
from .rendering import PlannedPicture, RunningRender, planned_pictures
from .tally import Tally
from .waiting import WaitingFrames

MAX_LOOKAHEAD_BYTES, MAX_LOOKAHEAD = 1 << 30, 720  # of decoded frames; and in pictures


def stabilize_in_one_pass(
    source: Source,
    target: OutputTarget,
    settings: Settings,
    device: DeviceChoice | Backend,
    progress: ProgressCallback | None,
) -> Report:
    """Analyse, plan and render a file or a pipe in one read. All that can be refused is refused first."""
    if not (isinstance(source, Path) and is_pipe(source)):
        return stabilize_file_in_one_pass(source, target, settings, device, progress)
    _refuse_whole_clip_settings(settings)
    if target.destination is None:
        raise SettingsError("a pipe has no folder to write beside, so name the output")
    with open_pipe(source, settings.hardware) as piped:
        return replace(_stabilize(piped, target, settings, device, progress), source=source)


def stabilize_file_in_one_pass(
    source: Source,
    target: OutputTarget,
    settings: Settings,
    device: DeviceChoice | Backend,
    progress: ProgressCallback | None,
) -> Report:
    """Analyse, plan and render in one read. A pipe is refused."""
    _refuse_whole_clip_settings(settings)
    with (
        target.made_from(source) as target,
        open_clip(source, settings.fps, settings.hardware, beside_encoder=True) as clip,
    ):
        return _stabilize(clip, target, settings, device, progress)


def _refuse_whole_clip_settings(settings: Settings) -> None:
    """Raise SettingsError for a setting that cannot work in one pass."""
    names = [*map(as_switched_on, switched_on(settings, NOT_ONE_PASS))]
    if len(settings.hold) > 1 or any(isinstance(each, TimedRegion) for each in settings.hold):
        names.append("hold with a later mark")
    if names:
        raise SettingsError(
            f"give one pass or {names[0]}, not both: that needs the whole clip analysed first"
        )


def _stabilize(
    clip: Clip,
    target: OutputTarget,
    settings: Settings,
    device: DeviceChoice | Backend,
    progress: ProgressCallback | None,
) -> Report:
    info, fields = clip.info, len(clip.info.field_order) or 1
    check_settings(clip, settings, target)
    lens = read_profile(settings.lens, info.geometry) if isinstance(settings.lens, Path) else None
    guide = Guide(bending=Bending(lens, info.geometry.extent) if lens else None)
    backend = select_backend(device)
    backend.check_settings(settings)
    scanned = info_to_render(clip, backend, settings)
    lookahead = min(MAX_LOOKAHEAD_BYTES // info.frame_bytes * fields, MAX_LOOKAHEAD)
    planner, tally = OnePassPlanner(info.geometry, settings, lookahead, fields, guide), Tally(settings)
    stop_reading = clip.stop_reading if isinstance(clip, PipeReader) else lambda: None
    if settings.memory_budget == 0:
        map_large_blocks()  # the analysis frees some before the encoder opens

    with backend.reporting_failure(), ExitStack() as threads:
        waiting = threads.enter_context(closing(WaitingFrames(info, settings.memory_budget)))
        analysis = RunningAnalysis(clip, settings, backend, guide, waiting)
        measured = tally.measured(analysis.start(threads))

        def planned() -> Iterator[list[PlannedPicture]]:
            for served in planner.plan(measured):
                tally.add(served)
                yield planned_pictures(served)

        pictures = chain.from_iterable(threads.enter_context(prefetch("fit", planned(), ahead=1)))
        threads.callback(stop_reading)  # or those threads would wait for a silent pipe
        render, first = RunningRender(scanned, settings, backend, waiting, analysis.fitted), next(pictures)
        config = render.config(first)
        output = OutputWriter(clip, config.result, settings, target, output_label(settings))
        if isinstance(clip, PipeReader) and output.encoding.container.muxer == "images":
            clip.other_packets(set())
        frames = render.frames(
            chain([first], pictures), stop_reading, in_software=output.encoding.in_software
        )
        threads.callback(frames.close)
        total = clip.expected_frames(settings.start, settings.end)
        report = output.write(frames, _trim(clip, settings, analysis.survey.edges[0]), total, progress)

    report = tally.completed(report, analysis.survey, planner.cuts, fields)
    assert tally.area
    start, end = analysis.survey.edges[0], analysis.survey.edges[-1]
    warnings = [*report.warnings, *reach_warnings(config, fields)]
    warnings += [removal_warning(time) for time in sorted(planner.unmatched_removals) if start <= time <= end]
    if planner.has_missed_bars:
        warnings.append("the black bars change, which one pass cannot follow with an aspect or a fill")
    return replace(
        report,
        device=backend.name,
        warnings=tuple(warnings),
        lens=_lens_report(lens, settings, tally.area, info.geometry),
        notes=_telemetry_notes(clip, settings),
    )


def _trim(clip: Clip, settings: Settings, first: float) -> Trim:
    """The range of the streams that are copied, if the `first` frame begins at that time."""
    start, end = max(settings.start, first), settings.end
    to_the_end = end is None or (clip.stated_duration <= end and clip.duration() <= end)
    return Trim(
        from_start=start <= TIME_TOLERANCE, seconds=None if to_the_end or end is None else end - start
    )


def _lens_report(lens: Lens | None, settings: Settings, area: Area, geometry: Geometry) -> LensReport | None:
    profile = Path(settings.lens).name
    return lens_report(lens, profile, f"from {profile}", area, geometry, geometry) if lens else None


def _telemetry_notes(clip: Clip, settings: Settings) -> tuple[str, ...]:
    if settings.gyro == AUTO and (logs_beside(clip.source) or telemetry_formats(clip.files[0])):
        return ("the gyro's record is not used in one pass, as it is calibrated on the whole clip",)
    return ()
