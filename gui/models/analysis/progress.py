"""The progress of an analysis, as a bar and a line of text show it."""

import time

from stabilizer import Progress

from ..wording.formatting import format_length
from .status import AnalysisState


class ProgressEstimator:
    """Turns Progress reports into the share that is done, and a text with the time that is left."""

    def __init__(self) -> None:
        self.text = AnalysisState.RUNNING.value
        self.share: float | None = None  # None while the total is unknown
        self.seconds_left: float | None = None
        self._first: Progress | None = None  # of the present pass
        self._first_at = 0.0

    def forget_speed(self) -> None:
        """Estimate afresh, as after a pause."""
        self._first = None

    def update(self, progress: Progress) -> None:
        if not self._first or progress.done < self._first.done:
            self._first = progress
            self._first_at = time.monotonic()
        text = AnalysisState.RUNNING.value
        self.share = progress.done / progress.total if progress.total else None
        if progress.total and progress.done > self._first.done:
            elapsed = time.monotonic() - self._first_at
            self.seconds_left = (
                elapsed * (progress.total - progress.done) / (progress.done - self._first.done)
            )
            text += f" {self.share:.0%}, {format_length(self.seconds_left)} left"
        self.text = text
