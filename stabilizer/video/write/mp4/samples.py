"""A track's samples as one array, read from and written to the boxes of a sample table."""

import struct
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...boxes import Box

Samples = NDArray[np.void]  # shaped (samples,), of SAMPLE, in decoding order
# Times are in the track's timescale.
SAMPLE = np.dtype(
    [
        ("offset", "i8"),  # in the file
        ("dts", "i8"),
        ("size", "u4"),  # in bytes
        ("duration", "u4"),
        ("composition_offset", "i4"),  # from its DTS to its presentation time
        ("description", "u2"),  # its sample entry, counted from 1
        ("sync", "?"),  # whether decoding can start with it
    ]
)
MAX_SAMPLES = 2**25  # six days at 60 a second, so a count beyond it is damage
CHUNK_BOXES = ("stsc", "stco", "co64")
_NOT_SYNC = 0x10000  # among a fragment's sample flags
# The flags of a `tfhd` box. Its defaults are the description, duration, size and flags, as in `trex`.
_BASE_DATA_OFFSET, _DEFAULT_BASE_IS_MOOF = 0x1, 0x20000
_TFHD_DEFAULTS = (0x2, 0x8, 0x10, 0x20)
_TFHD_FIELD_SIZES = {_BASE_DATA_OFFSET: 8} | dict.fromkeys(_TFHD_DEFAULTS, 4)
# The flags of a `trun` box, for its own fields and then for each sample's.
_DATA_OFFSET, _FIRST_SAMPLE_FLAGS = 0x1, 0x4
_DURATION, _SIZE, _FLAGS, _COMPOSITION_OFFSET = 0x100, 0x200, 0x400, 0x800


def read_rows(box: Box, columns: int = 1, dtype: str = ">u4") -> NDArray[np.int64]:
    """The table of a box that holds a version, a count and then rows, shaped (rows, columns)."""
    count = int.from_bytes(box.data[4:8])
    return np.frombuffer(box.data, dtype, count * columns, 8).astype(np.int64).reshape(count, columns)


def table_box(box_type: str, *columns: NDArray[Any], dtype: str = ">u4", version: int = 0) -> Box:
    """A box that holds a version, a count and then rows. Each column is shaped (rows,)."""
    values = np.column_stack(columns).astype(dtype)
    return Box(box_type, struct.pack(">B3xI", version, len(values)) + values.tobytes())


def chunk_offsets(stbl: Box) -> NDArray[np.int64]:
    """Where in the file each chunk of a sample table begins, shaped (chunks,)."""
    wide = stbl.find("co64")
    return (read_rows(wide, dtype=">u8") if wide else read_rows(stbl["stco"]))[:, 0]


def offset_table(offsets: NDArray[np.int64], *, wide: bool) -> Box:
    """The box for these chunk offsets: of 64 bits if `wide`, and otherwise of 32."""
    return table_box("co64", offsets, dtype=">u8") if wide else table_box("stco", offsets)


def samples_from_table(stbl: Box) -> Samples:
    """The samples that a sample table lists."""
    constant_size, count = struct.unpack_from(">II", stbl["stsz"].data, 4)
    samples = _new_samples(count)
    if not count:
        return samples
    samples["size"] = constant_size or np.frombuffer(stbl["stsz"].data, ">u4", count, 12)
    samples["duration"] = _expand_runs(read_rows(stbl["stts"], 2), count)
    samples["dts"] = start_positions(samples["duration"])
    if ctts := stbl.find("ctts"):
        samples["composition_offset"] = _expand_runs(read_rows(ctts, 2, ">i4"), count)
    if stss := stbl.find("stss"):
        samples["sync"] = np.isin(np.arange(1, count + 1), read_rows(stss))

    chunks, runs = chunk_offsets(stbl), read_rows(stbl["stsc"], 3)
    run_of_chunk = np.searchsorted(runs[:, 0], np.arange(1, len(chunks) + 1), "right") - 1
    first_of_chunk = start_positions(runs[run_of_chunk, 1])
    chunk = np.searchsorted(first_of_chunk, np.arange(count), "right") - 1
    bytes_before = start_positions(samples["size"])
    samples["offset"] = chunks[chunk] + bytes_before - bytes_before[first_of_chunk[chunk]]
    samples["description"] = runs[run_of_chunk[chunk], 2]
    return samples


def samples_from_fragments(
    fragments: Iterable[tuple[int, Box]], mvex: Box, track_id: int, dts: int
) -> Samples:
    """One track's samples in `moof` boxes, each given with its offset. The first is due at `dts`."""
    trex_rows = (struct.unpack(">4x5I", box.data) for box in mvex.all("trex"))
    track_defaults = {row[0]: row[1:] for row in trex_rows}
    parts = [_new_samples(0)]
    for start, moof in fragments:
        offset = start
        for traf in moof.all("traf"):
            tfhd = traf["tfhd"].data
            flags, traf_track_id = struct.unpack_from(">II", tfhd)
            fields = _optional_fields(tfhd[8:], flags, _TFHD_FIELD_SIZES)
            offset = base = fields.get(_BASE_DATA_OFFSET, start if flags & _DEFAULT_BASE_IS_MOOF else offset)
            trex = zip(_TFHD_DEFAULTS, track_defaults[traf_track_id], strict=True)
            defaults = [fields.get(flag, default) for flag, default in trex]
            if traf_track_id == track_id and (tfdt := traf.find("tfdt")):
                dts = int.from_bytes(tfdt.data[4:])
            for trun in traf.all("trun"):
                run, offset = _read_trun(trun, defaults, base, offset)
                if traf_track_id == track_id:
                    run["dts"] = dts + start_positions(run["duration"])
                    dts += int(run["duration"].sum())
                    parts.append(run)
    samples = np.concatenate(parts)
    samples["duration"][:-1] = np.diff(samples["dts"]).clip(0)  # fragments may have gaps between them
    return samples


def timing_tables(samples: Samples) -> Iterator[Box]:
    """The boxes of a sample table that give the samples' times and sizes, and which are sync samples."""
    yield table_box("stts", *_run_lengths(samples["duration"]))
    if (offsets := samples["composition_offset"]).any():
        yield table_box("ctts", *_run_lengths(offsets), dtype=">i4", version=int(offsets.min() < 0))
    if not samples["sync"].all():
        yield table_box("stss", np.flatnonzero(samples["sync"]) + 1)
    yield Box("stsz", struct.pack(">8xI", len(samples)) + samples["size"].astype(">u4").tobytes())


def cut_sample_groups(sbgp: Box, kept: NDArray[np.int64]) -> Box:
    """A sample-to-group box for the samples with these indices."""
    end = 12 if sbgp.data[0] else 8  # of the fields that name the group
    runs = np.vstack([read_rows(Box("", sbgp.data[end - 4 :]), 2), [1, 0]])  # later samples are in no group
    groups = _expand_runs(runs, int(kept.max()) + 1)[kept]
    return Box("sbgp", sbgp.data[:end] + table_box("", *_run_lengths(groups)).data[4:])


def chunk_tables(samples: Samples, offsets: NDArray[np.int64], *, wide: bool) -> list[Box]:
    """The boxes that find samples at `offsets`. Neighbours with one description share a chunk."""
    entries = samples["description"]
    starts_chunk = np.ones(len(samples), bool)
    starts_chunk[1:] = (np.diff(offsets) != samples["size"][:-1]) | _differs_from_previous(entries)[1:]
    firsts = np.flatnonzero(starts_chunk)
    counts = np.diff(firsts, append=len(samples))
    runs = np.flatnonzero(_differs_from_previous(counts) | _differs_from_previous(entries[firsts]))
    return [
        table_box("stsc", runs + 1, counts[runs], entries[firsts[runs]]),
        offset_table(offsets[firsts], wide=wide),
    ]


def start_positions(lengths: NDArray[Any]) -> NDArray[np.int64]:
    """Where each of several lengths begins, when they are laid end to end."""
    result: NDArray[np.int64] = np.cumsum(lengths, dtype=np.int64) - lengths
    return result


def _new_samples(count: int) -> Samples:
    if count > MAX_SAMPLES:
        raise ValueError("too many samples")
    samples = np.zeros(count, SAMPLE)
    samples["sync"] = True
    return samples


def _read_trun(trun: Box, defaults: list[int], base: int, offset: int) -> tuple[Samples, int]:
    """The samples of a `trun` box without their times, and the offset that follows them."""
    flags, count = struct.unpack_from(">II", trun.data)
    samples = _new_samples(count)
    fields = _optional_fields(trun.data[8:], flags, {_DATA_OFFSET: 4, _FIRST_SAMPLE_FLAGS: 4})
    present = [flag for flag in (_DURATION, _SIZE, _FLAGS, _COMPOSITION_OFFSET) if flags & flag]
    values = np.frombuffer(trun.data, ">i4", count * len(present), 8 + 4 * len(fields))
    columns = dict(zip(present, values.reshape(count, len(present)).T, strict=True))
    description, default_duration, default_size, default_flags = defaults
    samples["description"] = description
    samples["duration"] = columns.get(_DURATION, default_duration)
    samples["size"] = columns.get(_SIZE, default_size)
    samples["sync"] = columns.get(_FLAGS, default_flags) & _NOT_SYNC == 0
    samples["composition_offset"] = columns.get(_COMPOSITION_OFFSET, 0)
    if _FIRST_SAMPLE_FLAGS in fields:
        samples["sync"][:1] = not fields[_FIRST_SAMPLE_FLAGS] & _NOT_SYNC
    if _DATA_OFFSET in fields:
        offset = base + int.from_bytes(trun.data[8:12], signed=True)
    samples["offset"] = offset + start_positions(samples["size"])
    return samples, offset + int(samples["size"].sum())


def _optional_fields(data: bytes, flags: int, sizes: dict[int, int]) -> dict[int, int]:
    """The optional fields of a box, by the flag that says each is there."""
    found = {}
    at = 0
    for bit, size in sizes.items():
        if flags & bit:
            found[bit] = int.from_bytes(data[at : at + size])
            at += size
    return found


def _expand_runs(runs: NDArray[np.int64], count: int) -> NDArray[np.int64]:
    """A value for each sample, from rows of a count and a value. The last value fills a short table."""
    run = np.searchsorted(np.cumsum(runs[:, 0]), np.arange(count), "right").clip(max=len(runs) - 1)
    values: NDArray[np.int64] = runs[run, 1]
    return values


def _run_lengths(values: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
    firsts = np.flatnonzero(_differs_from_previous(values))
    return np.diff(firsts, append=len(values)), values[firsts]


def _differs_from_previous(values: NDArray[Any]) -> NDArray[np.bool_]:
    """Whether each value differs from the one before it. The first does."""
    changes: NDArray[np.bool_] = np.diff(values.astype(np.int64), prepend=-(2**62)) != 0
    return changes
