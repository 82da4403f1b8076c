"""Interlace detection: whether a frame's two fields show one moment or two, and in which order.

Four fields of two frames are compared. Where progressive video moves, the fields of one frame are alike,
and each is equally unlike the other frame's opposite field. Where interlaced video moves, the fields that
are next to each other in time are much more alike than the first and the last. Fine horizontal detail and
noise add the same to every comparison, so they can hide the answer but do not change it.
"""

from collections import Counter
from typing import NamedTuple, TypeAlias

import numpy as np

from ...core.frame import Frame
from ...core.geometry import Array
from ...core.opencv import cv2

FieldOrder: TypeAlias = tuple[int, ...]  # as `VideoInfo.field_order`
PROGRESSIVE: FieldOrder = ()
TOP_FIRST: FieldOrder = (0, 1)
BOTTOM_FIRST: FieldOrder = (1, 0)

MIN_HEIGHT, MAX_HEIGHT = 16, 1152  # fewer rows cannot be judged, and no interlaced format has more
MAX_COLUMNS, MAX_ROWS = 96, 144  # of the reduced fields
BLOCK_SIZE = 8  # samples a side, of the areas that are judged one by one
MIN_CHANGE = (1.5 / 255) ** 2  # mean square; less may be a codec's noise
MAX_SHIFT = 1.5  # rows by which a progressive frame's fields may be displaced
MIN_BLOCKS = 3  # that must agree for a pair of frames to vote
MIN_VOTES = 3  # that decide an order
MAX_LIVE_RUN, LIVE_PAUSE = 12, 30  # frames of a live stream that are looked at, and then skipped


class InterlaceDetector:
    """Counts votes for each field order. Each pair of consecutive frames that shows one casts a vote."""

    def __init__(self) -> None:
        self.votes: Counter[FieldOrder] = Counter()
        self._previous: _FieldLuma | None = None

    def add(self, frame: Frame) -> None:
        """Compare a frame with the one that was added before it."""
        if frame.size[1] < MIN_HEIGHT:
            return
        fields = _field_luma(frame)
        if self._previous is not None and (order := _vote(self._previous, fields)) is not None:
            self.votes[order] += 1
        self._previous = fields

    def start_run(self) -> None:
        """Note that the next frame does not follow the last."""
        self._previous = None


def order_from_votes(votes: Counter[FieldOrder], flagged: FieldOrder) -> FieldOrder | None:
    """The field order that the votes decide, or None if they leave it open.

    Fields win in a mixed clip: warping them as one frame ruins them, and the reverse only softens.
    """
    top, bottom, progressive = (votes[each] for each in (TOP_FIRST, BOTTOM_FIRST, PROGRESSIVE))
    for order, agreeing, opposing in ((TOP_FIRST, top, bottom), (BOTTOM_FIRST, bottom, top)):
        needed = 2 * MIN_VOTES if flagged == order[::-1] else MIN_VOTES  # a flag's order is seldom wrong
        if agreeing >= needed and agreeing > 3 * opposing and 20 * agreeing > progressive:
            return order
    return PROGRESSIVE if progressive >= MIN_VOTES and progressive >= 20 * (top + bottom) else None


class LiveInterlaceDetector:
    """Detects the field order of frames that arrive one by one.

    `order` is the flag's until the frames show another. It looks at the first frames, and then at a short
    run now and again. Interlacing, once found, is final.
    """

    def __init__(self, flagged: FieldOrder) -> None:
        self.order = flagged
        self._flagged = flagged
        self._detector = InterlaceDetector()
        self._frame_count = 0
        self._run_start = 0  # the frames that come before the current or next run
        self._is_final = False

    def add(self, frame: Frame) -> None:
        """Take the next frame, and update `order`."""
        self._frame_count += 1
        run_length = self._frame_count - self._run_start
        is_too_tall = frame.size[1] > MAX_HEIGHT and not self._flagged
        if self._is_final or is_too_tall or run_length <= 0:
            return
        self._detector.add(frame)
        detected = order_from_votes(self._detector.votes, self._flagged)
        if detected is not None:
            self.order = detected
            self._is_final = detected != PROGRESSIVE
        if detected is not None or run_length >= MAX_LIVE_RUN:
            self._detector = InterlaceDetector()
            self._run_start = self._frame_count + LIVE_PAUSE


class _FieldLuma(NamedTuple):
    """The luma of a frame's two fields from 0 to 1, reduced to one grid (rows, columns)."""

    top: Array
    bottom: Array
    gradient: Array  # the luma's change from one of the frame's rows to the next


def _field_luma(frame: Frame) -> _FieldLuma:
    plane, channel, _ = max(frame.format.luma_terms, key=lambda term: term.weight)
    pixels = frame.planes[plane][..., channel]
    if pixels.dtype == np.float16:  # which OpenCV cannot resize
        pixels = pixels.astype(np.float32)
    height, width = pixels.shape
    x_step = -(-width // MAX_COLUMNS)  # a whole factor is much quicker
    y_step = 2 * -(-height // (2 * MAX_ROWS))
    columns = width // x_step
    narrow = cv2.resize(pixels[:, : x_step * columns], (columns, height), interpolation=cv2.INTER_AREA)
    luma = np.nan_to_num(narrow / np.float32(frame.format.peak))
    # One blur fills in each field's missing rows, so that neither is shifted against the other.
    fields = np.zeros((2, height, columns), np.float32)
    fields[0, ::2] = 2 * luma[::2]
    fields[1, 1::2] = 2 * luma[1::2]
    top, bottom = (cv2.GaussianBlur(each, (1, 0), 0, sigmaY=1 + y_step / 4)[::y_step] for each in fields)
    return _FieldLuma(top, bottom, np.gradient(top + bottom, axis=0) / (2 * y_step))


def _block_means(values: Array) -> Array:
    """The mean of each whole block of (rows, columns), as (block rows, block columns)."""
    rows, columns = (max(side // BLOCK_SIZE, 1) for side in values.shape)
    whole_blocks = values[: rows * BLOCK_SIZE, : columns * BLOCK_SIZE]
    return cv2.resize(whole_blocks, (columns, rows), interpolation=cv2.INTER_AREA)


def _block_mse(one: Array, other: Array) -> Array:
    """The mean squared difference in each block."""
    return _block_means(np.square(one - other))


def _combing(fields: _FieldLuma) -> Array:
    """For each block, the mean squared difference between the fields that a small shift does not explain.

    A deinterlacer or a scaler that repeats rows leaves such a shift, which resembles slow vertical motion.
    """
    difference, gradient = fields.top - fields.bottom, fields.gradient
    product = _block_means(difference * gradient)
    energy = _block_means(gradient * gradient)
    shift = np.clip(product / (energy + 1e-12), -MAX_SHIFT, MAX_SHIFT)  # by least squares
    residual: Array = _block_means(difference * difference) - 2 * shift * product + shift * shift * energy
    return residual


def _matched_in_brightness(fields: _FieldLuma, reference: _FieldLuma) -> _FieldLuma:
    """`fields` with the mean and contrast of `reference`. A fade is often applied to whole frames."""
    gain = reference.top.std() / max(fields.top.std(), 1e-6)
    offset = reference.top.mean() - gain * fields.top.mean()
    return _FieldLuma(gain * fields.top + offset, gain * fields.bottom + offset, gain * fields.gradient)


def _vote(first: _FieldLuma, second: _FieldLuma) -> FieldOrder | None:
    """The field order that the moving blocks of two consecutive frames agree on, if any."""
    second = _matched_in_brightness(second, first)
    change = (_block_mse(first.top, second.top) + _block_mse(first.bottom, second.bottom)) / 2
    within_frame = (_block_mse(first.top, first.bottom) + _block_mse(second.top, second.bottom)) / 2
    bottom_to_top = _block_mse(first.bottom, second.top)
    top_to_bottom = _block_mse(first.top, second.bottom)

    moving = change > MIN_CHANGE
    # In even motion, interlaced fields differ by a quarter of the change from frame to frame.
    combed = moving & (_combing(first) + _combing(second) > change / 4) & (within_frame < change)
    # Unless the difference grows with time, a vibration may have brought the last field back to the first.
    top = int(np.sum(combed & (top_to_bottom > np.maximum(2 * bottom_to_top, change))))
    bottom = int(np.sum(combed & (bottom_to_top > np.maximum(2 * top_to_bottom, change))))
    across_frames = np.minimum(bottom_to_top, top_to_bottom)
    margin = np.maximum(0.6 * change, within_frame / 2)
    progressive = int(np.sum(moving & (across_frames - within_frame > margin)))

    needed = max(MIN_BLOCKS, int(moving.sum()) / 5)
    for order, agreeing, opposing in ((TOP_FIRST, top, bottom), (BOTTOM_FIRST, bottom, top)):
        if agreeing >= max(needed, 4 * opposing, progressive):
            return order
    return PROGRESSIVE if progressive >= max(needed, 4 * (top + bottom)) else None
