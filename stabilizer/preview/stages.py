"""What each stage is asked for a preview, and which must run again after a change of settings."""

import math
from dataclasses import replace
from typing import Any

from ..api.motion import Motion, motion_data
from ..pipeline.exporting.simplifying import settings_for_format
from ..pipeline.gyro.needs import needs_of
from ..pipeline.measurements.completing import missing
from ..pipeline.measurements.hyperlapse import DIRECT_TRACKS
from ..settings.export_formats import EXPORTS
from ..settings.regions import TimedRegion
from ..settings.schema import MARKS, SUBJECTS, Settings, tracking_values, values_read_by
from ..settings.values import AUTO, OFF

FIT_SETTINGS = "ignore", "scene", "gyro", "gyro_offset", "lens", "readout"  # a change may take a new fit
_RANGE = "start", "end", "whole_clip"


def as_exported(settings: Settings, format: str) -> tuple[Settings, list[str]]:
    """The settings whose video looks as an export in this format will, and what that leaves out, in words."""
    if format not in EXPORTS:
        return settings, []
    settings, warnings = settings_for_format(settings, format)
    interpolation = Settings.interpolation if EXPORTS[format].for_plugin else settings.interpolation
    border = "black" if settings.border == "fill" else settings.border
    return replace(settings, pre="", post="", interpolation=interpolation, border=border), warnings


def measuring_values(settings: Settings) -> dict[str, Any]:
    """The `tracking_values`, with those that ask for a measurement, which can be added to a motion.

    While they stay equal, so does the analysis.
    """
    values = tracking_values(settings) | {
        "full_frame": settings.full_frame,
        "horizon": settings.horizon,
        "gyro": settings.gyro,
        "lens": AUTO if settings.lens == OFF else settings.lens,
        "skip_blurred": settings.skip_blurred or settings.speed > 1,  # any speed asks for the same sharpness
    }
    for name in SUBJECTS:  # a mark's end changes no track
        marks = getattr(settings, name)
        values[name] = tuple(
            replace(each, end=None) if isinstance(each, TimedRegion) else each for each in marks
        )
    names: tuple[str, ...] = ()
    if DIRECT_TRACKS.is_asked_for(settings):
        names = "speed", "add_cut", "remove_cut", *FIT_SETTINGS, *_RANGE
    elif not all(isinstance(each, TimedRegion) for each in settings.hold + settings.follow):
        names = _RANGE  # a mark with no time is in its first frame
    return values | {name: getattr(settings, name) for name in names}


def missing_measurements(motion: Motion, settings: Settings) -> dict[str, str]:
    """What a plan does without each thing that an export's analysis would add, by name. It reads files."""
    data = motion_data(motion)
    lacking = {each.name: each.without_it for each in missing(data, settings)}
    needs = needs_of(data, data.source, settings, as_new=True)
    for name, is_needed, held in ("the gyro", needs.gyro, data.gyro), ("the lens", needs.lens, data.lens):
        if is_needed:
            lacking[name] = "the earlier one is used" if held else "it is not used"
    return lacking


def seconds_covered(motion: Motion, settings: Settings) -> float:
    """How much of the settings' range a motion has."""
    start, end = motion_data(motion).edges[[0, -1]].tolist()
    return float(max(min(end, settings.end or math.inf) - max(start, settings.start), 0))


def narrowed(settings: Settings, motion: Motion, start: float = 0, end: float = math.inf) -> Settings | None:
    """The settings for a draft of what lies in their range, in a motion and between two times, if any."""
    first, last = motion_data(motion).edges[[0, -1]].tolist()
    start, end = max(start, first, settings.start), min(end, last, settings.end or math.inf)
    if end <= start:
        return None
    marks: dict[str, Any] = {}
    for name in MARKS:
        timed = (
            each if isinstance(each, TimedRegion) else TimedRegion(each, settings.start, None)
            for each in getattr(settings, name)
        )
        marks[name] = tuple(each for each in timed if first - 1e-3 <= each.start < last)
    return replace(settings, start=start, end=None if end == last else end, **marks)


def give_same_fit(first: Settings, second: Settings) -> bool:
    return all(getattr(first, name) == getattr(second, name) for name in FIT_SETTINGS)


def give_same_plan(first: Settings, second: Settings) -> bool:
    """Whether two settings differ only in what neither planning nor the choice of frames reads."""
    same_frames = first.skip_blurred == second.skip_blurred
    return same_frames and values_read_by("plan", first) == values_read_by("plan", second)
