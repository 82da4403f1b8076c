"""Copying a track of the source, whole or cut to a range."""

import struct
from collections.abc import Iterator
from math import ceil, inf
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import gopro
from .headers import Header, change_header
from .layout import Media, Offsets, indexer
from .movie import Movie
from .samples import SAMPLE, Samples, regrouped, rows, starts, table, timing_tables
from .track import EMPTY, Edit, Track


class _Stretch(NamedTuple):
    """A stretch of a track's media that plays in the range."""

    at: float  # in seconds from the range's start
    start: int  # in the track's timescale
    end: float


def copy_track(movie: Movie, track: Track, start: float, end: float, *, hidden: bool) -> Media | None:
    """The samples that play between two times in seconds, or None if none does. Updates the track.

    `hidden` keeps, in a whole clip, the samples that its edit list does not play.
    """
    samples = movie.samples(track)
    listed = int.from_bytes(track.table["stsz"].data[8:12])
    if hidden and (start, end) == (0, inf) and len(samples) == listed and not movie.is_fragmented:
        track.table.remove("saio")  # offsets into the old file
        return Media(samples, track.timescale, indexer(track, samples))
    if track.format == "tmcd" and len(samples) == 1 and not movie.is_fragmented:
        # It stands for the whole movie, whatever duration it states.
        track.box.remove("edts")
        samples["duration"] = ceil(Header.of(movie.moov["mvhd"]).duration / movie.timescale * track.timescale)
    return _cut(movie, track, samples, start, end) if len(samples) else None


def copy_gps_log(movie: Movie, start: float, end: float) -> Media | None:
    """The blocks, one a second, that a dashcam's `gps ` box finds by their offsets. None if it has none."""
    index = movie.moov.find("gps ")
    if not index or not 0 < int.from_bytes(index.data[4:8]) < len(index.data) // 8:
        return None
    blocks = rows(index, 2)[round(start) : None if end == inf else ceil(end)]
    samples = np.zeros(len(blocks), SAMPLE)  # at time 0, where their offsets fit in 32 bits
    samples["offset"], samples["size"] = blocks.T * (blocks.sum(1) <= movie.size)

    def record(offsets: Offsets, _wide: bool) -> None:
        index.data = index.data[:4] + table("", offsets * (samples["size"] > 0), samples["size"]).data[4:]

    return Media(samples, 1, record)


def _cut(movie: Movie, track: Track, samples: Samples, start: float, end: float) -> Media | None:
    """Samples that stand alone are shortened, since most readers of data tracks ignore edit lists."""
    scale, shown = track.timescale, samples["time"] + samples["delay"]
    shortens = track.handler != "soun" and samples["sync"].all() and not samples["delay"].any()
    indices: list[NDArray[np.int64]] = []
    pieces: list[Samples] = []
    edits: list[Edit] = []
    rewritten: dict[int, bytes] = {}
    for at, first, last in _stretches(movie, track, start, end):
        playing = np.flatnonzero((shown < last) & (shown + np.maximum(samples["duration"], 1) > first))
        if not len(playing):
            continue
        kept = np.arange(
            playing[0] if shortens else _decoding_start(track, samples, playing[0]), playing[-1] + 1
        )
        piece = samples[kept]
        begins = max(first, int(shown[playing].min()))
        ends = int(min(last, (shown + samples["duration"])[playing].max()))
        if shortens:
            rewritten |= _shorten(movie, track, piece, begins, ends, sum(map(len, pieces)))
        media_time = sum(int(each["duration"].sum()) for each in pieces) + begins - int(piece["time"][0])
        gap = round((at + (begins - first) / scale) * movie.timescale) - sum(each.duration for each in edits)
        edits += [Edit(gap, EMPTY)] * (gap > 0)
        edits.append(Edit(max(round((ends - begins) / scale * movie.timescale), 1), media_time))
        indices.append(kept)
        pieces.append(piece)
    if not pieces:
        return None
    result, stbl = np.concatenate(pieces), track.table
    result["time"] = starts(result["duration"])
    groups = [*stbl.all("sgpd"), *(regrouped(box, np.concatenate(indices)) for box in stbl.all("sbgp"))]
    stbl.children = [stbl["stsd"], *timing_tables(result), *groups]
    change_header(track.box["mdia/mdhd"], duration=int(result["duration"].sum()))
    track.edits = edits
    return Media(result, scale, indexer(track, result), rewritten)


def _stretches(movie: Movie, track: Track, start: float, end: float) -> Iterator[_Stretch]:
    at, edits = 0.0, track.edits or [Edit(0, 0)]
    for number, (duration, media_time) in enumerate(edits, 1):
        # A last edit of no length runs to the end of the media.
        length = duration / movie.timescale if duration or number < len(edits) else inf
        first, last = max(start - at, 0), min(end - at, length)
        if media_time != EMPTY and first < last:
            edges = np.rint(np.array([first, last]) * track.timescale) + media_time
            yield _Stretch(at + first - start, int(edges[0]), edges[1])
        at += length


def _decoding_start(track: Track, samples: Samples, first: int) -> int:
    """The sample from which a decoder must run to give this one. Sound overlaps the packet before it."""
    syncs = np.flatnonzero(samples["sync"][: first + 1 - (track.handler == "soun")])
    return int(syncs[-1]) if len(syncs) else 0


def _shorten(
    movie: Movie, track: Track, piece: Samples, begins: int, ends: int, number: int
) -> dict[int, bytes]:
    """Clip a piece's first and last samples to its times. Returns their contents, counted from `number`."""
    contents = {}
    for edge in {0, len(piece) - 1}:
        offset, time, size, duration = piece[["offset", "time", "size", "duration"]][edge].item()
        head, tail = max(begins - time, 0), min(ends - time, duration)
        data = movie.read(offset, size)
        if track.format == "gpmd" and duration:
            data = gopro.trim_payload(data, head / duration, tail / duration, duration / track.timescale)
        elif track.format == "tmcd" and size == 4:
            data = _later_frame(track, data, head / track.timescale)
        contents[number + edge] = data
        piece["time"][edge], piece["duration"][edge], piece["size"][edge] = (
            time + head,
            tail - head,
            len(data),
        )
    return contents


def _later_frame(track: Track, sample: bytes, seconds: float) -> bytes:
    """A timecode sample, which is a frame's number, for the frame that is showing `seconds` later."""
    timescale, frame_duration = struct.unpack_from(">II", track.descriptions[0].data, 16)
    frames = int(seconds * timescale / (frame_duration or 1) + 0.25)  # video may have twice its rate
    return ((int.from_bytes(sample) + frames) % 2**32).to_bytes(4)
