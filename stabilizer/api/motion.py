"""The public `Motion`."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from ..core.errors import RangeError
from ..core.files import PathLike
from ..core.geometry import Array
from ..core.sources import SourceLike
from ..motion.data import CameraFit, MotionData
from ..motion.drops import dropped_frames
from ..motion.file import load_motion, save_motion
from ..motion.refit import fit_for
from ..path.optics.carrying import with_gyro_steps
from ..pipeline.gyro.reports import CameraReport
from ..pipeline.report import GyroReport, LensReport
from ..settings.schema import Settings


class Motion:
    """How the camera moved through a clip. Get one from `analyze` or `Motion.load`."""

    def __init__(self, data: MotionData) -> None:
        self._data = data

    @classmethod
    def load(cls, path: PathLike) -> "Motion":
        """Read a motion file. Raises MotionError if it is not one, or is damaged."""
        return cls(load_motion(Path(path)))

    def save(self, path: PathLike, *, overwrite: bool = False) -> None:
        """Write a motion file."""
        save_motion(self._data, Path(path), overwrite=overwrite)

    def matches(self, source: SourceLike | Iterable[Any], *, order: str = "rgb") -> bool:
        """Whether a clip, or an iterable of its frames, is the footage that was analysed, at any size.

        It compares the aspect, every frame's time and some of the pictures, and reads until one differs.
        Raises SourceError for a clip that cannot be opened.
        """
        from ..pipeline.matching import matches  # only this method needs a decoder, which is slow to import

        return matches(self._data, source, order)

    def __len__(self) -> int:
        return len(self._data)

    @property
    def times(self) -> Array:
        """Each picture's timestamp in the source, in seconds."""
        return self._data.timestamps

    @property
    def origin(self) -> float:
        """The timestamp of the clip's first frame, from which `cuts` and `untracked` count."""
        return self._data.signature.origin

    @property
    def confidence(self) -> Array:
        """How sure it is that each step is the scene's, from 0 (not tracked) to 1: (pictures - 1,)."""
        return self._fit.confidence

    @property
    def cuts(self) -> tuple[float, ...]:
        """When each shot but the first begins, in seconds from the clip's first frame."""
        return self._fit.cut_times(self._data.times)

    @property
    def untracked(self) -> tuple[tuple[float, float], ...]:
        """The start and end of each stretch that could not be tracked, on the same clock as the cuts."""
        return self._fit.untracked_spans(self._data.times)

    @property
    def dropped(self) -> tuple[tuple[float, int], ...]:
        """Where the clip has lost frames: the time of the frame that follows, on that clock, and how many."""
        return dropped_frames(self._data)

    @property
    def gyro(self) -> GyroReport | None:
        """The telemetry that it holds and how well that fits, or why none is used. None if there was none."""
        return CameraReport.of_motion(self._data).gyro

    @property
    def lens(self) -> LensReport | None:
        """The lens that it holds, from a profile or as measured. None if that is not known."""
        return CameraReport.of_motion(self._data).lens

    @property
    def notes(self) -> tuple[str, ...]:
        """A line for each damaged or foreign piece of telemetry that was passed over."""
        return CameraReport.of_motion(self._data).notes

    def missing(self, settings: Settings) -> tuple[str, ...]:
        """The names of the measurements that these settings ask for, and that it was analysed without.

        A plan then does what is safe, and the report of `render` says so.
        """
        from ..pipeline.measurements.completing import effects_of_missing  # which is slow to import

        return tuple(effects_of_missing(self._data, settings))

    def step(self, index: int, *, width: float | None = None) -> Array:
        """The 2x3 matrix that takes a point of the scene from picture `index` to the next.

        It works in square pixels of the upright picture, at `width` or else at the analysed size. The
        centre of the first pixel is (0, 0).
        """
        if not (isinstance(index, int | np.integer) and -len(self) < index < len(self) - 1):
            raise RangeError(f"the motion has {len(self) - 1} steps, and none with the index {index}")
        return replace(self._data, fit=self._fit).step_matrix(index, width)

    @cached_property
    def _fit(self) -> CameraFit:
        """With the gyro's steps where the picture shows none, as a plan has it."""
        if not self._data.gyro:
            return self._data.fit
        return with_gyro_steps(fit_for(self._data, Settings()), self._data.interval)


def motion_data(motion: Motion) -> MotionData:
    """The data behind a Motion. It is a function so that it stays out of the public class."""
    return motion._data
