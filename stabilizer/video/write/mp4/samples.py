"""A track's samples as one array, read from and written to the boxes of a sample table."""

import struct
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .boxes import Box

Samples = NDArray[np.void]
# `time` is the decoding time and `delay` the composition offset, both in the track's timescale.
SAMPLE = np.dtype(
    [("offset", "i8"), ("time", "i8"), ("size", "u4"), ("duration", "u4"), ("delay", "i4"),
     ("description", "u2"), ("sync", "?")]
)  # fmt: skip
MOST_SAMPLES = 2**25  # six days at 60 a second, so a count beyond it is damage
CHUNK_BOXES = ("stsc", "stco", "co64")
_NOT_SYNC = 0x10000  # among a fragment's sample flags


def rows(box: Box, columns: int = 1, dtype: str = ">u4") -> NDArray[np.int64]:
    """The table of a box that holds a version, a count and then rows."""
    count = int.from_bytes(box.data[4:8])
    return np.frombuffer(box.data, dtype, count * columns, 8).astype(np.int64).reshape(count, columns)


def table(kind: str, *columns: NDArray[Any], dtype: str = ">u4", version: int = 0) -> Box:
    values = np.column_stack(columns).astype(dtype)
    return Box(kind, struct.pack(">B3xI", version, len(values)) + values.tobytes())


def chunk_offsets(stbl: Box) -> NDArray[np.int64]:
    wide = stbl.find("co64")
    return (rows(wide, dtype=">u8") if wide else rows(stbl["stco"]))[:, 0]


def offset_table(offsets: NDArray[np.int64], *, wide: bool) -> Box:
    return table("co64", offsets, dtype=">u8") if wide else table("stco", offsets)


def from_table(stbl: Box) -> Samples:
    constant, count = struct.unpack_from(">II", stbl["stsz"].data, 4)
    samples = _empty(count)
    if not count:
        return samples
    samples["size"] = constant or np.frombuffer(stbl["stsz"].data, ">u4", count, 12)
    samples["duration"] = _expanded(rows(stbl["stts"], 2), count)
    samples["time"] = starts(samples["duration"])
    if delays := stbl.find("ctts"):
        samples["delay"] = _expanded(rows(delays, 2, ">i4"), count)
    if syncs := stbl.find("stss"):
        samples["sync"] = np.isin(np.arange(1, count + 1), rows(syncs))

    chunks, runs = chunk_offsets(stbl), rows(stbl["stsc"], 3)
    run_of_chunk = np.searchsorted(runs[:, 0], np.arange(1, len(chunks) + 1), "right") - 1
    first_of_chunk = starts(runs[run_of_chunk, 1])
    chunk = np.searchsorted(first_of_chunk, np.arange(count), "right") - 1
    before = starts(samples["size"])
    samples["offset"] = chunks[chunk] + before - before[first_of_chunk[chunk]]
    samples["description"] = runs[run_of_chunk[chunk], 2]
    return samples


def from_fragments(fragments: Iterable[tuple[int, Box]], mvex: Box, track_id: int, time: int) -> Samples:
    """One track's samples in `moof` boxes, each given with its offset. The first is due at `time`."""
    defaults = {each[0]: each[1:] for each in (struct.unpack(">4x5I", box.data) for box in mvex.all("trex"))}
    parts = [_empty(0)]
    for start, moof in fragments:
        offset = start
        for traf in moof.all("traf"):
            flags, identity = struct.unpack_from(">II", data := traf["tfhd"].data)
            given = _present(data[8:], flags, {1: 8, 2: 4, 8: 4, 0x10: 4, 0x20: 4})
            offset = base = given.get(1, start if flags & 0x20000 else offset)
            usual = [given.get(*each) for each in zip((2, 8, 0x10, 0x20), defaults[identity], strict=True)]
            if identity == track_id and (decode_time := traf.find("tfdt")):
                time = int.from_bytes(decode_time.data[4:])
            for trun in traf.all("trun"):
                run, offset = _run(trun, usual, base, offset)
                if identity == track_id:
                    run["time"] = time + starts(run["duration"])
                    time += int(run["duration"].sum())
                    parts.append(run)
    samples = np.concatenate(parts)
    samples["duration"][:-1] = np.diff(samples["time"]).clip(0)  # fragments may have gaps between them
    return samples


def timing_tables(samples: Samples) -> Iterator[Box]:
    """The boxes of a sample table that give the samples' times and sizes, and which are sync samples."""
    yield table("stts", *_run_lengths(samples["duration"]))
    if samples["delay"].any():
        yield table(
            "ctts", *_run_lengths(samples["delay"]), dtype=">i4", version=int(samples["delay"].min() < 0)
        )
    if not samples["sync"].all():
        yield table("stss", np.flatnonzero(samples["sync"]) + 1)
    yield Box("stsz", struct.pack(">8xI", len(samples)) + samples["size"].astype(">u4").tobytes())


def regrouped(sbgp: Box, kept: NDArray[np.int64]) -> Box:
    """A sample-to-group box for the samples with these indices."""
    end = 12 if sbgp.data[0] else 8  # of the fields that name the group
    runs = np.vstack([rows(Box("", sbgp.data[end - 4 :]), 2), [1, 0]])  # later samples are in no group
    groups = _expanded(runs, int(kept.max()) + 1)[kept]
    return Box("sbgp", sbgp.data[:end] + table("", *_run_lengths(groups)).data[4:])


def chunk_tables(samples: Samples, offsets: NDArray[np.int64], *, wide: bool) -> list[Box]:
    """The boxes that find samples at `offsets`. Neighbours with one description share a chunk."""
    descriptions, apart = samples["description"], np.ones(len(samples), bool)
    apart[1:] = (np.diff(offsets) != samples["size"][:-1]) | _changes(descriptions)[1:]
    firsts = np.flatnonzero(apart)
    counts = np.diff(firsts, append=len(samples))
    runs = np.flatnonzero(_changes(counts) | _changes(descriptions[firsts]))
    return [
        table("stsc", runs + 1, counts[runs], descriptions[firsts[runs]]),
        offset_table(offsets[firsts], wide=wide),
    ]


def starts(lengths: NDArray[Any]) -> NDArray[np.int64]:
    """Where each of several lengths begins, when they are laid end to end."""
    result: NDArray[np.int64] = np.cumsum(lengths, dtype=np.int64) - lengths
    return result


def _empty(count: int) -> Samples:
    if count > MOST_SAMPLES:
        raise ValueError("too many samples")
    samples = np.zeros(count, SAMPLE)
    samples["sync"] = True
    return samples


def _run(trun: Box, usual: list[int], base: int, offset: int) -> tuple[Samples, int]:
    """The samples of a `trun` box without their times, and the offset that follows them."""
    flags, count = struct.unpack_from(">II", trun.data)
    given, samples = _present(trun.data[8:], flags, {1: 4, 4: 4}), _empty(count)
    bits = [bit for bit in (0x100, 0x200, 0x400, 0x800) if flags & bit]
    values = np.frombuffer(trun.data, ">i4", count * len(bits), 8 + 4 * len(given))
    columns = dict(zip(bits, values.reshape(count, len(bits)).T, strict=True))
    samples["description"] = usual[0]
    samples["duration"], samples["size"] = columns.get(0x100, usual[1]), columns.get(0x200, usual[2])
    samples["sync"], samples["delay"] = columns.get(0x400, usual[3]) & _NOT_SYNC == 0, columns.get(0x800, 0)
    if 4 in given:
        samples["sync"][:1] = not given[4] & _NOT_SYNC
    if 1 in given:
        offset = base + int.from_bytes(trun.data[8:12], signed=True)
    samples["offset"] = offset + starts(samples["size"])
    return samples, offset + int(samples["size"].sum())


def _present(data: bytes, flags: int, sizes: dict[int, int]) -> dict[int, int]:
    """The optional fields of a box, by the flag that says each is there."""
    found, at = {}, 0
    for bit, size in sizes.items():
        if flags & bit:
            found[bit], at = int.from_bytes(data[at : at + size]), at + size
    return found


def _expanded(runs: NDArray[np.int64], count: int) -> NDArray[np.int64]:
    """A value for each sample, from rows of a count and a value. The last value fills a short table."""
    run = np.searchsorted(np.cumsum(runs[:, 0]), np.arange(count), "right").clip(max=len(runs) - 1)
    values: NDArray[np.int64] = runs[run, 1]
    return values


def _run_lengths(values: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
    firsts = np.flatnonzero(_changes(values))
    return np.diff(firsts, append=len(values)), values[firsts]


def _changes(values: NDArray[Any]) -> NDArray[np.bool_]:
    """Whether each value differs from the one before it. The first does."""
    changes: NDArray[np.bool_] = np.diff(values.astype(np.int64), prepend=-(2**62)) != 0
    return changes
