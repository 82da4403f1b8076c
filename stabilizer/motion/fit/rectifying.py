"""Preparing tracks by a gyro: its rows' wobble comes out, and so does what only passes for a still scene."""

from collections.abc import Container, Iterable, Iterator
from dataclasses import replace

import numpy as np

from ...core.geometry import Array
from ...core.threads import batched
from ..gyro.prediction import Prediction
from ..tracks import Tracks

BATCH = 32  # pictures
FIXED_MOVE, CLEAR_MOVE = 0.1, 0.4  # units: a track that moves less is fixed, if the gyro moves more
MIN_FIXED_SHARE = 0.8  # of a picture's tracks. With fewer, the choice of the scene deals with them


def rectified(
    pictures: Iterable[Tracks], prediction: Prediction, marked: Container[int] = ()
) -> Iterator[Tracks]:
    """A clip's tracks with only the rigid part of the rolling shutter's displacement left in them.

    The pictures that have a `marked` scene keep their fixed tracks, which may be that scene.
    """
    for number, originals in enumerate(batched(pictures, BATCH)):
        own = number * BATCH + np.arange(len(originals))
        batch = _without_fixed(Tracks.batch(originals), prediction, own, marked)
        batch = _without_wobble(batch, prediction, own - 1, own, own + 1)
        for row, tracks in enumerate(originals):
            reference, first = tracks.reference, tracks.reference_index
            if reference:
                alone = Tracks.batch([reference])
                alone = _without_wobble(alone, prediction, np.array([first]), own[[row]], own[[row]])
                reference = alone.where(np.s_[0, : len(reference.now)])
            yield replace(
                batch.where(np.s_[row, : len(tracks.now)]), reference=reference, reference_index=first
            )


def _without_fixed(batch: Tracks, prediction: Prediction, pictures: Array, marked: Container[int]) -> Tracks:
    """Drop what is fixed to the camera if it is nearly all there is, as a caption in the dark is."""
    expected = np.fmax(*np.abs(prediction.around(pictures).shift))
    moves = np.fmax(np.abs(batch.before - batch.now), np.abs(batch.after - batch.now))
    fixed = (moves < FIXED_MOVE) & (expected > CLEAR_MOVE)
    fixed &= fixed.sum(1, keepdims=True) >= MIN_FIXED_SHARE * np.isfinite(moves).sum(1, keepdims=True)
    fixed[[each in marked for each in pictures.tolist()]] = False
    return Tracks(np.where(fixed, np.nan, batch.before), batch.now, np.where(fixed, np.nan, batch.after))


def _without_wobble(batch: Tracks, prediction: Prediction, *pictures: Array) -> Tracks:
    """A batch whose three positions lie in these pictures, as `rectified` gives it."""
    if (rows := prediction.rows) is None:
        return batch
    gains, positions = rows.lens.gains(batch.now), []
    for points, own in zip(batch.positions, pictures, strict=True):
        index = own.clip(0, len(prediction.rigid_parts) - 1)
        slope, shift = prediction.rigid_parts[index].T[..., None]
        wobble = rows.displacement(index, points, gains) - slope * points - shift
        positions.append((points - wobble).astype(np.complex64))
    before, now, after = positions
    return Tracks(before, now, after)
