"""Rewriting a file in place, with its index first and the source's samples interleaved with its own."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray

from .boxes import Box, Extent, header
from .movie import Movie
from .samples import CHUNK_BOXES, Samples, chunk_offsets, chunk_tables, offset_table, starts
from .track import Track

Offsets = NDArray[np.int64]
INTERLEAVE = 0.5  # seconds of a track that lie together
BLOCK = 2**20  # bytes that are moved at once


@dataclass
class Media:
    """Samples that are to be copied from the source."""

    samples: Samples
    timescale: int
    index: Callable[[Offsets, bool], None]  # records their new offsets, in 64 bits if told to
    rewritten: dict[int, bytes] = field(default_factory=dict)  # what replaces some of them, by position


def indexer(track: Track, samples: Samples) -> Callable[[Offsets, bool], None]:
    return lambda offsets, wide: track.table.replace(CHUNK_BOXES, chunk_tables(samples, offsets, wide=wide))


def lay_out(
    written: Movie, source: Movie, ftyp: Box, moov: Box, copies: list[Media], extras: list[Extent]
) -> None:
    """Make the written file `ftyp`, `moov` and one `mdat`, which gains the samples of `copies`.

    Its first track must be its video. `moov` must hold the sample tables of its tracks, which are updated.
    `extras` are copied from the source, each to the side of the media that it was on.
    """
    video, *others = written.tracks
    pictures, mdat = written.samples(video), written.extent("mdat")
    chunks = [chunk_offsets(track.table) for track in others]

    # Each sample goes in before the picture that begins its stretch of time.
    seconds = np.concatenate([[], *(each.samples["time"] / each.timescale for each in copies)])
    slots = np.searchsorted(pictures["time"] / video.timescale, seconds // INTERLEAVE * INTERLEAVE)
    order = np.argsort(slots, kind="stable")
    places = np.append(pictures["offset"], mdat.end)[slots[order]]
    sizes = np.concatenate([np.zeros(0, int), *(each.samples["size"] for each in copies)])[order]
    added = starts(np.append(sizes, 0))  # the bytes that go in before each, and in all
    offsets = np.empty_like(places)
    offsets[order] = places + added[:-1]
    of_copies = np.split(offsets, starts(np.array([*(len(each.samples) for each in copies), 0]))[1:])

    def moved(old: Offsets) -> Offsets:
        result: Offsets = old + added[np.searchsorted(places, old, "right")]
        return result

    def indexed(shift: int, wide: bool) -> bytes:
        indexer(video, pictures)(moved(pictures["offset"]) + shift, wide)
        for track, old in zip(others, chunks, strict=True):
            track.table.replace(["stco", "co64"], [offset_table(moved(old) + shift, wide=wide)])
        for each, new in zip(copies, of_copies, strict=False):
            each.index(new + shift, wide)
        return bytes(moov)

    media = min((each.start for each in source.extents if each.kind == "mdat"), default=0)
    before = [each for each in extras if each.start < media]
    length = mdat.end - mdat.body + int(added[-1])
    lead = len(bytes(ftyp)) + sum(each.end - each.start for each in before) + len(header("mdat", length))
    wide = lead + len(indexed(0, True)) + length >= 2**32
    shift = lead + len(indexed(0, wide)) - mdat.body  # the index has the same size at any shift

    file, edges = written.file, np.unique([mdat.body, *places, mdat.end])
    for start, end, new in zip(edges[-2::-1], edges[:0:-1], moved(edges[-2::-1]), strict=True):
        _move_later(file, start, end, new + shift - start)
    for each, new in zip(copies, of_copies, strict=False):
        _copy_samples(source, each, file, new + shift)
    file.seek(0)
    file.write(bytes(ftyp) + indexed(shift, wide))
    _copy_extents(source, before, file)
    file.write(header("mdat", length))
    file.seek(mdat.body + shift + length)
    _copy_extents(source, extras[len(before) :], file)
    file.truncate()


def _move_later(file: BinaryIO, start: int, end: int, distance: int) -> None:
    """From the end backwards, so that no byte is overwritten before it has been read."""
    for at in reversed(range(start, end, BLOCK)):
        file.seek(at)
        block = file.read(min(BLOCK, end - at))
        file.seek(at + distance)
        file.write(block)


def _copy_samples(source: Movie, media: Media, file: BinaryIO, offsets: Offsets) -> None:
    places = zip(media.samples["offset"], media.samples["size"], offsets, strict=True)
    for number, (old, size, new) in enumerate(places):
        file.seek(new)
        file.write(media.rewritten.get(number) or source.read(old, size))


def _copy_extents(source: Movie, extents: Iterable[Extent], file: BinaryIO) -> None:
    for each in extents:
        for at in range(each.start, each.end, BLOCK):
            file.write(source.read(at, min(BLOCK, each.end - at)))
