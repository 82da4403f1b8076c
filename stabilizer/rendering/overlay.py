"""What the debug view draws: the tracks by their motion layer, any subject, and the crop or the fill."""

from typing import NamedTuple

import numpy as np

from ..core.geometry import LONG_SIDE, Array, Geometry, as_pairs, identity_mesh
from ..motion.chunks import CHUNK
from ..motion.labels import SCENE
from ..motion.tracks import Tracks
from ..path.data import PlanData

Colour = tuple[float, float, float]  # red, green and blue
CROP_COLOUR: Colour = (1.0, 0.9, 0.0)
SUBJECT_COLOUR: Colour = (1.0, 1.0, 1.0)
FILL_TINT: Colour = (0.0, 0.9, 1.0)
EDGE_NODES = 17  # along each side of the source's outline, which the warp bends
# By label: grey for a track in no layer, green for the scene, and then those of the other layers.
LABEL_COLOURS: tuple[Colour, ...] = (
    (0.55, 0.55, 0.55), (0.1, 1.0, 0.1), (1.0, 0.1, 0.1), (0.2, 0.4, 1.0),
    (1.0, 0.2, 1.0), (1.0, 0.5, 0.0), (0.6, 0.2, 1.0), (1.0, 0.5, 0.6),
)  # fmt: skip


class Stroke(NamedTuple):
    """Line segments of one colour and width, in stored pixels."""

    starts: Array  # (segments, 2)
    ends: Array
    colour: Colour
    width: int


class DebugOverlay:
    """The tracks and the crop of any picture of a plan, for frames with the geometry `canvas`.

    Those are the source's, or `on_output` the stabilized ones. There the source's edge replaces the crop.
    """

    def __init__(self, plan: PlanData, canvas: Geometry, *, on_output: bool = False) -> None:
        self._plan, self._canvas, self._on_output = plan, canvas, on_output
        self._chunk: dict[int, tuple[Tracks, Array]] = {}

    def matches(self, index: int) -> tuple[Array, Array, Array]:
        """The tracks into a picture: starts (n, 2) and ends in fractions, and their labels (n,)."""
        tracks, labels = self._labelled_tracks(self._plan.pictures[index])
        found = ~np.isnan(tracks.before)
        before, now, _ = tracks.where(found).positions
        start, end = (as_pairs(each) / self._plan.motion.geometry.extent + 0.5 for each in (before, now))
        return start, end, labels[found]

    def strokes(self, index: int) -> list[Stroke]:
        *positions, labels = self.matches(index)
        if self._on_output:
            low, high = np.reshape(self._plan.motion.active_area, (2, 2))
            active = low + identity_mesh(EDGE_NODES, EDGE_NODES) * (high - low)
            shown = [self._plan.to_output(each, index) for each in (*positions, active)]
        else:
            shown = [*positions, self._plan.mesh(index)]
        start, end, mesh = map(self._canvas.to_pixels, shown)
        width = max(round(max(self._canvas.size) / LONG_SIDE), 1)
        strokes = []
        for label, colour in enumerate(LABEL_COLOURS):
            chosen = labels == label
            strokes.append(Stroke(start[chosen], end[chosen], colour, width))
            strokes.append(Stroke(end[chosen], end[chosen], colour, dot_size(label) * width))
        for left, top, across, down in self._plan.subject_boxes(index).values():
            box = outline(identity_mesh(2, 2)) * (across, down) + (left, top)
            box = self._canvas.to_pixels(self._plan.to_output(box, index) if self._on_output else box)
            strokes.append(Stroke(box[:-1], box[1:], SUBJECT_COLOUR, 2 * width))
        edge = outline(mesh)
        return [*strokes, Stroke(edge[:-1], edge[1:], CROP_COLOUR, 2 * width)]

    def _labelled_tracks(self, picture: int) -> tuple[Tracks, Array]:
        if picture not in self._chunk:
            assert self._plan.fit.layers
            self._chunk = self._plan.fit.layers.labelled_tracks(picture // CHUNK)
        return self._chunk[picture]


def dot_size(label: int) -> int:
    """The width of a track's dot, in line widths. The scene's are marked by size too, for any eyes."""
    return 5 if label == SCENE else 3


def outline(mesh: Array) -> Array:
    """The nodes (n, 2) around the edge of a mesh (rows, columns, 2), clockwise from the top left."""
    return np.concatenate([mesh[0], mesh[:, -1], mesh[-1, ::-1], mesh[::-1, 0]])
