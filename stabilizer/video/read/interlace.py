"""Telling from the pictures whether a frame's two fields show one moment or two, and in which order.

Four fields of two frames are compared. Where a progressive picture moves, the fields of one frame are alike,
and each is equally unlike the other frame's opposite field. Where an interlaced one moves, the fields that
are next to each other in time are much more alike than the first and the last. Fine horizontal detail and
noise add the same to every comparison, so they can hide the answer but do not change it.
"""

from collections import Counter
from typing import NamedTuple, TypeAlias

import cv2
import numpy as np

from ...core.frame import Frame
from ...core.geometry import Array

FieldOrder: TypeAlias = tuple[int, ...]  # as `Form.fields`
PROGRESSIVE: FieldOrder = ()
TOP_FIRST: FieldOrder = (0, 1)
BOTTOM_FIRST: FieldOrder = (1, 0)

LEAST_LINES, MOST_LINES = 16, 1152  # fewer cannot be judged, and no interlaced format has more
COLUMNS, MOST_ROWS = 96, 144  # of the reduced fields
BLOCK = 8  # samples a side, of the areas that are judged one by one
LEAST_CHANGE = (1.5 / 255) ** 2  # mean square; less may be a codec's noise
MOST_SHIFT = 1.5  # rows
LEAST_BLOCKS = 3
DECISIVE = 3  # pairs of frames
LONGEST_RUN, PAUSE = 12, 30  # frames of a live stream that are looked at, and then passed over


class FieldDetector:
    """Collects evidence from runs of consecutive frames."""

    def __init__(self) -> None:
        self.votes: Counter[FieldOrder] = Counter()
        self._previous: _Fields | None = None

    def add(self, frame: Frame) -> None:
        """Compare a frame with the one that was added before it."""
        if frame.size[1] < LEAST_LINES:
            return
        fields = _Fields.of(frame)
        if self._previous is not None and (order := _compare(self._previous, fields)) is not None:
            self.votes[order] += 1
        self._previous = fields

    def skip(self) -> None:
        """Note that the next frame does not follow the last."""
        self._previous = None


def verdict(votes: Counter[FieldOrder], flagged: FieldOrder) -> FieldOrder | None:
    """What the votes of pairs of frames amount to, or None if they leave it open.

    Fields win in a mixed clip: warping them as one picture ruins them, and the reverse only softens.
    """
    top, bottom, whole = (votes[each] for each in (TOP_FIRST, BOTTOM_FIRST, PROGRESSIVE))
    for order, ours, theirs in ((TOP_FIRST, top, bottom), (BOTTOM_FIRST, bottom, top)):
        needed = DECISIVE * (2 if flagged == order[::-1] else 1)  # a flag's order is seldom wrong
        if ours >= needed and ours > 3 * theirs and 20 * ours > whole:
            return order
    return PROGRESSIVE if whole >= DECISIVE and whole >= 20 * (top + bottom) else None


class FieldWatcher:
    """The field order of frames that arrive one by one: the flag's, until their pictures show another.

    It looks at the first frames, and then at a short run now and again. Fields, once seen, are final.
    """

    def __init__(self, flagged: FieldOrder) -> None:
        self.order = self._flagged = flagged
        self._detector, self._seen, self._next_run, self._final = FieldDetector(), 0, 0, False

    def add(self, frame: Frame) -> None:
        self._seen += 1
        if self._final or (frame.size[1] > MOST_LINES and not self._flagged) or self._seen <= self._next_run:
            return
        self._detector.add(frame)
        votes = self._detector.votes
        if (found := verdict(votes, self._flagged)) is not None:
            self.order, self._final = found, bool(found)
        if found is not None or self._seen - self._next_run >= LONGEST_RUN:
            self._detector, self._next_run = FieldDetector(), self._seen + PAUSE


class _Fields(NamedTuple):
    """The brightness of a frame's fields from 0 to 1, reduced and on the same grid."""

    top: Array
    bottom: Array
    slope: Array  # its change from one of the frame's rows to the next

    @classmethod
    def of(cls, frame: Frame) -> "_Fields":
        plane, channel, _ = max(frame.format.luma_terms, key=lambda term: term.weight)
        pixels = frame.planes[plane][..., channel]
        if pixels.dtype == np.float16:  # which OpenCV cannot resize
            pixels = pixels.astype(np.float32)
        height, width = pixels.shape
        across, down = -(-width // COLUMNS), 2 * -(-height // (2 * MOST_ROWS))
        columns = width // across  # a whole factor is much quicker
        narrow = cv2.resize(pixels[:, : across * columns], (columns, height), interpolation=cv2.INTER_AREA)
        woven = np.nan_to_num(narrow / np.float32(frame.format.peak))
        # One blur fills in each field's missing rows, so that neither is shifted against the other.
        fields = np.zeros((2, height, columns), np.float32)
        fields[0, ::2], fields[1, 1::2] = 2 * woven[::2], 2 * woven[1::2]
        top, bottom = (cv2.GaussianBlur(each, (1, 0), 0, sigmaY=1 + down / 4)[::down] for each in fields)
        return cls(top, bottom, np.gradient(top + bottom, axis=0) / (2 * down))


def _block_means(values: Array) -> Array:
    rows, columns = (max(side // BLOCK, 1) for side in values.shape)
    whole_blocks = values[: rows * BLOCK, : columns * BLOCK]
    return cv2.resize(whole_blocks, (columns, rows), interpolation=cv2.INTER_AREA)


def _difference(one: Array, other: Array) -> Array:
    return _block_means(np.square(one - other))


def _combing(fields: _Fields) -> Array:
    """The difference between the fields that a shift of about a row does not explain.

    A deinterlacer or a scaler that repeats rows leaves such a shift, which resembles slow vertical motion.
    """
    comb, slope = fields.top - fields.bottom, fields.slope
    product, energy = _block_means(comb * slope), _block_means(slope * slope)
    shift = np.clip(product / (energy + 1e-12), -MOST_SHIFT, MOST_SHIFT)
    unexplained: Array = _block_means(comb * comb) - 2 * shift * product + shift * shift * energy
    return unexplained


def _compare(first: _Fields, second: _Fields) -> FieldOrder | None:
    """What two consecutive frames show, if anything."""
    # A fade is often applied to whole frames, whatever they hold.
    gain = first.top.std() / max(second.top.std(), 1e-6)
    lift = first.top.mean() - gain * second.top.mean()
    second = _Fields(gain * second.top + lift, gain * second.bottom + lift, gain * second.slope)

    change = (_difference(first.top, second.top) + _difference(first.bottom, second.bottom)) / 2
    within = (_difference(first.top, first.bottom) + _difference(second.top, second.bottom)) / 2
    bottom_to_top, top_to_bottom = (
        _difference(first.bottom, second.top),
        _difference(first.top, second.bottom),
    )
    moving = change > LEAST_CHANGE
    # In even motion, interlaced fields differ by a quarter of the change from frame to frame.
    combed = moving & (_combing(first) + _combing(second) > change / 4) & (within < change)
    # Unless the difference grows with time, a vibration may have brought the last field back to the first.
    top = int(np.sum(combed & (top_to_bottom > np.maximum(2 * bottom_to_top, change))))
    bottom = int(np.sum(combed & (bottom_to_top > np.maximum(2 * top_to_bottom, change))))
    nearer = np.minimum(bottom_to_top, top_to_bottom)
    whole = int(np.sum(moving & (nearer - within > np.maximum(0.6 * change, within / 2))))
    least = max(LEAST_BLOCKS, int(moving.sum()) / 5)
    for order, ours, theirs in ((TOP_FIRST, top, bottom), (BOTTOM_FIRST, bottom, top)):
        if ours >= max(least, 4 * theirs, whole):
            return order
    return PROGRESSIVE if whole >= max(least, 4 * (top + bottom)) else None
