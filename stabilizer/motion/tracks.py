"""Points followed through three pictures, and their compact form."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..core.geometry import Array

QUANTUM = 1 / 32  # units
LOST = -32768


@dataclass(frozen=True)
class Tracks:
    """Where one picture's corners lie in it and in its neighbours, in units. NaN where one was lost.

    A batch has a row for each picture.
    """

    before: Array
    now: Array
    after: Array
    # For lock mode: where a keyframe's corners lie in it (`before`) and in this picture (`now`).
    anchor: "Tracks | None" = None
    keyframe: int = -1

    @classmethod
    def of(cls, before: Array, now: Array, after: Array) -> "Tracks":
        """Rounded as a file holds them. A corner that was never found again is lost itself."""
        placed = np.where(np.isnan(before) & np.isnan(after), np.nan, _rounded(now))
        return cls(placed + _rounded(before - now), placed, placed + _rounded(after - now))

    @classmethod
    def batch(cls, pictures: Sequence["Tracks"]) -> "Tracks":
        rows = np.full(
            (3, len(pictures), max(2, *(len(each.now) for each in pictures))), np.nan, np.complex64
        )
        for index, each in enumerate(pictures):
            rows[:, index, : len(each.now)] = each.places
        return cls(*rows)

    @property
    def places(self) -> tuple[Array, Array, Array]:
        return self.before, self.now, self.after

    def pack(self) -> Array:
        """Rows of 16-bit integers: x and y, the move to the picture before, the move to the one after."""
        found = self.where(~np.isnan(self.now))
        places = np.stack([found.now, found.before - found.now, found.after - found.now], 1)
        steps = np.where(np.isnan(places), LOST * (1 + 1j), places / QUANTUM).astype(np.complex64)
        return np.rint(steps.view(np.float32)).astype(np.int16)

    @classmethod
    def unpack(cls, rows: Array) -> "Tracks":
        pairs = np.where(rows == LOST, np.nan, rows * np.float32(QUANTUM)).astype(np.float32, order="C")
        now, back, onward = pairs.view(np.complex64).T
        return cls(now + back, now, now + onward)

    def whole(self) -> "Tracks":
        """Those that span all three pictures."""
        return self.where(~np.isnan(self.before + self.after))

    def where(self, chosen: Array | slice) -> "Tracks":
        return Tracks(self.before[chosen], self.now[chosen], self.after[chosen])


NO_TRACKS = Tracks.unpack(np.empty((0, 6)))


def _rounded(points: Array) -> Array:
    pairs = np.ascontiguousarray(points, np.complex64).view(np.float32)
    rounded: Array = (np.rint(pairs / QUANTUM) * QUANTUM).view(np.complex64)
    return rounded


def shuffle(rows: Array) -> Array:
    """Packed rows as bytes that compress well: each row less the one before, low bytes apart from high."""
    changes = np.diff(rows, axis=0, prepend=np.zeros((1, 6), np.int16)).astype("<i2")
    return np.ascontiguousarray(changes.view(np.uint8).T)


def unshuffle(planes: Array) -> Array:
    return np.cumsum(np.ascontiguousarray(planes.T).view("<i2"), axis=0, dtype=np.int16)
