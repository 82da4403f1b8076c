"""The tilt that each measured picture shows by itself, once captions and logos are left out."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from ...core.geometry import Array
from .lines import MaskedPicture, find_segments, lengths_of, slopes_of
from .skyline import find_horizon
from .uprights import RIVAL_DISTANCE, upright_tilt

HORIZON_WEIGHT = 1 / np.radians(0.7) ** 2
FIXED = 0.6  # units: how far a caption's stroke seems to move
MOVED = 3.0  # units: how far the scene must move to leave a caption behind
ON_GRID = 0.3  # units: how far a segment may stray from one row or column


class Lines(NamedTuple):
    """The lines of one picture, each as its two ends in complex units."""

    segments: Array  # (k, 2)
    horizon: Array  # (1, 2) or (0, 2)

    @classmethod
    def of(cls, picture: MaskedPicture) -> "Lines":
        segments = find_segments(picture)
        return cls(segments, find_horizon(picture, segments))


def tilt_evidence(lines: Mapping[int, Lines], steps: Array) -> Array:
    """`MotionData.tilt_evidence`, from the `lines` of some pictures in order, and the steps (n - 1, 2)."""
    evidence = np.zeros((len(steps) + 1, 2))
    pictures = list(lines)
    for number, picture in enumerate(pictures):
        segments, horizon = lines[picture]
        for other in {*pictures[max(number - 1, 0) : number + 2]} - {picture}:
            slope, shift = steps[min(picture, other) : max(picture, other)].sum(0)
            moves = slope * segments.mean(1) + shift
            segments = segments[~_is_overlay(segments, lines[other].segments, moves)]
            # A horizon rightly stays in place while the sea goes by.
            horizon = horizon[~_is_overlay(horizon, lines[other].horizon, 0)]
        evidence[picture] = _tilt(segments, horizon)
    return evidence


def _tilt(segments: Array, horizon: Array) -> tuple[float, float]:
    """A picture's tilt and its weight. A horizon that the uprights contradict is a slope."""
    tilt, weight = upright_tilt(segments)
    for slope in slopes_of(horizon):
        if not weight or abs(slope - tilt) < RIVAL_DISTANCE:
            weight += HORIZON_WEIGHT
            tilt += (slope - tilt) * HORIZON_WEIGHT / weight
    return tilt, weight


def _is_overlay(segments: Array, others: Array, scene_moves: Array | float) -> Array:
    """Whether each segment lies on one of another picture's, though the scene moves or it is on the grid."""
    spans = segments[:, 1] - segments[:, 0]
    lengths = np.abs(spans)
    on_grid = np.minimum(np.abs(spans.real), np.abs(spans.imag)) < ON_GRID
    left_behind = np.abs((scene_moves * lengths / spans).imag) > MOVED
    # The others' ends, along and across each segment from its middle.
    starts, ends = ((each - segments.mean(1)[:, None]) * (lengths / spans)[:, None] for each in others.T)
    in_line = np.maximum(np.abs(starts.imag), np.abs(ends.imag)) < FIXED
    overlaps = np.abs(starts.real + ends.real) < np.maximum(lengths[:, None], lengths_of(others))
    overlay: Array = (in_line & overlaps).any(1) & (left_behind | on_grid)
    return overlay
