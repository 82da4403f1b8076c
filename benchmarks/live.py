"""How many 1080p frames a second Live takes or, given a folder of clips, its jitter beside vid.stab's."""

import argparse
import shlex
import subprocess
import sys
import time
from itertools import cycle, islice
from pathlib import Path
from statistics import geometric_mean
from tempfile import TemporaryDirectory

import av
import numpy as np

import stabilizer
from stabilizer.clips.generate import SyntheticShot

from . import referee
from .__main__ import clips_in
from .steadiness import Results, read_recorded
from .systems import Job, System, vidstab

WARM_UP = 45  # frames, in which the kernels are built and the planner's window fills


def frames(size: tuple[int, int], count: int) -> list[av.VideoFrame]:
    """A shaky shot, there and back, so that it can repeat without a cut."""
    pictures = SyntheticShot(count, size).pictures()
    there = [av.VideoFrame.from_ndarray(each, "rgb24").reformat(format="yuv420p") for each in pictures]
    return there + there[-2:0:-1]


def pushes(loop: list[av.VideoFrame], count: int, lookahead: int, device: str | None) -> list[float]:
    """The seconds that each push took, of those that gave a frame back."""
    seconds = []
    with stabilizer.Live(lookahead=lookahead, rate=30, device=device) as live:
        for frame in islice(cycle(loop), count + lookahead):
            start = time.perf_counter()
            if live.push(frame) is not None:
                seconds.append(time.perf_counter() - start)
    return seconds


def show_speed(count: int, device: str | None) -> None:
    loop = frames((1920, 1080), 30)
    for lookahead in (0, 15):
        seconds = pushes(loop, WARM_UP + count, lookahead, device)[WARM_UP:]
        print(
            f"1080p yuv420p, look-ahead {lookahead}: {1 / np.mean(seconds):.1f} frames a second; "
            f"95% of pushes within {1000 * np.quantile(seconds, 0.95):.0f} ms"
        )


def piped(job: Job) -> None:
    """`stabilizer live` at its defaults, between two ffmpeg commands."""
    ffmpeg = ["ffmpeg", "-y", "-v", "error", "-i"]
    y4m = ["-map", "0:V:0", "-vsync", "passthrough", "-strict", "-1", "-f", "yuv4mpegpipe", "-"]
    commands = (
        [*ffmpeg, f"file:{job.source}", *y4m],
        [sys.executable, "-m", "stabilizer", "live", *(["--device", job.device] if job.device else [])],
        [*ffmpeg, "-", "-c:v", "libx264", "-crf", str(job.crf), "-preset", job.preset, f"file:{job.output}"],
    )
    line = " | ".join(map(shlex.join, commands))
    subprocess.run(["bash", "-o", "pipefail", "-c", line], stdin=subprocess.DEVNULL, check=True)


def jitter(system: System, job: Job) -> float:
    system(job)
    return referee.steadiness(*referee.read_grey(job.output))[0]


def show_jitter(folder: Path, recorded: Results, device: str | None) -> None:
    ratios = []
    with TemporaryDirectory() as scratch:
        for clip in clips_in(folder):
            job = Job(clip, Path(scratch, "output.mp4"), 14, "ultrafast", device)
            known = [
                each["jitter"] for name, each in recorded.get(clip.name, {}).items() if "vid.stab" in name
            ]
            ours, theirs = jitter(piped, job), min(known or [jitter(vidstab, job)])
            ratios.append(ours / theirs)
            print(f"{clip.name}: live {ours:.2f}, vid.stab {theirs:.2f}", flush=True)
    print(
        f"Live's jitter over vid.stab's: geometric mean {geometric_mean(ratios):.2f}, worst {max(ratios):.2f}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.live", description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?")
    parser.add_argument("--recorded", type=Path, help="a TSV of vid.stab's scores; the better is taken")
    parser.add_argument("--frames", type=int, default=300, help="how many to time")
    parser.add_argument("--device")
    options = parser.parse_args()
    if options.folder:
        show_jitter(
            options.folder, read_recorded(options.recorded) if options.recorded else {}, options.device
        )
    else:
        show_speed(options.frames, options.device)


if __name__ == "__main__":
    main()
