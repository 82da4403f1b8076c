"""Which stage must run again after a change of settings."""

from dataclasses import replace

from ..settings.schema import Settings, values_read_by


def analysis_settings(settings: Settings) -> Settings:
    """The settings to analyse with for a preview. While these stay equal, the motion can be reused.

    They cover the whole clip, so that moving the in and out points costs only a new plan.
    `full_frame` is left out, since what it needs can be added to a motion.
    """
    return replace(Settings(**values_read_by("analyze", settings)), start=0, end=None)


def give_same_plan(first: Settings, second: Settings) -> bool:
    """Whether two settings differ only in what planning does not read."""
    return values_read_by("plan", first) == values_read_by("plan", second)
