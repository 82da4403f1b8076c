"""A hyperlapse against every Nth frame, stabilized: `python -m benchmarks.hyperlapse FOLDER [--speed N]`.

Both are encoded by x264 ultrafast at crf 14. `referee.py` defines the figures; kept and bend are ours.
"""

import argparse
import subprocess
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from rich.console import Console
from rich.table import Table

import stabilizer

from .__main__ import clips_in
from .referee import framing, read_grey, steadiness

ENCODING = stabilizer.Settings(codec="h264", crf=14, preset="ultrafast")


def figures(clip, speed, folder):
    every_nth = ["-vf", f"framestep={speed},setpts=N/30/TB", "-r", "30", "-crf", "14", "-preset", "ultrafast"]
    subprocess.run(
        ["ffmpeg", "-v", "error", "-i", f"file:{clip}", "-an", *every_nth, folder / "nth.mp4"], check=True
    )
    plain = stabilizer.stabilize(folder / "nth.mp4", settings=ENCODING).output
    settings = replace(ENCODING, speed=speed)
    plan = stabilizer.plan(stabilizer.analyze(clip, settings), settings)
    ours, rate = read_grey(stabilizer.render(clip, plan, folder / "ours.mp4").output)
    before, after = steadiness(*read_grey(plain))[0], steadiness(ours, rate)[0]
    frames = plan.pictures[:: len(plan) // len(ours)] // (len(plan) // len(ours))  # a frame may be two fields
    kept, _, _, bend, _ = framing(read_grey(clip)[0][frames], ours)
    return before, after, after / before, kept, bend


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--speed", type=int, default=8)
    options = parser.parse_args()
    table = Table("Clip", "jitter of every Nth", "ours", "ratio", "kept", "bend")
    for clip in clips_in(options.folder):
        with TemporaryDirectory() as folder:
            table.add_row(clip.name, *(f"{each:.3g}" for each in figures(clip, options.speed, Path(folder))))
    Console(markup=False).print(table)


if __name__ == "__main__":
    main()
