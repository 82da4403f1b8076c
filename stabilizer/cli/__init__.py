"""The `stabilizer` command's entry point. It imports almost nothing until it is ready for Ctrl-C."""

import sys
from typing import NoReturn

from ..process import take_ownership
from . import interrupts, standard_streams


def main() -> NoReturn:
    """Set the process up, run the command in `sys.argv`, and exit."""
    interrupts.install_handlers()
    standard_streams.guard()
    take_ownership()
    sys.exit(run(sys.argv[1:]))


def gui_main() -> NoReturn:
    """The stabilizer-gui program, which is `stabilizer gui` with no console."""
    sys.argv[1:1] = "gui", "--"
    main()


def run(arguments: list[str]) -> int:
    """Run a command and return its exit status. A failure is one line on stderr."""
    from .app import run_command

    return run_command(arguments)
