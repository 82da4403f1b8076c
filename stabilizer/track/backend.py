"""What the tracker asks of a device: to find corners in pictures, and to follow them from one to another."""

from collections.abc import Sequence
from concurrent.futures import Executor
from math import prod
from typing import Protocol

import numpy as np

from ..core.frame import Frame
from ..core.geometry import LONG_SIDE, Array, Geometry
from ..core.video_info import VideoInfo
from ..imaging.grey import GreyReducer
from ..imaging.minmax import MinMax
from ..imaging.pyramid import Pyramid
from ..opencl.device import Device
from .brief import WORDS, Describer
from .corners import NOWHERE, CornerFinder
from .lucas_kanade import MARGIN, SMALLEST_LEVEL, LucasKanade
from .match import Features, Matcher, Pairs

REACH = 1 / 3  # of the long side
LEAST_CONTRAST = 8 / 255
MOST_BATCH_BYTES = 128 << 20
COPIED_PIXELS = 16_500_000  # of a batch, by each thread: fewer would not repay the handover


def working_size(geometry: Geometry) -> tuple[int, int]:
    """The size to track at: square pixels, at most 640 long, and enlarged only if it is tiny."""
    square = np.array([geometry.width * geometry.pixel_aspect, geometry.height])
    scale = min(LONG_SIDE / square.max(), 1 / geometry.pixel_aspect, 1)
    width, height = np.maximum(np.round(square * scale), 2 * SMALLEST_LEVEL)
    return int(width), int(height)


class TrackerBackend(Protocol):
    """Holds 2 * batch + 1 pictures, in numbered layers. Points are complex pixels of `size`; NaN is none."""

    batch: int
    size: tuple[int, int]

    def detect(self, frames: Sequence[Frame], first: int) -> None:
        """Put at most `batch` frames in the layers from `first` on."""

    def corners(self, first: int, count: int) -> Array:
        """A row for each of these layers."""

    def follow(self, ours: Sequence[int], theirs: Sequence[int]) -> tuple[Array, Array]:
        """For each pair of layers, how our corners move into theirs, and how theirs move into ours."""


class OpenCLTracker:
    def __init__(
        self, device: Device, info: VideoInfo, detector: str, most_batch: int, copiers: Executor | None = None
    ) -> None:
        self._map = copiers.map if copiers else map
        frame_bytes = sum(map(np.prod, info.format.shapes(*info.size))) * info.format.dtype.itemsize
        self.batch = batch = int(
            np.clip(MOST_BATCH_BYTES // frame_bytes, 1, min(device.tuning.batch, most_batch))
        )
        self.size = working_size(info.geometry)
        self._grey = GreyReducer(device, info.format, info.size, self.size, batch)
        self._contrast = MinMax(device, self._grey.result)
        self._pyramid = Pyramid(device, *self.size, SMALLEST_LEVEL, 2 * batch + 1)
        self._finder = CornerFinder(device, *self.size, MARGIN, detector, batch)
        slots = self._finder.slots
        self._features = Features(
            device.array((2 * batch + 1, 2, slots)), device.array((2 * batch + 1, WORDS, slots), np.uint32)
        )
        self._describer, self._follower = Describer(device), LucasKanade(device)
        self._matcher = Matcher(device, slots, REACH * max(self.size), 2 * batch)
        self._pairs = device.array((2 * batch, 2), np.int32)
        self._guesses, self._moves = (device.array((2 * batch, 2, slots)) for _ in range(2))

    def detect(self, frames: Sequence[Frame], first: int) -> None:
        self._stage(frames)
        full, halved = (level.some_layers(first, len(frames)) for level in self._pyramid.levels[:2])
        self._grey.reduce(len(frames))
        self._contrast.normalise(full, LEAST_CONTRAST)
        self._pyramid.rebuild(first, len(frames))
        self._finder.find(full, self._features.corners, first)
        self._describer.describe(halved, *self._features, first)

    def corners(self, first: int, count: int) -> Array:
        return _points(self._features.corners.download()[first : first + count])

    def follow(self, ours: Sequence[int], theirs: Sequence[int]) -> tuple[Array, Array]:
        self._pairs.upload(np.transpose([[*ours, *theirs], [*theirs, *ours]]))
        pairs, corners = Pairs(self._pairs, 2 * len(ours)), self._features.corners
        self._matcher.guess(pairs, corners, self._matcher.match(pairs, self._features), self._guesses)
        self._follower.follow(pairs, self._pyramid, corners, self._guesses, self._moves)
        onward, back = np.split(_points(self._moves.download()[: pairs.length]), 2)
        return onward, back

    def _stage(self, frames: Sequence[Frame]) -> None:
        share = -(-COPIED_PIXELS // prod(frames[0].size))
        others = self._map(
            lambda at: self._grey.stage(frames[at : at + share], at), range(share, len(frames), share)
        )
        self._grey.stage(frames[:share])
        list(others)


def _points(lists: Array) -> Array:
    points = np.ascontiguousarray(lists.swapaxes(1, 2)).view(np.complex64)[..., 0]
    points[points.real == NOWHERE] = np.nan
    return points
