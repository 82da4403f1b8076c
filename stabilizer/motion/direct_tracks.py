"""Tracks that were measured straight from each picture of a hyperlapse to the next, and their storage."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from ..core.geometry import Array
from .archive import Archive
from .chunks import CHUNK, chunks_of
from .tracks import Tracks, delta_shuffle, undo_delta_shuffle


@dataclass(frozen=True)
class DirectTracks:
    """The k pictures that were chosen for a hyperlapse, and their tracks, which are read on demand."""

    archive: Archive
    key: str  # of the settings that they were chosen under
    pictures: Array  # (k,) rising
    counts: Array  # (k,) of each one's tracks

    @classmethod
    def load(cls, archive: Archive, key: str, total: int) -> Self:
        """Those in the archive of a motion of `total` pictures. Raises ValueError if they are malformed."""
        pictures, counts = archive.array("direct/sets", "<i4", 2, None).astype(int)
        if not (
            len(pictures) and (np.diff(pictures, prepend=-1, append=total) > 0).all() and counts.min() >= 0
        ):
            raise ValueError("a hyperlapse's pictures are out of place")
        return cls(archive, key, pictures, counts)

    def __iter__(self) -> Iterator[tuple[Tracks, Array]]:
        """Each picture's tracks, and their labels."""
        for chunk in chunks_of(range(len(self.pictures))):
            ends = np.cumsum(self.counts[chunk * CHUNK :][:CHUNK])
            with self.archive.reporting_damage():
                planes = self.archive.array(f"direct/{chunk}", "u1", 13, int(ends[-1]))
            rows, labels = (
                np.split(each, ends[:-1]) for each in (undo_delta_shuffle(planes[:12]), planes[12])
            )
            yield from zip(map(Tracks.unpack, rows), labels, strict=True)


def packed(tracks: Tracks, labels: Array) -> tuple[Array, Array]:
    """A picture's tracks that were not lost, and their labels, ready for `as_entries`."""
    return tracks.pack(), labels[~np.isnan(tracks.now)]


def as_entries(pictures: Array, tracks: Sequence[tuple[Array, Array]]) -> dict[str, Array]:
    """The arrays that hold the `packed` tracks of these `pictures`, by name."""
    entries = {"direct/sets": np.array([pictures, [len(labels) for _, labels in tracks]], "<i4")}
    for chunk in chunks_of(range(len(pictures))):
        rows, labels = map(np.concatenate, zip(*tracks[chunk * CHUNK :][:CHUNK], strict=True))
        entries[f"direct/{chunk}"] = np.vstack([delta_shuffle(rows), labels])
    return entries
