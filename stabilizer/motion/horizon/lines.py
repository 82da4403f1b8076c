"""The straight edges of a picture, without those of its frame."""

from typing import NamedTuple

import numpy as np

from ...core.geometry import Array, as_complex
from ...core.opencv import cv2
from ..letterbox import LIT_THRESHOLD

MAX_TILT = np.radians(45)  # beyond it, uprights cannot be told from level lines
MIN_LENGTH = 10  # pixels; a shorter segment has little direction but the pixel grid's
MAX_SEGMENTS = 500
MARGIN = 4  # pixels along the picture's outline, whose edges are the outline's own
MAX_GAIN = 2.0  # of the contrast; more would bring out a codec's blocks
_SQUARE = np.ones((3, 3), np.uint8)


class MaskedPicture(NamedTuple):
    """An upright grey picture with square pixels, and the part of it in which lines are sought."""

    grey: Array  # (rows, columns) uint8, at full contrast
    inside: Array  # (rows, columns) uint8: 1 where it is clear of the frame's edges, black bars and wedges
    pixel: float  # the side of one, in units

    @classmethod
    def of(cls, grey: Array, black: float, pixel: float) -> "MaskedPicture":
        """From a uint8 picture whose black is at the level `black`."""
        lit = cv2.morphologyEx((grey > black + 255 * LIT_THRESHOLD).view(np.uint8), cv2.MORPH_OPEN, _SQUARE)
        # Whatever bars and wedges leave is convex, so dark things in the scene stay inside.
        hull = np.zeros_like(lit)
        if outlines := cv2.findContours(lit, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
            cv2.fillConvexPoly(hull, cv2.convexHull(np.vstack(outlines)), (1,))
        inside = cv2.erode(hull, _SQUARE, iterations=MARGIN, borderValue=(0,))
        low, high = np.percentile(grey[inside > 0][::7], [1, 99]) if inside.any() else (0, 255)
        gain = 255 / max(high - low, 255 / MAX_GAIN)
        return cls(cv2.addWeighted(grey, gain, grey, 0, 127.5 - gain * (low + high) / 2), inside, pixel)

    @property
    def centre(self) -> complex:
        """In pixels."""
        rows, columns = self.grey.shape
        return complex(columns - 1, rows - 1) / 2


def find_segments(picture: MaskedPicture) -> Array:
    """The two ends (k, 2) of each straight edge `inside` it, in complex units. The longest come first."""
    found = cv2.createLineSegmentDetector().detect(picture.grey)[0]
    ends = np.zeros((0, 2, 2), np.float32) if found is None else found.reshape(-1, 2, 2)
    column, row = np.clip(ends.mean(1), 0, np.subtract(picture.grey.shape[::-1], 1)).round().astype(int).T
    segments = as_complex(ends[picture.inside[row, column] > 0])
    segments = segments[lengths_of(segments) >= MIN_LENGTH]
    longest: Array = segments[np.argsort(-lengths_of(segments), kind="stable")[:MAX_SEGMENTS]]
    return (longest - picture.centre) * picture.pixel


def lengths_of(segments: Array) -> Array:
    lengths: Array = np.abs(segments[:, 1] - segments[:, 0])
    return lengths


def slopes_of(segments: Array) -> Array:
    """The angle of each segment (k, 2) from the picture's rows: clockwise, and within a quarter turn."""
    slopes: Array = np.angle((segments[:, 1] - segments[:, 0]) ** 2) / 2
    return slopes


def leans_of(segments: Array) -> Array:
    """The same from the picture's columns."""
    return slopes_of(segments * 1j)
