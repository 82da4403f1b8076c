"""The `stabilizer` command. Heavy imports wait inside the commands, so that `--help` is quick."""

import logging
import os
import signal
import sys
from typing import Annotated, NoReturn

import typer

from ..errors import SettingsError, StabilizerError
from ..pipeline.heap import share_heaps
from . import commands, filtering, helptext, setup
from .display import FAILED, INTERRUPTED, MISUSED, Notes, complain, say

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


def main() -> NoReturn:
    # Our matrices are small, and OpenBLAS's idle threads spin on the cores that the codecs need.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    share_heaps()
    for name in ("SIGTERM", "SIGHUP"):  # these tidy up as Ctrl-C does, unless they are being ignored
        if hasattr(signal, name) and signal.getsignal(getattr(signal, name)) == signal.SIG_DFL:
            signal.signal(getattr(signal, name), signal.default_int_handler)
    sys.exit(run(sys.argv[1:]))


def run(arguments: list[str]) -> int:
    """Run a command and return its exit status. A failure is one line on stderr."""
    logger, notes = logging.getLogger("stabilizer"), Notes()
    logger.addHandler(notes)
    try:
        status: int | None = app(arguments or ["--help"], prog_name="stabilizer", standalone_mode=False)
    except typer.TyperException as error:
        complain("error", error.format_message())
        return MISUSED
    except StabilizerError as error:
        complain("error", str(error))
        return MISUSED if isinstance(error, SettingsError) else FAILED
    except (KeyboardInterrupt, typer.Abort):
        return INTERRUPTED
    except MemoryError:
        complain("error", "the machine ran out of memory")
        return FAILED
    finally:
        logger.removeHandler(notes)
    return status or 0
