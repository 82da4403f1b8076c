"""Which stage must run again after a change of settings."""

from contextlib import suppress
from dataclasses import replace

from ..api.motion import Motion, motion_data
from ..core.errors import SettingsError
from ..path.planning import pictures_in_range
from ..pipeline.gyro.needs import needs_of
from ..pipeline.measurements.completing import missing
from ..pipeline.measurements.hyperlapse import DIRECT_TRACKS
from ..settings.regions import TimedRegion, shape_of
from ..settings.schema import SUBJECTS, Settings, values_read_by
from ..settings.values import AUTO, OFF


def analysis_settings(settings: Settings) -> Settings:
    """The settings to track with for a preview. While these stay equal, the motion can be reused.

    They cover the whole clip, so that moving the in and out points costs only a new plan.
    """
    return replace(Settings(**values_read_by("analyze", settings)), start=0, end=None)


def measuring_settings(settings: Settings, motion: Motion | None) -> Settings:
    """The `analysis_settings` with those that ask for a measurement, which can be added to a motion.

    A mark with no time belongs to the range's first frame, so it gets that time. A mark's end changes
    no track, and is left out.
    """
    start = settings.start
    if motion and start:
        data = motion_data(motion)
        with suppress(SettingsError):  # planning reports it
            start = float(data.times[pictures_in_range(data, settings).start])
    hold, follow = (
        tuple(TimedRegion(shape_of(mark), getattr(mark, "start", start), None) for mark in marks)
        for marks in (getattr(settings, name) for name in SUBJECTS)
    )
    return replace(
        analysis_settings(settings),
        full_frame=settings.full_frame,
        horizon=settings.horizon,
        gyro=settings.gyro,
        lens=AUTO if settings.lens == OFF else settings.lens,
        hold=hold,
        follow=follow,
        skip_blurred=settings.skip_blurred or settings.speed > 1,  # any speed asks for the same sharpness
    )


def missing_measurements(motion: Motion, settings: Settings) -> dict[str, str]:
    """What a plan does without each of `Motion.missing` that `measuring_settings` would add, by its name.

    A hyperlapse's direct tracks are left to the export, as most edits would call for another pass. The gyro
    and the lens count as missing unless they are from the files that an export would use.
    """
    data = motion_data(motion)
    lacking = {each.name: each.without_it for each in missing(data, settings) if each is not DIRECT_TRACKS}
    needs = needs_of(data, data.source, settings, as_new=True)
    for name, is_needed, held in ("the gyro", needs.gyro, data.gyro), ("the lens", needs.lens, data.lens):
        if is_needed:
            lacking[name] = "the earlier one is used" if held else "it is not used"
    return lacking


def give_same_plan(first: Settings, second: Settings) -> bool:
    """Whether two settings differ only in what neither planning nor the choice of frames reads."""
    same_frames = first.skip_blurred == second.skip_blurred
    return same_frames and values_read_by("plan", first) == values_read_by("plan", second)
