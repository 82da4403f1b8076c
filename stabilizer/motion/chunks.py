"""The large arrays of a motion file, which are written and read in chunks so that memory stays flat."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

import numpy as np

from ..core.geometry import Array, as_pairs
from .archive import Archive, ArchiveWriter
from .tracks import NO_TRACKS, Tracks, delta_shuffle, undo_delta_shuffle

CHUNK = 256  # pictures


def write_tracks(archive: ArchiveWriter, chunk: int, tracks: Sequence[Tracks]) -> None:
    """Store the tracks of one chunk's pictures."""
    pictures, sets = [], []  # for each set of tracks: the picture before, its own, and the one after
    for index, own in enumerate(tracks, chunk * CHUNK):
        pictures.append((index - 1, index, index + 1))
        sets.append(own)
        if own.reference:
            pictures.append((own.reference_index, index, index))
            sets.append(own.reference)
    batch = Tracks.batch(sets)
    archive.add(f"sets/{chunk}", np.column_stack([pictures, np.isfinite(batch.now).sum(1)]).astype("<i4"))
    archive.add(f"tracks/{chunk}", delta_shuffle(batch.pack()))


def write_mesh_residuals(archive: ArchiveWriter, chunk: int, mesh_residuals: Array) -> None:
    """Store the mesh residuals (pictures, nodes) complex of one chunk's pictures."""
    archive.add(f"wobble/{chunk}", as_pairs(mesh_residuals).astype("<f2"))


@dataclass(frozen=True)
class StoredTracks:
    """The tracks of every picture, read from the archive on demand."""

    archive: Archive

    def read(self, pictures: range) -> Iterator[Tracks]:
        for chunk, own in groupby(pictures, lambda picture: picture // CHUNK):
            yield from map(self._read_chunk(chunk).__getitem__, own)

    def _read_chunk(self, chunk: int) -> dict[int, Tracks]:
        with self.archive.reporting_damage():
            sets = self.archive.array(f"sets/{chunk}", "<i4", None, 4)
            rows = undo_delta_shuffle(self.archive.array(f"tracks/{chunk}", "u1", 12, int(sets[:, 3].sum())))
        by_picture = dict.fromkeys(range(chunk * CHUNK, (chunk + 1) * CHUNK), NO_TRACKS)
        unpacked = Tracks.unpack(rows)
        for (before, now, after, count), end in zip(sets.tolist(), np.cumsum(sets[:, 3]), strict=True):
            tracks = unpacked.where(np.s_[end - count : end])
            if (before, after) == (now - 1, now + 1):
                by_picture[now] = tracks
            elif before < now == after and now in by_picture:
                by_picture[now] = replace(by_picture[now], reference=tracks, reference_index=before)
        return by_picture


@dataclass(frozen=True)
class StoredMeshResiduals:
    """The mesh residual of each of `count` pictures, read from the archive on demand."""

    archive: Archive
    count: int
    nodes: int  # of the Grid

    def read(self, pictures: range) -> Array:
        """Accelerations (pictures, nodes) complex64, in units a picture squared."""
        with self.archive.reporting_damage():
            chunks = [
                self.archive.array(f"wobble/{n}", "<f2", min(CHUNK, self.count - n * CHUNK), self.nodes, 2)
                for n in chunks_of(pictures)
            ]
        pairs = np.concatenate(chunks)[pictures.start % CHUNK :][: len(pictures)]
        return pairs.astype(np.float32).view(np.complex64)[..., 0]


def chunks_of(pictures: range) -> range:
    return range(pictures.start // CHUNK, -(-pictures.stop // CHUNK))


def pictures_in(chunk: int, count: int) -> range:
    """The pictures of one chunk, in a motion of `count`."""
    return range(count)[chunk * CHUNK :][:CHUNK]
