"""The smoother for a very long shot. Its zoom is chosen as one, and its path is solved in windows."""

import pickle
from math import inf

import numpy as np

from ..core.geometry import Array
from ..core.overlap import stitched, windows_for
from ..core.spill import SpillFile
from ..core.threads import check_cancelled
from .camera_path import CameraPath
from .framing.crop import CropLimits
from .goal import SmoothingGoal
from .objective import MAX_SPAN
from .smoother import ROOMY_SECONDS, RigidCorrections, Smoother, Trial


def smoother_for(camera: CameraPath, crop: CropLimits, goal: SmoothingGoal) -> "Smoother | LongSmoother":
    """The smoother that suits a path's length. A lock holds one view throughout, so it has one window."""
    seconds = ROOMY_SECONDS if goal.automatic else goal.most_smoothness
    windows = windows_for(len(camera), inf if goal.locked else min(seconds * camera.rate, MAX_SPAN))
    return Smoother(camera, crop, goal) if len(windows) == 1 else LongSmoother(camera, crop, goal, windows)


class LongSmoother:
    """Does what a `Smoother` does, with one for each window and only one of those in memory."""

    def __init__(
        self, camera: CameraPath, crop: CropLimits, goal: SmoothingGoal, windows: list[slice]
    ) -> None:
        self._camera, self._crop, self._goal, self._windows = camera, crop, goal, windows
        # Reading a window's matrices back is much quicker than building them for each trial.
        self._file = SpillFile()
        self._tried: dict[int, slice] = {}  # their places in the file, by the window's start

    def is_steady(self, pixel: float) -> bool:
        return all(self._part(at).is_steady(pixel) for at in self._windows)

    def needed_margins(self, overshoot: Array) -> tuple[Array, Array]:
        needed, rolls = stitched(self._windows, lambda at: self._part(at).needed_margins(overshoot[at]))
        return needed, rolls

    def try_margins(self, margins: Array, overshoot: Array) -> Trial:
        def attempt(at: slice) -> Trial:
            place = self._tried.get(at.start)
            part: Smoother = pickle.loads(self._file.read(place)) if place else self._part(at)
            trial = part.try_margins(margins[at], overshoot[at])
            if not place:
                pickled = np.frombuffer(pickle.dumps(part, pickle.HIGHEST_PROTOCOL), np.uint8)
                self._tried[at.start] = self._file.append(pickled)
            return trial

        return Trial(*stitched(self._windows, attempt))

    def solve(self, margins: Array, overshoot: Array, rolls: Array, past: Array) -> RigidCorrections:
        def solve(at: slice) -> RigidCorrections:
            return self._part(at).solve(margins[at], overshoot[at], rolls[at], past[at])

        return RigidCorrections(*stitched(self._windows, solve))

    def _part(self, pictures: slice) -> Smoother:
        check_cancelled()
        return Smoother(
            self._camera.rigid_part(pictures), self._crop.where(pictures), self._goal.where(pictures)
        )
