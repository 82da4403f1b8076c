"""How far a clip's analysis has come, and what it found."""

from enum import StrEnum
from typing import NamedTuple

from stabilizer.preview import ClipFigures


class AnalysisState(StrEnum):
    """The value is its label."""

    WAITING = "Waiting"
    RUNNING = "Analysing"
    PAUSED = "Paused"  # for work that is more pressing; it goes on from where it is
    STOPPED = "Stopped"  # by the user
    FAILED = "Failed"
    DONE = "Ready"


class AnalysisStatus(NamedTuple):
    """How far one clip's analysis has come, under its present settings."""

    state: AnalysisState = AnalysisState.WAITING
    share: float | None = None  # that is done, while it runs or is paused, if that is known
    seconds_left: float | None = None
    error: str = ""  # why it failed
    figures: ClipFigures | None = None  # None until its settings have been planned
