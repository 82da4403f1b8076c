"""Feature tracks that span three pictures, and their compact form in the motion file."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..core.geometry import Array

QUANTUM = 1 / 32  # units: the resolution of a stored position
LOST = -32768  # the stored value of a move that was not found


@dataclass(frozen=True)
class Tracks:
    """The positions of one picture's corners in the picture before, in itself and in the picture after.

    Each array is (points,) or, for a batch, (pictures, points): complex, in units, and NaN where the corner
    was lost.
    """

    before: Array
    now: Array
    after: Array
    # In lock mode, the reference picture's corners: in that picture (`before`) and in this one (`now`).
    reference: "Tracks | None" = None
    reference_index: int = -1  # the index of that reference picture, or -1

    @classmethod
    def of(cls, before: Array, now: Array, after: Array) -> "Tracks":
        """Tracks quantised as a file stores them. A corner found in neither neighbour becomes NaN itself."""
        corners = np.where(np.isnan(before) & np.isnan(after), np.nan, _quantised(now))
        return cls(corners + _quantised(before - now), corners, corners + _quantised(after - now))

    @classmethod
    def batch(cls, pictures: Sequence["Tracks"]) -> "Tracks":
        """Several pictures' tracks as rows, padded with NaN to one length, without reference matches."""
        length = max(2, *(len(tracks.now) for tracks in pictures))
        positions = np.full((3, len(pictures), length), np.nan, np.complex64)
        for row, tracks in enumerate(pictures):
            positions[:, row, : len(tracks.now)] = tracks.positions
        return cls(*positions)

    @property
    def positions(self) -> tuple[Array, Array, Array]:
        return self.before, self.now, self.after

    def where(self, chosen: Array | slice | tuple[Array | int | slice, ...]) -> "Tracks":
        """All three arrays under one index or mask, without reference matches."""
        return Tracks(self.before[chosen], self.now[chosen], self.after[chosen])

    def pack(self) -> Array:
        """The tracks that were not lost, as (tracks, 6) int16 in steps of `QUANTUM`.

        A row is the x and y of the corner, of its move to the picture before, and of its move to the next.
        """
        found = self.where(~np.isnan(self.now))
        values = np.stack([found.now, found.before - found.now, found.after - found.now], 1)
        quanta = np.where(np.isnan(values), LOST * (1 + 1j), values / QUANTUM).astype(np.complex64)
        return np.rint(quanta.view(np.float32)).astype(np.int16)

    @classmethod
    def unpack(cls, rows: Array) -> "Tracks":
        """The inverse of `pack`."""
        pairs = np.where(rows == LOST, np.nan, rows * np.float32(QUANTUM)).astype(np.float32, order="C")
        now, backward, forward = pairs.view(np.complex64).T
        return cls(now + backward, now, now + forward)


NO_TRACKS = Tracks.unpack(np.empty((0, 6)))


def _quantised(points: Array) -> Array:
    pairs = np.ascontiguousarray(points, np.complex64).view(np.float32)
    quantised: Array = (np.rint(pairs / QUANTUM) * QUANTUM).view(np.complex64)
    return quantised


def delta_shuffle(rows: Array) -> Array:
    """Delta and byte-shuffle coding: packed tracks (tracks, 6) int16 as byte planes (12, tracks) uint8.

    Neighbouring tracks are alike, so the planes of high bytes are nearly constant and compress well.
    """
    deltas = np.diff(rows, axis=0, prepend=np.zeros((1, 6), np.int16)).astype("<i2")
    return np.ascontiguousarray(deltas.view(np.uint8).T)


def undo_delta_shuffle(planes: Array) -> Array:
    """Packed tracks (tracks, 6) int16, decoded from their byte planes (12, tracks) uint8."""
    deltas = np.ascontiguousarray(planes.T).view("<i2")
    return np.cumsum(deltas, axis=0, dtype=np.int16)
