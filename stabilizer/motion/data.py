"""The result of analysis as plain data. The public `Motion` is a front on it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple, Protocol

import numpy as np

from ..core.geometry import LONG_SIDE, Area, Array, Geometry
from ..core.sources import Source
from ..core.timing import spans_where
from .chunks import StoredTracks
from .cuts import Transition
from .direct_tracks import DirectTracks
from .fit.guide import NO_GUIDE, Guide
from .grid import Grid
from .gyro.data import Gyro
from .gyro.provenance import GyroSearch, LensOrigin
from .labels import StoredLayers
from .lens.model import Lens
from .signature import ClipSignature
from .tracks import Tracks

SINGLE_PICTURE_INTERVAL = 0.04  # seconds
FILL_REACH = 15  # pictures on each side that a border is filled from; more gain next to nothing
MAX_SUBJECTS = 8  # sets of marks whose tracks a motion keeps
RIM_SHAPE = 4, 4  # the sides of a picture, and the parts of each that have a fill trust of their own


class MeshResiduals(Protocol):
    """Each picture's mesh residual, wherever it is kept."""

    def read(self, pictures: range) -> Array:
        """Accelerations (pictures, nodes) complex64, in units a picture squared."""


class FittedMeshes(NamedTuple):
    """Mesh corrections that were fitted as such, and not as residuals."""

    grid: Grid
    corrections: Array  # (n, nodes) complex, in units


class MarkedScene(NamedTuple):
    """What came of the marks of the `scene` setting in n pictures."""

    followed: Array  # (n,) bool: a marked layer is the scene
    lost: Array  # (n,) bool: one should be, and is not seen
    empty: tuple[float, ...]  # the times of the marks that have no layer under them


@dataclass(frozen=True, eq=False)
class CameraFit:
    """The camera motion that was fitted to the tracks of n pictures. Lengths are in units."""

    steps: Array  # (n - 1, 2) complex: slope and shift of the scene from each picture to the next
    confidence: Array  # (n - 1,) from 0 to 1; at 0 the step is unknown
    rigid_residuals: Array  # (n, 2) complex: slope and shift of the acceleration that the steps leave
    mesh_residuals: MeshResiduals | None  # what the rigid residuals leave; None if the file has none
    cuts: Array  # indices of the pictures that begin a shot, but for the first
    sureness: Array  # (n - 1,) that each step is the scene's and not another layer's, up to 1
    hidden: Array  # (n - 1,) bool: the scene does not show, so the step is that of what hides it
    layers: StoredLayers | None  # None if the file has none
    transitions: tuple[Transition, ...] = ()  # the dissolves and fades, each of which has one of the cuts
    meshes: FittedMeshes | None = None  # a hyperlapse has these in place of mesh residuals
    guide: Guide = NO_GUIDE  # as `refit.fit_for` gives it
    carried: Array | None = None  # (n - 1,) bool: the step is the gyro's, and has no residuals
    marked: MarkedScene | None = None  # if the user has marked the scene

    @property
    def tracked(self) -> Array:
        """Whether each step is known: (n - 1,) bool."""
        return self.confidence > 0

    @property
    def is_complete(self) -> bool:
        """Whether it has mesh residuals and layers, which an early motion file lacks."""
        return bool(self.mesh_residuals and self.layers)

    @property
    def within_shots(self) -> Array:
        """Whether each step is in no cut or transition: (n - 1,) bool."""
        within = np.ones(len(self.steps), bool)
        within[self.cuts - 1] = False
        for first, _, last in self.transitions:
            within[first:last] = False
        return within

    def shots(self, pictures: range) -> list[range]:
        """These `pictures`, split at the cuts."""
        edges = [pictures.start, *self.cuts_within(pictures), pictures.stop]
        return [range(*ends) for ends in pairwise(edges)]

    def cuts_within(self, pictures: range) -> list[int]:
        """The cuts that fall among `pictures`, after the first."""
        return [cut for cut in self.cuts.tolist() if cut in pictures[1:]]

    def cut_times(self, times: Array) -> tuple[float, ...]:
        """When each shot but the first begins, given the pictures' `times` (n,)."""
        return tuple(times[self.cuts].tolist())

    def untracked_spans(self, times: Array) -> tuple[tuple[float, float], ...]:
        """Start and end of each run of unknown steps, given the pictures' `times` (n,), within shots."""
        return spans_where(~self.tracked & self.within_shots, times)


class Selection(NamedTuple):
    """Where the pictures of a hyperlapse's motion come from."""

    motion: "MotionData"  # the analysed one
    fit: CameraFit  # of that, under the plan's settings
    among: range  # its pictures that they were chosen from
    pictures: Array  # its index of each


@dataclass(frozen=True, eq=False)
class MotionData:
    """All that analysis measured in a clip of n pictures."""

    name: str  # what messages call it
    signature: ClipSignature
    timestamps: Array  # (n,) in seconds, on the source's own clock: the public `Motion.times`
    active_area: Area  # inside any letterbox
    stored_tracks: StoredTracks
    fit: CameraFit  # with no masks
    has_reference_tracks: bool  # whether it was analysed in lock mode
    warnings: tuple[str, ...]  # about the clip
    sharpness: Array | None = None  # (n,) from 0 to 1, to compare nearby pictures; None if the file has none
    changes: Array | None = None  # (n - 1,) how much the brightness changes in each step; None likewise
    # (n, 4, 4): how far beyond the active area's edge a fill can be trusted, in units; None if not measured.
    # The sides are right, left, bottom and top, upright, each in equal parts from the top or from the left.
    fill_trust: Array | None = None
    # (n, 2): the tilt that each picture itself shows, in radians, and its weight: 0 if it shows none.
    # None if not measured.
    tilt_evidence: Array | None = None
    # The passes (2, n, 3) of the subjects that were tracked, by the key of their marks: see `subjects`.
    subjects: Mapping[str, Array] = field(default_factory=dict)
    direct_tracks: DirectTracks | None = None  # of the latest hyperlapse that it was analysed for
    gyro: Gyro | None = None  # if there was a record that fits the picture
    lens: Lens | None = None  # from a profile, or as the tracks alone show it
    guide_key: str = ""  # of the gyro and the lens that `fit` was made with
    gyro_search: GyroSearch | None = None  # None if no telemetry has been looked for
    lens_origin: LensOrigin | None = None  # None if the lens has not been sought
    source: Source | None = None  # the clip, where that is known
    file_states: tuple[tuple[int, ...], ...] = ()  # of the files that were read, if this process read them
    selection: Selection | None = None  # if this is a hyperlapse's motion. Its times are still the source's

    def __len__(self) -> int:
        return len(self.timestamps)

    @property
    def geometry(self) -> Geometry:
        return self.signature.geometry

    @property
    def times(self) -> Array:
        """When each picture begins: (n,) in seconds from the clip's first frame, unlike `Motion.times`."""
        return self.signature.times

    @property
    def edges(self) -> Array:
        """`times`, followed by the end of the last picture: (n + 1,)."""
        last, end = self.times[-1], self.signature.end
        return np.append(self.times, end if end and last < end < np.inf else last + self.interval)

    @property
    def interval(self) -> float:
        """The median time from one picture to the next, in seconds. A hyperlapse keeps its source's."""
        times = self.selection.motion.times[self.selection.among] if self.selection else self.times
        return float(np.median(np.diff(times))) if len(times) > 1 else SINGLE_PICTURE_INTERVAL

    @property
    def clock(self) -> Array:
        """When the output shows each picture: `timestamps`, or else a hyperlapse's even ones from 0."""
        return self.interval * np.arange(len(self)) if self.selection else self.timestamps

    @property
    def analysed(self) -> "MotionData":
        """The motion itself, or the one that a hyperlapse's was derived from."""
        return self.selection.motion if self.selection else self

    @property
    def pictures_per_frame(self) -> int:
        return 2 if self.signature.interlaced else 1

    @property
    def frame_times(self) -> Array:
        """`times` without those of second fields."""
        return self.times[:: self.pictures_per_frame]

    @property
    def frame_edges(self) -> Array:
        """`frame_times`, followed by the end of the last picture."""
        return np.append(self.frame_times, self.edges[-1])

    @property
    def frame_interval(self) -> float:
        return self.interval * self.pictures_per_frame

    def tracks(self, pictures: range) -> Iterator[Tracks]:
        """The tracks of consecutive `pictures`, which may run backward."""
        return self.stored_tracks.read(pictures)

    def linked_steps(self, cuts: Array) -> Array:
        """Whether a fill may cross each step, (n - 1,) bool: it is known, and in no cut or transition.

        `cuts` are those of a plan's own fit, which may find more under its masks.
        """
        linked: Array = self.fit.tracked & self.fit.within_shots
        linked[cuts - 1] = False
        return linked

    def step_matrix(self, index: int, width: float | None = None) -> Array:
        """Step `index` as a 2x3 matrix, in upright square pixels at `width` or its own size."""
        size = self.geometry.display_size
        size = size * (width or size[0]) / size[0]
        slope, shift = self.fit.steps[index]
        a, b = 1 + slope, shift * size.max() / LONG_SIDE - slope * complex(*(size - 1) / 2)
        return np.array([[a.real, -a.imag, b.real], [a.imag, a.real, b.imag]])
