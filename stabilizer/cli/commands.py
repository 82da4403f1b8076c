"""The commands that stabilize: thin fronts on the library's calls."""

import json
import sys
from pathlib import Path
from typing import Annotated

import typer

from ..core.errors import SettingsError
from ..core.files import check_destination, place
from ..settings.schema import Settings, accept
from ..settings.values import EXPORTS, Choice, Rate
from .display import complain, frame_count, say, show_report, tracking
from .options import DeviceChoice, Json, Output, Overwrite, Source, clips, output, switch, with_settings
from .progress import progress_bar
from .unused import warn_unused

MANY = "Many clips"


@with_settings("analyze", "plan", "render")
def run(
    sources: Annotated[list[Path], clips("IN...", "Clips, folders or patterns.")],
    *,
    output: Annotated[
        str | None, output("OUT", "A file, or a folder. By default NAME.stable.EXT beside each clip.")
    ] = None,
    settings: Settings,
    device: DeviceChoice = None,
    overwrite: Overwrite = False,
    as_json: Json = False,
    recursive: Annotated[
        bool, switch("--recursive", "-r", help="Look in folders inside folders, and mirror them.", panel=MANY)
    ] = False,
    dry_run: Annotated[
        bool, switch("--dry-run", help="List what would be written, and stop.", panel=MANY)
    ] = False,
    redo: Annotated[
        bool, switch("--redo", help="Pass over the cache: skip nothing, and analyse again.", panel=MANY)
    ] = False,
    jobs: Annotated[
        int | None,
        typer.Option(
            "--jobs",
            "-j",
            metavar="NUMBER",
            min=1,
            max=256,
            help="Clips at once, spread over the GPUs. Default: 1.",
            rich_help_panel=MANY,
        ),
    ] = None,
    cluster: Annotated[
        str | None,
        typer.Option(
            "--cluster",
            metavar="ADDRESS",
            help="Send the clips to this Dask scheduler.",
            rich_help_panel=MANY,
        ),
    ] = None,
) -> None:
    """Write a steadier copy of each clip."""
    from ..api.rendering import stabilize
    from ..batch.job import Job
    from ..batch.scan import is_many
    from ..core.profiling import active

    if jobs and cluster:
        warn_unused("jobs", "with --cluster, whose workers set their own number")
    if recursive and not any(is_many([each]) for each in sources):
        warn_unused("recursive", "without a folder or a pattern")
    if is_many(sources) or dry_run or jobs or cluster:
        from .batch import run_batch

        like = Job(Path(), Path(), None, settings, device, overwrite, redo, profiled=bool(active.get()))
        raise typer.Exit(run_batch(sources, output, like, recursive, dry_run, jobs or 1, cluster, as_json))
    with progress_bar() as progress:
        report = stabilize(
            sources[0], output, settings=settings, device=device, overwrite=overwrite, progress=progress
        )
    show_report(report, as_json)


@with_settings("analyze")
def analyze(
    source: Source,
    *,
    output: Annotated[
        str | None, output("MOTION", "A file, or an existing folder. By default NAME.motion beside the clip.")
    ] = None,
    settings: Settings,
    device: DeviceChoice = None,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Measure a clip's motion and save it, to render from as often as you like."""
    from ..api import analysis
    from ..api.motion import motion_data
    from ..pipeline.output import unused_rate

    path = place(output, source, ".motion")
    check_destination(path, overwrite=overwrite, inputs=[source])
    with progress_bar() as progress:
        motion = analysis.analyze(source, settings, device=device, progress=progress)
    motion.save(path, overwrite=overwrite)
    warnings = (*motion_data(motion).warnings, *unused_rate(settings, source))
    for warning in warnings:
        complain("warning", f"{source}: {warning}")
    if as_json:
        facts = {"source": source, "output": path, "frames": len(motion)}
        facts |= {"cuts": motion.cuts, "untracked": motion.untracked, "warnings": warnings}
        say(json.dumps(facts, default=str))
    else:
        say(f"Wrote {path}: the motion of {frame_count(len(motion))}.")
        say(tracking(motion.untracked))


@with_settings("plan", "render")
def render(
    source: Source,
    *,
    motion: Annotated[
        Path, typer.Option("--motion", metavar="MOTION", readable=False, help="From `stabilizer analyze`.")
    ],
    output: Output = None,
    settings: Settings,
    device: DeviceChoice = None,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Write a steadier copy from saved motion: the clip's own, or that of a smaller copy of it."""
    from ..api import rendering
    from ..api.motion import Motion
    from ..api.planning import plan

    if output and Path(output).is_file():
        check_destination(Path(output), overwrite=overwrite, inputs=[motion, source])
    planned = plan(Motion.load(motion), settings)
    with progress_bar() as progress:
        report = rendering.render(
            source, planned, output, device=device, overwrite=overwrite, progress=progress
        )
    show_report(report, as_json)


@with_settings("analyze", "plan", "render")
def export(
    source: Source,
    *,
    format: Annotated[
        str,
        typer.Option("--format", metavar="NAME", help=f"One of {', '.join(EXPORTS)}.", show_default=False),
    ],
    output: Annotated[
        str | None,
        output(
            "FILE",
            "A file, or a folder; for stmap, a name such as maps/%05d.exr. By default beside the clip.",
        ),
    ] = None,
    timeline_fps: Annotated[
        str | None,
        typer.Option(
            "--timeline-fps", metavar="RATE", help="The editor's frame rate, if it is not the clip's."
        ),
    ] = None,
    motion: Annotated[
        Path | None,
        typer.Option("--motion", metavar="MOTION", readable=False, help="Use this, and do not analyse."),
    ] = None,
    settings: Settings,
    device: DeviceChoice = None,
    overwrite: Overwrite = False,
) -> None:
    """Write the correction for an editor to apply, with no new encode."""
    from ..api import analysis, exporting
    from ..api.motion import Motion, motion_data
    from ..api.planning import plan
    from ..pipeline.exporting import check_old_stmaps, export_path

    format = accept("format", Choice(tuple(EXPORTS)), format)
    if timeline_fps is not None:
        accept("timeline_fps", Rate(), timeline_fps)
    path = export_path(source, format, output, overwrite=overwrite)
    if format == "stmap":
        check_old_stmaps(path, source, settings.fps, timeline_fps)
    if motion and path.is_file():
        check_destination(path, overwrite=overwrite, inputs=[motion])
    with progress_bar() as progress:
        measured = (
            Motion.load(motion)
            if motion
            else analysis.analyze(source, settings, device=device, progress=progress)
        )
    left_out = exporting.export(
        plan(measured, settings), format, path, source=source, timeline_fps=timeline_fps, overwrite=overwrite
    )
    for warning in (*motion_data(measured).warnings, *left_out):
        complain("warning", f"{source}: {warning}")
    say(f"Wrote {path}.")


@with_settings(
    "analyze", "plan", "render", but=("The source", "File", "Machine", "track_pre", "readout", "debug_view")
)
def live(
    source: Annotated[
        str, typer.Argument(metavar="IN", help="A y4m file or named pipe, or - for standard input.")
    ] = "-",
    *,
    camera: Annotated[
        str | None,
        typer.Option(
            "--camera", metavar="CAMERA", help="Read this camera, by its number or name, and not IN."
        ),
    ] = None,
    output: Annotated[str, output("OUT", "A y4m file or named pipe. By default standard output.")] = "-",
    lookahead: Annotated[
        int | None,
        typer.Option(
            "--lookahead",
            metavar="FRAMES",
            help="The delay, from 0. More is steadier. Default: half a second's.",
        ),
    ] = None,
    settings: Settings,
    device: DeviceChoice = None,
    overwrite: Overwrite = False,
) -> None:
    """Stabilize a camera or a y4m pipe as it runs, and write y4m."""
    from ..pipeline.piping import pipe

    if camera is not None and source != "-":
        raise SettingsError(f"give a camera or {source}, not both")
    if output == "-" and sys.stdout.isatty():
        raise SettingsError("y4m would go to the terminal; pipe it to a program, or give --output")
    pipe(
        camera or source,
        camera is not None,
        None if output == "-" else Path(output),
        settings,
        lookahead,
        device,
        overwrite,
    )
