"""The flags that commands share. Those for settings are made from their declarations."""

import gc
import inspect
from collections.abc import Callable, Collection
from functools import cache, wraps
from importlib import import_module
from pathlib import Path
from typing import Annotated, Any

import typer

from ..core.profiling import profiling
from ..settings.schema import (
    SHOT,
    STYLES,
    Declaration,
    Settings,
    Stage,
    declarations,
    style_values,
    with_changes,
)
from ..settings.values import Choice, Number, Regions, Switch
from .display import show_profile
from .interrupts import INTERRUPTED, unwinding
from .unused import warn_unused_settings

Command = Callable[..., None]


def switch(*names: str, help: str, panel: str | None = None) -> Any:
    return typer.Option(*names, metavar="", help=help, rich_help_panel=panel)


def output(metavar: str, help: str) -> Any:
    return typer.Option("--output", "-o", metavar=metavar, help=help, show_default=False)


def clips(metavar: str, help: str) -> Any:
    return typer.Argument(metavar=metavar, help=help, show_default=False, readable=False)


Source = Annotated[Path, clips("IN", "The clip, or one of a sequence of numbered images.")]
Output = Annotated[
    str | None, output("OUT", "A file, or an existing folder. By default NAME.stable.EXT beside the clip.")
]
DeviceChoice = Annotated[
    str | None,
    typer.Option(
        "--device", metavar="DEVICE",
        help="A number from `stabilizer devices`, gpu, cpu, a part of a device's name, or opencv.",
    ),
]  # fmt: skip
Overwrite = Annotated[bool, switch("--overwrite", help="Replace the output if it exists.")]
Json = Annotated[bool, switch("--json", help="Print a line of JSON for each clip, in place of the summary.")]
_File = Annotated[
    Path | None,
    typer.Option(
        "--settings", metavar="FILE.toml", readable=False, help="Settings to start from. Flags go on top."
    ),
]
_Profile = Annotated[
    bool, switch("--profile", help="Print where the time went: in stages, waits and kernels.")
]
_STYLE = Declaration(
    "style", "handheld", Choice(tuple(STYLES)), *SHOT, "A set of settings for what was filmed."
)


def with_settings(
    *stages: Stage, only: Collection[str] = (), but: Collection[str] = ()
) -> Callable[[Command], Command]:
    """Replace a command's `settings` parameter with a flag for each setting of these stages.

    `only` and `but` narrow those down, by their names or their headings.
    """

    def wanted(each: Declaration) -> bool:
        names = {each.name, each.heading}
        return bool(set(each.stages) & set(stages) or names & set(only)) and not names & set(but)

    flags = [_flag(each) for each in (_STYLE, *declarations()) if wanted(each)]
    extras = [_parameter("settings_file", _File, None), _parameter("profile", _Profile, False)]

    def decorate(command: Command) -> Command:
        @wraps(command)
        def with_flags(*, settings_file: Path | None, profile: bool, **values: Any) -> None:
            # A flag that is not given is None, so that it leaves the file's or the style's value alone.
            given = {flag.name: value for flag in flags if (value := values.pop(flag.name)) is not None}
            settings = _settings(settings_file, given)
            warn_unused_settings(
                given, settings, exports="format" in values, has_motion=bool(values.get("motion"))
            )
            _load_pipeline()
            if not profile:
                return command(settings=settings, **values)
            status = 0
            with profiling() as measured:
                try:
                    command(settings=settings, **values)
                except typer.Exit as ended:  # as a batch does
                    status = ended.exit_code
                except KeyboardInterrupt:  # a run that seems too slow is the one to explain
                    status = INTERRUPTED
            show_profile(measured)
            raise typer.Exit(status)

        signature = inspect.signature(command)
        parameters = [p for p in signature.parameters.values() if p.name != "settings"] + extras + flags
        with_flags.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
        with_flags.__annotations__ = {p.name: p.annotation for p in parameters}
        return with_flags

    return decorate


@cache
def _load_pipeline() -> None:
    """The collector would go through the modules' objects again and again, and once more on exit."""
    gc.disable()
    try:
        with unwinding(False):
            import_module("..pipeline.rendering", __package__)
        gc.freeze()
    finally:
        gc.enable()


def _settings(file: Path | None, given: dict[str, Any]) -> Settings:
    from ..api.settings_file import load_settings, with_files

    style = style_values(given.pop("style")) if "style" in given else {}
    return with_files(with_changes(load_settings(file) if file else Settings(), **style | given), Path)


def _flag(setting: Declaration) -> inspect.Parameter:
    typed: Any
    match kind := setting.kind:
        case Number():
            typed, metavar = int if kind.whole else float, kind.unit.upper() or "NUMBER"
        case Switch():
            typed, metavar = bool, ""
        case Regions():
            typed, metavar = list[str], "REGION"
        case _:
            typed, metavar = str, "NAME" if isinstance(kind, Choice) else type(kind).__name__.upper()
    default = f"{setting.default:g}" if isinstance(setting.default, float) else setting.default
    allowed = "" if typed is bool else f" {kind.allowed[0].upper()}{kind.allowed[1:]}."
    if isinstance(kind, Number):  # the unit is in the metavar
        allowed = f" From {kind.low:g} to {kind.high:g}."
    name = setting.name.replace("_", "-")
    option = typer.Option(
        f"--{name}/--no-{name}" if typed is bool else f"--{name}",
        help=setting.help + allowed + (f" Default: {default}." if default else ""),
        metavar=metavar,
        rich_help_panel=setting.heading,
    )
    return _parameter(setting.name, Annotated[typed | None, option], None)


def _parameter(name: str, annotation: Any, default: object) -> inspect.Parameter:
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation)
