"""The commands that stabilize: run, analyze, render, export and live. They are thin fronts on the library.

A command's docstring is its text in `--help`.
"""

import sys
from collections.abc import Callable
from dataclasses import asdict, replace
from pathlib import Path
from typing import Annotated

import typer

from ..core import profiling
from ..core.errors import SettingsError
from ..core.files import check_destination, resolve_destination
from ..core.sources import Source, is_project, is_timeline, lists_clips, may_be_many, parts_of
from ..settings.export_formats import EXPORTS
from ..settings.schema import NOT_LIVE, Settings, accept, named_files
from ..settings.values import Choice, Rate
from .console import print_clip_notes, print_clip_warnings, print_json, print_line, print_note
from .options import (
    DeviceOption,
    JsonSwitch,
    OverwriteSwitch,
    PartsArgument,
    clip_argument,
    file_option,
    option,
    output_option,
    switch,
)
from .progress import progress_bar
from .settings_flags import with_settings
from .summary import describe_frame_count, describe_tracking, print_camera, print_dropped, print_report
from .unused_flags import warn_unused

BATCH = "Many clips"  # the heading of the flags for batches
EDIT = "An editor's timeline"


@with_settings("analyze", "plan", "render", include=["as_one", "chapters", "one_pass"])
def run(
    sources: Annotated[
        list[Path], clip_argument("IN...", "Clips, folders, patterns, projects, or a timeline.")
    ],
    *,
    output: Annotated[
        str | None, output_option("OUT", "A file, or a folder. By default NAME.stable.EXT beside each clip.")
    ] = None,
    settings: Settings,
    apply_flags: Callable[[Settings], Settings],
    device: DeviceOption = None,
    overwrite: OverwriteSwitch = False,
    redo: Annotated[
        bool,
        switch("--redo", help="Start afresh: take nothing from an interrupted render or a batch's cache."),
    ] = False,
    as_json: JsonSwitch = False,
    recursive: Annotated[
        bool,
        switch("--recursive", "-r", help="Look in folders inside folders, and mirror them.", heading=BATCH),
    ] = False,
    dry_run: Annotated[
        bool, switch("--dry-run", help="List what would be written, and stop.", heading=BATCH)
    ] = False,
    jobs: Annotated[
        int | None,
        option(
            "--jobs",
            "-j",
            metavar="NUMBER",
            help="Clips at once, spread over the GPUs. Default: 1.",
            heading=BATCH,
            min=1,
            max=256,
        ),
    ] = None,
    cluster: Annotated[
        str | None,
        option("--cluster", metavar="ADDRESS", help="Spread the work over this Dask cluster.", heading=BATCH),
    ] = None,
    handles: Annotated[
        str | None,
        option(
            "--handles",
            metavar="LENGTH",
            help="Spare footage at each end of a cut, in seconds, or in frames as 12f. Default: 1.",
            heading=EDIT,
        ),
    ] = None,
    media: Annotated[
        list[Path] | None,
        option(
            "--media",
            metavar="FOLDER",
            help="Look here, by name, for media that are offline. It may be given more than once.",
            heading=EDIT,
            readable=False,
        ),
    ] = None,
) -> None:
    """Write a steadier copy of each clip."""
    from ..api.rendering import stabilize

    if jobs and cluster:
        warn_unused("jobs", "with --cluster, whose workers set their own number")
    if recursive and not any(may_be_many([each]) for each in sources):
        warn_unused("recursive", "without a folder or a pattern")
    is_edit = all(map(is_timeline, sources))
    for name, value in {"handles": handles, "media": media}.items():
        if value and not is_edit:
            warn_unused(name, "without a timeline")
    if (may_be_many(sources) and not settings.as_one) or lists_clips(sources) or dry_run or jobs or cluster:
        from ..batch.job import Job
        from .batch import Batch
        from .clips import run_clips

        profiled = profiling.active.get() is not None
        template = Job(Path(), Path(), None, settings, device, overwrite, redo, profiled)
        batch = Batch(template, dry_run, jobs or 1, cluster, as_json)
        if is_edit:
            from .timelines import run_timeline

            raise typer.Exit(run_timeline(batch, sources, output, handles, media))
        raise typer.Exit(run_clips(batch, sources, output, apply_flags, recursive=recursive))
    with progress_bar() as progress:
        report = stabilize(
            _one_source(sources, settings, recursive=recursive),
            output,
            settings=settings,
            device=device,
            overwrite=overwrite,
            redo=redo,
            progress=progress,
        )
    print_report(report, as_json)


@with_settings(
    "analyze",
    include=["full_frame", "hold", "follow", "horizon", "speed", "as_one", "memory_budget", "Gyro and lens"],
)
def analyze(
    sources: PartsArgument,
    *,
    output: Annotated[
        str | None,
        output_option("MOTION", "A file, or an existing folder. By default NAME.motion beside the clip."),
    ] = None,
    settings: Settings,
    device: DeviceOption = None,
    overwrite: OverwriteSwitch = False,
    as_json: JsonSwitch = False,
) -> None:
    """Measure a clip's motion and save it, to render from as often as you like."""
    from ..api import analysis
    from ..api.motion import motion_data
    from ..pipeline.output import unused_rate

    source = _one_source(sources, settings)
    first = parts_of(source)[0]
    path = resolve_destination(output, first, ".motion")
    check_destination(path, overwrite=overwrite, inputs=[*parts_of(source), *named_files(settings).values()])
    with progress_bar() as progress:
        motion = analysis.analyze(source, settings, device=device, progress=progress)
    motion.save(path, overwrite=overwrite)
    warnings = (*motion_data(motion).warnings, *unused_rate(settings, source))
    print_clip_warnings(first, warnings)
    print_clip_notes(first, motion.notes)
    if as_json:
        print_json(
            {
                "source": first,
                "parts": source if isinstance(source, tuple) else (),
                "output": path,
                "frames": len(motion),
                "cuts": motion.cuts,
                "dropped": motion.dropped,
                "untracked": motion.untracked,
                "warnings": warnings,
                "gyro": motion.gyro and asdict(motion.gyro),
                "lens": motion.lens and asdict(motion.lens),
                "notes": motion.notes,
            }
        )
    else:
        print_line(f"Wrote {path}: the motion of {describe_frame_count(len(motion))}.")
        print_camera(motion.gyro, motion.lens)
        print_line(describe_tracking(motion.untracked))
        print_dropped(motion.dropped)


@with_settings("plan", "render", include=["as_one"])
def render(
    sources: PartsArgument,
    *,
    motion: Annotated[Path, file_option("--motion", metavar="MOTION", help="From `stabilizer analyze`.")],
    output: Annotated[
        str | None,
        output_option("OUT", "A file, or an existing folder. By default NAME.stable.EXT beside the clip."),
    ] = None,
    settings: Settings,
    device: DeviceOption = None,
    overwrite: OverwriteSwitch = False,
    redo: Annotated[
        bool, switch("--redo", help="Start afresh: take nothing from an interrupted render.")
    ] = False,
    as_json: JsonSwitch = False,
) -> None:
    """Write a steadier copy from saved motion: the clip's own, or that of a smaller copy of it."""
    from ..motion.file import load_motion
    from ..pipeline.measurements.completing import missing
    from ..pipeline.output import OutputTarget
    from ..pipeline.stabilizing import render_motion

    source = _one_source(sources, settings)
    if output and Path(output).is_file():  # the library does not know that the motion file is an input
        check_destination(Path(output), overwrite=overwrite, inputs=[motion, *parts_of(source)])
    measured, target = load_motion(motion), OutputTarget(output, overwrite, redo=redo)
    with progress_bar() as progress:
        report = render_motion(source, measured, target, settings, device, progress)
    if names := " and ".join(each.name for each in missing(measured, settings)):
        print_note(f"{motion}: {names} took a further pass; to avoid it, analyze with the same settings")
    print_report(report, as_json)


@with_settings("analyze", "plan", "render", include=["as_one"], exclude=["purpose"], is_export=True)
def export(
    sources: PartsArgument,
    *,
    format: Annotated[
        str,
        option("--format", metavar="NAME", help=f"One of {', '.join(EXPORTS)}.", show_default=False),
    ],
    output: Annotated[
        str | None,
        output_option(
            "FILE",
            "A file, or a folder; for stmap, a name such as maps/%05d.exr. By default beside the clip.",
        ),
    ] = None,
    timeline_fps: Annotated[
        str | None,
        option("--timeline-fps", metavar="RATE", help="The editor's frame rate, if it is not the clip's."),
    ] = None,
    motion: Annotated[
        Path | None,
        file_option("--motion", metavar="MOTION", help="Use this, and do not analyse."),
    ] = None,
    settings: Settings,
    device: DeviceOption = None,
    overwrite: OverwriteSwitch = False,
) -> None:
    """Write the correction for an editor to apply, with no new encode."""
    from ..api import analysis, exporting
    from ..api.motion import Motion, motion_data
    from ..api.planning import plan, plan_data
    from ..pipeline.exporting.checking import checked_export_path
    from ..pipeline.gyro.reports import CameraReport
    from ..pipeline.stabilizing import completed

    # What can be refused is refused before the analysis.
    source = _one_source(sources, settings)
    format = accept("format", Choice(tuple(EXPORTS)), format)
    if timeline_fps is not None:
        accept("timeline_fps", Rate(), timeline_fps)
    path = checked_export_path(source, format, output, settings, timeline_fps, overwrite=overwrite)
    files = EXPORTS[format].files(path)
    for file in filter(Path.is_file, files):  # the library does not know these for inputs
        inputs = [*named_files(settings).values(), *([motion] if motion else [])]
        check_destination(file, overwrite=overwrite, inputs=inputs)

    cropping = replace(settings, full_frame=False)  # no editor can fill, so that needs no measuring
    with progress_bar() as progress:
        if motion:
            measured = Motion(completed(source, motion_data(Motion.load(motion)), cropping, device, progress))
        else:
            measured = analysis.analyze(source, cropping, device=device, progress=progress)
        planned = plan(measured, settings)
        warnings = exporting.export(
            planned,
            format,
            path,
            source=source,
            timeline_fps=timeline_fps,
            overwrite=overwrite,
            progress=progress,
        )
    gyro, lens, notes = CameraReport.of_plan(plan_data(planned))
    print_clip_warnings(first := parts_of(source)[0], (*motion_data(measured).warnings, *warnings))
    print_clip_notes(first, notes)
    print_line(f"Wrote {' and '.join(map(str, files))}.")
    print_camera(gyro, lens)


@with_settings("analyze", "plan", "render", exclude=("The source", "File", "Machine", *NOT_LIVE))
def live(
    source: Annotated[
        str, typer.Argument(metavar="IN", help="A y4m file or named pipe, or - for standard input.")
    ] = "-",
    *,
    camera: Annotated[
        str | None,
        option("--camera", metavar="CAMERA", help="Read this camera, by its number or name, and not IN."),
    ] = None,
    output: Annotated[
        str, output_option("OUT", "A y4m file or named pipe. By default standard output.")
    ] = "-",
    lookahead: Annotated[
        int | None,
        option(
            "--lookahead",
            metavar="FRAMES",
            help="The delay, from 0. More is steadier. Default: half a second's.",
        ),
    ] = None,
    settings: Settings,
    device: DeviceOption = None,
    overwrite: OverwriteSwitch = False,
) -> None:
    """Stabilize a camera or a y4m pipe as it runs, and write y4m."""
    from ..pipeline.live.piping import pipe

    if camera is not None and source != "-":
        raise SettingsError(f"give a camera or {source}, not both")
    if output == "-" and sys.stdout.isatty():
        raise SettingsError("y4m would go to the terminal; pipe it to a program, or give --output")
    is_camera = camera is not None
    destination = None if output == "-" else Path(output)
    pipe(camera or source, is_camera, destination, settings, lookahead, device, overwrite)


def _one_source(inputs: list[Path], settings: Settings, *, recursive: bool = False) -> Source:
    """The one clip that a command's inputs mean."""
    if project := next(filter(is_project, inputs), None):
        raise SettingsError(f"{project}: is a project, which only `stabilizer run` and the window take")
    if settings.as_one:
        from ..batch.scan import find_parts

        return find_parts(inputs, recursive=recursive)
    if len(inputs) > 1:
        raise SettingsError("give one clip, or add --as-one if these are the parts of one recording")
    return inputs[0]
