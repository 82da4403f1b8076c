"""Gyroflow's text log: lines of a name and a value, a line of column names, and a row for each reading.

Its `orientation` is often wrong, and calibration finds the axes, so only the scales are read.
"""

import io
import re
from array import array
from collections.abc import Iterable
from contextlib import suppress
from math import inf
from typing import BinaryIO, NamedTuple, TextIO

import numpy as np

from ..core.errors import SourceError
from ..core.geometry import Array
from . import cleaning
from .cleaning import ACCELERATION_HERTZ, MIN_READINGS
from .data import Samples, Telemetry
from .table import MAX_LINE, as_text, blocks_of, separator_of, with_commas

SUFFIX = ".gcsv"
MAX_BYTES = 4 << 30
MAX_READINGS = 50_000_000  # over thirteen hours
# Bytes; a larger log is averaged down to this rate, to spare memory. That keeps 92% of a buzz at 250 Hz.
LARGE, LARGE_HERTZ = 64 << 20, 1000
MAX_HEADER_LINES = 1000
MAX_COLUMNS = 64
MAX_RUNS = 16  # of a log whose clock restarts; the longest are kept
INTERVALS = 1e-5, 0.5  # the least and the most seconds between readings
_GYRO, _ACCELEROMETER = ("gx", "gy", "gz"), ("ax", "ay", "az")
_SCALE = re.compile(r"\W*([tga]scale)\b[\s,;:=|\"']*(.*)")
_NUMBER = re.compile(r"(?>[-+]?(\d+[.,]\d+|\d+\.?|\.\d+)(e[-+]?\d+)?)(?!\s*[*/]|[\w.])", re.ASCII)


class _Header(NamedTuple):
    scales: dict[str, str]  # as they are written
    separator: str
    columns: list[str]

    def scale(self, name: str) -> float:
        if name not in self.scales:
            raise SourceError(f"it has no {name} line")
        found = _NUMBER.match(self.scales[name])
        if not found or not 0 < abs(scale := float(found[0].replace(",", "."))) < inf:
            raise SourceError(f"its {name} is {self.scales[name][:20]!a}, and must be a number other than 0")
        return scale

    def pick(self, table: Array, names: Iterable[str]) -> Array:
        return table[:, [self.columns.index(name) for name in names]]


class _Collector:
    """Readings that grow in place, since joining blocks would take twice the memory."""

    def __init__(self) -> None:
        self._times, self._values = array("d"), array("f")

    def __len__(self) -> int:
        return len(self._times)

    def add(self, samples: Samples) -> None:
        self._times.frombytes(samples.times.tobytes())
        self._values.frombytes(samples.values.tobytes())

    def samples(self) -> Samples:
        return Samples(np.frombuffer(self._times), np.frombuffer(self._values, np.float32).reshape(-1, 3))


def is_log(file: BinaryIO) -> bool:
    """Whether a file begins as a log does."""
    start = file.read(1 << 16).replace(b"\0", b"").lower()
    file.seek(0)
    return b"imu log" in start[:100] or b"gscale" in start


def read_log(file: BinaryIO, name: str) -> list[Telemetry]:
    """A record for each run of the log's clock, the longest first. Raises SourceError with the cause alone.

    It closes the file.
    """
    if (size := file.seek(0, io.SEEK_END)) > MAX_BYTES:
        raise SourceError(f"it is larger than the limit of {MAX_BYTES >> 30} GiB")
    file.seek(0)
    with as_text(file) as text, np.errstate(all="ignore"):
        rates, forces, force_rows, lost = _read_rows(text, _read_header(text), is_large=size > LARGE)
    if len(rates.times) < MIN_READINGS:
        raise SourceError(f"it has fewer than {MIN_READINGS} sound readings at different times")
    if (interval := cleaning.usual_interval(rates.times)) < 0:  # sorted with the latest first
        rates, forces = (Samples(each.times[::-1], each.values[::-1]) for each in (rates, forces))
        force_rows = len(rates.times) - 1 - force_rows[::-1]
    if not INTERVALS[0] <= abs(interval) <= INTERVALS[1]:
        raise SourceError(
            f"its readings are {abs(interval):.3g} s apart, so its tscale or its times are wrong"
        )

    runs, keep = cleaning.runs_of(rates, abs(interval))
    keep &= ~cleaning.spikes(rates.values)
    notes = cleaning.damage_notes(name, lost + len(keep) - int(np.count_nonzero(keep)))
    counts = [np.count_nonzero(keep[run]) for run in runs]
    longest = sorted(
        (at for at, count in enumerate(counts) if count >= MIN_READINGS), key=lambda at: -counts[at]
    )
    if not longest:
        raise SourceError("its times are in no order")
    if len(longest) > 1:
        notes += (f"{name}: its clock starts anew, so it is taken as {len(longest)} separate runs",)
    records = []
    for at in longest[:MAX_RUNS]:
        run = runs[at]
        within = slice(*np.searchsorted(force_rows, [run.start, run.stop]))
        force_times, force_values = (each[within][keep[force_rows[within]]] for each in forces)
        records.append(
            Telemetry(
                name,
                cleaning.compacted(Samples(rates.times[run], rates.values[run]), keep[run]),
                cleaning.cleaned(force_times, force_values)[0],
                notes=notes,
            )
        )
    return records


def _read_header(text: TextIO) -> _Header:
    scales, is_empty = {}, True
    for _ in range(MAX_HEADER_LINES):
        line = text.readline(MAX_LINE).lower()
        is_empty = is_empty and not line.strip()
        if found := _SCALE.match(line):
            scales[found[1]] = found[2].strip()
        separator = separator_of(line)
        names = with_commas(line, separator).strip("#\n").rstrip(",").split(",")
        columns = [re.sub(r"^time(stamp)?$", "t", re.split(r"[(\[]", name)[0]) for name in names]
        if {"t", *_GYRO} <= {*columns}:
            if len(columns) > MAX_COLUMNS:
                raise SourceError(f"it has more than the limit of {MAX_COLUMNS} columns")
            return _Header(scales, separator, columns)
    raise SourceError("it is empty" if is_empty else "it has no line that names the columns t, gx, gy and gz")


def _read_rows(text: TextIO, header: _Header, *, is_large: bool) -> tuple[Samples, Samples, Array, int]:
    """The gyro's readings in the file's order, the accelerometer's, and how many rows were of no use.

    The third result has the index in the first at which each of the second begins.
    """
    time_scale, gyro_scale = header.scale("tscale"), header.scale("gscale")
    has_forces, force_scale = {*_ACCELEROMETER} <= {*header.columns}, 1.0
    with suppress(SourceError):  # the gyro is of use whatever this is
        force_scale = header.scale("ascale")
    rates, forces, force_rows, lost = _Collector(), _Collector(), array("q"), 0
    for table in blocks_of(text, header.separator, len(header.columns)):
        times = header.pick(table, "t")[:, 0] * time_scale
        values = header.pick(table, _GYRO) * gyro_scale
        if not (valid := cleaning.possible(times, values)).all():
            lost += int((~valid).sum())
            table, times, values = table[valid], times[valid], values[valid]
        rows, samples = cleaning.averaged(times, values, LARGE_HERTZ if is_large else None)
        if has_forces:
            values = header.pick(table, _ACCELEROMETER) * force_scale
            at = np.flatnonzero(cleaning.possible(times, values))
            firsts, means = cleaning.averaged(times[at], values[at], ACCELERATION_HERTZ)
            forces.add(means)
            force_rows.extend((len(rates) + np.searchsorted(rows, at[firsts], "right") - 1).tolist())
        rates.add(samples)
        if len(rates) + lost > MAX_READINGS:
            raise SourceError(f"it has more than the limit of {MAX_READINGS} readings")
    return rates.samples(), forces.samples(), np.frombuffer(force_rows, np.int64), lost
