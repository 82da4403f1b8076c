"""Which stage must run again after a change of settings."""

from dataclasses import replace
from typing import Any

from ..settings.schema import Settings, Stage, declarations


def analysis_settings(settings: Settings) -> Settings:
    """The settings to analyse with for a preview. While these stay equal, the motion can be reused.

    They cover the whole clip, so that moving the in and out points costs only a new plan.
    """
    return replace(Settings(**_values_read_by("analyze", settings)), start=0, end=None)


def give_same_plan(first: Settings, second: Settings) -> bool:
    """Whether two settings differ only in what planning does not read."""
    return _values_read_by("plan", first) == _values_read_by("plan", second)


def _values_read_by(stage: Stage, settings: Settings) -> dict[str, Any]:
    return {each.name: getattr(settings, each.name) for each in declarations() if stage in each.stages}
