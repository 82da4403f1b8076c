"""The commands that filter and join."""

from pathlib import Path
from typing import Annotated

import typer

from ..settings.schema import Settings
from ..settings.values import TRANSITIONS
from .display import say, show_report, show_table
from .options import DeviceChoice, Json, Overwrite, Source, clips, output, with_settings
from .progress import progress_bar


@with_settings(only=("The source", "File", "Machine"))
def filter(
    source: Source,
    *,
    chain: Annotated[
        str, typer.Option("--chain", metavar="CHAIN", help="Such as nlmeans=s=4,unsharp.", show_default=False)
    ],
    output: Annotated[
        str | None,
        output("OUT", "A file, or an existing folder. By default NAME.filtered.EXT beside the clip."),
    ] = None,
    settings: Settings,
    device: DeviceChoice = None,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Run a chain of filters on a clip, with no stabilization."""
    from ..pipeline.filtering import filter_clip
    from ..pipeline.output import OutputTarget

    with progress_bar() as progress:
        report = filter_clip(source, chain, OutputTarget(output, overwrite), settings, device, progress)
    show_report(report, as_json, stabilized=False)


@with_settings(only=("fps", "File", "Machine"))
def join(
    sources: Annotated[
        list[Path], clips("A B...", "The clips, in order. The first sets the size and the rate.")
    ],
    *,
    output: Annotated[
        str | None, output("OUT", "A file, or an existing folder. By default A.joined.EXT beside the first.")
    ] = None,
    transition: Annotated[
        str, typer.Option("--transition", metavar="NAME", help=f"One of {', '.join(TRANSITIONS)}.")
    ] = "fade",
    duration: Annotated[
        float, typer.Option("--duration", metavar="SECONDS", help="Of each transition. 0 is a cut.")
    ] = 1.0,
    settings: Settings,
    device: DeviceChoice = None,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Join clips with a transition, and cross-fade their sound."""
    from ..filters import XFade
    from ..pipeline.joining import join_clips
    from ..pipeline.output import OutputTarget

    with progress_bar() as progress:
        report = join_clips(
            sources, XFade(transition, duration), OutputTarget(output, overwrite), settings, device, progress
        )
    show_report(report, as_json, stabilized=False)


def filters(name: Annotated[str | None, typer.Argument(metavar="[NAME]", show_default=False)] = None) -> None:
    """List the filters, or show one's options."""
    from ..filters.base import FILTERS
    from ..filters.syntax import find

    if name is None:
        show_table(("Filter", "Does"), [(key, FILTERS[key].summary) for key in sorted(FILTERS)])
        return
    spec = find(name)
    say(f"{spec.name}: {spec.summary}")
    if rows := [option.help_row for option in spec.options]:
        show_table(("Option, in order", "Default", "Allowed", "Meaning"), rows)
