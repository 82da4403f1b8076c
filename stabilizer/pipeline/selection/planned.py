"""Which of the source's frames an output gets, and how its images are numbered."""

from itertools import compress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ...core.errors import SettingsError
from ...core.geometry import Array
from ...path.data import PlanData
from .blurred import blurred_pictures

Originals = list[tuple[int, Path]]  # the number and the file of each frame, by its timestamp


class PlannedFrames(NamedTuple):
    """The n frames that are rendered for one output."""

    times: Array  # (n,) of the source's frames that they show, in seconds from its first
    skipped: Array  # (n,) bool: to be left out of numbered images
    retimed: bool  # whether they are a hyperlapse's, with timestamps of their own

    @classmethod
    def of(cls, plan: PlanData, pictures: range) -> "PlannedFrames":
        """Those that begin with these `pictures` of a plan. Raises SettingsError if none would be written."""
        settings = plan.settings
        skipped = blurred_pictures(plan)[pictures] if settings.skip_blurred else np.zeros(len(pictures), bool)
        if skipped.all():
            raise SettingsError("every frame of the range is blurred, so there would be no image")
        return cls(plan.times[pictures], skipped, retimed=settings.speed > 1)

    def numbered(self, originals: Originals, rate: float) -> tuple[Originals, set[int]]:
        """The source's images, if it is such, as the frames then find them; and the numbers that are skipped.

        Those of a video, and those of a hyperlapse, count from 1.
        """
        numbers = [*range(1, len(self.times) + 1)]
        if originals:
            shown = [
                originals[each] for each in np.rint(self.times * rate).astype(int).clip(0, len(originals) - 1)
            ]
            if self.retimed:
                originals = [(number, file) for number, (_, file) in zip(numbers, shown, strict=True)]
            else:
                numbers = [number for number, _ in shown]
        return originals, set(compress(numbers, self.skipped))
