"""What is printed at the end of a command: a Report in plain sentences, and the tables of --profile."""

import sys
from collections.abc import Sequence
from dataclasses import asdict

from ..core.profiling import KernelUse, Profile
from ..pipeline.report import (
    NOISE_FLOOR,
    NOTABLE_FILL,
    GyroReport,
    LensReport,
    Report,
    describe_camera,
    describe_dropped,
    describe_spans,
    format_time,
    listed,
    share_removed,
)
from .console import print_clip_notes, print_clip_warnings, print_json, print_line, print_table


def print_report(report: Report, as_json: bool, *, stabilized: bool = True) -> None:
    """Print a report's warnings and its summary. Unless `stabilized`, that leaves out shake and zoom."""
    print_clip_warnings(report.source, report.warnings)
    print_clip_notes(report.source, report.notes)
    if as_json:
        print_json(asdict(report))
        return
    parts = f", from {len(report.parts)} parts" if report.parts else ""
    print_line(f"Wrote {report.output}: {describe_frame_count(report.frames)} of {report.codec}{parts}.")
    if report.speed > 1:
        print_line(f"It is a hyperlapse at {report.speed:g} times the speed, so any sound is left out.")
    if report.blurred is not None:
        print_line(f"Left out as blurred: {describe_frame_count(report.blurred)}.")
    if report.copied:
        print_line("It needs no correction, so it was copied packet for packet.")
        _print_tracking(report)
        return
    if stabilized:
        _print_stabilization(report)
    decoder = "in software" if report.decoder == "software" else f"by {report.decoder}"
    print_line(f"Device: {report.device}.")
    print_line(f"Decoded {decoder}, and encoded by {report.encoder}.")


def print_profile(profile: Profile) -> None:
    """Print the time in each stage and kernel to stderr. Stages overlap, so they exceed the whole."""
    print_line("", sys.stderr)
    print_line(f"{profile.seconds:.2f} s in all.", sys.stderr)
    if profile.busy:
        stages = [_stage_row(name, profile) for name in profile.busy]
        print_table(("Stage", "Busy", "Waited"), stages, sys.stderr)
    if profile.kernels:
        slowest_first = sorted(profile.kernels.items(), key=lambda item: -item[1].seconds)
        kernels = [_kernel_row(name, use) for name, use in slowest_first]
        print_line("", sys.stderr)
        print_table(("Kernel", "Launches", "Time", "Each", "GB/s"), kernels, sys.stderr)


def print_dropped(dropped: Sequence[tuple[float, int]]) -> None:
    """Print how many frames the source has lost, and when, if it has lost any."""
    if dropped:
        places = listed([f"{count} at {format_time(time)}" for time, count in dropped])
        print_line(f"{describe_dropped(dropped).capitalize()}: {places}.")


def print_camera(gyro: GyroReport | None, lens: LensReport | None) -> None:
    """Print what was made of the gyro and of the lens, if anything."""
    for line in describe_camera(gyro, lens):
        print_line(line)


def describe_frame_count(frames: int) -> str:
    return "1 frame" if frames == 1 else f"{frames} frames"


def describe_tracking(untracked: Sequence[tuple[float, float]]) -> str:
    """A sentence about the spans, each a start and an end in seconds, that could not be tracked."""
    if not untracked:
        return "Every frame was tracked."
    return f"Could not be tracked, so any shake stays there: {describe_spans(untracked)}."


def _print_stabilization(report: Report) -> None:
    print_line(_describe_shake(report.shake_before, report.shake_after))
    print_line(_describe_framing(report.zoom, report.kept))
    if report.level_zoom >= 1.005:
        print_line(
            f"Of that zoom, {report.level_zoom:.3g}x is for levelling and {report.shake_zoom:.3g}x for shake."
        )
    if report.mean_kept >= report.kept + 0.01:
        print_line(f"That is the most zoom: on average, {report.mean_kept:.0%} of the picture is kept.")
    if report.filled >= NOTABLE_FILL:
        print_line(f"Filled {report.filled:.1%} of the output, beyond the frames' own edges.")
    if report.readout:
        print_line(f"Straightened a rolling shutter of {abs(report.readout):.0f} ms.")
    if report.cuts:
        cuts = listed([*map(format_time, report.cuts)])
        print_line(f"Steadied {len(report.cuts) + 1} shots, each by itself. They are cut at {cuts}.")
    if report.reduced:
        print_line(f"Corrected less, so as not to add shake: {describe_spans(report.reduced)}.")
    _print_tracking(report)


def _print_tracking(report: Report) -> None:
    print_camera(report.gyro, report.lens)
    if spans := describe_spans(report.unlevelled):
        print_line(f"Not levelled, as too few lines show which way is up: {spans}.")
    if report.lost:
        print_line(f"Lost the subject: {describe_spans(report.lost)}. If it shows there, mark it again.")
    print_line(describe_tracking(report.untracked))
    print_dropped(report.dropped)


def _describe_shake(before: float, after: float) -> str:
    if before < NOISE_FLOOR:
        return "There was no shake to measure."
    if after > 0.99 * before:
        return "The shake could not be reduced."
    return f"{share_removed(before, after):.0%} of the shake is gone."


def _describe_framing(zoom: float, kept: float) -> str:
    """A sentence about the zoom and any crop. `kept` is the share of the source's area that shows."""
    is_cropped = kept * zoom**2 < 0.995  # the zoom alone would keep 1 / zoom**2
    if zoom >= 1.005:
        crop = " and cropped" if is_cropped else ""
        return f"Zoomed in {zoom:.3g}x{crop}, which keeps {kept:.0%} of the picture."
    crop = f" The crop keeps {kept:.0%} of the picture." if is_cropped else ""
    return f"{'Almost no' if zoom > 1 else 'No'} zoom was used.{crop}"


def _stage_row(name: str, profile: Profile) -> tuple[str, ...]:
    waits = [
        f"{seconds:.2f} s for {awaited}"
        for (waiter, awaited), seconds in profile.waits.items()
        if waiter == name
    ]
    return name, f"{profile.busy[name]:.2f} s", ", ".join(waits)


def _kernel_row(name: str, use: KernelUse) -> tuple[str, ...]:
    per_launch = f"{1e3 * use.seconds / use.launches:.3f} ms"
    bandwidth = f"{use.bytes / max(use.seconds, 1e-9) / 1e9:.1f}" if use.bytes else ""
    return name, str(use.launches), f"{use.seconds:.3f} s", per_launch, bandwidth
