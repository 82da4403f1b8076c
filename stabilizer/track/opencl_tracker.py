"""Corner detection and tracking on an OpenCL device."""

from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import replace
from math import prod

import numpy as np

from ..core.frame import Frame
from ..core.geometry import Array
from ..core.video_info import VideoInfo
from ..imaging.grey import GreyReducer
from ..imaging.minmax import MinMax
from ..imaging.pyramid import Pyramid
from ..opencl.device import Device
from .backend import MIN_CONTRAST, OVERVIEW_LEVEL, needs_blur, working_size
from .brief import DESCRIPTOR_WORDS, BriefExtractor
from .corners import NOWHERE, CornerDetector
from .lucas_kanade import EDGE_PIXELS, MIN_LEVEL_SIDE, LucasKanade
from .match import Features, LayerPairs, Matcher

SEARCH_RADIUS = 1 / 3  # of the long side: the largest move that matching finds
MAX_BATCH_BYTES = 128 << 20
PIXELS_PER_COPY_TASK = 16_500_000  # fewer would not repay the handover to another thread


class OpenCLTracker:
    """The `TrackerBackend` on an OpenCL device: BRIEF matches give a first guess for pyramidal Lucas-Kanade.

    `detector` is "harris" or "fast". `copiers` are threads that help to copy a large batch for upload.
    """

    def __init__(
        self, device: Device, info: VideoInfo, detector: str, max_batch: int, copiers: Executor | None = None
    ) -> None:
        self.batch = int(np.clip(MAX_BATCH_BYTES // info.frame_bytes, 1, min(device.tuning.batch, max_batch)))
        self.size = working_size(info.geometry)
        layers = 2 * self.batch + 1
        max_pairs = 2 * self.batch  # each goes both ways

        self._map = copiers.map if copiers else map
        self._grey = GreyReducer(
            device, info.format, info.size, self.size, self.batch, blur=needs_blur(info.geometry)
        )
        self._contrast = MinMax(device, self._grey.result)
        self._pyramid = Pyramid(device, *self.size, MIN_LEVEL_SIDE, layers)
        self._detector = CornerDetector(device, *self.size, EDGE_PIXELS, detector, self.batch)
        slots = self._detector.slots
        self._features = Features(
            corners=device.array((layers, 2, slots)),
            descriptors=device.array((layers, DESCRIPTOR_WORDS, slots), np.uint32),
        )
        self._brief = BriefExtractor(device)
        self._lucas_kanade = LucasKanade(device)
        self._matcher = Matcher(device, slots, SEARCH_RADIUS * max(self.size), max_pairs)
        self._pair_layers = device.array((max_pairs, 2), np.int32)
        self._guesses = device.array((max_pairs, 2, slots))
        self._moves = device.array((max_pairs, 2, slots))

    def detect(self, frames: Sequence[Frame], first: int) -> None:
        self._stage(frames)
        full_size, half_size = (level.layer_range(first, len(frames)) for level in self._pyramid.levels[:2])
        self._grey.reduce(len(frames))
        self._contrast.normalise(full_size, MIN_CONTRAST)
        self._pyramid.rebuild(first, len(frames))
        self._detector.detect(full_size, self._features.corners, first)
        self._brief.describe(half_size, self._features.corners, self._features.descriptors, first)

    def corners(self, first: int, count: int) -> Array:
        return _complex_points(self._features.corners.download()[first : first + count])

    def overviews(self, first: int, count: int) -> Array:
        level = self._pyramid.levels[: OVERVIEW_LEVEL + 1][-1].layer_range(first)
        stretched = replace(level, height=count * level.height).download().reshape(count, level.height, -1)
        lows, highs = self._contrast.extremes.download()[: 2 * count, 0].reshape(count, 2).T
        overviews: Array = stretched * np.maximum(highs - lows, MIN_CONTRAST)[:, None, None]
        return overviews

    def grey(self, layer: int, level: int) -> Array:
        return self._pyramid.levels[level].layer_range(layer).download()[..., 0]

    def optical_flow(self, sources: Sequence[int], targets: Sequence[int]) -> tuple[Array, Array]:
        self._pair_layers.upload(np.transpose([[*sources, *targets], [*targets, *sources]]))
        pairs = LayerPairs(self._pair_layers, 2 * len(sources))
        corners = self._features.corners
        matched_moves = self._matcher.match(pairs, self._features)
        self._matcher.guess_moves(pairs, corners, matched_moves, self._guesses)
        self._lucas_kanade.track(pairs, self._pyramid, corners, self._guesses, self._moves)
        forward, backward = np.split(_complex_points(self._moves.download()[: pairs.length]), 2)
        return forward, backward

    def guided_flow(self, source: int, target: int, guesses: Array) -> Array:
        self._pair_layers.upload(np.array([source, target]))
        self._guesses.upload(np.array([guesses.real, guesses.imag]))
        pair = LayerPairs(self._pair_layers, 1)
        self._lucas_kanade.track(pair, self._pyramid, self._features.corners, self._guesses, self._moves)
        moves: Array = _complex_points(self._moves.download()[:1])[0]
        return moves

    def _stage(self, frames: Sequence[Frame]) -> None:
        """Copy the frames for upload: the first few on this thread, and the rest on the copiers."""
        per_task = -(-PIXELS_PER_COPY_TASK // prod(frames[0].size))

        def stage_from(first: int) -> None:
            self._grey.stage(frames[first : first + per_task], first)

        tasks = self._map(stage_from, range(per_task, len(frames), per_task))
        stage_from(0)
        list(tasks)  # waits for them


def _complex_points(point_lists: Array) -> Array:
    """Point lists (lists, 2, slots) as (lists, slots) complex, with NaN in the empty slots."""
    points = np.ascontiguousarray(point_lists.swapaxes(1, 2)).view(np.complex64)[..., 0]
    points[points.real == NOWHERE] = np.nan
    return points
