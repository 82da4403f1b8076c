"""The second of the three calls, and its result."""

import os
from contextlib import suppress
from copy import copy
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from ..core import profiling
from ..core.errors import RangeError, SettingsError
from ..core.geometry import Array, as_complex, as_pairs
from ..core.timing import TIME_TOLERANCE, is_long_frame
from ..motion.fit.fitter import CameraFitter
from ..motion.fit.masks import Mask
from ..motion.grid import Grid
from ..motion.motion import Motion
from ..motion.recorder import refitted
from ..motion.similarity import IDENTITY, SimilarityDelta
from ..settings.schema import Settings
from ..settings.values import Region
from .camera_path import camera_of
from .crop import CropLimits
from .rolling_shutter import MOST_STATED_LEAN, RollingShutter, measure_shutter
from .shot import correct, joined


class Plan:
    """Where each output picture comes from in its source picture. Get one from `plan`.

    Its pictures are those of the motion from `settings.start` to `settings.end`, numbered from 0.
    Names with an underscore are for this package alone.
    """

    def __init__(self, motion: Motion, settings: Settings) -> None:
        self._motion, self._settings, self._pictures = motion, settings, _chosen(motion, settings)
        begins, ends = motion._edges[[self._pictures.start, self._pictures.stop]].tolist()
        self._until = ends  # when the last picture ends, like `_elapsed`
        # The part of the clip that is rendered: a range may cut into the first and the last picture.
        self._span = (
            settings.start if settings.start > begins + TIME_TOLERANCE else begins,
            settings.end if settings.end and settings.end < ends - TIME_TOLERANCE else ends,
        )
        extent = motion._geometry.extent
        self._grid, self._framing = Grid(extent), CropLimits.of(extent, motion._picture, settings)
        self._fitted = fitted = _masked(motion, settings, self._pictures.start)

        first, stop = self._pictures.start, self._pictures.stop
        edges = [first, *(int(cut) for cut in fitted._cuts if first < cut < stop), stop]
        locked, bends = settings.mode == "lock", settings.model == "mesh" and not settings.hold
        cameras = [
            camera_of(fitted, range(*ends), locked=locked, with_wobble=bends) for ends in pairwise(edges)
        ]
        rows = complex(*np.transpose(motion._geometry.orientation)[1])
        self._shutter = RollingShutter((settings.readout or 0) / 1000, rows, MOST_STATED_LEAN)
        if bends and settings.readout is None:
            self._shutter = measure_shutter(cameras, self._grid, rows)
        shots = [correct(each, self._grid, self._framing, self._shutter, settings) for each in cameras]
        self._corrections = joined(shots, self._grid, self._framing)
        # `_shows` says which of the distinct pictures each is. Steps lead from each of those to the next.
        starts = np.cumsum([0, *map(len, cameras)])
        self._shows = np.concatenate(
            [start + each.shows for start, each in zip(starts, cameras, strict=False)]
        )
        self._zooms = np.concatenate([shot.path.zooms for shot in shots])[self._shows]
        self._held = np.concatenate([shot.path.held for shot in shots])[self._shows]
        self._steps = np.concatenate([np.vstack([shot.camera.steps, IDENTITY]) for shot in shots])
        self._linked = np.concatenate([np.append(each.known, False) for each in cameras])

    def __len__(self) -> int:
        return len(self._pictures)

    @property
    def motion(self) -> Motion:
        return self._motion

    @property
    def settings(self) -> Settings:
        """Those that it was made with. `render` takes its own from here."""
        return self._settings

    @property
    def times(self) -> Array:
        """Each picture's timestamp in the source, in seconds."""
        return self._motion.times[self._pictures.start : self._pictures.stop]

    @property
    def zooms(self) -> Array:
        """The zoom that hides the borders, for each picture."""
        return np.array(self._zooms)

    @property
    def readout(self) -> float:
        """The rolling shutter's readout in milliseconds, as given or as measured. 0 if none showed."""
        return 1000 * self._shutter.seconds

    def mesh(self, index: int) -> Array:
        """Source positions (rows, columns, 2) for output positions evenly spaced from edge to edge.

        They are x and y as fractions of the upright picture. The numbers of rows and columns may vary.
        """
        return np.asarray(self._meshes(np.array([self._checked(index)]))[0])

    def matrix(self, index: int) -> Array:
        """The mesh's rigid part: a 2x3 matrix from (x, y, 1) of the output to the source, in fractions."""
        rigid = replace(self._corrections, fields=None)
        (origin, across), (down, _) = rigid.meshes(self._shows[[self._checked(index)]])[0]
        return np.column_stack([across - origin, down - origin, origin])

    def to_source(self, points: ArrayLike, index: int) -> Array:
        """Where points (..., 2) of the output come from. Both are in fractions of their upright pictures."""
        fractions, size, centre = _as_points(points), *self._output_frame
        units = as_complex((fractions.reshape(1, -1, 2) - 0.5) * size) + centre
        found = self._corrections.to_source(self._shows[[self._checked(index)]], units)
        return np.asarray(as_pairs(found) / self._grid.extent + 0.5).reshape(fractions.shape)

    def to_output(self, points: ArrayLike, index: int) -> Array:
        """Where points of the source show. Those that are cropped away lie outside 0 to 1."""
        fractions, size, centre = _as_points(points), *self._output_frame
        units = as_complex((fractions.reshape(1, -1, 2) - 0.5) * self._grid.extent)
        shown = self._corrections.to_output(self._shows[[self._checked(index)]], units, rounds=6)
        return np.asarray(as_pairs(shown - centre) / size + 0.5).reshape(fractions.shape)

    def index_at(self, time: float) -> int:
        """The picture that shows at this timestamp of the source."""
        times = self.times
        if not times[0] - TIME_TOLERANCE <= time < self._motion.origin + self._until + TIME_TOLERANCE:
            raise RangeError(
                f"the plan runs from {times[0]:.3f} to {times[-1]:.3f} s, and has no picture at {time:g} s"
            )
        return int(np.searchsorted(times, time + TIME_TOLERANCE, "right")) - 1

    @property
    def confidence(self) -> Array:
        """From 0 to 1 for the step from each picture to the next, under any masks. 0 is not tracked."""
        return self._fitted.confidence[self._pictures.start : self._pictures.stop - 1]

    @property
    def cuts(self) -> tuple[int, ...]:
        """The pictures that begin a shot, but for the first."""
        return tuple(
            int(cut) - self._pictures.start for cut in self._fitted._cuts if int(cut) in self._pictures[1:]
        )

    @property
    def _output_frame(self) -> tuple[Array, complex]:
        """Its size and its centre in the source, before any correction."""
        framing = self._framing
        return (2 * framing.view, framing.centre) if framing.reframes else (self._grid.extent, 0j)

    def _rendered_with(self, settings: Settings) -> "Plan":
        """Under settings that differ only in what planning does not read."""
        same = copy(self)
        same._settings = settings
        return same

    def _checked(self, index: int) -> int:
        if not (isinstance(index, int | np.integer) and -len(self) <= index < len(self)):
            raise RangeError(f"the plan has {len(self)} pictures, and none with the index {index}")
        return int(index) % len(self)

    @property
    def _elapsed(self) -> Array:
        return self._motion._elapsed[self._pictures.start : self._pictures.stop]

    @property
    def _runs_to_the_end(self) -> bool:
        return self._motion._identity.to_the_end and self._pictures.stop == len(self._motion)

    def _meshes(self, indices: Array) -> Array:
        return self._corrections.meshes(self._shows[indices])

    def _mesh_into(self, index: int, source: int) -> Array | None:
        """The mesh of output `index` in another source picture, if tracking links the two."""
        ours, theirs = self._shows[[index, source]]
        between = slice(*sorted((ours, theirs)))
        if not self._linked[between].all():
            return None
        move = IDENTITY
        for step in self._steps[between]:
            move = move.then(SimilarityDelta(*step))
        meshes = self._corrections.meshes(ours[None], theirs[None], move if ours < theirs else move.inverse)
        return np.asarray(meshes[0])


def plan(motion: Motion, settings: Settings | None = None) -> Plan:
    """Smooth the camera's path within the zoom limit. It needs neither the clip nor a device."""
    with profiling.stage("plan"):
        return Plan(motion, settings or Settings())


def check_plannable(extent: Array, settings: Settings) -> None:
    """Refuse, before analysis, the settings that planning would refuse after it."""
    Mask(settings.ignore + settings.hold, extent)
    CropLimits.of(extent, (0, 0, 1, 1), settings)


def _as_points(points: ArrayLike) -> Array:
    with suppress(TypeError, ValueError):
        if (pairs := np.asarray(points, float)).shape[-1:] == (2,):
            return pairs
    raise SettingsError("points must be pairs of x and y")


def _chosen(motion: Motion, settings: Settings) -> range:
    """The pictures from start to end. Where the settings leave an end open, it is that of the analysis."""
    times, stride = motion._elapsed, 1 + motion._identity.fields
    edges = np.append(times[::stride], motion._edges[-1])  # a range takes whole frames
    lengths, wanted_times = np.diff(edges), np.array([settings.start, settings.end or np.inf])
    first, stop = np.searchsorted(edges[:-1], wanted_times - TIME_TOLERANCE).tolist()
    if first and edges[first] > settings.start + TIME_TOLERANCE:  # the frame before is still showing
        usual = float(np.quantile(lengths, 0.5, method="lower"))
        first -= first == stop or is_long_frame(float(lengths[first - 1]), usual)
    first, stop, slack = first * stride, min(stop * stride, len(times)), 1.5 * lengths.max()
    early = 0 < settings.start < times[0] - slack
    late = not motion._identity.to_the_end and (settings.end or 0) > edges[-2] + slack
    if first >= stop or early or late:
        wanted = f"{settings.start:g} s to {'the end' if settings.end is None else f'{settings.end:g} s'}"
        raise SettingsError(
            f"{motion._archive.name} runs from {times[0]:.2f} to {times[-1]:.2f} s, not {wanted}"
        )
    return range(first, stop)


def _masked(motion: Motion, settings: Settings, first: int) -> Motion:
    """The motion under the masks. A file with no wobble in it is fitted again too."""
    if motion._has_wobble and not (settings.ignore or settings.hold):
        return motion
    wanted = (
        settings.ignore,
        settings.hold,
        first * bool(settings.hold),
        [*map(_changed_at, settings.ignore + settings.hold)],
    )
    # The latest is kept, so that moving another slider does not fit it all again.
    if (kept := motion._refitted) is None or kept[0] != wanted:
        motion._refitted = kept = (
            wanted,
            refitted(motion, CameraFitter.masked(motion._geometry.extent, *wanted[:3])),
        )
    return kept[1]


def _changed_at(region: Region) -> int:
    return region.stat().st_mtime_ns if isinstance(region, Path) and os.path.exists(region) else 0  # noqa: PTH110
