"""What the calls tell their caller: progress as they run, and a report at the end."""

import math
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NoReturn, TypeVar

from ..core.errors import CancelledError

T = TypeVar("T")
NOISE_FLOOR = 0.05  # shake below this is the tracker's own noise
NOTABLE_FILL = 0.0005  # a smaller share would be shown as 0.0%
MAX_LISTED = 6
PROGRESS_INTERVAL = 0.1  # seconds between the reports that a worker passes on


@dataclass(frozen=True, kw_only=True)
class Progress:
    """How far a call has come. Its progress callback gets one after each frame."""

    stage: str  # "analyze" or "render"
    done: int  # frames
    total: int | None  # an estimate during analysis, and None if the file gives no hint

    def cancel(self) -> NoReturn:
        """Stop the work. The call that began it raises CancelledError, and leaves no file."""
        raise CancelledError("cancelled")


ProgressCallback = Callable[[Progress], object]


@dataclass(frozen=True, kw_only=True)
class GyroReport:
    """The telemetry that is used and how well it fits, or why it is not. `str` gives its `summary`."""

    used: bool
    name: str  # a log's file name, or words such as "the camera's gyro"
    score: float | None  # its correlation with the picture's shake; None if they could not be compared
    summary: str  # all this in one line
    # These are None unless it is used.
    offset: float | None = None  # its own time at the clip's first row, in seconds, before `gyro_offset`
    drift: float | None = None  # the seconds that its clock gains in each of the clip's
    focal_length: float | None = None  # in the source's pixels; None too if the picture does not show it
    readout: float | None = None  # in milliseconds

    def __str__(self) -> str:
        return self.summary


@dataclass(frozen=True, kw_only=True)
class LensReport:
    """The lens that is used. `str` gives its `summary`."""

    profile: str | None  # the file's name; None if the lens was measured
    focal_length: float  # in the source's pixels
    field_of_view: float  # in degrees along the long side
    summary: str

    def __str__(self) -> str:
        return self.summary


@dataclass(frozen=True, kw_only=True)
class Report:
    """What was written, how much steadier it is, and what it cost."""

    source: Path
    output: Path
    frames: int
    shake_before: float  # the scene's acceleration, in pixels a frame squared at a long side of 640
    shake_after: float
    zoom: float  # the most that any frame has
    untracked: tuple[tuple[float, float], ...]  # start and end, in seconds from the clip's first frame
    codec: str
    device: str
    warnings: tuple[str, ...]  # each names something that the output lacks or changes
    cuts: tuple[float, ...] = ()  # on the same clock as `untracked`
    dropped: tuple[tuple[float, int], ...] = ()  # when frames are missing from the source, and how many
    reduced: tuple[tuple[float, float], ...] = ()  # what is corrected less, so as not to add shake
    lost: tuple[tuple[float, float], ...] = ()  # where a subject to hold or follow is not found
    readout: float = 0.0  # the rolling shutter's, in milliseconds
    kept: float = 1.0  # the share of the source picture's area that shows, at that zoom and aspect
    mean_kept: float = 1.0  # the same as a mean over frames, each at its own zoom
    filled: float = 0.0  # the share of the output that lies outside its own frame and is filled, as a mean
    decoder: str = "software"  # or the hardware's name
    encoder: str = ""  # by FFmpeg's name
    shake_zoom: float = 1.0  # the most of the zoom that is for shake, which `max_zoom` limits
    level_zoom: float = 1.0  # the most that the roll and the horizon need on top of that
    unlevelled: tuple[tuple[float, float], ...] = ()  # the shots in which `horizon` found too little to go by
    parts: tuple[Path, ...] = ()  # all files of the recording, if it has several; times count from the first
    speed: float = 1.0  # over 1 for a hyperlapse, which has no sound
    blurred: int | None = None  # the frames that `skip_blurred` left out; None without that setting
    copied: bool = False  # if the pictures needed no correction, and were not encoded again
    gyro: GyroReport | None = None  # None if there is no telemetry, or it is off
    lens: LensReport | None = None  # None if none is used
    notes: tuple[str, ...] = ()  # each names damaged or foreign telemetry that was passed over
    resumed: int = 0  # of the frames, those that an earlier run had rendered before it was interrupted


def share_removed(shake_before: float, shake_after: float) -> float:
    """The share of the shake that is gone, from 0 to 0.99."""
    return min(max(1 - shake_after / shake_before, 0), 0.99) if shake_before >= NOISE_FLOOR else 0


def describe_camera(gyro: GyroReport | None, lens: LensReport | None) -> list[str]:
    """A sentence for each of the two that there is."""
    return [f"{title}: {each}." for title, each in (("Gyro", gyro), ("Lens", lens)) if each]


def describe_dropped(dropped: Iterable[tuple[float, int]]) -> str:
    """Such as "the source has 3 dropped frames"."""
    total = sum(count for _, count in dropped)
    return f"the source has {total} dropped frame{'s' * (total != 1)}"


def describe_findings(
    unlevelled: Iterable[tuple[float, float]], lost: Iterable[tuple[float, float]]
) -> list[str]:
    """Those two fields of a report as warnings, for whatever ends with no summary."""
    findings = {
        "not levelled, as too few lines show which way is up": describe_spans(unlevelled),
        "lost the subject": describe_spans(lost),
    }
    return [f"{what}: {spans}" for what, spans in findings.items() if spans]


def describe_spans(spans: Iterable[tuple[float, float]]) -> str:
    """Such as "0:01.20 to 0:03.00, 1:05.25 to 1:07.00", for starts and ends in seconds."""
    return listed([f"{format_time(start)} to {format_time(end)}" for start, end in spans])


def listed(places: list[str]) -> str:
    """The first few places, and the number of the others."""
    unlisted = len(places) - MAX_LISTED
    return ", ".join(places[:MAX_LISTED] + [f"and {unlisted} more"] * (unlisted > 0))


def format_time(seconds: float) -> str:
    """Such as 1:05.25."""
    minutes, hundredths = divmod(round(seconds * 100), 6000)
    return f"{minutes}:{hundredths / 100:05.2f}"


def throttled(callback: ProgressCallback) -> ProgressCallback:
    """A callback that passes on at most one report in each PROGRESS_INTERVAL."""
    last_time = -math.inf

    def report(progress: Progress) -> None:
        nonlocal last_time
        if time.monotonic() > last_time + PROGRESS_INTERVAL:
            last_time = time.monotonic()
            callback(progress)

    return report


def with_progress(
    items: Iterable[T], stage: str, total: int | None, callback: ProgressCallback | None
) -> Iterator[T]:
    """Yield the items, and report progress after each."""
    for done, item in enumerate(items, 1):
        yield item
        if callback:
            callback(Progress(stage=stage, done=done, total=total and max(total, done)))
