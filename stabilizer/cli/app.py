"""The commands together. Heavy imports wait inside them, so that `--help` is quick."""

import logging
import sys
from typing import Annotated

import typer

from ..core.errors import SettingsError, StabilizerError, one_line
from . import commands, filtering, helptext, interrupts, setup
from .display import FAILED, MISUSED, Notes, complain, say
from .interrupts import INTERRUPTED

app = typer.Typer(
    cls=helptext.Group,
    rich_markup_mode=None,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
for _command in (
    commands.run, setup.gui, commands.analyze, commands.render, commands.export, commands.live,
    filtering.filter, filtering.filters, filtering.join, setup.devices, setup.demo,
):  # fmt: skip
    app.command(cls=helptext.Command)(_command)


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib import metadata

        say(f"stabilizer {metadata.version('stabilizer')}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool,
        typer.Option(
            "--version", metavar="", callback=_show_version, is_eager=True, help="Show the version."
        ),
    ] = False,
) -> None:
    """Make shaky video steady. Start with: stabilizer run CLIP"""


def run_command(arguments: list[str]) -> int:
    logger, notes = logging.getLogger("stabilizer"), Notes()
    logger.addHandler(notes)
    try:
        with interrupts.unwinding():
            status: int | None = app(arguments or ["--help"], prog_name="stabilizer", standalone_mode=False)
    except typer.TyperException as error:
        complain("error", error.format_message())
        return MISUSED
    except (KeyboardInterrupt, typer.Abort):
        return INTERRUPTED
    except Exception as error:
        if interrupts.received:
            return INTERRUPTED
        if sys.flags.dev_mode and not isinstance(error, StabilizerError):
            raise
        complain("error", one_line(error))
        return MISUSED if isinstance(error, SettingsError) else FAILED
    finally:
        logger.removeHandler(notes)
    return status or 0
