"""What the commands print. Results go to stdout; progress, warnings and errors go to stderr."""

import json
import logging
import sys
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from typing import TextIO

from ..core.profiling import Profile
from ..pipeline.report import NOISE_FLOOR, Report, share_removed

FAILED, MISUSED, DISK_FULL = 1, 2, 3
MOST_STRETCHES = 6


def say(line: str, file: TextIO | None = None) -> None:
    file = file or sys.stdout
    print(visible_in(line, file), file=file, flush=True)


def visible_in(line: str, file: TextIO) -> str:
    """A file's name may hold line breaks or terminal codes, so those are spelt out."""
    visible = "".join(repr(c)[1:-1] if c < " " or "\x7f" <= c <= "\x9f" else c for c in line)
    return visible.encode(file.encoding or "utf-8", "backslashreplace").decode(file.encoding or "utf-8")


def complain(level: str, message: str) -> None:
    say(f"{level}: {message}", sys.stderr)


class Notes(logging.Handler):
    """Prints the library's advice, each piece once."""

    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self._said: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        if (message := record.getMessage()) not in self._said:
            self._said.add(message)
            complain("note", message)


def show_table(headings: Sequence[str], rows: Iterable[Sequence[str]], file: TextIO | None = None) -> None:
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    file = file or sys.stdout
    table = Table(*(Column(each, overflow="fold") for each in headings), box=None, pad_edge=False)
    for row in rows:
        table.add_row(*(Text(visible_in(cell, file)) for cell in row))
    with (console := Console(file=file, width=None if file.isatty() else 1000)).capture() as text:
        console.print(table)
    print(*(line.rstrip() for line in text.get().splitlines()), sep="\n", file=file, flush=True)


def show_profile(profile: Profile) -> None:
    """Stages overlap, so their times add up to more than the whole."""
    say("", sys.stderr)
    say(f"{profile.seconds:.2f} s in all.", sys.stderr)

    def waits(stage: str) -> str:
        return ", ".join(
            f"{seconds:.2f} s for {other}" for (who, other), seconds in profile.waits.items() if who == stage
        )

    if stages := [(name, f"{busy:.2f} s", waits(name)) for name, busy in profile.busy.items()]:
        show_table(("Stage", "Busy", "Waited"), stages, sys.stderr)
    kernels = [
        (name, str(use.launches), f"{use.seconds:.3f} s", f"{1e3 * use.seconds / use.launches:.3f} ms",
         f"{use.bytes / max(use.seconds, 1e-9) / 1e9:.1f}" if use.bytes else "")
        for name, use in sorted(profile.kernels.items(), key=lambda item: -item[1].seconds)
    ]  # fmt: skip
    if kernels:
        say("", sys.stderr)
        show_table(("Kernel", "Launches", "Time", "Each", "GB/s"), kernels, sys.stderr)


def show_report(report: Report, as_json: bool, *, stabilized: bool = True) -> None:
    for warning in report.warnings:
        complain("warning", f"{report.source}: {warning}")
    if as_json:
        say(json.dumps(asdict(report), default=str))
        return
    say(f"Wrote {report.output}: {frame_count(report.frames)} of {report.codec}.")
    if report.copied:
        say("It needs no correction, so it was copied packet for packet.")
        say(tracking(report.untracked))
        return
    if stabilized:
        _show_steadiness(report)
    decoder = "in software" if report.decoder == "software" else f"by {report.decoder}"
    say(f"Device: {report.device}.")
    say(f"Decoded {decoder}, and encoded by {report.encoder}.")


def _show_steadiness(report: Report) -> None:
    say(_shake(report.shake_before, report.shake_after))
    say(_framing(report.zoom, report.kept))
    if report.readout:
        say(f"Straightened a rolling shutter of {abs(report.readout):.0f} ms.")
    if report.cuts:
        say(f"Found {len(report.cuts) + 1} shots, and steadied each by itself.")
    say(tracking(report.untracked))


def _framing(zoom: float, kept: float) -> str:
    cropped = kept * zoom**2 < 0.995
    if zoom >= 1.005:
        crop = " and cropped to the aspect" * cropped
        return f"Zoomed in {zoom:.3g}x{crop}, which keeps {kept:.0%} of the picture."
    crop = f" The crop to the aspect keeps {kept:.0%} of the picture." * cropped
    return f"{'Almost no' if zoom > 1 else 'No'} zoom was used.{crop}"


def frame_count(frames: int) -> str:
    return f"{frames} frame{'s' * (frames != 1)}"


def tracking(untracked: Sequence[tuple[float, float]]) -> str:
    if not untracked:
        return "Every frame was tracked."
    listed = [f"{_clock(start)} to {_clock(end)}" for start, end in untracked[:MOST_STRETCHES]]
    if more := len(untracked) - len(listed):
        listed.append(f"and {more} more")
    return f"Could not be tracked, so any shake stays there: {', '.join(listed)}."


def _shake(before: float, after: float) -> str:
    if before < NOISE_FLOOR:
        return "There was no shake to measure."
    if after > 0.99 * before:
        return "The shake could not be reduced."
    return f"{share_removed(before, after):.0%} of the shake is gone."


def _clock(seconds: float) -> str:
    minutes, hundredths = divmod(round(seconds * 100), 6000)
    return f"{minutes}:{hundredths / 100:05.2f}"
