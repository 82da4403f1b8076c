"""The arguments and flags that several commands share, as annotations for their parameters."""

from pathlib import Path
from typing import Annotated, Any

import typer


def option(*names: str, metavar: str, help: str, heading: str | None = None, **more: Any) -> Any:
    """A flag that takes a value. `heading` is its section in the help, and `more` goes to Typer."""
    return typer.Option(*names, metavar=metavar, help=help, rich_help_panel=heading, **more)


def switch(*names: str, help: str, heading: str | None = None) -> Any:
    """A flag that takes no value."""
    return option(*names, metavar="", help=help, heading=heading)


def file_option(name: str, *, metavar: str, help: str) -> Any:
    """A flag that names a file to read. Typer does not check it, since our own errors say more."""
    return option(name, metavar=metavar, help=help, readable=False)


def output_option(metavar: str, help: str) -> Any:
    return option("--output", "-o", metavar=metavar, help=help, show_default=False)


def clip_argument(metavar: str, help: str) -> Any:
    return typer.Argument(metavar=metavar, help=help, show_default=False, readable=False)


SourceArgument = Annotated[Path, clip_argument("IN", "The clip, or one of a sequence of numbered images.")]
PartsArgument = Annotated[
    list[Path],
    clip_argument(
        "IN...", "The clip, one of its numbered images or, with --as-one, the parts of a recording."
    ),
]
DeviceOption = Annotated[
    str | None,
    option(
        "--device",
        metavar="DEVICE",
        help="A number from `stabilizer devices`, gpu, cpu, a part of a device's name, or opencv.",
    ),
]
OverwriteSwitch = Annotated[bool, switch("--overwrite", help="Replace the output if it exists.")]
JsonSwitch = Annotated[
    bool, switch("--json", help="Print a line of JSON for each clip, in place of the summary.")
]
