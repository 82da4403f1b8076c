"""Running the parts of the benchmark, and printing their figures."""

import argparse
import os
from pathlib import Path
from tempfile import TemporaryDirectory

from rich.console import Console
from rich.table import Table

from stabilizer.backends.selection import select_backend
from stabilizer.gui.widgets.application import bring_up, configured_application
from stabilizer.gui.widgets.window import Window

from .driver import Driver
from .footage import folder_of_clips, repeated, there_and_back
from .full_bin import measure_bin
from .long_clip import measure_clip

PARTS = "bin", "clip"


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.window")
    parser.add_argument("clip", type=Path, nargs="?", help="by default, a generated one")
    parser.add_argument("--minutes", type=float, default=10, help="of the generated clip")
    parser.add_argument("--clips", type=int, default=200, help="in the bin")
    parser.add_argument("--only", choices=PARTS)
    parser.add_argument("--device", help="a number from `stabilizer devices`; by default the best")
    arguments = parser.parse_args()
    application = configured_application()
    table = Table("Measure", "Figure", "Target")
    with TemporaryDirectory() as name:
        folder = Path(name)
        os.environ["STABILIZER_CACHE"] = name  # so that the analysis is really done
        for part in [arguments.only] if arguments.only else PARTS:
            if part == "bin":
                measure, opened = measure_bin, folder_of_clips(folder / "card", arguments.clips)
            else:
                measure = measure_clip
                opened = arguments.clip or repeated(there_and_back(folder / "loop.mp4"), arguments.minutes)
            window = Window(folder)
            window.session.devices.choice = arguments.device
            window.resize(1280, 720)
            bring_up(window)
            try:
                figures = measure(Driver(window), opened, folder)
            finally:
                window.shut_down()
            for measure_name, (figure, target) in figures.items():
                table.add_row(measure_name, f"{figure:.3g}", target)
            table.add_section()
    table.title = f"The window on {application.platformName()}, with {select_backend(arguments.device).name}"
    Console().print(table)
