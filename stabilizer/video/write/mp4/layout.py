"""Rewriting a file in place, with its index first and the source's samples interleaved with its own."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray

from ...boxes import Box, BoxExtent, box_header
from .movie import Movie
from .samples import CHUNK_BOXES, Samples, chunk_offsets, chunk_tables, offset_table, start_positions
from .track import MovieTrack

Offsets = NDArray[np.int64]  # in a file, in bytes, shaped (samples,) or (chunks,)
IndexWriter = Callable[[Offsets, bool], None]  # records samples' new offsets in `moov`, in 64 bits if told to
INTERLEAVE_SECONDS = 0.5  # seconds of a track that lie together
BLOCK_BYTES = 2**20  # that are moved at once


@dataclass
class CopiedSamples:
    """Samples of one track or log that are to be copied from the source into the output."""

    samples: Samples
    timescale: int  # of their times
    write_index: IndexWriter
    replacements: dict[int, bytes] = field(default_factory=dict)  # new contents for some, by their index


def chunk_table_writer(track: MovieTrack, samples: Samples) -> IndexWriter:
    """The index writer that puts the samples' offsets into a track's sample table."""
    return lambda offsets, wide: track.stbl.replace(CHUNK_BOXES, chunk_tables(samples, offsets, wide=wide))


class _Interleaving:
    """Where copied samples are inserted into the muxer's `mdat`, and how far that moves its own bytes.

    All offsets are as if `mdat` still began where the muxer put it.
    """

    def __init__(self, copies: list[CopiedSamples], frames: Samples, timescale: int, mdat_end: int) -> None:
        """`frames` are the samples of the muxer's video track, and `timescale` is theirs."""
        seconds = np.concatenate([[], *(each.samples["dts"] / each.timescale for each in copies)])
        sizes = np.concatenate([np.zeros(0, int), *(each.samples["size"] for each in copies)])
        # Each sample goes in before the frame that begins its interval of time.
        interval_starts = seconds // INTERLEAVE_SECONDS * INTERLEAVE_SECONDS
        next_frames = np.searchsorted(frames["dts"] / timescale, interval_starts)
        order = np.argsort(next_frames, kind="stable")
        self.insertion_points = np.append(frames["offset"], mdat_end)[next_frames[order]]  # rising
        self._inserted_before = start_positions(np.append(sizes[order], 0))  # bytes; the last is the total
        self.inserted_bytes = int(self._inserted_before[-1])

        offsets = np.empty_like(self.insertion_points)
        offsets[order] = self.insertion_points + self._inserted_before[:-1]
        ends = np.cumsum([len(each.samples) for each in copies], dtype=int)
        self.copy_offsets = np.split(offsets, ends)[:-1]  # for each of `copies`, those of its samples

    def moved(self, offsets: Offsets) -> Offsets:
        """Where the muxer's bytes at these offsets are, once the samples are inserted."""
        moved: Offsets = (
            offsets + self._inserted_before[np.searchsorted(self.insertion_points, offsets, "right")]
        )
        return moved


def rewrite_file(
    output: Movie,
    source: Movie,
    ftyp: Box,
    moov: Box,
    copies: list[CopiedSamples],
    extras: list[BoxExtent],
) -> None:
    """Rewrite the muxer's `output` as `ftyp`, `moov` and one `mdat`, which gains the samples of `copies`.

    Its first track must be its video. `moov` must hold the sample tables of its tracks, which are updated.
    `extras` are copied from the source, each to the side of the media that it was on.
    """
    video, *others = output.tracks
    frames = output.samples(video)
    mdat = output.extent("mdat")
    other_chunks = [chunk_offsets(track.stbl) for track in others]
    interleaving = _Interleaving(copies, frames, video.timescale, mdat.end)

    def indexed_moov(shift: int, wide: bool) -> bytes:
        """`moov`, with the offsets that the media has if `mdat` moves `shift` bytes later."""
        chunk_table_writer(video, frames)(interleaving.moved(frames["offset"]) + shift, wide)
        for track, chunks in zip(others, other_chunks, strict=True):
            track.stbl.replace(
                ["stco", "co64"], [offset_table(interleaving.moved(chunks) + shift, wide=wide)]
            )
        for copied, offsets in zip(copies, interleaving.copy_offsets, strict=True):
            copied.write_index(offsets + shift, wide)
        return bytes(moov)

    source_media = min((each.start for each in source.extents if each.type == "mdat"), default=0)
    leading_extras = [each for each in extras if each.start < source_media]
    media_size = mdat.end - mdat.body + interleaving.inserted_bytes
    mdat_header = box_header("mdat", media_size)
    head_size = len(bytes(ftyp)) + sum(each.end - each.start for each in leading_extras) + len(mdat_header)
    wide = head_size + len(indexed_moov(0, True)) + media_size >= 2**32
    shift = head_size + len(indexed_moov(0, wide)) - mdat.body  # `moov` has the same size at any shift

    file = output.file
    edges = np.unique([mdat.body, *interleaving.insertion_points, mdat.end])
    spans = zip(edges[:-1], edges[1:], interleaving.moved(edges[:-1]), strict=True)
    for start, end, new_start in reversed([*spans]):
        _move_later(file, start, end, new_start + shift - start)
    for copied, offsets in zip(copies, interleaving.copy_offsets, strict=True):
        _copy_samples(source, copied, file, offsets + shift)
    file.seek(0)
    file.write(bytes(ftyp) + indexed_moov(shift, wide))
    _copy_extents(source, leading_extras, file)
    file.write(mdat_header)
    file.seek(mdat.body + shift + media_size)
    _copy_extents(source, extras[len(leading_extras) :], file)
    file.truncate()


def _move_later(file: BinaryIO, start: int, end: int, distance: int) -> None:
    """Move a span of the file towards its end. It goes backwards, so that no byte is overwritten unread."""
    for at in reversed(range(start, end, BLOCK_BYTES)):
        file.seek(at)
        block = file.read(min(BLOCK_BYTES, end - at))
        file.seek(at + distance)
        file.write(block)


def _copy_samples(source: Movie, copied: CopiedSamples, file: BinaryIO, offsets: Offsets) -> None:
    places = zip(copied.samples["offset"], copied.samples["size"], offsets, strict=True)
    for index, (old, size, new) in enumerate(places):
        file.seek(new)
        file.write(copied.replacements.get(index) or source.read(old, size))


def _copy_extents(source: Movie, extents: Iterable[BoxExtent], file: BinaryIO) -> None:
    for each in extents:
        for at in range(each.start, each.end, BLOCK_BYTES):
            file.write(source.read(at, min(BLOCK_BYTES, each.end - at)))
